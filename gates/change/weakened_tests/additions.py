"""What is new in one test or helper."""

import functools
import re
from collections import Counter
from collections.abc import Iterable, Sequence

from gates.change.weakened_tests.assertions import Assertion
from gates.change.weakened_tests.body import Body
from gates.change.weakened_tests.reach import DEAD
from gates.change.weakened_tests.words import Words, is_literal, is_name

# A test that takes other steps and has this many new names was rewritten, not edited.
_NAMES_OF_A_REWRITE = 4
_STEPS_OF_A_REWRITE = 3


def without_twins(
    these: Sequence[Assertion], those: Sequence[Assertion]
) -> list[Assertion]:
    """Those of `these` that are not, one for one, among `those`."""
    twins = Counter((one.claim, one.guards) for one in those)
    left = []
    for one in these:
        twins[one.claim, one.guards] -= 1
        if twins[one.claim, one.guards] < 0:
            left.append(one)
    return left


def terms_in(rows: Iterable[Words]) -> set[str]:
    """Names and numbers, also those inside strings."""
    return set(re.findall(r"\w+", " ".join(word for row in rows for word in row)))


def terms_of(assertions: Iterable[Assertion]) -> set[str]:
    return terms_in(one.subject + one.expected + one.written for one in assertions)


def _counted_terms(body: Body) -> Counter[str]:
    code = [*body.steps, *(row.words for row in body.rows)]
    code += [one.subject + one.expected + one.written for one in body.assertions]
    return Counter(term for words in code for term in terms_in([words]))


def shape(words: Words) -> Words:
    """What stays of a statement when only its literals change."""
    return tuple(word for word in words if is_name(word) and not is_literal(word))


class Additions:
    def __init__(self, now: Body, was: Body | None) -> None:
        """Without `was`, all of `now` is new."""
        self.now, self.was = now, was
        gained = without_twins(now.assertions, was.assertions if was else [])
        # One that cannot fail is no addition.
        self.assertions = [
            one for one in gained if not one.is_always_true and DEAD not in one.guards
        ]
        known = {row.values for row in was.rows} if was else set()
        self.rows = [row for row in now.rows if row.values not in known]
        self.names = now.names - was.names if was else now.names

    @functools.cached_property
    def steps(self) -> list[Words]:
        old = set(self.was.steps) if self.was else set()
        return [step for step in self.now.steps if step not in old]

    @functools.cached_property
    def terms(self) -> set[str]:
        rows = [row.words for row in self.rows]
        return terms_in([*self.steps, *rows]) | terms_of(self.assertions)

    @functools.cached_property
    def gained(self) -> set[str]:
        """The terms without those that an edited line already held."""
        if self.was is None:
            return self.terms
        more = _counted_terms(self.now) - _counted_terms(self.was)
        return self.terms & more.keys() | terms_in(row.words for row in self.rows)

    @functools.cached_property
    def has_other_steps(self) -> bool:
        """Whether a step gave way to another, and not just to other literals."""
        before = set(map(shape, self.was.steps)) if self.was else set()
        after = set(map(shape, self.now.steps))
        return bool(before - after and after - before)

    @property
    def is_more_than_edit(self) -> bool:
        """Whether it takes several new steps, with several new names."""
        return len(self.names) > 1 and len(self.steps) >= _STEPS_OF_A_REWRITE

    @property
    def is_rewrite(self) -> bool:
        if self.was is None or not self.has_other_steps:
            return False
        has_lost_names = len(self.was.names - self.now.names) > 1
        return has_lost_names and len(self.names) >= _NAMES_OF_A_REWRITE
