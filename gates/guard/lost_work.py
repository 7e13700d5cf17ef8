"""Looks at a work tree to say what a command would lose.

Each function gives a sentence that names the loss, or "" if there is none.
"""

import filecmp
import glob
import os
import time
from collections.abc import Callable

from gates.guard.caches import BUILD_NAMES, CACHE_NAMES, is_built
from gates.guard.inspection import Inspection
from gates.guard.places import Location, real
from gates.repo.git import GitError, Repo
from gates.repo.unsaved import UnsavedWork
from gates.repo.work_kinds import EVERY_KIND, STAGED, UNSTAGED, UNTRACKED
from gates.shell.calls import UNKNOWN
from gates.system.text import some

# For one tool call in all. A hook that times out would let the command run.
MOST_SECONDS = 10.0
_CANNOT_TELL = "What it would lose cannot be known before it runs."
_SHOWN = 5


def _look(
    location: Location, inspection: Inspection, find: Callable[[UnsavedWork], list[str]]
) -> str:
    if UNKNOWN in "".join([location.cwd, *location.env.values()]):
        return _CANNOT_TELL
    inspection.deadline = inspection.deadline or time.monotonic() + MOST_SECONDS
    if time.monotonic() > inspection.deadline:
        return _CANNOT_TELL
    try:
        repo = Repo(location.cwd, {**os.environ, **location.env})
        lost = find(UnsavedWork(repo, inspection.deadline))
    except (GitError, ValueError):
        return _CANNOT_TELL
    return f"It would lose {'; '.join(lost)}." if lost else ""


def _listed(what: str, items: list[str]) -> list[str]:
    return [f"{what} {some(items, _SHOWN)}"] if items else []


def _check_untouched(work: UnsavedWork, inspection: Inspection) -> None:
    """We look before the command line runs, so its earlier parts must add nothing."""
    inside = (UNKNOWN, f"{work.top}/")
    if any(real(path).startswith(inside) for path in inspection.earlier.written):
        raise GitError("The command line changes this work tree first.")


def _stashed(work: UnsavedWork, inspection: Inspection) -> tuple[str, ...]:
    """The kinds of change that an earlier part of the command line puts in a stash."""
    stashed = inspection.earlier.stashed.get(work.top, ())
    return () if stashed and work.has_conflicts() else stashed  # git refuses then.


def _uncommitted(
    work: UnsavedWork,
    kinds: tuple[str, ...],
    inspection: Inspection,
    saved: tuple[str, ...],
) -> list[str]:
    kinds = (*kinds, *inspection.earlier.restaged)
    changed, untracked = work.changes([kind for kind in kinds if kind not in saved])
    untracked = [path for path in untracked if not is_built(path, CACHE_NAMES)]
    if not changed and not untracked:
        _check_untouched(work, inspection)
    return _listed("changes to", changed) + _listed("the untracked", untracked)


def _left_behind(work: UnsavedWork, target: str, inspection: Inspection) -> list[str]:
    if inspection.earlier.changed_refs and work.unpushed_commits():
        raise GitError("The command line may move HEAD or a branch first.")
    return _listed("the unpushed commits", work.commits_left_behind(target))


def by_discarding(
    location: Location,
    inspection: Inspection,
    kinds: tuple[str, ...],
    target: str | None = None,
    moves_branch: bool = False,
    committed: tuple[str, ...] = (),
) -> str:
    """Changes of these kinds go, and `target`'s files replace what is in their way."""

    def find(work: UnsavedWork) -> list[str]:
        saved = (*committed, *_stashed(work, inspection))
        lost = _uncommitted(work, kinds, inspection, saved)
        if not lost and UNSTAGED in committed:  # No commit takes these.
            lost = _listed("changes to", work.assumed_unchanged())
        if lost or target is None:
            return lost
        if UNTRACKED not in saved:
            lost += _listed("the untracked", work.in_the_way_of(target))
        if moves_branch:
            lost += _left_behind(work, target, inspection)
        return lost

    return _look(location, inspection, find)


def by_moving(
    location: Location, inspection: Inspection, branch: str, target: str
) -> str:
    def find(work: UnsavedWork) -> list[str]:
        return _listed("the unpushed commits", work.commits_only_on(branch, target))

    loss = _look(location, inspection, find)
    return "" if loss == _CANNOT_TELL else loss  # Mostly it makes a new branch.


def _holds_files(path: str, cwd: str) -> bool:
    """Other than caches, which a change of branch often leaves behind."""
    if is_built(path, CACHE_NAMES):
        return False
    if not path.endswith("/"):
        return True
    for _, folders, files in os.walk(os.path.join(cwd, path)):
        folders[:] = [name for name in folders if name not in CACHE_NAMES]
        if not all(is_built(name, CACHE_NAMES) for name in files):
            return True
    return False


def by_cleaning(
    location: Location,
    inspection: Inspection,
    options: list[str],
    paths: list[str],
    committed: tuple[str, ...],
) -> str:
    """A build folder is no loss if git ignores it, or if it is named, as for `rm`."""

    def find(work: UnsavedWork) -> list[str]:
        going = work.would_clean(location.cwd, options, paths)
        if STAGED in inspection.earlier.restaged:  # A new file may be untracked again.
            going += work.changes([STAGED])[0]
        going = [path for path in going if _holds_files(path, location.cwd)]
        ignored = work.ignored(location.cwd, going)
        if UNTRACKED in (*committed, *_stashed(work, inspection)):
            going = ignored
        names_builds = paths and all(is_built(path, BUILD_NAMES) for path in paths)
        may_be_built = going if names_builds else ignored
        built = {path for path in may_be_built if is_built(path, BUILD_NAMES)}
        going = [path for path in going if path not in built]
        if not going:
            _check_untouched(work, inspection)
        return _listed("the untracked", going)

    return _look(location, inspection, find)


def by_dropping_stashes(
    location: Location, inspection: Inspection, new: tuple[str, ...], everything: bool
) -> str:
    """The newest stash, or all. `new` are the kinds of change in one just made.

    With nothing to stash, git makes no entry, and an older one is the newest.
    """

    def find(work: UnsavedWork) -> list[str]:
        lost = _uncommitted(work, new, inspection, saved=()) if new else []
        if everything:
            return lost + _listed("the stashes", work.stashes())
        what = "the older stash" if new else "the stash"
        return lost or _listed(what, work.stashes()[:1])

    return _look(location, inspection, find)


def _own_env_files(work: UnsavedWork, inspection: Inspection) -> list[str]:
    """Of what git ignores, only these are sure to be written by hand."""

    def is_a_copy(name: str) -> bool:
        others = [f"{top}/{name}" for top in inspection.places.projects]
        own = f"{work.top}/{name}"
        return any(os.path.isfile(one) and filecmp.cmp(own, one) for one in others)

    names = glob.glob(".env*", root_dir=work.top)
    files = [name for name in names if os.path.isfile(f"{work.top}/{name}")]
    return [name for name in work.ignored(work.top, files) if not is_a_copy(name)]


def by_deleting(top: str, inspection: Inspection, files: bool, git: bool) -> str:
    """A checkout's `files`, its `git` entry, or both."""
    is_clone = os.path.isdir(f"{top}/.git")

    def find(work: UnsavedWork) -> list[str]:
        if work.top != top:  # Its `.git` is no repository, so git found one further up.
            return []
        lost = []
        if files:
            # A clone takes its stashes with it.
            saved = () if is_clone else _stashed(work, inspection)
            lost += _uncommitted(work, EVERY_KIND, inspection, saved)
            lost += _listed("the ignored", _own_env_files(work, inspection))
        if git:
            commits = work.commits_left_behind(None) if work.is_detached() else []
            commits += work.unpushed_commits() if is_clone else []
            lost += _listed("the unpushed commits", commits)
        if git and is_clone:
            lost += _listed("the stashes", work.stashes())
        return lost

    return _look(Location(top, {}), inspection, find)


def by_deleting_git_dir(git_dir: str, inspection: Inspection) -> str:
    def find(work: UnsavedWork) -> list[str]:
        commits = _listed("the unpushed commits", work.unpushed_commits())
        return commits + _listed("the stashes", work.stashes())

    env = {"GIT_DIR": git_dir, "GIT_WORK_TREE": git_dir}
    return _look(Location(git_dir, env), inspection, find)
