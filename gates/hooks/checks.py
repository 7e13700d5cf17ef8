"""The quick checks that each gate is wired. They read files, and run no hook."""

import os
import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from gates.hooks import managers
from gates.hooks.bypass import SKIP_VARIABLES, listed_in
from gates.hooks.frameworks import other_config
from gates.hooks.git_hooks import fired_script, is_installed
from gates.hooks.managers import FRAMEWORK, Manager
from gates.hooks.scripts import (
    HUSKY,
    HUSKY_HELPER,
    LEFTHOOK,
    READS_HUSKY_HELPER,
    RUNS_THE_REST,
    WORKTREE_HOOKS,
    own_path,
    text_at,
)
from gates.repo.git import Repo
from gates.repo.hooks import declined_settings, get_in_file, hooks_folder
from gates.system.errors import Refused
from gates.system.invocation import gates_command
from gates.system.text import plain, quote, some
from gates.trust.hook_configs import Hook, HookConfig, stage_of
from gates.trust.hook_names import (
    COMMIT_GATES,
    FRAMEWORK_CONFIGS,
    GATES_AT_COMMIT,
    GIT_HOOKS,
    HOOK_IDS,
    LEFTHOOK_JOBS,
    LEFTHOOK_LOCAL_CONFIGS,
    PRE_COMMIT,
    PUSH_GATE,
    REVIEW_GATE,
)

_ESSENTIAL = (REVIEW_GATE, PUSH_GATE)
_OFF_SWITCHES = {HUSKY: "HUSKY", LEFTHOOK: "LEFTHOOK"}
# The push gate judges what a merge or a rebase commits.
_HARMLESS_SKIP = {PRE_COMMIT, "skip", "merge", "rebase", "merge-commit"}


class Check(NamedTuple):
    name: str
    status: str  # "ok", "warn", or "fail" when a gate would not fire
    detail: str
    fix: str = ""


def init_command(repo: Repo) -> str:
    """With the options that leave out what this clone's last init left out."""
    declined = [f"--no-{name}" for name in declined_settings(repo)]
    return " ".join([gates_command(), "init", *declined])


def run_init(repo: Repo) -> str:
    return f"Run: {init_command(repo)}"


def switches(env: Mapping[str, object]) -> Iterator[str]:
    """The variables in `env` that turn a gate off."""
    for name in SKIP_VARIABLES:
        if listed_in(env, name) & set(HOOK_IDS):
            yield name
    if listed_in(env, "LEFTHOOK_EXCLUDE") & set(LEFTHOOK_JOBS.values()):
        yield "LEFTHOOK_EXCLUDE"
    if env.get("GATES_BYPASS"):
        yield "GATES_BYPASS"


def _environment_faults(manager: Manager) -> Iterator[Check]:
    names = list(switches(os.environ))
    off_switch = _OFF_SWITCHES.get(manager.name, "")
    if os.environ.get(off_switch) in ("0", "false"):
        names.append(off_switch)
    for name in names:
        detail = f"{name} is set, and turns a gate off"
        yield Check("environment", "fail", detail, f"Run: unset {name}")


# From git to the manager


def _husky_fix(repo: Repo, manager: Manager, hook: str) -> str:
    """Never to point core.hooksPath elsewhere, which would switch Husky off."""
    is_main_tree = repo.git_dir == repo.common_dir
    if is_main_tree and fired_script(repo, hook) is None:
        folder = "" if manager.place == ".husky" else f" {quote(manager.place)}"
        if os.path.basename(hooks_folder(repo)) == "_":
            return f"Run: npx husky{folder}"
    return run_init(repo)


def _hooks_path_fix(repo: Repo, hook: str) -> str:
    folder = hooks_folder(repo)
    own_folder = os.path.join(repo.common_dir, "hooks")
    switch_back = f"git config core.hooksPath {quote(own_folder)}"
    if not os.path.isdir(folder) or managers.chosen_hooks_path(repo) == "":
        return f"Run: {switch_back}"
    call = (
        f'h="$(git rev-parse --git-common-dir)/hooks/{hook}"; '
        '[ ! -x "$h" ] || "$h" "$@" || exit'
    )
    return (
        f"To keep the hooks there, add this line to {os.path.join(folder, hook)} "
        f"(an executable sh script):\n    {call}\n"
        f"To stop using them in this clone, run:\n    {switch_back}"
    )


def missing_git_hook(repo: Repo, hook: str) -> Check:
    """Why git does not reach the gates, and the way to mend that."""
    name, manager = f"{hook} hook", managers.manager_of(repo)
    setting = f"hook.prek-managed-{hook}.enabled"
    if repo.config_flag(setting) is False:
        fix = f"Run: git config {setting} true"
        return Check(name, "fail", f"{setting} is false", fix)
    folder = hooks_folder(repo)
    if folder == os.path.realpath(own_path(repo, "")):
        return Check(name, "fail", "not installed, or not executable", run_init(repo))
    detail = f"core.hooksPath sends git to {folder}, where nothing starts the gates"
    if managers.chosen_hooks_path(repo) == "":
        detail = "core.hooksPath is empty, so git runs no hooks"
    elif manager.name == HUSKY and folder.startswith(repo.top):
        return Check(name, "fail", detail, _husky_fix(repo, manager, hook))
    fix = _hooks_path_fix(repo, hook)
    if not os.path.exists(own_path(repo, hook)):
        fix = f"{run_init(repo)}\n{fix}"
    return Check(name, "fail", detail, fix)


def _missing_husky_helper(repo: Repo, hook: str) -> Check | None:
    """As in a new linked work tree, where the script fails at its first line."""
    script = fired_script(repo, hook)
    if not (script and re.search(READS_HUSKY_HELPER, text_at(script))):
        return None
    folder = os.path.relpath(os.path.dirname(script), repo.top)
    if os.path.exists(os.path.join(repo.top, folder, HUSKY_HELPER)):
        return None
    detail = f"it always fails, as this work tree has no {folder}/{HUSKY_HELPER}"
    return Check(
        f"{hook} hook", "fail", detail, f"Run: npx husky install {quote(folder)}"
    )


def git_hook_check(repo: Repo, hook: str) -> Check:
    if not is_installed(repo, hook):
        return missing_git_hook(repo, hook)
    if fault := _missing_husky_helper(repo, hook):
        return fault
    other = other_config(repo, hook)
    ids = (COMMIT_GATES, REVIEW_GATE) if hook == PRE_COMMIT else (PUSH_GATE,)
    if other and not any(i in text_at(os.path.join(repo.top, other)) for i in ids):
        detail = f"it reads {other}, which has no {ids[0]}"
        usual = managers.framework_config(repo)
        fix = f"Copy the gates entry and `exclude` from {usual} to that file."
        return Check(f"{hook} hook", "fail", detail, fix)
    return Check(f"{hook} hook", "ok", "installed")


# From the manager to the gates


def _gate_faults(repo: Repo, configs: list[HookConfig]) -> Iterator[Check]:
    for gate in (*GATES_AT_COMMIT, PUSH_GATE):
        if any(config.hook_for(gate) for config in configs):
            continue
        path = configs[-1 if gate == PUSH_GATE else 0].path
        status = "fail" if gate in _ESSENTIAL else "warn"
        named = [hook for c in configs for hook in c.ours if gate in hook.gates]
        if named:
            detail = f"`stages` keeps {gate} from running"
            fix = f"Run {named[0].id} at {stage_of(gate)}, in {path}."
        elif path in FRAMEWORK_CONFIGS:
            detail = f"{path} has no {gate}"
            fix = f"Add the hook `{gate}` to the gates entry there."
        else:
            detail, fix = f"{path} has no {gate}", run_init(repo)
        yield Check("config", status, detail, fix)


def priority_of(config: HookConfig, hook: Hook) -> int:
    """prek runs hooks in this order, and those of one priority at the same time."""
    priority = hook.settings.get("priority")
    aliases = config.settings.get("priorities")
    if isinstance(priority, str) and isinstance(aliases, dict):
        priority = aliases.get(priority)
    return priority if isinstance(priority, int) else config.hooks.index(hook)


def _not_before(config: HookConfig, ours: Hook) -> list[Hook]:
    """The project's commit hooks that may still run when ours has begun."""
    others = [hook for hook in config.others if PRE_COMMIT in hook.stages]
    if config.path in FRAMEWORK_CONFIGS:
        priority = priority_of(config, ours)
        return [hook for hook in others if priority_of(config, hook) >= priority]
    return [hook for hook in others if hook in config.hooks[config.hooks.index(ours) :]]


def _order_faults(config: HookConfig) -> Iterator[Check]:
    ours = config.hook_for(REVIEW_GATE)
    if ours is None or RUNS_THE_REST in str(ours.settings.get("run")):
        return
    section = config.settings.get(PRE_COMMIT)
    if isinstance(section, dict) and section.get("parallel"):
        fixers = [hook.id for hook in config.others if hook.settings.get("stage_fixed")]
        if fixers:
            detail = f"{some(fixers)} would run beside the gates, and may change files"
            fix = (
                f"Remove `parallel` from {PRE_COMMIT} in {config.path}, "
                "or run the formatters before you sign a review."
            )
            yield Check("hook order", "warn", detail, fix)
        return
    late = [hook.id for hook in _not_before(config, ours)]
    if late:
        detail = f"{some(late)} would run after the gates, and may change files"
        fix = f"Move the gates entry to the end of {config.path}."
        if any("priority" in hook.settings for hook in config.hooks):
            fix = f"Give {ours.id} the highest `priority` in {config.path}."
        yield Check("hook order", "warn", detail, fix)


def _condition_faults(repo: Repo, manager: Manager) -> Iterator[Check]:
    """A sample shows only what happens on this branch, with these files."""
    if manager.name == FRAMEWORK:
        return
    local = LEFTHOOK_LOCAL_CONFIGS if manager.name == LEFTHOOK else ()
    for path in (*manager.paths, *local):
        for switch in managers.lenient_config(repo, path).switches:
            if not set(re.findall(r"[\w-]+", str(switch))) <= _HARMLESS_SKIP:
                detail = f"{path} may pass over the gates: {plain(str(switch))}"
                fix = "Put that condition on your own commands alone."
                yield Check("config", "warn", detail, fix)


def _worktree_faults(repo: Repo) -> Iterator[Check]:
    """What init wrote for Husky's linked work trees names this folder."""
    folder = own_path(repo, WORKTREE_HOOKS)
    settings = os.path.join(folder, "config")
    if not os.path.exists(settings):
        return
    if get_in_file(repo, settings, "core.hooksPath") != folder:
        detail = "the project has moved, so linked work trees run no hooks"
        yield Check("work trees", "fail", detail, run_init(repo))


def _no_gates(repo: Repo, manager: Manager) -> Check:
    detail = f"{manager.path_for(PRE_COMMIT)} has no gates hooks"
    for path in FRAMEWORK_CONFIGS:
        if manager.name == FRAMEWORK and managers.lenient_config(repo, path).ours:
            detail += f", and prek reads it in place of {path}"
    return Check("config", "fail", detail, run_init(repo))


def config_checks(repo: Repo) -> list[Check]:
    manager = managers.manager_of(repo)
    for path in manager.paths:
        try:
            managers.saved_config(repo, path)
        except Refused as error:
            return [Check("config", "fail", str(error), f"Mend {path}.")]
    configs = managers.configs_with_gates(repo)
    if not configs:
        return [_no_gates(repo, manager)]
    faults = [*_gate_faults(repo, configs), *_environment_faults(manager)]
    faults += _order_faults(configs[0])
    faults += [*_condition_faults(repo, manager), *_worktree_faults(repo)]
    if manager.name in (HUSKY, LEFTHOOK) and configs[0].path not in manager.paths:
        detail = (
            f"the gates are in {configs[0].path}, "
            f"which git may no longer reach once {manager.name} installs itself"
        )
        faults.append(Check("config", "warn", detail, run_init(repo)))
    paths = " and ".join(config.path for config in configs)
    return faults or [Check("config", "ok", f"every gate is in {paths}")]


def quick_checks(repo: Repo) -> list[Check]:
    return [*config_checks(repo), *(git_hook_check(repo, hook) for hook in GIT_HOOKS)]
