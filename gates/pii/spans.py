"""Stretches of a text, by position."""

import bisect
from collections.abc import Iterable

Span = tuple[int, int]


def merged(spans: Iterable[Span]) -> list[Span]:
    """In order, none overlapping."""
    found: list[Span] = []
    for start, end in sorted(spans):
        if found and start <= found[-1][1]:
            found[-1] = (found[-1][0], max(end, found[-1][1]))
        else:
            found.append((start, end))
    return found


def is_inside(position: int, spans: list[Span]) -> bool:
    """`spans` are merged."""
    index = bisect.bisect(spans, (position + 1, 0))
    return index > 0 and position < spans[index - 1][1]


def holds_any(span: Span, positions: list[int]) -> bool:
    """`positions` are in order."""
    start, end = span
    return bisect.bisect_left(positions, start) < bisect.bisect_left(positions, end)


def line_at(text: str, position: int) -> Span:
    """Without its newline."""
    start = text.rfind("\n", 0, position) + 1
    end = text.find("\n", position)
    return start, len(text) if end < 0 else end
