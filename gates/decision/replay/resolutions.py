"""A conflict's resolution, which counts only with its merge commit.

Its record leads from the first parent's file to the resolved one, so it takes in the
other side's edits, which its reviewer was not shown. It is paired with the reverse of
those. They must then be in the base already, or have an approval of their own.
"""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from gates.change.change import Change, by_hand
from gates.repo import history, trees
from gates.repo.git import Repo
from gates.repo.history import Logged
from gates.repo.merges import AutoMerge, auto_merges
from gates.repo.trees import ABSENT, FileChange
from gates.system.files import MB
from gates.trust.record import Record

_LARGEST_COMPARED = 16 * MB
_Side = dict[str, FileChange]  # by path, from a parent back to the merge base


class Resolution(NamedTuple):
    change: Change
    theirs_reversed: tuple[FileChange, ...]


def resolves(record: Record | Change, merge: Change) -> bool:
    """Whether the record is of this very conflict, resolved in this very way."""
    return record.conflicts == merge.conflicts and set(merge.files) <= set(record.files)


def _followed_a_rename(ours: _Side, theirs: _Side, conflicts: frozenset[str]) -> bool:
    """Whether git carried one side's edit to a path that the other side gave it."""
    for path in (ours.keys() & theirs.keys()) - conflicts:
        if (ours[path].old.mode == ABSENT) != (theirs[path].old.mode == ABSENT):
            return True
    return False


def _conflicts_in_place(ours: _Side, theirs: _Side, conflicts: frozenset[str]) -> bool:
    """Not where a rename brought edits from another path, which nothing pairs with."""
    if not conflicts <= ours.keys() & theirs.keys():
        return False
    is_new = any(ours[path].new.mode == ABSENT for path in conflicts)
    return not (is_new and _followed_a_rename(ours, theirs, conflicts))


def _reversed_side(repo: Repo, parent: str, fork: str) -> _Side:
    return {file.path: file for file in trees.diff(repo, parent, fork)}


def _lines(repo: Repo, tree: str, path: str) -> Counter[bytes]:
    """Those that say something: a lone bracket belongs to no side."""
    lines = trees.lines_of(repo, f"{tree}:{path}", _LARGEST_COMPARED)
    return Counter(line for line in lines if re.search(rb"\w", line))


def _restores_lines(
    repo: Repo, merge: Logged, auto: AutoMerge, fork: str, path: str
) -> bool:
    """Whether it keeps, from between the markers, a line that one side had removed.

    Such a line is in neither side's edits, and the resolution's diff does not add it.
    """
    result, marked = _lines(repo, merge.tree, path), _lines(repo, auto.tree, path)
    if result == marked or not (result and marked):
        return False  # A file that is kept or removed whole is shown whole.
    at_fork, shown = _lines(repo, fork, path), result - marked
    for parent in merge.parents:
        side = _lines(repo, parent, path)
        if side and ((at_fork - side) & (result - side)) - shown:
            return True
    return False


def _resolution(repo: Repo, merge: Logged, auto: AutoMerge) -> Resolution | None:
    forks = history.merge_bases(repo, *merge.parents) if auto.conflicts else []
    if len(forks) != 1:
        return None
    ours, theirs = (_reversed_side(repo, parent, forks[0]) for parent in merge.parents)
    if not _conflicts_in_place(ours, theirs, auto.conflicts):
        return None
    if any(_restores_lines(repo, merge, auto, forks[0], p) for p in auto.conflicts):
        return None
    change = by_hand(repo, merge.parents, auto, merge.tree)
    return Resolution(change, tuple(theirs[path] for path in sorted(auto.conflicts)))


def resolutions_in(repo: Repo, commits: Sequence[Logged]) -> list[Resolution]:
    merges = [commit for commit in commits if len(commit.parents) == 2]
    merged = auto_merges(repo, [merge.parents for merge in merges])
    found = (_resolution(repo, *pair) for pair in zip(merges, merged, strict=True))
    return [resolution for resolution in found if resolution]
