"""Installing the git hooks that start a manager, and removing them."""

import contextlib
import glob
import os
import re
import shlex
import shutil
import sys
from collections.abc import Sequence

from gates.hooks import managers
from gates.hooks.frameworks import (
    Framework,
    installed_framework,
    other_config,
    pre_commit_under,
)
from gates.hooks.git_hooks import is_installed
from gates.hooks.notices import POST_COMMIT
from gates.hooks.scripts import (
    GATES,
    LEFTHOOK,
    LEGACY,
    PRE_COMMIT_PROGRAM,
    PREK,
    WORKTREE_HOOKS,
    own_path,
    text_at,
    writer_of,
)
from gates.repo.edits import read, save
from gates.repo.git import Repo
from gates.repo.hooks import hooks_path_values, remove_includes, set_in_file
from gates.repo.local_config import set_local
from gates.setup.entries.command import ARGUMENTS, gates_call
from gates.setup.source import TEMPLATES
from gates.system import programs
from gates.system.errors import Refused, Undecided
from gates.trust.hook_configs import HookConfig, Pin
from gates.trust.hook_names import GIT_HOOKS, PRE_COMMIT, PRE_PUSH

_BEFORE_OURS = ".before-gates"
# What pre-commit and prek, and lefthook, rename a script that is in their way to.
_OLD = ".old"
_HUSKYS_HOOKS = (
    *GIT_HOOKS,
    *("pre-merge-commit", "prepare-commit-msg", "commit-msg", "post-commit"),
    *("applypatch-msg", "pre-applypatch", "post-applypatch", "pre-auto-gc"),
    *("pre-rebase", "post-rewrite", "post-checkout", "post-merge"),
)


def _run(repo: Repo, name: str, *argv: str) -> None:
    env = {k: v for k, v in os.environ.items() if k == "PRE_COMMIT_HOME"}
    code, said = programs.run(argv, repo.top, env)
    if code != 0:
        if "Traceback" in said:  # pre-commit has one for a full disk.
            said = said.splitlines()[-1]
        raise Undecided(f"{name} failed: {said}\nMend that, then try again.")


# Our own scripts


def _make_room(repo: Repo, hook: str, suffix: str) -> None:
    """Someone else's hook is about to be renamed, which must not replace a second."""
    path = own_path(repo, hook)
    if os.path.lexists(path + suffix) and read(path) not in (None, read(path + suffix)):
        raise Refused(
            f"{path} and {hook}{suffix} beside it are both in use. "
            "Merge them into one, then try again."
        )


def _write_script(path: str, template: str, command: str = "") -> None:
    text = (TEMPLATES / "hooks" / template).read_text("utf-8")
    save(path, os.fsencode(text.replace("@COMMAND@", command.rstrip("\n"))))
    os.chmod(path, 0o755)


def _install_own(repo: Repo, hook: str, template: str, command: str) -> None:
    """A script that is there is renamed, and ours runs it first."""
    path = own_path(repo, hook)
    if os.path.lexists(path) and writer_of(path) != GATES:
        _make_room(repo, hook, _BEFORE_OURS)
        os.replace(path, path + _BEFORE_OURS)
    _write_script(path, template, command)


def _remove_own(repo: Repo, hook: str) -> bool:
    """A manager's later install may have renamed it."""
    path = own_path(repo, hook)
    ours = [p for p in (path, path + LEGACY, path + _OLD) if writer_of(p) == GATES]
    for script in ours:
        os.unlink(script)
        with contextlib.suppress(FileNotFoundError):
            os.rename(path + _BEFORE_OURS, script)
    return bool(ours)


def _install_notices(repo: Repo) -> None:
    """Not worth displacing a script of the user's for."""
    path = own_path(repo, POST_COMMIT)
    if not os.path.lexists(path) or writer_of(path) == GATES:
        _write_script(path, "notices")


def _install_stand_ins(
    repo: Repo, pin: Pin | None, hooks: Sequence[str] = GIT_HOOKS
) -> None:
    """They keep the gates on until the project's manager takes the hooks over."""
    for hook in hooks:
        _remove_own(repo, hook)
        _install_own(repo, hook, "stand-in", gates_call(ARGUMENTS[hook], pin))


# pre-commit and prek


def _is_frameworks(repo: Repo, hook: str) -> bool:
    return writer_of(own_path(repo, hook)) in (PRE_COMMIT_PROGRAM, PREK)


def _in_place(repo: Repo, hook: str, tool: Framework) -> bool:
    """With no script of its own it is a config hook, or one under core.hooksPath."""
    if not is_installed(repo, hook):
        return False
    installed = installed_framework(repo, hook)
    if installed:
        return installed.name == tool.name or tool.name == PRE_COMMIT_PROGRAM
    return not text_at(own_path(repo, hook))


def _folder_for_prek(repo: Repo) -> list[str]:
    """Left to itself, it would use core.hooksPath, or serve one work tree alone."""
    if hooks_path_values(repo) or repo.git_dir != repo.common_dir:
        return ["--git-dir", repo.common_dir]
    return []


def _install_framework_hook(repo: Repo, tool: Framework, hook: str) -> None:
    path = own_path(repo, hook)
    if read(path) == b"":  # The framework was stopped before it filled its script.
        os.unlink(path)
    _remove_own(repo, hook)
    if not _is_frameworks(repo, hook):
        _make_room(repo, hook, LEGACY)
    # Branches from before the config must still commit.
    words = ["install", "--allow-missing-config", "-t", hook]
    if tool.name == PREK:
        words += _folder_for_prek(repo)
    elif hooks_path_values(repo):  # `install` refuses then.
        words = ["init-templatedir", repo.common_dir, "-t", hook]
    _run(repo, f"{tool.name} {words[0]}", *tool.argv, *words)


def install_framework(repo: Repo, config: HookConfig, tool: Framework) -> None:
    if not _in_place(repo, PRE_COMMIT, tool):
        _install_framework_hook(repo, tool, PRE_COMMIT)
    # The framework's pre-push hook would also start the user's other hooks, so it is
    # only for those who asked.
    asked = PRE_PUSH in (config.settings.get("default_install_hook_types") or ())
    if _in_place(repo, PRE_PUSH, tool):
        _remove_own(repo, PRE_PUSH)
    elif asked or _is_frameworks(repo, PRE_PUSH):
        _install_framework_hook(repo, tool, PRE_PUSH)
    else:
        _install_own(repo, PRE_PUSH, "push-gate", shlex.join(tool.argv))
    _install_notices(repo)


def uninstall_framework(repo: Repo) -> list[str]:
    """For when it has no hook left to run. Returns the git hooks that went."""
    removed = []
    for hook in GIT_HOOKS:
        installed = installed_framework(repo, hook)
        if other_config(repo, hook) or not (installed or _is_frameworks(repo, hook)):
            continue
        tool = installed or pre_commit_under(sys.executable)
        words = ["uninstall", "-t", hook]
        if tool.name == PREK and _is_frameworks(repo, hook):
            words += _folder_for_prek(repo)
        _run(repo, f"{tool.name} uninstall", *tool.argv, *words)
        removed.append(hook)
    return removed


# lefthook


def _lefthook_program(repo: Repo) -> str | None:
    """The one that wrote its scripts, else the project's or the user's."""
    script = text_at(own_path(repo, PRE_COMMIT))
    named = re.findall(r"(?m)^\s*elif (/.*) -h >/dev/null", script)
    modules = glob.escape(os.path.join(repo.top, "node_modules"))
    from_npm = glob.glob(f"{modules}/lefthook-*/bin/lefthook")
    on_path = [os.environ.get("LEFTHOOK_BIN", ""), "lefthook"]
    found = map(shutil.which, [*named, *from_npm, *on_path, f"{modules}/.bin/lefthook"])
    return next(filter(None, found), None)


def install_lefthook(repo: Repo, pin: Pin | None) -> bool:
    """False if lefthook cannot install itself yet, and stand-ins run the gates."""
    program = _lefthook_program(repo)
    if program:
        for hook in (*GIT_HOOKS, POST_COMMIT):
            _remove_own(repo, hook)
        programs.run([program, "install"], repo.top, {})
    _install_notices(repo)
    # Without the program, lefthook's scripts only say that they cannot find it.
    idle = [
        hook
        for hook in GIT_HOOKS
        if not (program and writer_of(own_path(repo, hook)) == LEFTHOOK)
    ]
    _install_stand_ins(repo, pin, idle)
    return not idle


def _uninstall_lefthook(repo: Repo, config: HookConfig) -> list[str]:
    """Its scripts for the hooks that had only our commands."""
    removed = []
    for hook in GIT_HOOKS:
        path = own_path(repo, hook)
        is_unused = not config.settings.keys() & {hook, "extends", "remotes"}
        if is_unused and writer_of(path) == LEFTHOOK:
            os.unlink(path)
            with contextlib.suppress(FileNotFoundError):
                os.rename(path + _OLD, path)
            removed.append(hook)
    return removed


# Husky


def _install_worktree_hooks(repo: Repo, pin: Pin | None) -> None:
    """Set by an include, which `npm install` leaves alone, for linked trees only."""
    folder = own_path(repo, WORKTREE_HOOKS)
    for hook in _HUSKYS_HOOKS:
        call = gates_call(ARGUMENTS[hook], pin) if hook in GIT_HOOKS else ""
        _write_script(os.path.join(folder, hook), "worktree", call)
    settings = os.path.join(folder, "config")
    set_in_file(repo, settings, "core.hooksPath", folder)
    pattern = re.sub(r"[\\*?\[]", r"\\\g<0>", repo.common_dir)
    set_local(repo, f"includeIf.gitdir:{pattern}/worktrees/.path", settings)


def remove_worktree_hooks(repo: Repo) -> None:
    remove_includes(repo, f"{WORKTREE_HOOKS}/config")
    shutil.rmtree(own_path(repo, WORKTREE_HOOKS), ignore_errors=True)


def install_husky(repo: Repo, pin: Pin | None) -> bool:
    """False if Husky has not installed itself yet, and stand-ins run the gates."""
    _remove_own(repo, POST_COMMIT)
    remove_worktree_hooks(repo)
    is_there = managers.installed_husky(repo) is not None
    if is_there:
        for hook in GIT_HOOKS:
            _remove_own(repo, hook)
    else:
        _install_stand_ins(repo, pin)
    # Before version 9 its hooks are tracked, so every work tree has them.
    if not is_there or (managers.chosen_hooks_path(repo) or "").endswith("_"):
        _install_worktree_hooks(repo, pin)
    return is_there


def uninstall(repo: Repo, lefthook: HookConfig | None) -> list[str]:
    """Removes our own scripts. `lefthook` is its config, if we have just left it."""
    remove_worktree_hooks(repo)
    removed = [hook for hook in (*GIT_HOOKS, POST_COMMIT) if _remove_own(repo, hook)]
    if lefthook:
        removed += _uninstall_lefthook(repo, lefthook)
    return removed
