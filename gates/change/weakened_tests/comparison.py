"""What a test has lost, that no other part of the change has taken over."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from gates.change.weakened_tests import places
from gates.change.weakened_tests.assertion_names import RAISES
from gates.change.weakened_tests.body import Body, Loop
from gates.change.weakened_tests.cases import Row
from gates.change.weakened_tests.edits import lost_assertions
from gates.change.weakened_tests.gains import Gains
from gates.change.weakened_tests.outline import TEST
from gates.change.weakened_tests.places import Weakening
from gates.change.weakened_tests.reach import CONDITION
from gates.change.weakened_tests.skips import Skip
from gates.change.weakened_tests.words import is_literal, values

_MOST_COMPARED = 40
# A row that gains one of these fields expects something else.
_EXPECTING = frozenset(["wantErr", "expectErr", "expectError", "shouldFail", "throws"])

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


def _fate(row: Row, gained: Sequence[Row], is_shorter: bool) -> str | None:
    """Of a row that is no longer there as it was."""
    grown = [one for one in gained if _has_grown(row, one)]
    if grown:
        return places.ADDED_SKIP if all(one.is_skipped for one in grown) else None
    if any(_is_relabelled(row, one) for one in gained):
        return None
    if is_shorter:
        return places.DELETED_CASE
    # Without a literal, it may as well be a rename.
    return places.CHANGED_EXPECTATION if any(map(is_literal, row.values)) else None


def _is_reshaped(old: Sequence[Row], new: Sequence[Row]) -> bool:
    """Whether the table has other columns now, and no fewer rows."""
    if not 1 < len(old) <= len(new):
        return False
    before, after = {row.values for row in old}, {row.values for row in new}
    return before.isdisjoint(after) and set(map(len, before)) != set(map(len, after))


def _of_rows(was: Body, now: Body, gains: Gains) -> Iterator[Weakening]:
    old, new = was.rows, now.rows
    known = {row.values for row in old}
    gained = [row for row in new if row.values not in known][: 5 * _MOST_COMPARED]
    running = {row.values for row in new if not row.is_skipped}
    skipped = {row.values for row in new if row.is_skipped}
    if _is_reshaped(old, new):
        return
    for row in old:
        if row.is_skipped or row.values in running:
            continue
        kind: str | None = places.ADDED_SKIP
        if row.values not in skipped:
            kind = _fate(row, gained, is_shorter=len(new) < len(old))
        if kind == places.DELETED_CASE and gains.has_row(row, now):
            continue
        if kind:
            line = was.line_with(row.values, now, near=was.item.line)
            yield Weakening(was.item.path, line, kind, f"the case {row.shown}")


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


def _of_skips(was: Body, now: Body) -> Iterator[Weakening]:
    # An early `return` that becomes a skip only says what it did before.
    is_spelled_out = _is_conditional(was) and not _is_conditional(now)
    for skip in added_skips(_all_skips(was), _all_skips(now))[:_MOST_COMPARED]:
        if is_spelled_out and skip.condition:
            continue
        if not now.is_in_new_part(skip.line, was):
            yield now.place(skip.line, places.ADDED_SKIP)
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


def losses(was: Body, now: Body, gains: Gains) -> Iterator[Weakening]:
    """Of a test, a helper or a group that is still there."""
    yield from _of_skips(was, now)
    yield from _of_steps(was, now)
    yield from _of_rows(was, now, gains)
    yield from lost_assertions(was, now, gains)


def lives_on(was: Body, gains: Gains) -> bool:
    """Whether all that a deleted test checked is checked by others now."""
    return bool(was.assertions) and all(
        gains.take_moved(one, was)
        or gains.rewrites(one, was, None)
        or gains.ports(one, was)
        for one in was.assertions
        if not (one.only_passes_on_error and was.checks_something)
    )
