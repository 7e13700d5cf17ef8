"""The tests of a file, the groups around them, and whatever stands between them.

Nothing inside a test is read here, so that an unchanged test costs next to nothing.
"""

import itertools
import re
from collections.abc import Iterator
from typing import NamedTuple

from gates.change.weakened_tests.languages import GO, JAVA, PYTHON, language_of
from gates.change.weakened_tests.places import decode
from gates.change.weakened_tests.source import Source, compiled

# What an item may be.
TEST = "test"
GROUP = "group"  # a class, a module, a `describe`, or an `if` around tests
FUNCTION = "function"
VALUE = "value"  # an assignment
ASSERTION = "assertion"  # outside any test, as in a plain script
STATEMENT = "statement"

_DEEPEST_GROUP = 30
_TEST_ATTRIBUTE = (
    r"(?:@|\[|, ?)(?:\w+(?:\.|::))*"
    r"(?:\w*Test|(?:\w+_)?test|rstest|test_case|Fact|Theory|Test(?:Method|Case|Factory))\b"
)
_CONTAINER = (
    r"(?:[\w()]+\s+){0,5}?(?:class|mod|module|namespace|object|struct|extension|impl)"
    r"\s+(?P<name>\w+)|(?:if|else|elif|unless|try|for|with)\b"
    r"|[\w:]+!\s*\{"  # a macro of Rust's
)
_VALUE = r"(?:[\w<>\[\],.$]+ +){0,6}?(?P<name>[\w$]+) *(?::[^=\n]{1,200})?=(?![=>])"


class TooComplex(Exception):
    """No real test is this large, or nests this deep."""


class Item:
    """One statement of a file or of a group, with the attributes above it."""

    def __init__(
        self, source: Source, group: "Item | None", starts: list[int], end: int
    ) -> None:
        """`starts` has the start of each attribute, and then of the statement."""
        self.source = source
        self.group = group
        self._starts = starts
        self.start = starts[0]
        self.head = starts[-1]
        self.end = end
        self.role = STATEMENT
        self.name = ""
        self.is_function = False  # as against a call, such as `it("adds", ...)`
        self.comments = ""  # those above it
        self.blocks: list[tuple[int, int]] = []  # of a group: those that hold items

    @property
    def path(self) -> str:
        return self.source.path

    @property
    def line(self) -> int:
        return self.source.line_at(self.head)

    @property
    def end_line(self) -> int:
        return self.source.line_at(self.start + len(self.masked.rstrip()))

    @property
    def first_line(self) -> str:
        return self.source.text[self.head : self.head + 200].partition("\n")[0]

    @property
    def masked(self) -> str:
        return self.source.masked[self.start : self.end]

    @property
    def attributes(self) -> str:
        return self.source.text[self.start : self.head]

    @property
    def attribute_texts(self) -> list[str]:
        spans = itertools.pairwise(self._starts)
        return [self.source.text[start:end] for start, end in spans]

    @property
    def attribute_lines(self) -> list[int]:
        return [self.source.line_at(start) for start in self._starts[:-1]]

    @property
    def text(self) -> str:
        """A group's is without the items inside it."""
        if not self.blocks:
            return self.source.text[self.start : self.start + len(self.masked.rstrip())]
        pieces, position = [], self.start
        for start, end in self.blocks:
            pieces.append(self.source.text[position:start])
            position = end
        pieces.append(
            self.source.text[position : self.start + len(self.masked.rstrip())]
        )
        return "".join(pieces)

    @property
    def groups(self) -> list["Item"]:
        """Outermost first."""
        return [*self.group.groups, self.group] if self.group else []

    @property
    def full_name(self) -> tuple[str, ...]:
        return *(group.name for group in self.groups), self.name


def _starts(source: Source, start: int, limit: int) -> list[int]:
    """Of each attribute from `start` on, and of what they belong to."""
    starts = [start]
    attribute = compiled(source.language.attribute)
    position = start
    while position < limit:
        found = attribute.match(source.masked, position, limit)
        if found is None:
            break
        if source.language.indented:
            position = source.statement_end(position, limit)
        elif found[0].endswith("["):
            position = source.past_bracket(found.end() - 1)
        elif source.masked.startswith("(", found.end()):
            position = source.past_bracket(found.end())
        else:
            position = found.end()
        position = source.next_word(position, limit)
        starts.append(position)
    return starts


def _match(pattern: str, item: Item) -> re.Match[str] | None:
    if not pattern:
        return None
    return compiled(pattern).match(item.source.masked, item.head, item.end)


def _name_in(found: re.Match[str], item: Item) -> str:
    return item.source.text[found.start("name") : found.end("name")]


def _title(item: Item) -> str:
    """What a call names itself, as in `it("adds", ...)` or `TEST(Cart, Adds)`."""
    source = item.source
    opener = source.masked.find("(", item.head, item.end)
    start = item.head
    if opener >= 0 and not source.language.indented:
        past = source.past_bracket(opener)
        if source.masked.startswith("(", past):  # `it.each(table)("adds", ...)`
            start = past
    found = compiled(r'"+|\{|\bdo\b').search(source.masked, start, item.end)
    if found and found[0].startswith('"'):
        return source.text[found.start() + 1 : found.end() - 1]
    return source.text[start : found.start() if found else item.end].strip()[:200]


def _is_junit3(item: Item) -> bool:
    if item.group is None or not item.name.startswith("test"):
        return False
    if "TestCase" in item.group.first_line:
        return True
    masked = item.source.masked
    is_declared_so = masked.startswith(f"public void {item.name}()", item.head)
    return is_declared_so and "extends" in masked and "@Test" not in masked


def _is_test_function(item: Item) -> bool:
    language = item.source.language
    if item.name.startswith(language.test_prefix):
        is_fixture = ".fixture" in item.attributes or "@fixture" in item.attributes
        return item.name != "TestMain" and not is_fixture
    if language is JAVA and _is_junit3(item):
        return True
    if language is PYTHON:
        return False
    if language.name == "php" and re.search(r"@test\b", item.comments):
        return True
    attributes = item.source.masked[item.start : item.head]
    return bool(attributes and re.search(_TEST_ATTRIBUTE, attributes))


def _holds_called_test(item: Item) -> bool:
    call = item.source.language.test_call
    if not call:
        return False
    pattern = compiled(call)
    masked = item.source.masked
    return any(
        masked[found.start() - 1] in " \t\n{(;>"
        for found in pattern.finditer(masked, item.head + 1, item.end)
    )


def _classify(item: Item) -> None:
    language = item.source.language
    if _match(language.test_call, item):
        item.role, item.name = TEST, _title(item)
        return
    function = _match(language.function, item)
    container = None if function and language is PYTHON else _match(_CONTAINER, item)
    if container:
        item.role, item.name = GROUP, container["name"] or ""
    elif function:
        item.name, item.is_function = _name_in(function, item), True
        item.role = TEST if _is_test_function(item) else FUNCTION
    if item.role in (FUNCTION, STATEMENT) and _holds_called_test(item):
        item.role, item.name = GROUP, item.name or _title(item)
    if item.role != STATEMENT:
        return
    value = _match(_VALUE, item) if "=" in item.masked else None
    if value:
        item.role, item.name = VALUE, value["name"]
    elif item.masked.startswith("assert"):
        item.role, item.name = ASSERTION, item.first_line


def _items(
    source: Source, group: Item | None, start: int, limit: int
) -> Iterator[Item]:
    previous_end = start
    start = source.next_word(start, limit)
    while start < limit:
        starts = _starts(source, start, limit)
        end = max(source.statement_end(starts[-1], limit), start + 1)
        item = Item(source, group, starts, end)
        item.comments = source.text[previous_end:start]
        _classify(item)
        yield item
        if item.role == GROUP:
            yield from _inside(item)
        previous_end, start = end, source.next_word(end, limit)


def _inside(group: Item) -> list[Item]:
    if len(group.groups) > _DEEPEST_GROUP:
        raise TooComplex
    blocks = group.source.blocks(group.head, group.end)
    inside = {block: list(_items(group.source, group, *block)) for block in blocks}
    if _match(_CONTAINER, group) is None:
        # The other braces are data, as in `[{a: 1}].forEach(...)`.
        inside = {
            block: items
            for block, items in inside.items()
            if any(item.role == TEST for item in items)
        }
        if not inside:  # `cases.forEach(one => it(...))`
            group.role = TEST
    group.blocks = list(inside)
    return [item for items in inside.values() for item in items]


def _without_shadowed(items: list[Item]) -> list[Item]:
    """Of two functions with one name, Python keeps the last."""
    last = {(item.group, item.name): item for item in items if item.role == TEST}
    return [
        item
        for item in items
        if item.role != TEST or last[item.group, item.name] is item
    ]


def _is_for_tests(item: Item) -> bool:
    """In a file that also holds code, whose own assertions are no test's."""
    around = (*item.groups, item)
    return item.role == TEST or any("test" in one.attributes for one in around)


class Outline:
    """Raises TooComplex."""

    def __init__(self, source: Source, holds_code: bool = False) -> None:
        self.source = source
        self.items = list(_items(source, None, 0, len(source.text)))
        if source.language is PYTHON:
            self.items = _without_shadowed(self.items)
        if holds_code:
            self.items = list(filter(_is_for_tests, self.items))
        self.tests = [item for item in self.items if item.role == TEST]
        self.groups_with_tests = {group for test in self.tests for group in test.groups}
        self.functions = self._named(FUNCTION)
        self.values = self._named(VALUE)

    @property
    def build_constraint(self) -> set[str]:
        """The terms of Go's `//go:build` line."""
        above = self.source.text.partition("\npackage ")[0]
        if self.source.language is not GO or "//go:build" not in above:
            return set()
        line = above.partition("//go:build")[2].partition("\n")[0]
        return set(re.findall(r"!?[\w.]+", line))

    def _named(self, role: str) -> dict[str, Item]:
        return {item.name: item for item in self.items if item.role == role}


class ChangedFile(NamedTuple):
    old: Outline
    new: Outline
    gone: tuple[Item, ...]  # the items that are not word for word on the other side
    come: tuple[Item, ...]


def tests_in(path: str, data: bytes) -> list[Item]:
    """Each has a `name`, `full_name`, `line`, `end_line` and `text`."""
    language = language_of(path)
    if language is None:
        return []
    try:
        return Outline(Source(path, decode(data), language)).tests
    except TooComplex:
        return []
