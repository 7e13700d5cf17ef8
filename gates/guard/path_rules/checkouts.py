"""Linked worktrees, and clones inside the project, that a delete would take with it.

git is started only if there is one.
"""

import os

from gates.guard.caches import BUILD_NAMES, CACHE_NAMES
from gates.guard.inspection import Inspection
from gates.guard.path_rules.change import PathChange
from gates.guard.places import PROJECT, holds, is_glob, matches, names_in, parts
from gates.shell.calls import UNKNOWN
from gates.system.imports import TYPE_CHECKING

if TYPE_CHECKING:
    from collections.abc import Iterator

_MOST_SEARCHED = 20_000  # folders, in one tool call. Deleting them takes far longer.
_MOST_PARENTS = 100  # of one part of a glob
_MOST_MATCHES = 1000


def _matching(pattern: str) -> list[str]:
    """The folders that a glob stands for."""
    found = [""]
    for part in parts(pattern)[1:]:
        if not is_glob(part):
            found = [f"{folder}/{part}" for folder in found]
            continue
        found = [
            f"{folder}/{name}"
            for folder in found[:_MOST_PARENTS]
            for name in names_in(folder or "/")
            if matches(part, name)
        ]
    folders = filter(os.path.isdir, found[:_MOST_MATCHES])
    return [folder for folder in folders if not os.path.islink(folder)]


def _subfolders(folder: str) -> list[str]:
    if os.path.basename(folder) in (*CACHE_NAMES, *BUILD_NAMES, ".git"):
        return []  # What a build has cloned, it can clone again.
    try:
        with os.scandir(folder) as entries:
            return [each.path for each in entries if each.is_dir(follow_symlinks=False)]
    except OSError:
        return []


def _clones_in(folders: list[str], inspection: Inspection) -> "Iterator[str]":
    """Breadth first. Worktrees of other repositories, and submodules, count too."""
    waiting = [*folders]
    for folder in waiting:
        if os.path.lexists(f"{folder}/.git"):
            yield folder
        if inspection.folders_searched < _MOST_SEARCHED:
            below = _subfolders(folder)[:_MOST_SEARCHED]
            inspection.folders_searched += len(below)
            waiting += below


def _checkouts(pattern: str, inspection: Inspection) -> "Iterator[str]":
    """The known worktrees come first: work in one of them spares the search."""
    places = inspection.places
    folder, _, name = pattern.rpartition("/")
    if name == UNKNOWN and folder not in places.projects:
        yield from (top for top in places.worktrees if os.path.dirname(top) == folder)
        return
    yield from (top for top in places.worktrees if holds(pattern, top))
    if UNKNOWN not in pattern and places.zone(f"{pattern}/") == PROJECT:
        for top in _clones_in(_matching(pattern), inspection):
            if top not in places.projects and top not in places.worktrees:
                yield top


def check_checkout(top: str, inspection: Inspection, with_git: bool = True) -> bool:
    """Reports the deleting of one checkout if work would go. Returns whether it did."""
    from gates.guard import lost_work

    loss = lost_work.by_deleting(top, inspection, files=True, git=with_git)
    if loss:
        inspection.report("delete-checkout", top, loss)
    return bool(loss)


def check_checkouts(change: PathChange, inspection: Inspection) -> None:
    folder = change.whole_folder()
    for top in _checkouts(folder, inspection):
        keeps_git = top == folder and folder != change.path  # `*` leaves `.git`.
        if check_checkout(top, inspection, with_git=not keeps_git):
            return
