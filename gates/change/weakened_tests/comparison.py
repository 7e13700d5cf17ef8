"""What a test has lost, that no other part of the change has taken over."""

from collections import Counter
from collections.abc import Iterator, Sequence

from gates.change.weakened_tests import places
from gates.change.weakened_tests.assertion_names import OTHER, TRUTHY
from gates.change.weakened_tests.assertions import Assertion
from gates.change.weakened_tests.body import Body
from gates.change.weakened_tests.cases import Row
from gates.change.weakened_tests.pairing import still_runs
from gates.change.weakened_tests.places import Weakening
from gates.change.weakened_tests.skips import Skip
from gates.change.weakened_tests.strength import (
    expected_values,
    is_less_reachable,
    weakening,
)
from gates.change.weakened_tests.words import (
    is_literal,
    likeness,
    names,
    values,
)

_MOST_COMPARED = 100
_ALIKE = 0.3


def _place(body: Body, line: int, kind: str, quoted: Body, at: int) -> Weakening:
    return Weakening(body.item.path, line, kind, quoted.item.source.line_text(at))


def _without_twins(
    these: Sequence[Assertion], those: Sequence[Assertion]
) -> list[Assertion]:
    twins = Counter((one.claim, one.guards) for one in those)
    left = []
    for one in these:
        twins[one.claim, one.guards] -= 1
        if twins[one.claim, one.guards] < 0:
            left.append(one)
    return left


def _literals(assertion: Assertion) -> set[str]:
    return set(filter(is_literal, values(assertion.subject + assertion.expected)))


def _similarity(old: Assertion, new: Assertion, was: Body, now: Body) -> float:
    """From `_ALIKE` up, `new` may be an edit of `old`."""
    subjects = was.resolve(old.subject, old.line), now.resolve(new.subject, new.line)
    before = names(old.subject + subjects[0]) | set(values(old.subject))
    after = names(new.subject + subjects[1]) | set(values(new.subject))
    score = likeness(before, after)
    if old.subject and names(old.subject) <= names(new.subject):
        score += _ALIKE
    if old.subject == new.subject or subjects[0] == subjects[1]:
        score += 2
    if (old.relation, old.name) == (new.relation, new.name):
        score += 0.1
        if expected_values(old) == expected_values(new):
            score += 0.5
    if _literals(old) and _literals(old) == _literals(new):
        score += 0.5
    return score + _ALIKE if new.is_always_true else score


def _edits(
    lost: list[Assertion], gained: list[Assertion], was: Body, now: Body
) -> dict[int, int]:
    """For the index of a lost assertion, that of the gained one that replaces it."""
    scored = []
    for before, old in enumerate(lost):
        start = max(0, before * len(gained) // len(lost) - _MOST_COMPARED // 2)
        for after, new in enumerate(gained[start : start + _MOST_COMPARED], start):
            scored.append((-_similarity(old, new, was, now), before, after))
    found: dict[int, int] = {}
    taken = set()
    for score, before, after in sorted(scored):
        if -score >= _ALIKE and before not in found and after not in taken:
            found[before] = after
            taken.add(after)
    return found


class Gains:
    """What the change adds to tests. That may be the new home of what one has lost."""

    def __init__(self, come: Sequence[Body], predecessors: dict[Body, Body]) -> None:
        self._moved: dict[object, list[tuple[Assertion, Body]]] = {}
        self._general: list[tuple[Assertion, Body, set[str]]] = []
        self._row_values: list[set[str]] = []
        for body in come:
            old = predecessors.get(body)
            if old is None and body.skips:
                continue
            self._add(body, old)

    def _add(self, body: Body, old: Body | None) -> None:
        gained = _without_twins(body.assertions, old.assertions if old else [])
        old_rows = {row.values for row in old.rows} if old else set()
        rows = [row for row in body.rows if row.values not in old_rows]
        in_rows = {value for row in rows for value in values(row.words)}
        self._row_values += [set(values(row.words)) for row in rows]
        for one in gained:
            self._moved.setdefault(one.claim, []).append((one, body))
            self._row_values.append(set(values(one.subject + one.expected)))
        for one in body.assertions if rows else gained:
            if one.relation == OTHER or (rows and not _literals(one)):
                given = in_rows | set(values(one.subject + one.expected))
                self._general.append((one, body, given))
        if old is None:
            self._row_values.append(set(values(body.words)))

    def take_moved(self, lost: Assertion, was: Body) -> bool:
        """Whether the very same assertion is new somewhere else."""
        homes = self._moved.get(lost.claim, [])
        for index, (one, body) in enumerate(homes):
            if still_runs(was, body) and not is_less_reachable(lost, one):
                del homes[index]
                return True
        return False

    def has_generalised(self, lost: Assertion, was: Body, now: Body | None) -> bool:
        """Whether a new row of a table, or a new call of a helper, stands for it."""
        for one, body, given in self._general[: 10 * _MOST_COMPARED]:
            if not still_runs(was, body) or one.is_always_true:
                continue
            if one.relation == OTHER:
                if _helper_covers(lost, one, body, given, is_successor=body is now):
                    return True
            elif _literals(lost) and _literals(lost) <= given:
                general = lost._replace(expected=one.expected, guards=one.guards)
                if lost.relation == TRUTHY or not weakening(general, one, set()):
                    return True
        return False

    def has_row(self, row: Row) -> bool:
        wanted = set(filter(is_literal, row.values))
        return bool(wanted) and any(wanted <= given for given in self._row_values)


def _helper_covers(
    lost: Assertion, call: Assertion, body: Body, given: set[str], is_successor: bool
) -> bool:
    helper = next((one for one in body.helpers if one.item.name == call.name), None)
    wanted = set(filter(is_literal, expected_values(lost)))
    if (lost.relation, lost.name) == (OTHER, call.name):
        return False
    if helper is None:  # It is in another file.
        return (is_successor or bool(wanted)) and wanted <= given
    inside = [one for other in (helper, *helper.helpers) for one in other.assertions]
    if not wanted <= given.union(*map(expected_values, inside)):
        return False
    return any(
        not one.is_always_true
        and not weakening(
            lost._replace(expected=one.expected, guards=one.guards), one, set()
        )
        for one in inside
    ) and (is_successor or bool(wanted))


def _was_inlined(lost: Assertion, gained: list[Assertion], now: Body) -> bool:
    """Whether a call of a helper gave way to assertions of the test's own."""
    if lost.relation != OTHER or not gained:
        return False
    return set(filter(is_literal, expected_values(lost))) <= set(values(now.words))


def _of_assertions(was: Body, now: Body, gains: Gains) -> Iterator[Weakening]:
    old, new = was.assertions, now.assertions
    gained = _without_twins(new, old)
    lost = [one for one in _without_twins(old, new) if not gains.take_moved(one, was)]
    kept = {one.claim for one in old} - {one.claim for one in lost}
    gained = [one for one in gained if one.claim not in kept]
    edits = _edits(lost, gained, was, now)
    for index, one in enumerate(lost):
        edit = gained[edits[index]] if index in edits else None
        kind = weakening(one, edit, now.names) if edit else places.REMOVED_ASSERTION
        if kind is None or gains.has_generalised(one, was, now):
            continue
        if edit:
            yield _place(now, edit.line, kind, now, edit.line)
        elif not _was_inlined(one, gained, now):
            yield _place(now, now.item.line, kind, was, one.line)


def _is_relabelled(old: Row, new: Row) -> bool:
    """The first of several values is a name or an input, and no expectation."""
    return (
        len(old.values) > 1
        and old.values[1:] == new.values[1:]
        and " " in old.values[0] + new.values[0]
    )


def _of_rows(was: Body, now: Body, gains: Gains) -> Iterator[Weakening]:
    old, new = was.rows, now.rows
    kept = {row.values for row in old} & {row.values for row in new}
    gained = [row for row in new if row.values not in kept][:_MOST_COMPARED]
    running = {row.values for row in new if not row.is_skipped}
    skipped = {row.values for row in old if row.is_skipped}
    for row in old:
        if row.values in running or row.values in skipped:
            continue
        grown = [
            one
            for one in gained
            if not Counter(row.values) - Counter(values(one.words))
        ]
        grown = [
            one
            for one in grown
            if len(one.values) > len(row.values) or ":" in one.words
        ]
        if row.values in kept or (grown and all(one.is_skipped for one in grown)):
            kind = places.ADDED_SKIP
        elif grown or any(_is_relabelled(row, one) for one in gained):
            continue
        elif len(new) < len(old):
            if gains.has_row(row):
                continue
            kind = places.DELETED_CASE
        elif any(map(is_literal, row.values)):
            kind = places.CHANGED_EXPECTATION
        else:
            continue  # a rename
        yield Weakening(now.item.path, now.item.line, kind, f"the case {row.shown}")


def all_skips(body: Body) -> list[Skip]:
    """With those of its groups, and of the helpers that it calls."""
    groups = [body.file.of(group) for group in body.item.groups]
    return [skip for one in (*groups, body, *body.helpers) for skip in one.skips]


def added_skips(old: Sequence[Skip], new: Sequence[Skip]) -> list[Skip]:
    """Those that are new, or that apply more often."""
    before, added = list(old), []
    for skip in new:
        twin = next((one for one in before if one.condition == skip.condition), None)
        if twin:
            before.remove(twin)
        else:
            added.append(skip)
    edited = zip(before, added, strict=False)
    return [now for was, now in edited if now.is_wider_than(was)] + added[len(before) :]


def _of_skips(was: Body, now: Body) -> Iterator[Weakening]:
    for skip in added_skips(all_skips(was), all_skips(now)):
        if not now.is_in_new_part(skip.line, was):
            yield _place(now, skip.line, places.ADDED_SKIP, now, skip.line)
    if now.is_expected_to_fail and not was.is_expected_to_fail:
        if all(one.relation != "raises" for one in was.assertions):
            line = now.item.line
            yield _place(now, line, places.ADDED_SKIP, now, line)


def losses(was: Body, now: Body, gains: Gains) -> Iterator[Weakening]:
    """Of a test, a helper or a group that is still there."""
    yield from _of_skips(was, now)
    yield from _of_rows(was, now, gains)
    yield from _of_assertions(was, now, gains)


def lives_on(was: Body, gains: Gains) -> bool:
    """Whether all that a deleted test checked is checked by others now."""
    return bool(was.assertions) and all(
        gains.take_moved(one, was) or gains.has_generalised(one, was, None)
        for one in was.assertions
    )
