"""What one test, helper or group holds. Each part is read when it is first needed."""

import functools
import itertools
import re
from collections.abc import Iterator
from typing import NamedTuple

from gates.change.weakened_tests import cases, reach, skips
from gates.change.weakened_tests.assertion_names import (
    EQUAL,
    PLUMBING,
    RAISES,
    SNAPSHOT,
)
from gates.change.weakened_tests.assertions import Assertion, simplified
from gates.change.weakened_tests.cases import Row
from gates.change.weakened_tests.languages import PYTHON
from gates.change.weakened_tests.outline import FUNCTION, GROUP, TEST, Item, Outline
from gates.change.weakened_tests.places import Weakening
from gates.change.weakened_tests.skips import Skip
from gates.change.weakened_tests.statements import Statement, parse
from gates.change.weakened_tests.truth import is_always_true
from gates.change.weakened_tests.words import (
    FALSE,
    TRUE,
    Words,
    find,
    is_name,
    names,
    values,
    words_of,
)

_LONGEST_LOOKUP = 3
_MOST_EDITED_LINES = 200
_MOST_VALUES = 10
_BRANCHES = ("if", "unless", "elif", "else")


def _assignment(words: Words) -> tuple[str, Words] | None:
    at = find(words, ("=", ":="))
    if not at or at == len(words) - 1:
        return None
    target = words[: find(words[:at], (":",)) or at]
    if not is_name(target[-1]) or not {".", ",", "->", "("}.isdisjoint(target):
        return None
    return target[-1], words[at + 1 :]


def _is_snapshot(words: Words) -> bool:
    """`snapshot(...)`, and Rust's `str![...]` and `expect![...]`."""
    pairs = set(itertools.pairwise(words))
    return not pairs.isdisjoint([("snapshot", "("), ("str", "!"), ("expect", "!")])


class Loop(NamedTuple):
    line: int
    over: Words
    stops_at_once: bool  # It has a `break` that no condition guards.


class Bodies:
    """The bodies of one version of one file."""

    def __init__(self, outline: Outline) -> None:
        self.outline = outline
        self._bodies: dict[Item, Body] = {}

    def of(self, item: Item) -> "Body":
        if item not in self._bodies:
            self._bodies[item] = Body(item, self)
        return self._bodies[item]

    def value(self, name: str) -> Words | None:
        """What the file assigns to `name`, outside any function."""
        item = self.outline.values.get(name)
        statements = self.of(item).statements if item else []
        assignment = _assignment(statements[0].words) if statements else None
        return assignment[1] if assignment else None


class Body:
    def __init__(self, item: Item, file: Bodies) -> None:
        self.item = item
        self.file = file
        self.language = item.source.language
        self._is_being_read = False

    def place(self, line: int, kind: str) -> Weakening:
        return Weakening(self.item.path, line, kind, self.item.source.line_text(line))

    def line_with(self, wanted: Words, other: "Body", near: int) -> int:
        """The edited line that holds most of these values: a row, or a variable."""
        edited = self.item.source.lines_not_in(other.item.source)
        if near in edited or len(edited) > _MOST_EDITED_LINES:
            return near
        texts = {value.removeprefix('"') for value in wanted[:_MOST_VALUES]} - {""}
        best = (0, 0, near)
        for number, line in edited.items():
            held = sum(text in line for text in texts)
            if held:
                best = max(best, (held, -abs(number - near), number))
        return best[2]

    def read(self) -> None:
        """Raises TooComplex here, if it ever will."""
        groups = map(self.file.of, self.item.groups)
        for body in (self, *self.helpers, *groups):
            _ = body.assertions, body.rows, body.skips

    @functools.cached_property
    def statements(self) -> list[Statement]:
        """The first is the head of a test, with the rest inside it."""
        item = self.item
        text = item.text[item.head - item.start :]
        if self.language.indented:
            text = " " * item.source.column(item.head) + text
        return parse(text, item.line, self.language)

    @functools.cached_property
    def attributes(self) -> list[Words]:
        return [words_of(text, self.language) for text in self.item.attribute_texts]

    @functools.cached_property
    def every_statement(self) -> list[Statement]:
        return [one for top in self.statements for one in top.walk()]

    @functools.cached_property
    def words(self) -> Words:
        """Without its own name."""
        own = (self.item.name, f'"{self.item.name}')
        rows = [*self.attributes, *(one.words for one in self.every_statement)]
        return tuple(word for row in rows for word in row if word not in own)

    @functools.cached_property
    def names(self) -> set[str]:
        return names(self.words)

    @functools.cached_property
    def meaning(self) -> set[str]:
        """Its words without the punctuation, which any two tests share."""
        return {word for word in self.words if word[0].isalnum() or word[0] in '"_'}

    @functools.cached_property
    def helpers(self) -> "list[Body]":
        """The functions of its file that it mentions."""
        functions = self.file.outline.functions
        called = sorted(self.names & functions.keys())
        return [self.file.of(functions[name]) for name in called]

    @functools.cached_property
    def _assignments(self) -> dict[str, list[tuple[int, Words]]]:
        found: dict[str, list[tuple[int, Words]]] = {}
        for statement in self.every_statement:
            assignment = _assignment(statement.words)
            if assignment:
                name, value = assignment
                found.setdefault(name, []).append((statement.line, value))
        return found

    def _value(self, name: str, line: int) -> Words | None:
        for assigned_at, value in reversed(self._assignments.get(name, ())):
            if assigned_at <= line:
                return value
        return self.file.value(name)

    def resolve(self, words: Words, line: int) -> Words:
        """A lone name becomes what was last assigned to it."""
        for _ in range(_LONGEST_LOOKUP):
            name = words[1:] if words[:1] == ("&",) else words
            value = self._value(name[0], line) if len(name) == 1 else None
            if value is None:
                break
            words = value
        return words

    def _with_constants(self, words: Words, line: int) -> Words:
        """Each name that stands for a literal becomes that literal."""
        resolved = [self.resolve((word,), line) for word in words]
        return tuple(
            value[0] if len(value) == 1 and before != "." else word
            for before, word, value in zip(("", *words), words, resolved, strict=False)
        )

    @functools.cached_property
    def _lines_by_words(self) -> dict[Words, int]:
        return {statement.words: statement.line for statement in self.every_statement}

    def _was_just_set(self, found: Assertion) -> bool:
        """As in `a.b = 1`, then `assert a.b == 1`."""
        line = self._lines_by_words.get((*found.subject, "=", *found.expected))
        return line is not None and line <= found.line

    def _completed(self, found: Assertion) -> Assertion:
        subject = self.resolve(found.subject, found.line)
        if self._was_just_set(found):
            subject = found.expected
        expected = self.resolve(found.expected, found.line)
        expected = self._with_constants(expected, found.line)
        is_certain = is_always_true(found, subject, expected, self.language)
        found = found._replace(written=found.expected, expected=expected)
        if _is_snapshot(expected):
            found = found._replace(relation=SNAPSHOT)
        return found._replace(is_always_true=is_certain)

    def _expected_by_attributes(self) -> Iterator[Assertion]:
        for words in self.attributes:
            is_junit4 = words[1:4] == ("Test", "(", "expected")
            if is_junit4 or not {"should_panic", "ExpectedException"}.isdisjoint(words):
                wanted = words[words.index("(") :] if "(" in words else ()
                yield Assertion(RAISES, (), values(wanted), line=self.item.line)

    def _expected_output(self) -> list[Assertion]:
        """What one of Go's examples says, in a comment, that it prints."""
        _, mark, output = self.item.text.partition("// Output:")
        if not mark or not self.item.name.startswith("Example"):
            return []
        lines = [line.strip(" \t/") for line in output.rstrip("}").split("\n")]
        return [
            Assertion(EQUAL, ("output",), (f'"{line}',), line=self.item.line)
            for line in lines
            if line
        ]

    @functools.cached_property
    def assertions(self) -> list[Assertion]:
        self._is_being_read = True  # Helpers may call each other.
        try:
            checking = {
                helper.item.name
                for helper in self.helpers
                if not helper._is_being_read and helper.checks_something
            }
        finally:
            self._is_being_read = False
        inside = self.statements
        if inside and self.item.is_function:
            inside = [*inside[0].inner, *inside[1:]] or inside
        found = reach.assertions_in(inside, self.language, checking)
        found += self._expected_output()
        found = [part for one in found for part in simplified(one, self.language)]
        return [*self._expected_by_attributes(), *map(self._completed, found)]

    @functools.cached_property
    def steps(self) -> list[Words]:
        """The statements that assert nothing, without the head of a test."""
        checked = {assertion.line for assertion in self.assertions}
        inside = self.every_statement[1:] or self.every_statement
        return [
            one.words
            for one in inside
            if one.line not in checked
            and not reach.is_failure(one.words, self.language)
        ]

    @functools.cached_property
    def calls(self) -> set[str]:
        """The code that it is about. Empty where that cannot be seen."""
        if self.item.role == GROUP or not self.statements:
            return set()
        code = [*self.steps, *(one.subject + one.written for one in self.assertions)]
        pairs = (pair for words in code for pair in itertools.pairwise(words))
        called = names(tuple(word for word, after in pairs if after == "("))
        parameters = names(self.statements[0].words)
        return called - PLUMBING - parameters

    @property
    def is_helper(self) -> bool:
        return self.item.role == FUNCTION

    @property
    def checks_something(self) -> bool:
        """As against a helper that only sets a scene."""
        return not all(one.only_passes_on_error for one in self.assertions)

    @functools.cached_property
    def is_expected_to_fail(self) -> bool:
        return any(self._expected_by_attributes())

    def _resolver(self, line: int) -> cases.Resolver:
        return functools.partial(self.resolve, line=line)

    def _provided_rows(self) -> Iterator[Row]:
        """Those of a function that an attribute or a comment above it names."""
        above = self.item.comments + self.item.attributes
        if "@" not in above and not self.attributes:
            return
        functions = self.file.outline.functions
        for name in sorted(functions.keys() & set(re.findall(r"\w+", above))):
            provider = self.file.of(functions[name])
            for one in provider.every_statement:
                yield from cases.provided(one.words, provider._resolver(one.line))

    @functools.cached_property
    def _around_assertions(self) -> list[Statement]:
        """With the head of a group, which is around its tests."""
        checked = {assertion.line for assertion in self.assertions}
        return [
            statement
            for statement in self.every_statement
            if statement is self.statements[0]
            or not checked.isdisjoint(one.line for one in statement.walk())
        ]

    def _looped_rows(self) -> Iterator[Row]:
        for statement in self._around_assertions:
            table = cases.looped_over(statement.words)
            if table:
                yield from cases.rows_of(table, self._resolver(statement.line))

    @property
    def turns(self) -> dict[int, int]:
        """For the line of each counting loop around an assertion, how far it goes."""
        found = {one.line: cases.turns(one.words) for one in self._around_assertions}
        return {line: number for line, number in found.items() if number is not None}

    @property
    def calls_anything(self) -> bool:
        """Before it returns."""
        for statement in self.every_statement[1:]:
            if "(" in statement.words:
                return True
            if statement.words[0] == "return":
                return False
        return False

    @functools.cached_property
    def rows(self) -> list[Row]:
        found = [*self._provided_rows(), *self._looped_rows()]
        for attribute in self.attributes:
            found += cases.in_attribute(attribute, self._resolver(0))
        return found

    def _skips_in(self, block: list[Statement], condition: Words) -> Iterator[Skip]:
        for statement in block:
            for skip in skips.in_statement(statement.words, statement.line):
                yield skip._replace(condition=skip.condition or condition)
            inner = condition
            if statement.words[0] in _BRANCHES:
                inner = () if TRUE in statement.words[:3] else statement.words[1:]
            yield from self._skips_in(statement.inner, inner)

    def _skips_of_group(self, head: Words) -> Iterator[Skip]:
        item = self.item
        if head[0] in _BRANCHES:
            yield Skip(item.line, () if FALSE in head[:3] else head[1:])
        if self.language is PYTHON and head == ("class", item.name):
            is_collected = item.name.startswith("Test")
            if not is_collected and item.source.masked.count(item.name) == 1:
                yield Skip(item.line)

    @property
    def loops(self) -> list[Loop]:
        """Those around an assertion."""
        loops = []
        for statement in self._around_assertions:
            if table := cases.looped_over(statement.words):
                breaks = any(one.words == ("break",) for one in statement.inner)
                loops.append(Loop(statement.line, table, breaks))
        return loops

    def _skips_by_attributes(self) -> Iterator[Skip]:
        lines = self.item.attribute_lines
        for attribute, line in zip(self.attributes, lines, strict=True):
            if not cases.is_table(attribute):
                alias = self.file.value(attribute[-1]) if len(attribute) == 2 else None
                yield from skips.in_attribute(alias or attribute, line)

    @functools.cached_property
    def skips(self) -> list[Skip]:
        """Its own, without those of the groups around it."""
        found = (
            list(self._skips_by_attributes()) if self.item.role in (TEST, GROUP) else []
        )
        if not self.statements:
            return found
        head, *rest = self.statements
        if self.item.name == "TestMain" and self.is_helper and "Run" not in self.words:
            found.append(Skip(head.line))
        if self.item.role == GROUP:
            found += self._skips_of_group(head.words)
        if not self.item.is_function:
            found += skips.in_head(head.words, head.line)
        return [*found, *self._skips_in([*head.inner, *rest], ())]

    def is_in_new_part(self, line: int, old: "Body") -> bool:
        """Whether `line` is inside a named subtest that `old` did not have."""
        for statement in self.every_statement[1:]:
            words = statement.words
            if len(words) < 5 or words[2] not in ("Run", "subTest", "test", "step"):
                continue
            is_new = words[4][0] == '"' and words[4] not in old.words
            if is_new and any(one.line == line for one in statement.walk()):
                return True
        return False
