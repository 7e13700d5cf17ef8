"""Changes that destroy the project, git's data, a disk, or what lies outside."""

import os

from gates.guard.inspection import Inspection
from gates.guard.path_rules.change import (
    DELETE,
    DISABLE,
    MOVE,
    TOOL_WRITE,
    WRITE,
    PathChange,
)
from gates.guard.places import (
    OUTSIDE,
    SYSTEM_FOLDERS,
    Places,
    holds,
    is_disk,
    is_glob,
    matches,
    names_in,
    real,
    within,
)
from gates.shell.calls import UNKNOWN

_LOGIN_FILES = (
    *(".ssh", ".gnupg", ".gitconfig"),
    *(".bashrc", ".bash_profile", ".profile", ".zshrc"),
)


def _is_disposable(path: str, inspection: Inspection) -> bool:
    """Whether a path outside the project is in a cache, or among an agent's notes."""
    from gates.guard.caches import depth_below, is_cache

    home = inspection.places.home
    notes = [
        each for agent in inspection.session.agents for each in agent.notes_folders
    ]
    return is_cache(path, home) or any(depth_below(path, each, home) for each in notes)


def _names_only_worktrees(path: str, places: Places) -> bool:
    folder, _, pattern = path.rpartition("/")
    if not is_glob(pattern):
        return path in places.worktrees
    found = [f"{folder}/{name}" for name in names_in(folder) if matches(pattern, name)]
    return bool(found) and all(each in places.worktrees for each in found)


def _is_precious(path: str, inspection: Inspection) -> bool:
    places = inspection.places
    if places.zone(path) != OUTSIDE or _names_only_worktrees(path, places):
        return False
    return not _is_disposable(path, inspection)


def _removal_rule(change: PathChange, inspection: Inspection) -> str | None:
    places, folder = inspection.places, change.whole_folder()
    if holds(folder, places.home):
        return "delete-outside"
    if any(holds(folder, top) for top in places.projects):
        return "delete-project"
    if change.verb == MOVE and not places.is_vital(change.path):
        return None
    return "delete-outside" if _is_precious(change.path, inspection) else None


def _overwrites_outside(change: PathChange, inspection: Inspection) -> bool:
    """Writing a file elsewhere is ordinary.

    Emptying one is not, nor is replacing the system's or a login's settings.
    """
    path, home = change.path, inspection.places.home
    holds_files = path.startswith("/dev/shm/")
    if path.startswith(("/dev/", "/proc/", "/sys/")) and not holds_files:
        return False
    if not _is_precious(path, inspection):
        return False
    if not change.content().strip():
        return True
    settings = (*SYSTEM_FOLDERS, *(f"{home}/{name}" for name in _LOGIN_FILES))
    return os.path.isfile(path) and any(within(path, real(each)) for each in settings)


def _may_reach_git(path: str, places: Places) -> bool:
    return "/.git" in path.lower() or any(
        within(path, git_dir) or holds(path, git_dir)
        for git_dir in places.projects.values()
    )


def check_data_loss(change: PathChange, typed: str, inspection: Inspection) -> None:
    """`change` has the real path, and `typed` the one to show."""
    verb, path = change.verb, change.path
    if verb != DISABLE and (is_disk(typed) or is_disk(path)):
        inspection.report("device", typed)
    elif verb in (DELETE, MOVE) and (rule := _removal_rule(change, inspection)):
        inspection.report(rule, typed)
    elif verb == WRITE and _overwrites_outside(change, inspection):
        inspection.report("delete-outside", typed)
    destroys = verb in (DELETE, MOVE, WRITE, TOOL_WRITE)
    if destroys and _may_reach_git(path, inspection.places):
        from gates.guard.path_rules.git_data import check_git_data

        check_git_data(change, typed, inspection)
    if verb == DELETE and (is_glob(path) or UNKNOWN in path or os.path.isdir(path)):
        from gates.guard.path_rules.checkouts import check_checkouts

        check_checkouts(change, inspection)
