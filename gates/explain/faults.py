"""One fault is one entry, with everyone who saw it.

Two reviewers' findings are one fault when their words agree. The further apart they
point, the more words must agree. To hide a fault behind another is worse than to show
one twice, so a doubt keeps them apart. No verdict depends on this.
"""

import itertools
import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from gates.trust.record import (
    NOT_REPRODUCED,
    REPRODUCED,
    SEVERITIES,
    UNCHECKED,
    Finding,
)

_MOST_COMPARED = 300  # findings; the work grows with the square
_NEARBY_LINES = 10
_PROOFS = (REPRODUCED, UNCHECKED, NOT_REPRODUCED)  # strongest first
_COMMON_TEXT = """
    a about add after again all also an and any are as at be because been before being
    both but by can cannot could did do does each either even ever every for from get
    gets had has have here how if in instead into is it its just like make makes may
    more must never new no nor not now of on once one only or other our out own same
    see should since so some still such than that the their them then there these they
    this those through to too under until up use used uses using via was we were what
    when where whether which while who will with within without would you your
    bug case change changed check code consider fail fails file fix function issue line
    missing value wrong
"""
_COMMON_WORDS = frozenset(_COMMON_TEXT.split())


class _Bar(NamedTuple):
    """What two findings must have in common."""

    likeness: float
    words: int


_SAME_LINE = _Bar(0.18, 2)
_NEARBY = _Bar(0.22, 3)
_SAME_FILE = _Bar(0.35, 6)
_ELSEWHERE = _Bar(0.45, 9)


class Sighting(NamedTuple):
    reviewer: str
    finding: Finding


class Fault(NamedTuple):
    sightings: tuple[Sighting, ...]  # the worst and best proven first

    @property
    def finding(self) -> Finding:
        """The one to show."""
        return self.sightings[0].finding

    @property
    def reviewers(self) -> tuple[str, ...]:
        return tuple(sighting.reviewer for sighting in self.sightings)

    @property
    def ids(self) -> tuple[str, ...]:
        return tuple(sighting.finding.id for sighting in self.sightings)

    @property
    def proof(self) -> str:
        """One check that reproduces it is enough."""
        proofs = {sighting.finding.proof for sighting in self.sightings}
        if REPRODUCED in proofs:
            return REPRODUCED
        return NOT_REPRODUCED if NOT_REPRODUCED in proofs else UNCHECKED


def _place_in(order: Sequence[str], word: str) -> int:
    return order.index(word) if word in order else 0


def _worst_first(sighting: Sighting) -> tuple[bool, int, int]:
    finding = sighting.finding
    severity = _place_in(SEVERITIES, finding.severity)
    return not finding.is_open, severity, _place_in(_PROOFS, finding.proof)


def _words(finding: Finding) -> set[str]:
    words = set(re.findall(r"\w+", finding.message.lower())) - _COMMON_WORDS
    return {re.sub(r"(?<=\w{3})(ing|ion|ed|es|e|s)$", "", word) for word in words}


def _bar(one: Finding, other: Finding) -> _Bar:
    if one.path != other.path:
        return _ELSEWHERE
    if one.line == other.line:
        return _SAME_LINE
    return _NEARBY if abs(one.line - other.line) <= _NEARBY_LINES else _SAME_FILE


class _Comparison:
    """Compares sightings by their numbers."""

    def __init__(self, sightings: Sequence[Sighting]) -> None:
        self._sightings = sightings
        self._words = [_words(sighting.finding) for sighting in sightings]
        uses: Counter[tuple[str, str]] = Counter()
        for sighting, words in zip(sightings, self._words, strict=True):
            uses.update((sighting.reviewer, word) for word in words)
        # A word in several of one reviewer's findings names the topic, not a fault.
        self._weights: dict[str, float] = {}
        for (_, word), times in uses.items():
            self._weights[word] = min(self._weights.get(word, 1), 1 / times)
        self._sizes = [self._weight(words) for words in self._words]

    def _weight(self, words: Iterable[str]) -> float:
        return math.fsum(self._weights[word] for word in words)

    def agreement(self, first: int, second: int) -> float:
        """1 or more for one fault, and 0 for two that cannot be one."""
        one, other = self._sightings[first], self._sightings[second]
        if one.reviewer == other.reviewer or one.finding.status != other.finding.status:
            return 0
        bar = _bar(one.finding, other.finding)
        if bar is _SAME_LINE and one.finding.message == other.finding.message:
            return 1 / bar.likeness
        shared = self._words[first] & self._words[second]
        if len(shared) < bar.words:
            return 0
        size = math.sqrt(self._sizes[first] * self._sizes[second])
        return self._weight(shared) / size / bar.likeness


def _groups(sightings: Sequence[Sighting]) -> list[list[int]]:
    """Joins the likeliest pairs first. A group holds one finding of each reviewer."""
    comparison = _Comparison(sightings)
    compared = range(min(len(sightings), _MOST_COMPARED))
    pairs = itertools.combinations(compared, 2)
    agreements = {pair: comparison.agreement(*pair) for pair in pairs}
    group_of = {number: [number] for number in range(len(sightings))}
    for first, second in sorted(agreements, key=agreements.__getitem__, reverse=True):
        if agreements[first, second] < 1:
            break
        joined = sorted(group_of[first] + group_of[second])
        if len({sightings[number].reviewer for number in joined}) == len(joined):
            group_of.update(dict.fromkeys(joined, joined))
    return [group for number, group in group_of.items() if group[0] == number]


def merge_findings(found: Iterable[tuple[str, Finding]]) -> list[Fault]:
    """Takes each finding with its reviewer's name. Open faults come first, by worst."""
    sightings = sorted(itertools.starmap(Sighting, found), key=_worst_first)
    return [
        Fault(tuple(sightings[number] for number in group))
        for group in _groups(sightings)
    ]
