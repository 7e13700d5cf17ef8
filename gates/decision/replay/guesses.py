"""Guesses at the versions of a file that a rebase or a squash left behind.

Such a version is some of the branch's hunks on an older version of the base. A guess
is worth nothing until its id is the one that a record names.
"""

import functools
import io
import itertools
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from gates.repo import merges


class _Splice(NamedTuple):
    place: range  # the lines that go
    lines: list[bytes]


def _spliced(lines: Sequence[bytes], splices: Sequence[_Splice]) -> bytes:
    result: list[bytes] = []
    done = 0
    for place, new_lines in splices:
        result += lines[done : place.start]
        result += new_lines
        done = place.stop
    return b"".join([*result, *lines[done:]])


def _moved(splice: _Splice, upstream: Sequence[merges.Hunk]) -> _Splice:
    """The splice at the same place in another version of the base."""
    above = [hunk for hunk in upstream if hunk.old.stop <= splice.place.start]
    shift = sum(len(hunk.new) - len(hunk.old) for hunk in above)
    place = range(splice.place.start + shift, splice.place.stop + shift)
    return splice._replace(place=place)


def _subsets(count: int) -> Iterator[tuple[int, ...]]:
    """From both ends: one more often lacks, or has, a few hunks than half of them."""
    for size in sorted(range(1, count), key=lambda size: min(size, count - size)):
        yield from itertools.combinations(range(count), size)


def guesses(
    read: Callable[[str], bytes | None],
    work: Sequence[tuple[str, str]],
    starts: Sequence[str],
) -> Iterator[bytes]:
    """`work` pairs a blob of the base with one of the branch, the landed one first."""

    @functools.cache
    def lines(blob: str) -> list[bytes]:
        return io.BytesIO(read(blob) or b"").readlines()

    @functools.cache
    def hunks(old: str, new: str) -> list[merges.Hunk]:
        if old == new:
            return []
        return merges.hunks(b"".join(lines(old)), b"".join(lines(new)))

    @functools.cache
    def splices(theirs: str, ours: str, start: str) -> list[_Splice]:
        own = [
            _Splice(hunk.old, lines(ours)[hunk.new.start : hunk.new.stop])
            for hunk in hunks(theirs, ours)
        ]
        return [_moved(splice, hunks(theirs, start)) for splice in own]

    for start in starts:
        for theirs, ours in work:
            yield _spliced(lines(start), splices(theirs, ours, start))
    for theirs, ours in work[:1]:
        for subset in _subsets(len(hunks(theirs, ours))):
            for start in starts:
                every = splices(theirs, ours, start)
                yield _spliced(lines(start), [every[number] for number in subset])
