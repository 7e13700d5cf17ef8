"""A conflict's resolution, which counts only with its merge commit.

Its record leads from the first parent's file to the resolved one, so it takes in the
other side's edits, which its reviewer was not shown. It is paired with the reverse of
those. They must then be in the base already, or have an approval of their own.
"""

from collections.abc import Sequence
from typing import NamedTuple

from gates.change.change import Change, by_hand
from gates.repo import history, trees
from gates.repo.git import Repo
from gates.repo.history import Logged
from gates.repo.merges import auto_merges
from gates.repo.trees import FileChange
from gates.trust.record import Record


class Resolution(NamedTuple):
    change: Change
    theirs_reversed: tuple[FileChange, ...]


def resolves(record: Record | Change, merge: Change) -> bool:
    """Whether the record is of this very conflict, resolved in this very way."""
    return record.conflicts == merge.conflicts and set(merge.files) <= set(record.files)


def resolutions_in(repo: Repo, commits: Sequence[Logged]) -> list[Resolution]:
    merges = [commit for commit in commits if len(commit.parents) == 2]
    merged = auto_merges(repo, [merge.parents for merge in merges])
    found = []
    for merge, auto in zip(merges, merged, strict=True):
        forks = history.merge_bases(repo, *merge.parents) if auto.conflicts else []
        if len(forks) == 1:
            reverse = trees.diff(repo, merge.parents[1], forks[0])
            conflicted = tuple(file for file in reverse if file.path in auto.conflicts)
            change = by_hand(repo, merge.parents, auto, merge.tree)
            found.append(Resolution(change, conflicted))
    return found
