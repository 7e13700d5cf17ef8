"""Where git's own merge followed a rename: content that lands at a path which no commit on either side wrote."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from gates.repo import history, trees
from gates.repo.git import Repo
from gates.repo.trees import ABSENT, REGULAR, Entry, FileChange


class Followed(NamedTuple):
    without: Mapping[str, Entry]  # what those paths would hold if git had not followed it
    moves: tuple[tuple[str, str], ...]  # (source, target), where the content proves which edit went where


def _vanished(repo: Repo, sides: Sequence[str], merged: str) -> Iterator[FileChange]:
    """What one side added or edited, and the merge does not have at that path."""
    for side in sides:
        gone = {file.path for file in trees.diff(repo, side, merged) if file.new.mode == ABSENT}
        for base in history.merge_bases(repo, *sides) or [trees.empty_tree(repo)]:
            yield from (file for file in trees.diff(repo, base, side) if file.path in gone)


def _lands_as(repo: Repo, source: FileChange, target: FileChange) -> bool:
    from gates.repo.merges import merge_file

    sides = (source.old, target.old, source.new, target.new)
    if any(side.mode not in REGULAR for side in sides):
        return False
    if (source.old, source.new) == (target.old, target.new):  # No merge was needed, so it may be binary.
        return True
    base, renamed, edited, merged = (repo.blob(side.id) for side in sides)
    return merge_file(base, renamed, edited) == merged


def followed(repo: Repo, sides: Sequence[str], merged: str, targets: Sequence[FileChange]) -> Followed:
    """`targets` are the files that one side lacks and that the merge took from neither."""
    sources = list(_vanished(repo, sides, merged))
    without = {file.path: file.new for file in sources if file.old.mode == ABSENT}
    moves = []
    for target in targets:
        name = target.path.rpartition("/")[2]
        likeliest = sorted(sources, key=lambda source: not source.path.endswith(name))[:20]
        if source := next((source for source in likeliest if _lands_as(repo, source, target)), None):
            moves.append((source.path, target.path))
    return Followed(without | {file.path: file.old for file in targets}, tuple(moves))
