"""What a test that is still there has lost: by a skip, a loop, a row or an edit."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from gates.change.weakened_tests import places
from gates.change.weakened_tests.additions import Additions, shape
from gates.change.weakened_tests.assertion_names import RAISES
from gates.change.weakened_tests.body import Body, Loop
from gates.change.weakened_tests.cases import Row
from gates.change.weakened_tests.conditions import Conditions
from gates.change.weakened_tests.edits import lost_assertions
from gates.change.weakened_tests.outline import TEST
from gates.change.weakened_tests.places import Weakening
from gates.change.weakened_tests.reach import CONDITION
from gates.change.weakened_tests.skips import Skip
from gates.change.weakened_tests.stand_ins import StandIns
from gates.change.weakened_tests.words import (
    FALSE,
    NULL,
    is_literal,
    likeness,
    names,
    values,
)

_MOST_COMPARED = 40
# A row that gains one of these fields expects something else.
_EXPECTING = frozenset(["wantErr", "expectErr", "expectError", "shouldFail", "throws"])

_EMPTY = frozenset([FALSE, NULL, "0", '"'])
_NARROWING = r"\[ (?:\S+ )?: \S+ \]|\b(?:if|filter|islice|slice|take)\b"


def _is_relabelled(old: Row, new: Row) -> bool:
    """The first of several values, if it has a space in it, is a title."""
    is_rest_kept = len(old.values) > 1 and old.values[1:] == new.values[1:]
    return is_rest_kept and " " in old.values[0] + new.values[0]


def _has_grown(old: Row, new: Row) -> bool:
    """Whether it has gained a column, or names for its columns."""
    every = values(new.words)
    if ":" in old.words and not _EXPECTING.isdisjoint(set(new.words) - set(old.words)):
        return False
    is_reshaped = len(every) > len(old.values) or ":" in new.words
    return is_reshaped and not Counter(old.values) - Counter(every)


def _drops_defaults(old: Row, new: Row) -> bool:
    """A named field that is left out has its empty value."""
    before, after = Counter(old.values), Counter(new.values)
    return ":" in old.words and after < before and _EMPTY.issuperset(before - after)


def _expects_otherwise(old: Row, new: Row) -> bool:
    """Literal against literal, in rows that are built alike."""
    if not _EXPECTING.isdisjoint(set(new.words) - set(old.words)):
        return True
    is_built_alike = Counter(shape(new.words)) <= Counter(shape(old.words))
    return is_built_alike and old.expected != new.expected


def _fate(row: Row, gained: Sequence[Row], is_shorter: bool) -> str | None:
    """Of a row that is no longer there as it was."""
    grown = [one for one in gained if _has_grown(row, one)]
    if grown:
        return places.ADDED_SKIP if all(one.is_skipped for one in grown) else None
    if any(_is_relabelled(row, one) or _drops_defaults(row, one) for one in gained):
        return None
    if is_shorter:
        return places.DELETED_CASE
    # Without a literal, it may as well be a rename.
    if not any(map(is_literal, row.values)):
        return None
    edit = max(
        gained, key=lambda one: likeness(set(row.words), set(one.words)), default=None
    )
    is_plain = edit is None or _expects_otherwise(row, edit)
    return places.CHANGED_EXPECTATION if is_plain else places.REWRITTEN


def _is_reworked(lost: Sequence[Row], added: Additions, stand_ins: StandIns) -> bool:
    """Whether more has happened to a table than an edit or a deletion of rows."""
    if added.is_rewrite or 1 < len(lost) < len(added.rows):
        return True
    if added.rows and added.assertions and added.steps:
        return True
    if added.names and (not added.now.rows or stand_ins.is_sweeping()):
        return True
    known = _EXPECTING.union(*(row.words for row in lost))
    built_otherwise = (names(row.words) - known - set(row.values) for row in added.rows)
    return len(added.rows) >= len(lost) and all(built_otherwise)


def _of_rows(was: Body, now: Body, stand_ins: StandIns) -> Iterator[Weakening]:
    running = {row.values for row in now.rows if not row.is_skipped}
    skipped = {row.values for row in now.rows if row.is_skipped}
    lost = [row for row in was.rows if not row.is_skipped and row.values not in running]
    if not lost:
        return
    added = stand_ins.added[now]
    gained = added.rows[: 5 * _MOST_COMPARED]
    is_reworked = _is_reworked(lost, added, stand_ins)
    for row in lost:
        kind: str | None = places.ADDED_SKIP
        if row.values not in skipped:
            kind = _fate(row, gained, is_shorter=len(now.rows) < len(was.rows))
        if kind is None:
            continue
        line = was.line_with(row.values, now, near=was.item.line)
        place = Weakening(was.item.path, line, kind, f"the case {row.shown}")
        is_moved = kind == places.DELETED_CASE and stand_ins.for_row(row, was)
        is_in_doubt = kind != places.ADDED_SKIP and (is_reworked or is_moved)
        yield place.in_doubt() if is_in_doubt else place


def _all_skips(body: Body) -> list[Skip]:
    """With those of its groups, and of the helpers that it calls."""
    groups = [body.file.of(group) for group in body.item.groups]
    return [skip for one in (*groups, body, *body.helpers) for skip in one.skips]


def added_skips(old: Sequence[Skip], new: Sequence[Skip]) -> list[Skip]:
    """Those that are new, or that apply more often."""
    unmatched = Counter(skip.condition for skip in old)
    added = []
    for skip in new:
        if unmatched[skip.condition] > 0:
            unmatched[skip.condition] -= 1
        else:
            added.append(skip)
    before = list(unmatched.elements())
    edited = zip(before, added, strict=False)
    return [now for was, now in edited if now.is_wider_than(was)] + added[len(before) :]


def _is_conditional(body: Body) -> bool:
    return bool(body.assertions) and all(CONDITION in a.guards for a in body.assertions)


def _spells_out(skip: Skip, was: Body, now: Body) -> bool:
    """An early `return` that becomes a skip only says what it did before."""
    if not skip.condition or not _is_conditional(was):
        return False
    return not _is_conditional(now) or any(
        step[1:] == skip.condition for step in was.steps
    )


def _has_moved(skip: Skip, was: Body, now: Body, conditions: Conditions) -> bool:
    if skip in now.skips:
        test = was if now.item.role == TEST else None
        return conditions.has_moved(skip.condition, test)
    if was.item.path != now.item.path:  # What its new home means is not known.
        return True
    if any(skip in one.skips and conditions.was_a_test(one) for one in now.helpers):
        return True
    return conditions.has_moved(skip.condition)


def _of_skips(was: Body, now: Body, conditions: Conditions) -> Iterator[Weakening]:
    for skip in added_skips(_all_skips(was), _all_skips(now))[:_MOST_COMPARED]:
        if _spells_out(skip, was, now):
            continue
        if now.is_in_new_part(skip.line, was):
            continue
        place = now.place(skip.line, places.ADDED_SKIP)
        yield place.in_doubt() if _has_moved(skip, was, now, conditions) else place
    did_raise = any(one.relation == RAISES for one in was.assertions)
    if now.is_expected_to_fail and not did_raise:
        yield now.place(now.item.line, places.ADDED_SKIP)


def _is_narrowed(old: Loop, new: Loop) -> bool:
    """The same things, but sliced, filtered, or left after the first."""
    if new.stops_at_once and not old.stops_at_once:
        return True
    before, after = " ".join(old.over).rstrip(" :"), " ".join(new.over)
    if before not in after:
        return False
    added = after.replace(before, "", 1)
    return re.search(_NARROWING, added) is not None


def _of_steps(was: Body, now: Body) -> Iterator[Weakening]:
    """A loop that stops sooner, and a test without assertions that does nothing now."""
    before, after = was.turns.values(), now.turns.items()
    if len(before) == len(after):
        for old, (line, new) in zip(before, after, strict=True):
            if 0 < new < old:
                yield now.place(line, places.DELETED_CASE)
    if len(was.loops) == len(now.loops):
        for old_loop, loop in zip(was.loops, now.loops, strict=True):
            if _is_narrowed(old_loop, loop):
                yield now.place(loop.line, places.DELETED_CASE)
    is_smoke_test = was.item.role == TEST and not was.assertions and was.calls_anything
    if is_smoke_test and not now.calls_anything and not now.assertions:
        yield now.place(now.item.line, places.DELETED_TEST)


def losses(was: Body, now: Body, stand_ins: StandIns) -> Iterator[Weakening]:
    """Of a test, a helper or a group that is still there."""
    yield from _of_skips(was, now, stand_ins.conditions)
    yield from _of_steps(was, now)
    yield from _of_rows(was, now, stand_ins)
    yield from lost_assertions(was, now, stand_ins)
