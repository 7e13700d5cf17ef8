"""What became of each assertion that is no longer in a test as it was."""

from collections.abc import Iterator

from gates.change.weakened_tests import places
from gates.change.weakened_tests.assertion_names import (
    ALIKE,
    OTHER,
    PART,
    RAISES,
    STRENGTH,
)
from gates.change.weakened_tests.assertions import Assertion
from gates.change.weakened_tests.body import Body
from gates.change.weakened_tests.gains import Gains, without_twins
from gates.change.weakened_tests.places import Weakening
from gates.change.weakened_tests.reach import CONDITION, RAISING
from gates.change.weakened_tests.strength import (
    expected_values,
    is_less_reachable,
    rank,
    variables,
    weakening,
)
from gates.change.weakened_tests.words import is_literal, likeness, names, values

_MOST_COMPARED = 40
_ALIKE = 0.3
_SAME_SUBJECT = 2
# A test that has both lost and gained this many names was rewritten, not edited.
_REWRITE = 3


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


def _edits(lost: list[_Traits], gained: list[_Traits], least: float) -> dict[int, int]:
    """For the index of a lost assertion, that of the gained one that replaces it."""
    scored = []
    for before, old in enumerate(lost):
        start = max(0, before * len(gained) // len(lost) - _MOST_COMPARED // 2)
        for after, new in enumerate(gained[start : start + _MOST_COMPARED], start):
            scored.append((-old.likeness(new), before, after))
    found: dict[int, int] = {}
    taken = set()
    for score, before, after in sorted(scored):
        if -score >= least and before not in found and after not in taken:
            found[before] = after
            taken.add(after)
    return found


def _may_replace(lost: Assertion, new: Assertion) -> bool:
    if new.is_always_true or is_less_reachable(lost, new):
        return False
    if new.only_passes_on_error:
        return False
    was, now = rank(lost), rank(new)
    return now is None or now >= (was or STRENGTH[PART]) or now >= STRENGTH[ALIKE]


class _Test:
    """The two versions of one test."""

    def __init__(self, was: Body, now: Body, gains: Gains) -> None:
        self.was, self.now, self.gains = was, now, gains
        relations = {one.relation for one in was.assertions}
        self.did_raise = was.language.typed and RAISES in relations
        self.in_use = set(now.words)
        lost_names, new_names = was.names - now.names, now.names - was.names
        self.is_rewritten = min(len(lost_names), len(new_names)) >= _REWRITE
        # Then a failing step throws, or is checked by a helper.
        self.has_other_steps = len(new_names) >= _REWRITE or "await" in new_names

    def of_edit(self, old: Assertion, new: Assertion) -> Iterator[Weakening]:
        if self.is_rewritten and set(new.guards) <= {CONDITION}:
            new = new._replace(guards=old.guards)
        if self.did_raise:  # Then a rule or an attribute has become a block.
            new = new._replace(guards=tuple(g for g in new.guards if g != RAISING))
        kind = weakening(old, new, self.in_use)
        is_computed = bool(variables(old.expected) or variables(new.expected))
        if kind == places.CHANGED_EXPECTATION and self.is_rewritten and is_computed:
            kind = places.REWRITTEN
        if kind and not self.gains.rewrites(old, self.was, self.now):
            line = self.now.line_with(values(new.expected), self.was, near=new.line)
            yield self.now.place(line, kind)

    def of_loss(self, old: Assertion, spare: list[Assertion]) -> Iterator[Weakening]:
        """`spare` are the new assertions that replace no other. One may be taken."""
        if self.has_other_steps and old.only_passes_on_error:
            return
        if self.gains.rewrites(old, self.was, self.now):
            return
        others = (new for new in spare[:_MOST_COMPARED] if _may_replace(old, new))
        replacement = next(others, None)
        # One call of a helper may stand for many assertions.
        if replacement and replacement.relation != OTHER:
            spare.remove(replacement)
        kind = places.REWRITTEN if replacement else places.REMOVED_ASSERTION
        line = self.was.line_with(values(old.expected), self.now, near=old.line)
        yield self.was.place(line, kind)


def lost_assertions(was: Body, now: Body, gains: Gains) -> Iterator[Weakening]:
    old, new = was.assertions, now.assertions
    lost, moved = [], set()
    for one in without_twins(old, new):
        if gains.take_moved(one, was):
            moved.add(one.operands)
        else:
            lost.append(one)
    if not lost:
        return
    gained = [one for one in without_twins(new, old) if one.operands not in moved]
    test = _Test(was, now, gains)
    before = [_Traits(one, was) for one in lost]
    after = [_Traits(one, now) for one in gained]
    edits = _edits(before, after, least=_SAME_SUBJECT if test.is_rewritten else _ALIKE)
    taken = set(edits.values())
    spare = [one for index, one in enumerate(gained) if index not in taken]
    for index, one in enumerate(lost):
        if index in edits:
            yield from test.of_edit(one, gained[edits[index]])
        else:
            yield from test.of_loss(one, spare)
