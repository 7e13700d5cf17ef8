"""A change: two trees without `.reviews`, the files that differ, and the records that travel with them."""

import hashlib
import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from gates.repo import history, trees
from gates.repo.git import Repo
from gates.repo.index import staged_tree, tree_with
from gates.repo.trees import ABSENT, Entry, FileChange, tree_of
from gates.system.errors import UsageError

if TYPE_CHECKING:
    from gates.repo.merges import AutoMerge

REVIEWS = ".reviews"
NOT_REVIEWS = f":(top,exclude){REVIEWS}"  # a pathspec

Moves = tuple[tuple[str, str], ...]


class Change(NamedTuple):
    base_commit: str | None  # None before the first commit
    before: str  # A real tree to diff from: the base's, or for a merge git's own merge.
    after: str  # A real tree. Both may hold `.reviews`; `signed_trees` gives the ids without it.
    files: tuple[FileChange, ...]
    records: tuple[FileChange, ...]  # what it adds or rewrites under `.reviews`
    moves: Moves = ()  # In a merge, (source, target) where git followed a rename.
    conflicts: str | None = (
        None  # In a merge, a digest of the other side's conflicted files, and the merge bases.
    )


def in_reviews(path: str) -> bool:
    return path.partition("/")[0] == REVIEWS


def from_diff(
    base_commit: str | None, before: str, after: str, diff: Sequence[FileChange]
) -> Change:
    files = tuple(sorted(file for file in diff if not in_reviews(file.path)))
    records = tuple(
        file for file in diff if in_reviews(file.path) and file.new.mode != ABSENT
    )
    return Change(base_commit, before, after, files, records)


def between(repo: Repo, base_commit: str | None, after: str) -> Change:
    before = tree_of(repo, base_commit)
    return from_diff(base_commit, before, after, trees.diff(repo, before, after))


def _without_renames(
    repo: Repo, auto: "AutoMerge", edited: set[str]
) -> tuple[dict[str, Entry], Moves]:
    """git's merge can carry an edit of one path into another, where other rules apply. So that is a change too."""
    from gates.repo.renames import followed

    found = [followed(repo, *step) for step in auto.renamed]
    moves = (
        tuple(move for move in found[0].moves if edited.isdisjoint(move))
        if len(found) == 1
        else ()
    )
    return {
        path: entry for one in reversed(found) for path, entry in one.without.items()
    }, moves


def _sides(
    repo: Repo, parents: Sequence[str], auto: "AutoMerge"
) -> list[dict[str, Entry]]:
    """For each parent, its version of each conflicted file, where that is not what git left there."""
    return [
        {
            f.path: f.old
            for f in trees.diff(repo, p, auto.tree)
            if f.path in auto.conflicts
        }
        for p in parents
    ]


def by_hand(
    repo: Repo, parents: Sequence[str], auto: "AutoMerge", after: str
) -> Change:
    """What a merge holds beyond git's own merge."""
    diff = trees.diff(repo, auto.tree, after) if auto.tree != after else ()
    if not (auto.conflicts or auto.renamed):
        return from_diff(parents[0], auto.tree, after, diff)
    edited = {file.path for file in diff}
    sides = _sides(repo, parents, auto) if auto.conflicts else []
    # To keep what git left of a conflict, such as our side of a binary file, is to drop the other side.
    dropped = {path: entry for side in sides for path, entry in side.items()}
    unrenamed, moves = _without_renames(repo, auto, edited)
    undone = {
        path: entry
        for path, entry in (dropped | unrenamed).items()
        if path not in edited
    }
    before = tree_with(repo, auto.tree, undone) if undone else auto.tree
    if undone:
        diff = trees.diff(repo, before, after)
    if not auto.conflicts:
        return from_diff(parents[0], before, after, diff)._replace(moves=moves)
    # Conflict markers vary with git's version, so a conflicted file is signed against the first parent's.
    ours = {file.path: file.old for file in trees.diff(repo, parents[0], before)}
    diff = tuple(
        f._replace(old=ours.get(f.path, f.old)) if f.path in auto.conflicts else f
        for f in diff
    )
    theirs = " ".join(
        entry.id for side in sides[1:] for _, entry in sorted(side.items())
    )
    # The merge base decides which hunks git took by itself, and the reviewer is not shown those.
    forks = sorted(
        fork
        for parent in parents[1:]
        for fork in history.merge_bases(repo, parents[0], parent)
    )
    conflicts = hashlib.sha256(" ".join([theirs, *forks]).encode()).hexdigest()
    return from_diff(parents[0], before, after, diff)._replace(
        moves=moves, conflicts=conflicts
    )


def _next_parents(repo: Repo, amend: bool) -> tuple[str, ...]:
    head = trees.read_commit(repo, "HEAD")
    if head is None:
        if amend:
            raise UsageError("There is no commit to amend yet. Leave out --amend.")
        return ()
    if amend:
        return head.parents
    try:
        with open(os.path.join(repo.git_dir, "MERGE_HEAD")) as file:
            return (head.id, *file.read().split())
    except FileNotFoundError:
        return (head.id,)


def staged_change(repo: Repo, amend: bool = False, index: str | None = None) -> Change:
    """What a commit of the index would change, against the parents that it will really have."""
    after = staged_tree(repo, index)
    parents = _next_parents(repo, amend)
    if len(parents) < 2:
        return between(repo, parents[0] if parents else None, after)
    from gates.repo.merges import auto_merges

    return by_hand(repo, parents, auto_merges(repo, [parents])[0], after)


def signed_trees(repo: Repo, change: Change) -> tuple[str, str]:
    """The base and result ids that a record names."""
    base = tree_of(repo, change.base_commit)
    return trees.tree_without(repo, base, REVIEWS), trees.tree_without(
        repo, change.after, REVIEWS
    )
