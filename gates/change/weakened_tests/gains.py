"""What a change adds to tests, which may be the new home of what one test has lost."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from gates.change.weakened_tests.assertion_names import (
    ALIKE,
    EQUAL,
    OTHER,
    PART,
    RAISES,
    SNAPSHOT,
    STRENGTH,
    TYPE,
)
from gates.change.weakened_tests.assertions import Assertion
from gates.change.weakened_tests.body import Body
from gates.change.weakened_tests.cases import Row
from gates.change.weakened_tests.pairing import still_runs
from gates.change.weakened_tests.strength import (
    expected_values,
    is_less_reachable,
    is_lossier,
    rank,
    weakening,
)
from gates.change.weakened_tests.words import (
    FALSE,
    NULL,
    TRUE,
    is_literal,
    is_string,
    names,
    values,
)

_MOST_COMPARED = 200
# So many tests expect these that they say nothing about which test it is.
_COMMONPLACE = {TRUE, FALSE, NULL, "0", "1", '"'}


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


def _literals(words: Iterable[str]) -> set[str]:
    return set(filter(is_literal, words))


def _is_as_strong(lost: Assertion, new: Assertion) -> bool:
    """Whatever their values are."""
    if new.is_always_true or is_less_reachable(lost, new):
        return False
    if is_lossier(lost, new):
        return False
    alike = lost._replace(expected=new.expected, written=new.written)
    return weakening(alike._replace(subject=new.subject), new, set()) is None


def _says_as_much(new: Assertion, lost: Assertion) -> bool:
    """Of two with the same operands."""
    if new.claim == lost.claim:
        return not is_less_reachable(lost, new)
    are_ranked = rank(lost) is not None and rank(new) is not None
    return are_ranked and weakening(lost, new, set()) is None


def _implies(new: Assertion, lost: Assertion) -> bool:
    """Whether a new assertion on the whole subject says what one on a part did."""
    if new.negated or new.is_always_true or is_less_reachable(lost, new):
        return False
    is_partial = (rank(lost) or STRENGTH[EQUAL]) <= STRENGTH[PART]
    if new.relation == RAISES and lost.relation in (TYPE, PART):
        wanted = expected_values(lost)
        return bool(wanted) and set(wanted) <= set(expected_values(new))
    if not new.subject or lost.subject[: len(new.subject)] != new.subject:
        return False
    is_of_field = lost.subject[len(new.subject) :][:1] == (".",)
    if is_of_field and new.relation in (EQUAL, ALIKE):
        return not is_lossier(lost, new) and not _literals(new.expected[:1])
    if new.relation != EQUAL or not is_partial:
        return new.relation == SNAPSHOT
    if lost.negated or lost.relation != PART:
        return lost.relation == PART
    text = "\n".join(new.expected)
    return all(word[1:] in text for word in lost.expected if is_string(word))


class _Gain(NamedTuple):
    """What is new in one test or helper."""

    body: Body
    assertions: list[Assertion]
    rows: list[Row]
    row_values: set[str]


def _gain(body: Body, old: Body | None) -> _Gain:
    gained = without_twins(body.assertions, old.assertions if old else [])
    known = {row.values for row in old.rows} if old else set()
    rows = [row for row in body.rows if row.values not in known]
    return _Gain(
        body, gained, rows, {w for row in rows for w in row.words + row.values}
    )


def _by_table(lost: Assertion, gain: _Gain, is_successor: bool) -> bool:
    """Whether an assertion that runs for new rows stands for it."""
    if not gain.rows:
        return False
    if any(lost.claim == one.claim for one in gain.body.assertions):
        return True
    wanted = _literals(values(lost.expected)) or names(lost.expected)
    if not is_successor or not wanted:
        wanted |= _literals(values(lost.subject))
    if not wanted or not wanted <= gain.row_values.union(values(gain.body.words)):
        return False
    return not wanted.isdisjoint(gain.row_values) and any(
        _is_as_strong(lost, one) and not _literals(expected_values(one))
        for one in gain.body.assertions[:_MOST_COMPARED]
    )


def _by_helper(lost: Assertion, call: Assertion, gain: _Gain) -> bool:
    """Whether a new call of a helper stands for it."""
    if call.relation != OTHER or call.name == lost.name:
        return False
    given = gain.row_values.union(values(call.subject + call.expected))
    wanted = _literals(expected_values(lost))
    helper = next((h for h in gain.body.helpers if h.item.name == call.name), None)
    if helper is None:  # It is in another file.
        return wanted <= given
    inside = [one for body in (helper, *helper.helpers) for one in body.assertions]
    if not wanted <= given.union(*map(expected_values, inside)):
        return False
    return any(_is_as_strong(lost, one._replace(guards=())) for one in inside)


def _by_value(lost: Assertion, new: Assertion) -> bool:
    """Whether a new assertion, on another subject, expects what it did."""
    wanted = _literals(expected_values(lost))
    if wanted <= _COMMONPLACE or lost.subject == new.subject:
        return False
    return wanted <= set(expected_values(new)) and _is_as_strong(lost, new)


class Gains:
    def __init__(
        self,
        come: Sequence[Body],
        predecessors: dict[Body, Body],
        fixtures: Sequence[Body],
    ) -> None:
        """A new test that is skipped is no gain. `fixtures` can only bring rows."""
        running = [body for body in come if body in predecessors or not body.skips]
        self._shared_rows = {row.values for body in fixtures for row in body.rows}
        self._by_literal: dict[str, list[tuple[Assertion, Body]]] = {}
        self._gains = {body: _gain(body, predecessors.get(body)) for body in running}
        self._by_operands: dict[object, list[tuple[Assertion, Body]]] = {}
        self._by_path: dict[str, list[_Gain]] = {}
        for gain in self._gains.values():
            if gain.assertions or gain.rows:
                self._by_path.setdefault(gain.body.item.path, []).append(gain)
            for one in gain.assertions:
                homes = self._by_operands.setdefault((one.subject, one.expected), [])
                homes.append((one, gain.body))
                for literal in _literals(expected_values(one)) - _COMMONPLACE:
                    self._by_literal.setdefault(literal, []).append((one, gain.body))

    def take_moved(self, lost: Assertion, was: Body) -> bool:
        """Whether the same assertion is new somewhere. Each is given out once."""
        homes = self._by_operands.get((lost.subject, lost.expected), [])
        for index, (one, body) in enumerate(homes[:_MOST_COMPARED]):
            if still_runs(was, body) and _says_as_much(one, lost):
                del homes[index]
                return True
        return False

    def _beside(self, body: Body) -> list[_Gain]:
        return self._by_path.get(body.item.path, [])[:_MOST_COMPARED]

    def rewrites(self, lost: Assertion, was: Body, now: Body | None) -> bool:
        """Whether it lives on in another form: in `now`, or in another of the file."""
        own = self._gains.get(now) if now else None
        if own and self._rewrites_in_place(lost, own):
            return True
        has_values = not _literals(expected_values(lost)) <= _COMMONPLACE
        for gain in self._beside(now or was):
            if gain is own or not still_runs(was, gain.body):
                continue
            if _by_table(lost, gain, is_successor=False):
                return True
            calls = gain.assertions[:_MOST_COMPARED] if has_values else []
            if any(_by_helper(lost, call, gain) for call in calls):
                return True
        return False

    def ports(self, lost: Assertion, was: Body) -> bool:
        """Whether a test with the same inputs now expects the same, in other words."""
        telling = sorted(_literals(expected_values(lost)) - _COMMONPLACE)
        inputs = _literals(values(was.resolve(lost.subject, lost.line)))
        homes = self._by_literal.get(telling[0], []) if telling else []
        return any(
            still_runs(was, body) and inputs <= body.meaning and _by_value(lost, one)
            for one, body in homes[:_MOST_COMPARED]
        )

    def _rewrites_in_place(self, lost: Assertion, gain: _Gain) -> bool:
        return _by_table(lost, gain, is_successor=True) or any(
            _implies(new, lost) or _by_value(lost, new) or _by_helper(lost, new, gain)
            for new in gain.assertions[:_MOST_COMPARED]
        )

    def has_row(self, row: Row, now: Body) -> bool:
        """Whether its values are in a new row or a new assertion of the file."""
        if row.values in self._shared_rows:
            return True
        wanted = _literals(row.values)
        for gain in self._beside(now) if wanted else ():
            rows = [row.words for row in gain.rows[:_MOST_COMPARED]]
            if gain.assertions:
                rows.append(() if gain.body is now and now.rows else gain.body.words)
            if any(wanted <= set(values(words)) for words in rows):
                return True
        return False
