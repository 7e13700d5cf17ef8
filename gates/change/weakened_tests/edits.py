"""What became of each assertion that is no longer in a test as it was."""

import functools
from collections import Counter
from collections.abc import Iterator

from gates.change.weakened_tests import certainty, places
from gates.change.weakened_tests.additions import terms_of, without_twins
from gates.change.weakened_tests.assertion_names import MATCHER, RAISES, TYPE
from gates.change.weakened_tests.assertions import Assertion
from gates.change.weakened_tests.body import Body
from gates.change.weakened_tests.places import Weakening
from gates.change.weakened_tests.reach import CONDITION, RAISING
from gates.change.weakened_tests.stand_ins import StandIns, is_made_up_for, marks_of
from gates.change.weakened_tests.strength import expected_values, is_trivial, weakening
from gates.change.weakened_tests.words import (
    is_literal,
    likeness,
    names,
    values,
)

_MOST_COMPARED = 40
_MOST_RIVALS = 200
_ALIKE = 0.3
_SAME_SUBJECT = 2


class _Traits:
    """What an assertion is recognised by after an edit."""

    def __init__(self, assertion: Assertion, body: Body) -> None:
        subject = assertion.subject
        resolved = body.resolve(subject, assertion.line)
        self.assertion = assertion
        self.subjects = {subject, resolved}
        self.names = names(subject)
        self.about = names(subject + resolved).union(values(subject))
        self.check = assertion.relation, assertion.negated, assertion.own_name
        self.values = expected_values(assertion)
        self.literals = set(filter(is_literal, values(subject + assertion.expected)))

    def likeness(self, new: "_Traits") -> float:
        """From `_ALIKE` up, `new` may be an edit of this one."""
        old = self.assertion
        is_swapped = (old.written, old.subject) == new.assertion.operands
        score = likeness(self.about, new.about)
        if is_swapped or not self.subjects.isdisjoint(new.subjects):
            score += _SAME_SUBJECT
        if self.names and self.names <= new.names:
            score += _ALIKE
        if self.check == new.check:
            score += 0.6 if self.values == new.values else 0.1
        if self.literals and self.literals == new.literals:
            score += 0.5
        if new.assertion.is_always_true:
            score += _ALIKE
        return score


def _edits(lost: list[_Traits], gained: list[_Traits]) -> dict[int, int]:
    """For the index of a lost assertion, that of the gained one that replaces it."""
    scored = []
    for before, old in enumerate(lost):
        start = max(0, before * len(gained) // len(lost) - _MOST_COMPARED // 2)
        for after, new in enumerate(gained[start : start + _MOST_COMPARED], start):
            scored.append((-old.likeness(new), before, after))
    found: dict[int, int] = {}
    taken = set()
    for score, before, after in sorted(scored):
        if -score >= _ALIKE and before not in found and after not in taken:
            found[before] = after
            taken.add(after)
    return found


def _gain(old: Assertion, new: Assertion) -> set[str]:
    return terms_of([new]) - terms_of([old])


class _Test:
    """The two versions of one test, and the assertions that differ between them."""

    def __init__(self, was: Body, now: Body, stand_ins: StandIns) -> None:
        self.was, self.now, self.stand_ins = was, now, stand_ins
        self.added = stand_ins.added[now]
        self.in_use = set(now.words)
        lost, moved = [], set()
        for one in without_twins(was.assertions, now.assertions):
            if stand_ins.take_moved(one, was):
                moved.add(one.operands)
            else:
                lost.append(one)
        gained = without_twins(now.assertions, was.assertions) if lost else []
        before = [_Traits(one, was) for one in lost]
        after = [_Traits(one, now) for one in gained if one.operands not in moved]
        edits = _edits(before, after)
        self.edited = [(before[old], after[new]) for old, new in edits.items()]
        self.removed = [one for index, one in enumerate(lost) if index not in edits]
        self._old_forms = {id(new.assertion): old.assertion for old, new in self.edited}
        spare = [one for one in self.added.assertions if id(one) not in self._old_forms]
        self.spare = spare[:_MOST_COMPARED]

    @functools.cached_property
    def _edited_lines(self) -> set[int]:
        """An assertion on any other is still there, and was only read otherwise."""
        before, after = self.was.every_statement, self.now.every_statement
        lost = Counter(one.spelling for one in before)
        lost -= Counter(one.spelling for one in after)
        return {one.line for one in before if one.spelling in lost}

    def of_removal(self, old: Assertion) -> Weakening:
        line = self.was.line_with(values(old.expected), self.now, near=old.line)
        place = self.was.place(line, places.REMOVED_ASSERTION)
        spans_statements = old.relation == RAISES or line != old.line
        is_gone = spans_statements or line in self._edited_lines
        is_proved = is_gone and not self._has_stand_in(old)
        return place if is_proved else place.in_doubt()

    def of_edit(self, before: _Traits, after: _Traits) -> Iterator[Weakening]:
        old, new = before.assertion, after.assertion
        kind = weakening(old, self._as_if_unwrapped(new), self.in_use)
        if kind is None:
            return
        if not self._is_certain(old, new, kind):
            is_in_doubt = True
        elif before.subjects.isdisjoint(after.subjects):
            is_weaker = kind != places.CHANGED_EXPECTATION or old.negated != new.negated
            is_in_doubt = self._has_stand_in(old, new if is_weaker else None)
        else:
            is_in_doubt = self._is_in_doubt(old, new, kind)
        line = self.now.line_with(values(new.expected), self.was, near=new.line)
        place = self.now.place(line, kind)
        yield place.in_doubt() if is_in_doubt else place

    def _is_certain(self, old: Assertion, new: Assertion, kind: str) -> bool:
        if kind == places.CHANGED_EXPECTATION:
            return self._has_changed_plainly(old, new)
        if kind == places.UNREACHABLE:
            has_moved = self.stand_ins.conditions.have_all_moved(self.was, self.now)
            return old.relation == new.relation and not has_moved
        if kind == places.ALWAYS_TRUE and any(
            one.subject == old.subject for one in self.spare
        ):
            return False
        may_be_spelling = kind == places.ALWAYS_TRUE or new.relation in (MATCHER, TYPE)
        return not (may_be_spelling and certainty.is_respelled(old, new))

    def _has_changed_plainly(self, old: Assertion, new: Assertion) -> bool:
        if self.added.is_more_than_edit and self.added.has_other_steps:
            return False
        if certainty.keeps_its_literals(old, self.was, new, self.now):
            return False
        if certainty.follows_input(old, new, self.now) or certainty.may_be_stricter(
            old, new
        ):
            return False
        return certainty.is_plain_change(old, new)

    def _has_stand_in(self, old: Assertion, edit: Assertion | None = None) -> bool:
        fresh = self._fresh(old)
        return self.stand_ins.for_assertion(
            old, self.was, self.now, self.spare, fresh, edit
        )

    def _fresh(self, lost: Assertion) -> list[Assertion]:
        """An edit of another assertion counts only if it takes in some of `lost`."""
        wanted, fresh = terms_of([lost]), []
        for new in self.added.assertions[:_MOST_RIVALS]:
            old = self._old_forms.get(id(new))
            if old is None or old is lost or wanted & _gain(old, new):
                fresh.append(new)
        return fresh

    def _as_if_unwrapped(self, new: Assertion) -> Assertion:
        """Where an attribute that expects an exception has become a block."""
        if RAISING not in new.guards or not self.was.language.typed:
            return new
        if not any(one.relation == RAISES for one in self.was.assertions):
            return new
        return new._replace(guards=tuple(one for one in new.guards if one != RAISING))

    def _is_in_doubt(self, old: Assertion, new: Assertion, kind: str) -> bool:
        """Of an edit that checks the same subject."""
        added = self.added
        if added.is_rewrite or is_made_up_for(old, new, added):
            return True
        if kind == places.UNREACHABLE and self._has_other_branch(new):
            return True
        if kind == places.ALWAYS_TRUE and old.operands == new.operands:
            return not added.steps or self.stand_ins.is_reworked(added)
        # In a rewrite, only other literals count, and a check that was emptied.
        says_little = new.is_always_true or is_trivial(new)
        is_emptied = says_little and not marks_of(old) <= terms_of([new])
        has_other_literals = old.relation == new.relation and not added.names
        is_plain = (is_emptied or has_other_literals) and not added.steps
        return not is_plain and self.stand_ins.is_reworked(added)

    def _has_other_branch(self, new: Assertion) -> bool:
        """Whether it is under a new condition whose `else` checks something too."""
        if set(new.guards) != {CONDITION}:
            return False
        has_else = any(step[0] == "else" for step in self.added.steps)
        return has_else and any(
            one.guards and not is_trivial(one) for one in self.spare
        )


def lost_assertions(was: Body, now: Body, stand_ins: StandIns) -> Iterator[Weakening]:
    test = _Test(was, now, stand_ins)
    yield from map(test.of_removal, test.removed)
    for before, after in test.edited:
        yield from test.of_edit(before, after)
