"""Installing the git hooks that start pre-commit or prek."""

import contextlib
import os
import re
import shlex
import shutil
import subprocess
import sys
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gates.hooks.checks import Check
from gates.hooks.config_file import CONFIG, Config
from gates.hooks.git_hooks import is_installed
from gates.repo.edits import read
from gates.repo.git import Repo
from gates.setup.source import TEMPLATES, lasting, write_program
from gates.system.errors import Refused, Undecided
from gates.system.invocation import in_hook_environment

_OWN_MARK = "# Written by gates init."
_PROGRAM = re.compile(
    r"""^(INSTALL_PYTHON|PREK)=((?:'[^']*'|"[^"]*"|[^\s;])+)""", re.MULTILINE
)


class Framework(NamedTuple):
    name: str
    argv: Sequence[str]


def _pre_commit(python: str) -> Framework:
    return Framework("pre-commit", [python, "-m", "pre_commit"])


def script_path(repo: Repo, hook: str) -> str:
    return os.path.join(repo.common_dir, "hooks", hook)


def _script(repo: Repo, hook: str) -> str:
    return os.fsdecode(read(script_path(repo, hook)) or b"")


def _installed(repo: Repo, hook: str) -> Framework | None:
    """The framework that this hook starts, if that is still on the machine."""
    found = _PROGRAM.search(
        f"{repo.config(f'hook.prek-managed-{hook}.command') or ''}\n{_script(repo, hook)}"
    )
    program = shlex.split(found[2])[0] if found else ""
    if not found or not os.access(program, os.X_OK):
        return None
    return Framework("prek", [program]) if found[1] == "PREK" else _pre_commit(program)


def _other_config(repo: Repo, hook: str) -> str | None:
    """The file that the hook reads in place of the usual one, after `install --config`."""
    found = re.search(r"""--config=["']?([^\s'")]+)""", _script(repo, hook))
    return found[1] if found and os.path.basename(found[1]) != CONFIG else None


def _in_place(repo: Repo, hook: str) -> bool:
    """With no script of its own it is a config hook, or one under core.hooksPath."""
    return is_installed(repo, hook) and bool(
        _installed(repo, hook) or not _script(repo, hook)
    )


def framework(repo: Repo, config: Config) -> Framework:
    """The one in use, else the one that the user has. pre-commit comes with gates."""
    if found := _installed(repo, "pre-commit"):
        return found
    prek = shutil.which("prek")
    needs_prek = any(entry["repo"] == "builtin" for entry in config["repos"])
    if needs_prek and not prek:
        raise Undecided(
            "This project's hooks use `repo: builtin`, which needs prek. Install prek, then try again."
        )
    from_prek = in_hook_environment() and os.path.basename(sys.prefix).startswith(
        "python-"
    )
    if prek and (needs_prek or from_prek or not shutil.which("pre-commit")):
        return Framework("prek", [prek])
    return _pre_commit(lasting("python"))


def _run(repo: Repo, tool: Framework, *args: str) -> None:
    done = subprocess.run(
        [*tool.argv, *args], cwd=repo.top, capture_output=True, stdin=subprocess.DEVNULL
    )
    if done.returncode:
        said = os.fsdecode(done.stdout + done.stderr).strip()
        cause = (
            said.splitlines()[-1] if "Traceback" in said else said
        )  # pre-commit has one for a full disk.
        raise Undecided(
            f"{tool.name} {args[0]} failed: {cause}\nMend that, then try again."
        )


def _make_room(repo: Repo, hook: str, suffix: str) -> None:
    """Someone else's hook is about to be renamed, which must not replace a second one."""
    path = script_path(repo, hook)
    if os.path.lexists(path + suffix) and read(path) not in (None, read(path + suffix)):
        raise Refused(
            f"{path} and {hook}{suffix} beside it are both in use. Merge them into one, then try again."
        )


def _install_framework(repo: Repo, tool: Framework, hook: str) -> None:
    if (
        read(script_path(repo, hook)) == b""
    ):  # The framework was stopped between making its script and writing it.
        os.unlink(script_path(repo, hook))
    if "hook-impl" not in _script(repo, hook):
        _make_room(repo, hook, ".legacy")
    # Branches from before the config must still commit. With core.hooksPath set, `install` needs the folder named.
    if repo.maybe("config", "--get-regexp", r"^core\.hookspath$") is None:
        _run(repo, tool, "install", "--allow-missing-config", "-t", hook)
    elif tool.name == "prek":
        _run(
            repo,
            tool,
            "install",
            "--allow-missing-config",
            "-t",
            hook,
            "--git-dir",
            repo.common_dir,
        )
    else:
        _run(repo, tool, "init-templatedir", repo.common_dir, "-t", hook)


def _install_own_push_hook(repo: Repo, tool: Framework) -> None:
    path = script_path(repo, "pre-push")
    if os.path.lexists(path) and _OWN_MARK not in _script(repo, "pre-push"):
        _make_room(repo, "pre-push", ".before-gates")
        os.replace(path, f"{path}.before-gates")
    write_program(
        path,
        (TEMPLATES / "pre-push").read_text().replace("@RUNNER@", shlex.join(tool.argv)),
    )


def _remove_own_push_hook(repo: Repo) -> bool:
    for name in (
        "pre-push",
        "pre-push.legacy",
    ):  # A later `pre-commit install` renames it.
        if _OWN_MARK in _script(repo, name):
            os.unlink(script_path(repo, name))
            with contextlib.suppress(FileNotFoundError):
                os.rename(
                    script_path(repo, "pre-push.before-gates"), script_path(repo, name)
                )
            return True
    return False


def install(repo: Repo, config: Config, tool: Framework) -> None:
    if not _in_place(repo, "pre-commit"):
        _install_framework(repo, tool, "pre-commit")
    # The framework's pre-push hook would also start the user's other hooks, so it is only for those who asked.
    asked = "pre-push" in (config.get("default_install_hook_types") or ())
    if asked or _in_place(repo, "pre-push") or "hook-impl" in _script(repo, "pre-push"):
        _remove_own_push_hook(repo)
        if not _in_place(repo, "pre-push"):
            _install_framework(repo, tool, "pre-push")
    else:
        _install_own_push_hook(repo, tool)


def uninstall(repo: Repo, only_ours: bool) -> list[str]:
    """The framework's git hooks stay while they have other hooks to run. Returns the ones that went."""
    removed = ["pre-push"] if _remove_own_push_hook(repo) else []
    for hook in ("pre-commit", "pre-push") if only_ours else ():
        if _other_config(repo, hook):
            continue
        tool = _installed(repo, hook) or _pre_commit(sys.executable)
        if _installed(repo, hook) or "hook-impl" in _script(repo, hook):
            in_folder = (
                tool.name == "prek"
                and _script(repo, hook)
                and repo.config("core.hooksPath")
            )
            _run(
                repo,
                tool,
                "uninstall",
                "-t",
                hook,
                *(["--git-dir", repo.common_dir] if in_folder else []),
            )
            removed.append(hook)
    return removed


def is_generated(repo: Repo, hook: str) -> bool:
    """Whether the framework or init wrote this hook's script, for the usual config."""
    script = _script(repo, hook)
    return ("hook-impl" in script or _OWN_MARK in script) and not _other_config(
        repo, hook
    )


def other_configs(repo: Repo) -> Iterator[Check]:
    """Hooks that are in place, and read a config without the gates."""
    for hook, gate in (("pre-commit", b"review-gate"), ("pre-push", b"push-gate")):
        other = _other_config(repo, hook)
        if other and gate not in (read(os.path.join(repo.top, other)) or b""):
            fix = f"Copy the gates entry and `exclude` from {CONFIG} to that file."
            yield Check(
                f"{hook} hook",
                "fail",
                f"it reads {other}, which has no {gate.decode()}",
                fix,
            )
