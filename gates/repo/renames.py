"""Where git's own merge followed a rename: content that lands at a path which no commit on either side wrote."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from gates.repo import history, trees
from gates.repo.git import Repo
from gates.repo.trees import ABSENT, REGULAR, Entry, FileChange

_SOURCES_TRIED = 5


class Followed(NamedTuple):
    without: Mapping[
        str, Entry
    ]  # what those paths would hold if git had not followed it
    moves: tuple[
        tuple[str, str], ...
    ]  # (source, target), where the content proves which edit went where


def _vanished(repo: Repo, sides: Sequence[str], merged: str) -> Iterator[FileChange]:
    """What one side added or edited, and the merge does not have at that path."""
    bases = history.merge_bases(repo, *sides) or [trees.empty_tree(repo)]
    for side in sides:
        if gone := {file.path for file in trees.diff(repo, side, merged, only="D")}:
            yield from (
                file
                for base in bases
                for file in trees.diff(repo, base, side, only="AMT")
                if file.path in gone
            )


def _growth(repo: Repo, file: FileChange) -> int | None:
    if file.old.mode not in REGULAR or file.new.mode not in REGULAR:
        return None
    return len(repo.blob(file.new.id)) - len(repo.blob(file.old.id))


def _lands_as(repo: Repo, source: FileChange, target: FileChange) -> bool:
    from gates.repo.merges import merge_file

    if (source.old, source.new) == (
        target.old,
        target.new,
    ):  # No merge was needed, so it may be binary.
        return True
    base, renamed, edited, merged = (
        repo.blob(side.id) for side in (source.old, target.old, source.new, target.new)
    )
    return merge_file(base, renamed, edited) == merged


def followed(
    repo: Repo, sides: Sequence[str], merged: str, targets: Sequence[FileChange]
) -> Followed:
    """`targets` are the files that one side lacks and that the merge took from neither."""
    sources = list(_vanished(repo, sides, merged))
    by_growth: dict[
        int, list[FileChange]
    ] = {}  # An edit adds as many bytes where it lands, so few pairs need a merge.
    for source in sources:
        if (growth := _growth(repo, source)) is not None:
            by_growth.setdefault(growth, []).append(source)
    moves = []
    for target in targets:
        growth, name = _growth(repo, target), target.path.rpartition("/")[2]
        alike = by_growth.get(growth, []) if growth is not None else []
        alike = sorted(
            alike, key=lambda f: (f.old != target.old, not f.path.endswith(name))
        )
        moves += next(
            (
                [(f.path, target.path)]
                for f in alike[:_SOURCES_TRIED]
                if _lands_as(repo, f, target)
            ),
            [],
        )
    added = {file.path: file.new for file in sources if file.old.mode == ABSENT}
    return Followed(added | {file.path: file.old for file in targets}, tuple(moves))
