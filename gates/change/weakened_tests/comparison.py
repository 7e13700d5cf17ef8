"""What a test has lost, that no other part of the change has taken over."""

from collections import Counter
from collections.abc import Iterator, Sequence

from gates.change.weakened_tests import places
from gates.change.weakened_tests.assertion_names import OTHER, RAISES
from gates.change.weakened_tests.assertions import Assertion
from gates.change.weakened_tests.body import Body
from gates.change.weakened_tests.cases import Row
from gates.change.weakened_tests.gains import Gains, without_twins
from gates.change.weakened_tests.places import Weakening
from gates.change.weakened_tests.skips import Skip
from gates.change.weakened_tests.strength import expected_values, weakening
from gates.change.weakened_tests.words import is_literal, likeness, names, values

_MOST_COMPARED = 40
_ALIKE = 0.3
# A row that gains one of these fields expects something else.
_EXPECTING = frozenset(["wantErr", "expectErr", "expectError", "shouldFail", "throws"])


def place_in(body: Body, line: int, kind: str) -> Weakening:
    return Weakening(body.item.path, line, kind, body.item.source.line_text(line))


class _Traits:
    """What an assertion is recognised by after an edit."""

    def __init__(self, assertion: Assertion, body: Body) -> None:
        subject = assertion.subject
        resolved = body.resolve(subject, assertion.line)
        self.assertion = assertion
        self.subjects = {subject, resolved}
        self.names = names(subject)
        self.about = names(subject + resolved).union(values(subject))
        self.check = assertion.relation, assertion.name
        self.values = expected_values(assertion)
        self.literals = set(filter(is_literal, values(subject + assertion.expected)))

    def likeness(self, new: "_Traits") -> float:
        """From `_ALIKE` up, `new` may be an edit of this one."""
        old = self.assertion
        is_swapped = (old.written, old.subject) == new.assertion.operands
        score = likeness(self.about, new.about)
        if is_swapped or not self.subjects.isdisjoint(new.subjects):
            score += 2
        if self.names and self.names <= new.names:
            score += _ALIKE
        if self.check == new.check:
            score += 0.6 if self.values == new.values else 0.1
        if self.literals and self.literals == new.literals:
            score += 0.5
        if new.assertion.is_always_true:
            score += _ALIKE
        return score


def _edits(lost: list[_Traits], gained: list[_Traits]) -> dict[int, Assertion]:
    """For the index of a lost assertion, the gained one that replaces it."""
    scored = []
    for before, old in enumerate(lost):
        start = max(0, before * len(gained) // len(lost) - _MOST_COMPARED // 2)
        for after, new in enumerate(gained[start : start + _MOST_COMPARED], start):
            scored.append((-old.likeness(new), before, after))
    found: dict[int, Assertion] = {}
    taken = set()
    for score, before, after in sorted(scored):
        if -score >= _ALIKE and before not in found and after not in taken:
            found[before] = gained[after].assertion
            taken.add(after)
    return found


def _was_inlined(lost: Assertion, in_use: set[str]) -> bool:
    """Whether a call of a helper gave way to assertions of the test's own."""
    literals = set(filter(is_literal, expected_values(lost)))
    return lost.relation == OTHER and lost.name not in in_use and literals <= in_use


def _of_assertions(was: Body, now: Body, gains: Gains) -> Iterator[Weakening]:
    old, new = was.assertions, now.assertions
    lost, moved = [], set()
    for one in without_twins(old, new):
        if gains.take_moved(one, was):
            moved.add(one.claim)
        else:
            lost.append(one)
    if not lost:
        return
    gained = [one for one in without_twins(new, old) if one.claim not in moved]
    edits = _edits(
        [_Traits(one, was) for one in lost], [_Traits(one, now) for one in gained]
    )
    in_use = set(now.words)
    for index, one in enumerate(lost):
        edit = edits.get(index)
        kind = weakening(one, edit, in_use) if edit else places.REMOVED_ASSERTION
        if kind is None or gains.rewrites(one, was, now):
            continue
        if edit:
            yield place_in(now, edit.line, kind)
        elif not (gained and _was_inlined(one, in_use)):
            yield place_in(was, one.line, kind)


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


def _of_rows(was: Body, now: Body, gains: Gains) -> Iterator[Weakening]:
    old, new = was.rows, now.rows
    known = {row.values for row in old}
    gained = [row for row in new if row.values not in known][: 5 * _MOST_COMPARED]
    running = {row.values for row in new if not row.is_skipped}
    skipped = {row.values for row in new if row.is_skipped}
    for row in old:
        if row.is_skipped or row.values in running:
            continue
        kind: str | None = places.ADDED_SKIP
        if row.values not in skipped:
            kind = _fate(row, gained, is_shorter=len(new) < len(old))
        if kind == places.DELETED_CASE and gains.has_row(row, now):
            continue
        if kind:
            detail = f"the case {row.shown}"
            yield Weakening(now.item.path, now.item.line, kind, detail)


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


def _of_skips(was: Body, now: Body) -> Iterator[Weakening]:
    for skip in added_skips(_all_skips(was), _all_skips(now))[:_MOST_COMPARED]:
        if not now.is_in_new_part(skip.line, was):
            yield place_in(now, skip.line, places.ADDED_SKIP)
    did_raise = any(one.relation == RAISES for one in was.assertions)
    if now.is_expected_to_fail and not did_raise:
        yield place_in(now, now.item.line, places.ADDED_SKIP)


def losses(was: Body, now: Body, gains: Gains) -> Iterator[Weakening]:
    """Of a test, a helper or a group that is still there."""
    yield from _of_skips(was, now)
    yield from _of_rows(was, now, gains)
    yield from _of_assertions(was, now, gains)


def lives_on(was: Body, gains: Gains) -> bool:
    """Whether all that a deleted test checked is checked by others now."""
    return bool(was.assertions) and all(
        gains.take_moved(one, was) or gains.rewrites(one, was, None)
        for one in was.assertions
    )
