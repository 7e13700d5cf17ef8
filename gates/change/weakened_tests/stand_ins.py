"""Whether anything that a change adds may stand in for what a test has lost.

The diff proves a loss only if nothing may. Whether a stand-in is as good as what it
replaces is left to reviewers.
"""

import functools
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from gates.change.weakened_tests.additions import Additions, shape, terms_in, terms_of
from gates.change.weakened_tests.assertion_names import (
    FAIL,
    OTHER,
    PART,
    RAISES,
    STARTS,
    STRENGTH,
)
from gates.change.weakened_tests.assertions import Assertion
from gates.change.weakened_tests.body import Body
from gates.change.weakened_tests.cases import Row
from gates.change.weakened_tests.conditions import Conditions
from gates.change.weakened_tests.pairing import still_runs
from gates.change.weakened_tests.reach import BRANCHES, RAISING, SWALLOWED
from gates.change.weakened_tests.strength import is_trivial, rank, weakening
from gates.change.weakened_tests.words import (
    FALSE,
    NULL,
    TRUE,
    Words,
    is_string,
    name_parts,
    values,
)

_MOST_COMPARED = 200
# So many tests expect these that they say nothing about which test it is.
_COMMONPLACE = {TRUE, FALSE, NULL, "0", "1"}
_TITLE_FILLER = {"test", "should", "a", "the", "to", "with"}
# A change that replaces this many statements of tests is a rewrite, not an edit.
_STATEMENTS_OF_A_REWRITE = 6
# Shares of a deleted test's terms, or of its title.
_MOST, _HALF, _SOME = 0.75, 0.5, 0.2


def _literal_terms(words: Words) -> set[str]:
    return terms_in([values(words)]) - _COMMONPLACE


def marks_of(lost: Assertion) -> set[str]:
    """What any new form of it would hold: its expected values, or else its subject."""
    last_name = shape(lost.subject or lost.expected)[-1:]
    return _literal_terms(lost.expected) or {*_literal_terms(lost.subject), *last_name}


def _may_replace(new: Assertion, lost: Assertion) -> bool:
    return is_trivial(lost) or not is_trivial(new)


def _is_about_as_strong(new: Assertion, lost: Assertion) -> bool:
    least = min(rank(lost) or STRENGTH[PART], STRENGTH[PART])
    return SWALLOWED not in new.guards and (rank(new) or least) >= least


def _shapes(bodies: Iterable[Body]) -> Counter[Words]:
    statements = (one for body in bodies for one in body.every_statement)
    return Counter(filter(None, (shape(one.words) for one in statements)))


def _share(wanted: set[str], found: set[str]) -> float:
    return len(wanted & found) / len(wanted) if wanted else 0


def _code_of(body: Body) -> set[str]:
    return body.calls.union(*(helper.calls for helper in body.helpers))


def _inputs_of(body: Body) -> set[str]:
    """The texts in its steps, but for those of a table that it loops over."""
    texts = {word for step in body.steps for word in step if is_string(word)}
    return texts.difference(*(row.words for row in body.rows))


def _is_about_same_code(test: Body, other: Body) -> bool:
    """Where either calls nothing that can be seen, the language alone decides."""
    languages = {test.language.name, other.language.name}
    if len(languages) > 1 and languages != {"java", "kotlin"}:
        return False
    code, other_code = _code_of(test), _code_of(other)
    if not code or not other_code:
        return True
    return not (code | _inputs_of(test)).isdisjoint(other_code | other.meaning)


class StandIns:
    def __init__(
        self,
        gone: Sequence[Body],
        running: Sequence[Body],
        predecessors: dict[Body, Body],
    ) -> None:
        """`running` are the new and edited bodies that a runner will reach."""
        self._gone = gone
        self._became = {old: new for new, old in predecessors.items()}
        self.conditions = Conditions(gone, self._became)
        self.added = {body: Additions(body, predecessors.get(body)) for body in running}
        self._checks = [
            new for new in self.added.values() if new.assertions or new.rows
        ]
        self._helpers = {
            new.now.item.name: new for new in self._checks if new.now.is_helper
        }
        self._by_operands: dict[object, list[tuple[Assertion, Body]]] = {}
        for new in self._checks:
            for one in new.assertions:
                homes = self._by_operands.setdefault((one.subject, one.expected), [])
                homes.append((one, new.now))
        self._nearby: dict[str, list[Additions]] = {}

    @functools.cached_property
    def _replaced(self) -> tuple[int, int]:
        """How many statements the change takes out, and how many it puts in."""
        before, after = _shapes(self._gone), _shapes(self.added)
        return (before - after).total(), (after - before).total()

    def is_sweeping(self, but_for: int = 0) -> bool:
        """Whether the change is a rewrite, even without some statements taken out."""
        taken_out, put_in = self._replaced
        return min(taken_out - but_for, put_in) >= _STATEMENTS_OF_A_REWRITE

    def is_reworked(self, own: Additions) -> bool:
        """As part of a rewrite, or as a helper that checks something in new words."""
        is_reworded = own.now.is_helper and own.assertions and own.names
        return bool(is_reworded) or self.is_sweeping()

    def _near(self, was: Body) -> list[Additions]:
        """The new checks. Those of its own file come first."""
        path = was.item.path
        if path not in self._nearby:
            found = [new for new in self._checks if still_runs(was, new.now)]
            found.sort(key=lambda new: new.now.item.path != path)
            self._nearby[path] = found[:_MOST_COMPARED]
        return self._nearby[path]

    def _homes(self, was: Body, marks: set[str]) -> Iterator[Additions]:
        """The checks of the same code that have gained any of what a test lost."""
        versions = was, self._became.get(was, was)  # The code may have a new name.
        for new in self._near(was):
            if new.was is not was and marks.isdisjoint(new.gained):
                continue
            if any(_is_about_same_code(test, new.now) for test in versions):
                yield new

    def take_moved(self, lost: Assertion, was: Body) -> bool:
        """Whether the same assertion is new somewhere. Each is given out once."""
        homes = self._by_operands.get((lost.subject, lost.expected), [])
        for index, (one, body) in enumerate(homes[:_MOST_COMPARED]):
            is_comparable = one.claim == lost.claim or (rank(lost) and rank(one))
            is_weaker = weakening(lost, one, set())
            if is_comparable and not is_weaker and still_runs(was, body):
                del homes[index]
                return True
        return False

    def _delegated(self, own: Additions) -> list[Assertion]:
        """What helpers check for the test now, and did not before."""
        called = sorted(own.now.names & self._helpers.keys())
        inside = [one for name in called for one in self._helpers[name].assertions]
        for helper in own.now.helpers:
            if helper.item.name in own.names:
                inside += helper.assertions
        calls = [one for one in own.assertions if one.relation == OTHER]
        return inside + [call for call in calls if call.name in own.names]

    def for_assertion(
        self,
        lost: Assertion,
        was: Body,
        now: Body,
        spare: list[Assertion],
        fresh: list[Assertion],
        edit: Assertion | None = None,
    ) -> bool:
        """`spare` are the test's new assertions that are no edits of old ones.

        `fresh` also has the edits that bring in something of `lost`.
        `edit` is a weaker form of `lost`, and so cannot stand in for it.
        """
        own = self.added[now]
        if _is_needless(lost, was, own):
            return True
        if (own.assertions or own.steps) and (own.is_rewrite or self.is_reworked(own)):
            return True
        rivals = self._delegated(own) + (spare if own.steps else [])
        if any(_may_replace(one, lost) for one in rivals):
            return True
        if _turns_up(lost, own, fresh, edit):
            return True
        has_lost_steps = not set(was.steps) <= set(now.steps)
        marks = marks_of(lost) | _literal_terms(lost.subject)
        return any(
            marks <= new.terms | new.now.names
            for new in self._homes(was, marks)
            if new is not own and (new.rows or has_lost_steps)
        )

    def for_row(self, row: Row, was: Body) -> bool:
        """Whether its values are in a new row, or in a test without a table."""
        marks = terms_in([row.values])
        for new in self._homes(was, marks) if marks else ():
            rows = [terms_in([one.words]) for one in new.rows[:_MOST_COMPARED]]
            if any(marks <= terms for terms in (rows if new.now.rows else [new.terms])):
                return True
        return False

    def for_test(self, was: Body) -> bool:
        """Whether enough of a deleted test turns up again."""
        if not was.assertions and not was.calls_anything:
            return True
        near = self._near(was)
        if not near:
            return False
        if any(new.now.is_helper and new.now.words == was.words for new in near):
            return True  # Another test calls it now.
        if was.rows and all(self.for_row(row, was) for row in was.rows):
            return True
        terms = terms_in(was.steps) | terms_of(was.assertions)
        near = [new for new in near if not terms.isdisjoint(new.gained)]
        found = {term for term in terms if any(term in new.terms for new in near)}
        share = _share(terms, found)
        if share >= _MOST or was.item.name in self._helpers:
            return True
        if share >= _HALF and any(new.was for new in near):
            return True  # It may have been merged into an old test.
        is_in_rewrite = self.is_sweeping(but_for=len(was.every_statement))
        return share >= _SOME and (is_in_rewrite or _has_namesake(was, near))


def _has_namesake(was: Body, near: list[Additions]) -> bool:
    title = set(name_parts(was.item.name)) - _TITLE_FILLER
    titles = (set(name_parts(new.now.item.name)) for new in near)
    return any(_share(title, other) >= _HALF for other in titles)


def _is_implied(lost: Assertion, was: Body, now: Body) -> bool:
    """By another link of its chain, as `isNotNull()` is by `isEqualTo(1)`."""
    kept = {one.claim for one in now.assertions}
    links = [
        one for one in was.assertions if one.line == lost.line and one.claim in kept
    ]
    if lost.negated and lost.expected == (NULL,):
        return any(one.subject == lost.subject for one in links)
    whole = (one.subject for one in links if "exactly" in one.name.lower())
    return any(lost.subject == (*subject, ".", "length") for subject in whole)


def _is_needless(lost: Assertion, was: Body, own: Additions) -> bool:
    """Whether the test's steps fail it without this assertion, or took it along."""
    if RAISING in lost.guards or (lost.is_always_true and "throw" in own.names):
        return True  # It never ran to its end, or a `throw` says the same.
    if _is_implied(lost, was, own.now):
        return True
    if lost.relation == OTHER and lost.name != "verify":
        if not lost.expected and name_parts(lost.name)[0] not in STARTS:
            return True  # A step, such as `setUpStream()`, that checks itself.
        return 0 < was.words.count(lost.name) <= own.now.words.count(lost.name)
    if lost.relation == RAISES:
        return lost.negated and own.now.calls_anything
    guards_a_step = lost.only_passes_on_error or lost.relation == FAIL
    has_lost_steps = not set(was.steps) <= set(own.now.steps)
    return guards_a_step and (has_lost_steps or len(own.names) > 2)


def _turns_up(
    lost: Assertion, own: Additions, fresh: list[Assertion], edit: Assertion | None
) -> bool:
    """In the same test: in a new row, in new steps, or in a new assertion."""
    marks = marks_of(lost)
    calls = (step for step in own.steps if step[0] not in BRANCHES)
    if edit is None and own.is_more_than_edit and marks <= terms_in(calls):
        return True
    if own.rows:
        is_looped = any(one.claim == lost.claim for one in own.now.assertions)
        return is_looped or marks <= own.terms | own.now.names
    rivals = (one for one in fresh if one is not edit)
    strong = [one for one in rivals if _is_about_as_strong(one, lost)]
    patterns = terms_of(one for one in strong if one.relation == RAISES)
    if len(lost.written) == 1 and lost.written[0] in patterns:
        return True  # `match=message`
    return bool(strong) and marks <= terms_of(strong)


def is_made_up_for(lost: Assertion, edit: Assertion, own: Additions) -> bool:
    """Whether other kinds of new assertion hold the values that an edit has dropped."""
    wanted, others = _literal_terms(lost.expected), own.assertions[:_MOST_COMPARED]
    is_of_caught = lost.relation == RAISES and edit.relation != RAISES
    if not is_of_caught:
        wanted -= _literal_terms(edit.expected)
        others = [one for one in others if one.relation != edit.relation]
    return bool(wanted) and wanted <= terms_of(others)
