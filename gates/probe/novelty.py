"""What each hunk says that the old code did not.

Tests cannot tell a refactoring from the code that it replaced, so its undoing always
survives, and a break in it finds only gaps that were there before. The probe therefore
asks of each hunk how sure it is to change behaviour, and which of its lines are news.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from enum import Enum, auto
from typing import NamedTuple

from gates.probe.statements import CALL, LOCAL, VALUE, Statement, is_definition

_MOST_WORDS_IN_AN_EDIT = 4
# A shorter one, such as `return False`, is the same as another by chance.
_WORDS_THAT_TELL_A_STATEMENT = 4
_VALUES = rb"\b\d[\w.]*|\b(?:true|false)\b|[-+*/%!]|[<>=!]=|&&|\|\|| [<>] "


class Kind(Enum):
    RESTATED = auto()  # It moves, renames or reformats: it says nothing new.
    REWRITE = auto()  # Other code, which may well do the same.
    EDIT = auto()  # A few words differ, or statements are gone.
    DEFINITION = auto()  # New functions or classes.
    ADDITION = auto()  # New statements, constants or operators.


class Sides(NamedTuple):
    """The statements that a hunk touches."""

    old: list[Statement]
    new: list[Statement]
    shared_locals: set[str]  # those that its function has on both sides


class News(NamedTuple):
    kind: Kind
    lines: set[int]


def _words(statements: Iterable[Statement]) -> Counter[str]:
    return Counter(word for one in statements for word in one.words if word != LOCAL)


def _exactly(statement: Statement) -> tuple[str, ...]:
    return statement.words + statement.locals


def _only_in(statements: Iterable[Statement], other_text: bytes) -> set[str]:
    """The names that they define, and that the other side never mentions."""
    defined = {name for one in statements for name in one.defines}
    if not defined:
        return defined
    return defined - set(re.findall(r"\w+", other_text.decode(errors="replace")))


class _Pool:
    """All that one side of the change has on its changed lines."""

    def __init__(self, statements: Sequence[Statement], other_text: bytes) -> None:
        self.own_names = _only_in(statements, other_text)
        self._scopes_of: dict[tuple[str, ...], set[str]] = defaultdict(set)
        self._words: dict[str, Counter[str]] = defaultdict(Counter)
        for one in statements:
            self._scopes_of[_exactly(one)].add(one.scope)
            self._words[one.scope].update(_words([one]))

    def lacks(self, statements: Sequence[Statement]) -> list[Statement]:
        """Those of the other side that did not just move."""
        lacking = []
        has_moved = False
        for one in statements:
            scopes = self._scopes_of.get(_exactly(one), set())
            is_telling = len(one.words) >= _WORDS_THAT_TELL_A_STATEMENT
            has_moved = one.scope in scopes or bool(
                scopes and (is_telling or has_moved)
            )
            if not has_moved:
                lacking.append(one)
        return lacking

    def has_more_than(self, other: "_Pool", statement: Statement) -> bool:
        """Whether its function has one of its words more often here."""
        ours, theirs = self._words[statement.scope], other._words[statement.scope]
        return any(ours[word] > theirs[word] for word in statement.words)


def _are_paired(old: Sequence[Statement], new: Sequence[Statement]) -> bool:
    return [one.kind for one in old] == [one.kind for one in new]


def _lines(statements: Iterable[Statement]) -> set[int]:
    return {line for one in statements for line in one.lines}


class Novelty:
    """Of the Python hunks of one change. The texts are those of all its files."""

    def __init__(self, hunks: Sequence[Sides], old_text: bytes, new_text: bytes):
        self._old = _Pool([one for hunk in hunks for one in hunk.old], new_text)
        self._new = _Pool([one for hunk in hunks for one in hunk.new], old_text)

    def _has_come(self, statement: Statement) -> bool:
        return self._new.has_more_than(self._old, statement)

    def _is_gone(self, statement: Statement) -> bool:
        return self._old.has_more_than(self._new, statement)

    def _is_renamed(self, old: Statement, new: Statement) -> bool:
        """Whether the words are the same, but for names that the change replaces."""
        return len(old.words) == len(new.words) and all(
            one == other
            or (one in self._old.own_names and other in self._new.own_names)
            for one, other in zip(old.words, new.words, strict=True)
        )

    def _is_restated(self, old: Statement, new: Statement, shared: set[str]) -> bool:
        if not self._is_renamed(old, new):
            has_another_local = not shared.issuperset(old.locals + new.locals)
            return has_another_local and not (self._is_gone(old) or self._has_come(new))
        names = zip(old.locals, new.locals, strict=True)
        return all(one == other or not {one, other} <= shared for one, other in names)

    def _edited_in_place(self, hunk: Sides) -> News:
        pairs = list(zip(hunk.old, hunk.new, strict=True))
        edited = [
            (old, new)
            for old, new in pairs
            if not self._is_restated(old, new, hunk.shared_locals)
        ]
        if not edited:
            is_indented = any(old.column != new.column for old, new in pairs)
            return News(Kind.EDIT if is_indented else Kind.RESTATED, set())
        olds, news = zip(*edited, strict=True)
        gained, lost = _words(news) - _words(olds), _words(olds) - _words(news)
        lines = _lines(news)
        if gained and lost and (gained + lost).total() > _MOST_WORDS_IN_AN_EDIT:
            return News(Kind.REWRITE, lines)
        adds_a_value = any(word.startswith(VALUE) for word in gained)
        adds_a_call = CALL in gained and not lost
        return News(Kind.ADDITION if adds_a_value or adds_a_call else Kind.EDIT, lines)

    def of(self, hunk: Sides) -> News:
        if not (hunk.old or hunk.new):
            return News(Kind.EDIT, set())  # as where only an `else` comes or goes
        if _are_paired(hunk.old, hunk.new):
            return self._edited_in_place(hunk)
        come = list(filter(self._has_come, self._old.lacks(hunk.new)))
        gone = list(filter(self._is_gone, self._new.lacks(hunk.old)))
        if come and gone:
            return News(Kind.REWRITE, _lines(come))
        if any(map(is_definition, come)):
            return News(Kind.DEFINITION, _lines(come))
        if come:
            return News(Kind.ADDITION, _lines(come))
        # What uses a name that the change does away with is only being tidied up.
        if any(self._old.own_names.isdisjoint(one.words) for one in gone):
            return News(Kind.EDIT, set())
        return News(Kind.RESTATED, set())


def kind_by_pattern(old: bytes, new: bytes) -> Kind:
    """For a hunk's code in a language that we do not parse."""
    gained = Counter(re.findall(_VALUES, new)) - Counter(re.findall(_VALUES, old))
    return Kind.ADDITION if gained or not old else Kind.EDIT
