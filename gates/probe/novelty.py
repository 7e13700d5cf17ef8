"""What each hunk says that the old code did not.

Tests cannot tell a refactoring from the code that it replaced, so its undoing always
survives, and a break in it finds only gaps that were there before. The probe therefore
asks of each hunk how sure it is to change behaviour, and which of its lines are news.
"""

import ast
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from enum import Enum, auto
from typing import NamedTuple

from gates.probe.statements import CALL, LOCAL, VALUE, Statement, is_definition
from gates.probe.syntax import opens_a_function

_MOST_WORDS_IN_AN_EDIT = 4
# A shorter one, such as `return False`, is the same as another by chance.
_WORDS_THAT_TELL_A_STATEMENT = 4
_VALUES = rb"\b\d[\w.]*|\b(?:true|false)\b|[-+*/%!]|[<>=!]=|&&|\|\|| [<>] "


class Kind(Enum):
    RESTATED = auto()  # It moves, renames or reformats: it says nothing new.
    REWRITE = auto()  # Other code or less code, which may well do the same.
    EDIT = auto()  # A few words differ, or a `raise` is gone.
    DEFINITION = auto()  # New functions or classes.
    ADDITION = auto()  # New statements, constants or operators.


class Sides(NamedTuple):
    """The statements that a hunk touches."""

    old: list[Statement]
    new: list[Statement]
    shared_locals: set[str]  # those that its function has on both sides
    old_names: set[str]  # all that its file mentioned


class News(NamedTuple):
    kind: Kind
    lines: set[int]


def _words(statements: Iterable[Statement]) -> Counter[str]:
    return Counter(word for one in statements for word in one.words if word != LOCAL)


def _exactly(statement: Statement) -> tuple[str, ...]:
    return statement.words + statement.locals


class _ChangedStatements:
    """All that one side of the change has on its changed lines."""

    def __init__(self, statements: Sequence[Statement]) -> None:
        self.defined = {name for one in statements for name in one.defines}
        self._scopes_of: dict[tuple[str, ...], list[str]] = defaultdict(list)
        self._words: dict[str, Counter[str]] = defaultdict(Counter)
        for one in statements:
            self._scopes_of[_exactly(one)].append(one.scope)
            self._words[one.scope].update(_words([one]))

    def lacks(self, statements: Sequence[Statement]) -> list[Statement]:
        """Those of the other side that did not just move."""
        lacking = []
        seen: Counter[tuple[str, ...]] = Counter()
        follows_a_moved_one = False
        for one in statements:
            scopes = self._scopes_of.get(_exactly(one), [])
            seen[_exactly(one)] += 1
            is_telling = len(one.words) >= _WORDS_THAT_TELL_A_STATEMENT
            is_no_chance = is_telling or follows_a_moved_one or one.scope in scopes
            follows_a_moved_one = is_no_chance and seen[_exactly(one)] <= len(scopes)
            if not follows_a_moved_one:
                lacking.append(one)
        return lacking

    def surplus(self, other: "_ChangedStatements", scope: str) -> set[str]:
        """The words that a function has more often on this side."""
        return set(self._words[scope] - other._words[scope])


def _are_paired(old: Sequence[Statement], new: Sequence[Statement]) -> bool:
    return [one.kind for one in old] == [one.kind for one in new]


def _only_gains_parameters(old: Statement, new: Statement) -> bool:
    has_more = is_definition(new) and set(old.locals) < set(new.locals)
    return has_more and not _words([old]) - _words([new])


def _lines(statements: Iterable[Statement]) -> set[int]:
    return {line for one in statements for line in one.lines}


class Novelty:
    """Judges the Python hunks of one change, each in the light of the others."""

    def __init__(self, hunks: Sequence[Sides]) -> None:
        self._old = _ChangedStatements([one for hunk in hunks for one in hunk.old])
        self._new = _ChangedStatements([one for hunk in hunks for one in hunk.new])
        scopes = {one.scope for hunk in hunks for one in (*hunk.old, *hunk.new)}
        self._gained = {one: self._new.surplus(self._old, one) for one in scopes}
        self._lost = {one: self._old.surplus(self._new, one) for one in scopes}

    def _has_come(self, statement: Statement) -> bool:
        return not self._gained[statement.scope].isdisjoint(statement.words)

    def _is_gone(self, statement: Statement) -> bool:
        return not self._lost[statement.scope].isdisjoint(statement.words)

    def _is_renamed(self, old: Statement, new: Statement, hunk: Sides) -> bool:
        """Whether the words are the same, but for names that the change replaces."""
        if len(old.words) != len(new.words):
            return False
        introduced = self._new.defined - hunk.old_names
        return all(
            one == other or (one in self._old.defined and other in introduced)
            for one, other in zip(old.words, new.words, strict=True)
        )

    def _only_a_variable_differs(self, old: Statement, new: Statement) -> bool:
        """The words that one stands for are in another statement of the function."""
        gained, lost = _words([new]) - _words([old]), _words([old]) - _words([new])
        if not (gained or lost):  # One more is used, which is a message or else news.
            return new.kind is ast.Raise
        keeps_all = self._lost[old.scope].isdisjoint(lost)
        return keeps_all and self._gained[new.scope].isdisjoint(gained)

    def _is_restated(self, old: Statement, new: Statement, hunk: Sides) -> bool:
        shared = hunk.shared_locals
        if self._is_renamed(old, new, hunk):
            pairs = zip(old.locals, new.locals, strict=True)
            swapped = [{one, other} for one, other in pairs if one != other]
            return not any(map(shared.issuperset, swapped))
        has_other_variables = not shared.issuperset(old.locals + new.locals)
        return has_other_variables and self._only_a_variable_differs(old, new)

    def _come(self, hunk: Sides) -> list[Statement]:
        """One with no words, as `a = b`, counts unless it only serves a new name."""
        unmoved = self._old.lacks(hunk.new)
        has_news = any(map(self._has_come, unmoved))

        def counts(one: Statement) -> bool:
            if _words([one]):
                return self._has_come(one)
            assigns = one.kind is ast.Assign
            return assigns and (has_news or hunk.shared_locals.issuperset(one.locals))

        return list(filter(counts, unmoved))

    def _edited_in_place(self, hunk: Sides) -> News:
        pairs = list(zip(hunk.old, hunk.new, strict=True))
        edited = [
            (old, new) for old, new in pairs if not self._is_restated(old, new, hunk)
        ]
        if not edited:
            is_indented = any(old.indent != new.indent for old, new in pairs)
            return News(Kind.EDIT if is_indented else Kind.RESTATED, set())
        if all(_only_gains_parameters(old, new) for old, new in edited):
            return News(Kind.REWRITE, set())  # What they do is in other hunks.
        olds, news = zip(*edited, strict=True)
        gained, lost = _words(news) - _words(olds), _words(olds) - _words(news)
        lines = _lines(news)
        if gained and lost and (gained + lost).total() > _MOST_WORDS_IN_AN_EDIT:
            return News(Kind.REWRITE, lines)
        adds_a_value = any(word.startswith(VALUE) for word in gained)
        adds_a_call = CALL in gained and not lost
        return News(Kind.ADDITION if adds_a_value or adds_a_call else Kind.EDIT, lines)

    def _deleted(self, hunk: Sides) -> Kind:
        """Nobody tests for an absence, unless it is that of a refusal."""
        gone = list(filter(self._is_gone, self._new.lacks(hunk.old)))
        if not gone or any(map(is_definition, hunk.old)):
            return Kind.RESTATED
        refusals = [one for one in gone if one.kind is ast.Raise]
        is_replaced = any(self._gained[one.scope] for one in refusals)
        return Kind.EDIT if refusals and not is_replaced else Kind.REWRITE

    def of(self, hunk: Sides) -> News:
        if not (hunk.old or hunk.new):
            return News(Kind.EDIT, set())  # as where only an `else` comes or goes
        if _are_paired(hunk.old, hunk.new):
            return self._edited_in_place(hunk)
        come = self._come(hunk)
        if not come:
            return News(self._deleted(hunk), set())
        if any(map(self._is_gone, hunk.old)):
            return News(Kind.REWRITE, _lines(come))
        if any(map(is_definition, come)):
            return News(Kind.DEFINITION, _lines(come))
        return News(Kind.ADDITION, _lines(come))


def _values(lines: Sequence[bytes]) -> Counter[bytes]:
    return Counter(value for line in lines for value in re.findall(_VALUES, line))


def kind_by_pattern(old: Sequence[bytes], new: Sequence[bytes]) -> Kind:
    """For a hunk's lines of code in a language that we do not parse."""
    if not old or _values(new) - _values(old):
        return Kind.ADDITION
    changes_a_signature = new and all(map(opens_a_function, (old[0], new[0])))
    return Kind.REWRITE if changes_a_signature else Kind.EDIT
