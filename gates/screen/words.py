"""Which removed line became which added one, and the words in which they differ."""

import difflib
import itertools
import re
from collections.abc import Iterator, Sequence

from gates.screen.visible import Span

_TOKEN = re.compile(r"\w+|\s+|.")
_WORD = re.compile(r"\w+")
_MOST_TOKENS = 400  # in a line; the work grows with the square
_MOST_PAIRS_TRIED = 100
_ALIKE = 0.45


def _likeness(one: set[str], other: set[str]) -> float:
    return 2 * len(one & other) / (len(one) + len(other) or 1)


def pairs(removed: Sequence[str], added: Sequence[str]) -> Iterator[tuple[int, int]]:
    """Indexes into each, in order."""
    if len(removed) == len(added) or len(removed) * len(added) > _MOST_PAIRS_TRIED:
        yield from ((at, at) for at in range(min(len(removed), len(added))))
        return
    candidates = [set(_WORD.findall(line)) for line in added]
    first_free = 0
    for at, line in enumerate(removed):
        words = set(_WORD.findall(line))
        scores = [_likeness(words, other) for other in candidates[first_free:]]
        if scores and max(scores) >= _ALIKE:
            best = first_free + scores.index(max(scores))
            first_free = best + 1
            yield at, best


def changed_words(text: str, counterpart: str) -> list[Span]:
    """None are marked where the lines have little in common."""
    mine, theirs = _TOKEN.findall(text), _TOKEN.findall(counterpart)
    if max(len(mine), len(theirs)) > _MOST_TOKENS:
        return []
    matcher = difflib.SequenceMatcher(None, mine, theirs, autojunk=False)
    if matcher.ratio() < _ALIKE:
        return []
    starts = [0, *itertools.accumulate(map(len, mine))]
    return [
        (starts[first], starts[last])
        for edit, first, last, _, _ in matcher.get_opcodes()
        if edit in ("replace", "delete")
    ]
