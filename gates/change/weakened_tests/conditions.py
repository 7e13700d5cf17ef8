"""The conditions under which tests run. One that only moves takes nothing away."""

import functools
from collections import Counter
from collections.abc import Iterator, Sequence

from gates.change.weakened_tests.additions import terms_in
from gates.change.weakened_tests.body import Body
from gates.change.weakened_tests.outline import TEST
from gates.change.weakened_tests.reach import BRANCHES, is_exit
from gates.change.weakened_tests.statements import Statement
from gates.change.weakened_tests.words import Words

Terms = frozenset[str]

# What differs between `if a is not None` and `skipif(a is None)`.
_SPELLING = BRANCHES | {"cfg", "is", "not", "null"}


def _terms(condition: Words) -> Terms:
    return frozenset(terms_in([condition]) - _SPELLING)


def _guards_checks(branch: Statement, body: Body) -> bool:
    inside = list(branch.walk())
    lines = {one.line for one in inside}
    if any(skip.line in lines for skip in body.skips):
        return False  # The skip has its condition.
    if body.item.role != TEST or any(is_exit(one.words) for one in inside):
        return True
    return any(one.line in lines for one in body.assertions)


def _forms(body: Body) -> Iterator[tuple[str, Terms]]:
    for skip in body.skips:
        yield "skip", _terms(skip.condition)
    for one in body.every_statement:
        if one.words[0] in BRANCHES and _guards_checks(one, body):
            yield "branch", _terms(one.words)


def _only_in(body: Body, other: Body | None) -> list[Terms]:
    left = Counter(_forms(body)) - Counter(_forms(other) if other else ())
    return [terms for _, terms in left]


class Conditions:
    def __init__(self, gone: Sequence[Body], became: dict[Body, Body]) -> None:
        self._gone = gone
        self._became = became

    @functools.cached_property
    def _lifted(self) -> list[tuple[Body, Terms]]:
        """Those that the change takes out, each with where it stood."""
        return [
            (body, terms)
            for body in self._gone
            for terms in _only_in(body, self._became.get(body))
        ]

    def _was_lifted(self, terms: Terms, test: Body | None) -> bool:
        return bool(terms) and any(
            terms <= old
            for body, old in self._lifted
            if test in (None, body) or body.item.role != TEST
        )

    def has_moved(self, condition: Words, test: Body | None = None) -> bool:
        """One that is new in a `test` cannot have come from another test."""
        return self._was_lifted(_terms(condition), test)

    def was_a_test(self, helper: Body) -> bool:
        """Then its skips came with it."""
        return any(
            one.item.role == TEST and one.words == helper.words for one in self._gone
        )

    def have_all_moved(self, was: Body, now: Body) -> bool:
        """Of those that are new in a test."""
        new = _only_in(now, was)
        return bool(new) and all(self._was_lifted(terms, was) for terms in new)
