"""A change: two trees, the files that differ, and the records that travel with them."""

import hashlib
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from gates.repo import history, next_commit, trees
from gates.repo.git import Repo
from gates.repo.index import staged_tree, tree_with
from gates.repo.trees import ABSENT, REVIEWS, Entry, FileChange, tree_of

if TYPE_CHECKING:
    from gates.repo.merges import AutoMerge

NOT_REVIEWS = f":(top,exclude){REVIEWS}"  # a pathspec


class Change(NamedTuple):
    """`before` and `after` are real trees, which may hold `.reviews`."""

    base_commit: str | None  # None before the first commit
    before: str  # the base's tree, or for a merge git's own merge
    after: str
    files: tuple[FileChange, ...]  # all but `.reviews`, sorted
    records: tuple[FileChange, ...]  # what it adds or rewrites under `.reviews`
    conflicts: str | None = None  # in a merge, a digest of what was in conflict


def in_reviews(path: str) -> bool:
    return path.partition("/")[0] == REVIEWS


def from_diff(
    base_commit: str | None, before: str, after: str, diff: Sequence[FileChange]
) -> Change:
    files, records = [], []
    for file in diff:
        if not in_reviews(file.path):
            files.append(file)
        elif file.new.mode != ABSENT:
            records.append(file)
    return Change(base_commit, before, after, tuple(sorted(files)), tuple(records))


def between(repo: Repo, base_commit: str | None, after: str) -> Change:
    before = tree_of(repo, base_commit)
    return from_diff(base_commit, before, after, trees.diff(repo, before, after))


def _side_of_conflicts(repo: Repo, parent: str, auto: "AutoMerge") -> dict[str, Entry]:
    """The parent's version of each conflicted file, where git left another there."""
    diff = trees.diff(repo, parent, auto.tree)
    return {file.path: file.old for file in diff if file.path in auto.conflicts}


def _conflict_digest(
    repo: Repo, parents: Sequence[str], other_sides: Sequence[dict[str, Entry]]
) -> str:
    """The merge bases are in it, as they decide which hunks git took by itself."""
    theirs = [side[path].id for side in other_sides for path in sorted(side)]
    first, *others = parents
    forks = [
        fork for other in others for fork in history.merge_bases(repo, first, other)
    ]
    text = " ".join([" ".join(theirs), *sorted(forks)])
    return hashlib.sha256(text.encode()).hexdigest()


def _resolution(
    repo: Repo, parents: Sequence[str], auto: "AutoMerge", after: str
) -> Change:
    edited = {file.path for file in trees.diff(repo, auto.tree, after)}
    sides = [_side_of_conflicts(repo, parent, auto) for parent in parents]
    # To keep what git left of a conflict, such as our side of a binary file, is to
    # drop the other side.
    dropped = {
        path: side[path] for side in sides for path in side if path not in edited
    }
    before = tree_with(repo, auto.tree, dropped) if dropped else auto.tree
    # Conflict markers vary with git's version, so a conflicted file is signed against
    # the first parent's.
    ours = {file.path: file.old for file in trees.diff(repo, parents[0], before)}
    diff = []
    for file in trees.diff(repo, before, after):
        if file.path in auto.conflicts:
            file = file._replace(old=ours.get(file.path, file.old))
        diff.append(file)
    digest = _conflict_digest(repo, parents, sides[1:])
    return from_diff(parents[0], before, after, diff)._replace(conflicts=digest)


def by_hand(
    repo: Repo, parents: Sequence[str], auto: "AutoMerge", after: str
) -> Change:
    """What a merge holds beyond git's own merge."""
    if auto.conflicts:
        return _resolution(repo, parents, auto, after)
    diff = trees.diff(repo, auto.tree, after) if auto.tree != after else ()
    return from_diff(parents[0], auto.tree, after, diff)


def staged_change(repo: Repo, amend: bool = False, index: str | None = None) -> Change:
    """What a commit of the index would change, against the parents it will have."""
    after = staged_tree(repo, index)
    parents = next_commit.parents(repo, amend)
    if len(parents) < 2:
        return between(repo, parents[0] if parents else None, after)
    from gates.repo.merges import auto_merge

    return by_hand(repo, parents, auto_merge(repo, *parents), after)


def signed_trees(repo: Repo, change: Change) -> tuple[str, str]:
    """The base and result ids that a record names: those without `.reviews`."""
    base = trees.tree_without(repo, tree_of(repo, change.base_commit), REVIEWS)
    return base, trees.tree_without(repo, change.after, REVIEWS)
