"""Changes to the files that make the gates run: hooks, settings, records and keys."""

import os

from gates.guard.actions import CodingAgent, HookFile
from gates.guard.inspection import Inspection
from gates.guard.path_rules.change import DISABLE, PathChange
from gates.guard.places import (
    OUTSIDE,
    PROJECT,
    holds,
    matches,
    parts,
    real,
    text_of,
    within,
)
from gates.shell.calls import UNKNOWN
from gates.trust.hook_names import CONFIG_PATHS

_OUR_HOOKS = ("pre-commit", "pre-push", "pre-merge-commit")
# A path with one of these in it reaches into some repository, or into the home.
_MARKS = ("/.git/hooks", "/.git/config", "/.git/gates", "/.reviews/", "/.gates-work/")
_HOOK_SETTINGS = ("hookspath", "[hook", "[gates")
_HUSKY_OFF = ("husky=0", 'husky="0"', "husky='0'", "exit")


def _hook_files(inspection: Inspection) -> list[tuple[CodingAgent, HookFile]]:
    agents = inspection.session.agents
    return [(agent, file) for agent in agents for file in agent.hook_files]


def _repositories(path: str, inspection: Inspection) -> dict[str, str]:
    """The projects, and any other repository that `path` is in, but a scratch one."""
    places = inspection.places
    found = {
        top: git_dir
        for top, git_dir in places.worktrees.items()
        if path.startswith(f"{top}/") and not path.endswith("/*")
    }
    marks = [*_MARKS, *(f"/{file.path}" for _, file in _hook_files(inspection))]
    for top in [path.partition(mark)[0] for mark in marks if mark in path]:
        if places.zone(f"{top}/") == OUTSIDE or os.path.isdir(f"{top}/.gates"):
            found.setdefault(top, f"{top}/.git")
    return found | places.projects


def _hook_folders(top: str, git_dir: str) -> list[str]:
    folders = [real(f"{git_dir}/hooks")]
    for line in (text_of(f"{git_dir}/config") or "").splitlines():
        key, _, value = line.partition("=")
        named = value.strip().strip('"')
        if key.strip().lower() == "hookspath" and named:
            folder = real(os.path.join(top, os.path.expanduser(named)))
            # Husky's stubs in `_` run the scripts one folder up.
            folders += [folder, folder.removesuffix("/_")]
    return folders


def _touches_hook(change: PathChange, folder: str) -> bool:
    if not within(change.path, folder):
        return change.touches(folder)
    name = "/".join(parts(change.path)[len(parts(folder)) :])
    if name in ("", UNKNOWN) or any(matches(name, hook) for hook in _OUR_HOOKS):
        return True
    if folder.endswith("/_"):
        return name in ("h", "husky.sh")  # Each stub runs this.
    return change.removes and "." not in name and folder.endswith("/.git/hooks")


def _record_rule(change: PathChange, top: str, inspection: Inspection) -> str | None:
    if not change.removes:
        return "records"
    if top not in inspection.objections:
        from gates.guard.path_rules.objections import staged_objections

        inspection.objections[top] = staged_objections(top)
    if any(holds(change.path, record) for record in inspection.objections[top]):
        return "objection"
    return None


def _hook_rule(
    change: PathChange, top: str, git_dir: str, inspection: Inspection
) -> str | None:
    is_hook = any(_touches_hook(change, each) for each in _hook_folders(top, git_dir))
    configs = [name for name in CONFIG_PATHS if change.touches(f"{top}/{name}")]
    if not configs or change.verb == DISABLE:
        return "hook-files" if is_hook else None
    from gates.guard.path_rules.entries import hook_config_rule

    return hook_config_rule(change, top, configs, is_hook, inspection.command)


def _repository_rule(
    change: PathChange, top: str, git_dir: str, inspection: Inspection
) -> str | None:
    if rule := _hook_rule(change, top, git_dir, inspection):
        return rule
    if change.verb == DISABLE:
        return None
    path = change.path
    is_worktree_config = within(path, git_dir) and path.endswith("/config.worktree")
    if change.touches(f"{git_dir}/config") or is_worktree_config:
        return "git-config-file"
    if change.touches(f"{git_dir}/gates") or change.touches(f"{top}/.gates-work"):
        return "review-state"
    if within(path, f"{top}/.reviews"):
        return _record_rule(change, top, inspection)
    return None


def _agent_rule(
    change: PathChange, tops: list[str], inspection: Inspection
) -> str | None:
    if change.verb == DISABLE:
        return None
    name = change.path.rpartition("/")[2]
    for agent, file in _hook_files(inspection):
        has_its_name = matches(name, file.path.rpartition("/")[2])
        if not has_its_name and not change.removes:
            continue
        if not file.path.startswith(("/", "~/")):
            paths = [f"{top}/{file.path}" for top in tops]
        elif has_its_name or inspection.places.zone(change.path) != PROJECT:
            paths = [real(os.path.expanduser(file.path))]
        else:
            continue
        for path in filter(change.touches, paths):
            from gates.guard.path_rules.entries import weakens_hook_file

            if weakens_hook_file(change, path, file, inspection.command):
                return f"{agent.name}-settings"
    return None


def _adds_line(change: PathChange, words: tuple[str, ...], command: str) -> bool:
    """Whether the change may add a line with one of `words`."""
    lines = {*f"{command}\n{change.content()}".splitlines()}
    lines -= {*(text_of(change.path) or "").splitlines()}
    return any(word in line.lower() for line in lines for word in words)


def _switches_hooks_off_everywhere(change: PathChange, inspection: Inspection) -> bool:
    """In the user's or the system's git config, or in what Husky runs first."""
    places, path = inspection.places, change.path
    if change.removes or not path.endswith(("config", "/init.sh", "/.huskyrc")):
        return False
    git_configs = ["/etc/gitconfig", f"{places.home}/.gitconfig"]
    husky_scripts = [f"{places.home}/.huskyrc"]
    for folder in places.config_folders:
        git_configs.append(f"{folder}/git/config")
        husky_scripts.append(f"{folder}/husky/init.sh")
    if path in map(real, git_configs):
        return _adds_line(change, _HOOK_SETTINGS, inspection.command)
    if path in map(real, husky_scripts):
        return _adds_line(change, _HUSKY_OFF, inspection.command)
    return False


def _is_installed_gates(path: str) -> bool:
    if path.endswith("/bin/gates-bridge"):
        return os.path.exists(path)
    if "/site-packages/gates/" not in f"{path}/":
        return False
    return within(path, real(__file__).rpartition("/guard/")[0])


def tampering_rule(change: PathChange, inspection: Inspection) -> str | None:
    path = change.path
    for folder in inspection.places.config_folders:
        if change.touches(f"{folder}/gates") and "*" not in path[len(folder) :]:
            return "keys"
    repositories = _repositories(path, inspection)
    for top, git_dir in repositories.items():
        if rule := _repository_rule(change, top, git_dir, inspection):
            return rule
    if rule := _agent_rule(change, [*repositories], inspection):
        return rule
    if _switches_hooks_off_everywhere(change, inspection):
        return "hook-config"
    return "uninstall" if _is_installed_gates(path) else None
