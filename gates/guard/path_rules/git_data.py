"""What git needs under `.git`."""

import os

from gates.guard.inspection import Inspection
from gates.guard.path_rules.change import PathChange
from gates.guard.places import (
    PROJECT,
    holds,
    is_glob,
    matches,
    parts,
    within,
    worktree_of,
)

# From gitrepository-layout(5), and the stores of LFS and git-annex. The hooks and the
# config have rules of their own.
_NEEDED = (
    *("objects", "HEAD", "index", "logs", "packed-refs", "reftable", "shallow"),
    *("refs/heads", "refs/tags", "refs/stash", "refs/notes", "refs/replace"),
    *("commondir", "gitdir", "lfs/objects", "annex", "worktrees", "modules"),
)
# For `find .git -name ...`, whose matches are judged as if they lay at the top.
_NEEDED_ENDINGS = (".pack", ".idx", ".ref")


def _is_needed(inside: str) -> bool:
    """`inside` is a path relative to a git directory."""
    if inside.endswith(".lock") or "/tmp_" in f"/{inside}":
        return False
    if inside.endswith(_NEEDED_ENDINGS) or inside.startswith("sharedindex."):
        return True
    names = parts(inside)
    if names[0] == "modules" and len(names) > 1 and not is_glob(names[-1]):
        return any(name in _NEEDED for name in names[2:])  # Its name may have parts.
    if names[0] == "worktrees" and len(names) > 2:
        inside = "/".join(names[2:])
    return any(within(inside, name) or holds(inside, name) for name in _NEEDED)


def _destroys_git_data(change: PathChange, top: str, git_dir: str) -> bool:
    path = change.path
    if change.removes and (holds(path, f"{top}/.git") or holds(path, git_dir)):
        return True
    inside = "/".join(parts(path)[len(parts(git_dir)) :])
    return bool(inside) and within(path, git_dir) and _is_needed(inside)


def _is_stale_worktree(path: str, git_dir: str) -> bool:
    """Whether `path` is what git still knows of a worktree that is gone."""
    if os.path.dirname(path) != f"{git_dir}/worktrees" or not os.path.isdir(path):
        return False
    return worktree_of(path) is None


def _is_submodule_store(path: str, git_dir: str) -> bool:
    """Removing a submodule ends with deleting this by hand."""
    return path.startswith(f"{git_dir}/modules/") and os.path.isfile(f"{path}/HEAD")


def _check_project(
    change: PathChange, typed: str, top: str, git_dir: str, inspection: Inspection
) -> None:
    path = change.path
    if _is_stale_worktree(path, git_dir):
        return
    if change.removes and _is_submodule_store(path, git_dir):
        from gates.guard import lost_work

        if loss := lost_work.by_deleting_git_dir(path, inspection):
            inspection.report("delete-git", typed, loss)
    elif _destroys_git_data(change, top, git_dir):
        inspection.report("delete-git", typed)


def _check_nested_clone(change: PathChange, typed: str, inspection: Inspection) -> None:
    """A clone inside the project may lose its `.git` if all of it is pushed."""
    top = change.path.rpartition("/.git")[0]
    places = inspection.places
    if top in places.projects or not os.path.isfile(f"{top}/.git/HEAD"):
        return
    if places.zone(top) == PROJECT and _destroys_git_data(change, top, f"{top}/.git"):
        from gates.guard import lost_work

        if loss := lost_work.by_deleting(top, inspection, files=False, git=True):
            inspection.report("delete-git", typed, loss)


def check_git_data(change: PathChange, typed: str, inspection: Inspection) -> None:
    for top, git_dir in inspection.places.projects.items():
        _check_project(change, typed, top, git_dir, inspection)
    folder, _, name = change.path.rpartition("/")
    if folder in inspection.places.worktrees and matches(name, ".git"):
        inspection.report("delete-git", typed)  # It ties a worktree to its repository.
    _check_nested_clone(change, typed, inspection)
