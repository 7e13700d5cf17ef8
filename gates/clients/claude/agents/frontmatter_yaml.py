"""YAML 1.2 as Claude Code reads it, built from the events of PyYAML's 1.1 parser."""

import re
from collections.abc import Iterator
from typing import Any

import yaml

from gates.clients.claude.agents.values import OverLimit, Unloadable, typed

MAX_DEPTH = 64
MAX_ALIASES = 100
# Ordinary text to Claude Code, but line breaks or errors to PyYAML, which gets
# private-use stand-ins.
_ODD = [
    *range(1, 9),
    11,
    12,
    *range(14, 32),
    *range(0x7F, 0xA0),
    0x2028,
    0x2029,
    0xFEFF,
    0xFFFE,
    0xFFFF,
]
_STAND_INS = 0x100000
_HIDE = {code: _STAND_INS + code for code in _ODD}
_RESTORE = {_STAND_INS + code: code for code in (*_ODD, *b",\t")}
# So are a comma that starts a value and a tab that starts a block of text.
_ODD_START = re.compile(
    r"(^ *+(?:[\w-]++:|-) ++(?=,)|: [|>][-+]?\n(?: *+\n)*+ ++(?=\t))(.)", re.MULTILINE
)
_SURROGATE_PAIR = re.compile(
    r"\\\\|\\u(d[89ab][0-9a-f]{2})\\u(d[c-f][0-9a-f]{2})", re.IGNORECASE
)
_TYPED_TAGS = tuple(
    f"tag:yaml.org,2002:{name}" for name in ("int", "float", "bool", "null")
)


def _invalid(problem: str, mark: Any) -> Unloadable:
    message = (
        f"its frontmatter is not YAML ({problem}). Quote values that hold punctuation, "
        "and indent the lines that continue a value."
    )
    return Unloadable(message, mark.line + 1 if mark else 1)


def _joined(escape: re.Match[str]) -> str:
    if not escape[1]:
        return escape[0]
    return bytes.fromhex(escape[1] + escape[2]).decode("utf-16-be")


def _key(value: Any) -> str:
    while isinstance(value, list) and len(value) == 1:
        value = value[0]  # JavaScript reads the key [a] as "a".
    if isinstance(value, list | dict):
        return "?"
    return value if isinstance(value, str) else f"{value!s:.20}"


class _Builder:
    """An alias shares its anchor's value, so a bomb costs no more than its text."""

    def __init__(self, source: str) -> None:
        self.lines = re.split("[\r\n]", source)
        self.events: Iterator[Any] = yaml.parse(
            source, getattr(yaml, "CBaseLoader", yaml.BaseLoader)
        )
        self.anchors: dict[str, Any] = {}
        self.aliases = 0

    def document(self) -> Any:
        next(self.events)
        if isinstance(next(self.events), yaml.StreamEndEvent):
            return None
        value = self._value(next(self.events), depth=0, indent=-1)
        next(self.events)
        after = next(self.events)
        if not isinstance(after, yaml.StreamEndEvent):
            raise _invalid("a second document", after.start_mark)
        return value

    def _value(self, event: Any, depth: int, indent: int) -> Any:
        """`indent` is the column of the block that holds the value."""
        if depth > MAX_DEPTH:
            raise OverLimit(
                f"its frontmatter is nested over the limit of {MAX_DEPTH} levels. "
                "Flatten it."
            )
        if isinstance(event, yaml.AliasEvent):
            return self._alias(event)
        if isinstance(event, yaml.ScalarEvent):
            value = self._scalar(event, indent)
        elif isinstance(event, yaml.SequenceStartEvent):
            value = self._items(event, depth, indent)
        else:
            value = _mapping(self._items(event, depth, indent))
        if event.anchor:
            self.anchors[event.anchor] = value
        return value

    def _alias(self, event: Any) -> Any:
        self.aliases += 1
        if self.aliases > MAX_ALIASES:
            raise OverLimit(
                f"its frontmatter is over the limit of {MAX_ALIASES} aliases. "
                "Write the values out."
            )
        if event.anchor not in self.anchors:
            raise _invalid("* starts an alias", event.start_mark)
        return self.anchors[event.anchor]

    def _scalar(self, event: Any, indent: int) -> Any:
        start, end = event.start_mark, event.end_mark
        if event.style in ("'", '"'):
            for line in self.lines[start.line + 1 : end.line + 1]:
                if line.strip(" ") and len(line) - len(line.lstrip(" ")) <= indent:
                    raise _invalid(
                        "quoted text runs on over a line that is not indented", start
                    )
            if self.lines[end.line].startswith("#", end.column):
                raise _invalid("a comment needs a space before it", end)
        text = event.value.translate(_RESTORE)
        is_plain = not event.style and event.tag in (None, *_TYPED_TAGS)
        return typed(text) if is_plain else text

    def _indent_of(self, block: Any, first: Any) -> int:
        """The column of a block of items, given the mark of its first."""
        column: int = first.column
        if not isinstance(block, yaml.MappingStartEvent):
            line = self.lines[min(first.line, len(self.lines) - 1)]
            column = len(line) - len(line.lstrip())
        return min(column, int(block.end_mark.column))

    def _items(self, start: Any, depth: int, indent: int) -> list[Any]:
        items: list[Any] = []
        for event in self.events:
            if isinstance(event, yaml.CollectionEndEvent):
                break
            mark: Any = event.start_mark
            if start.flow_style and mark.column <= indent:
                raise _invalid(
                    "a list in brackets runs on over a line that is not indented", mark
                )
            if not start.flow_style and not items:
                indent = self._indent_of(start, mark)
            items.append(self._value(event, depth + 1, indent))
        return items


def _mapping(items: list[Any]) -> dict[str, Any]:
    """Of two equal keys the last wins, and `<<` merges."""
    mapping: dict[str, Any] = {}
    for key, value in zip(items[::2], items[1::2], strict=True):
        if key != "<<":
            mapping[_key(key)] = value
            continue
        merged = value if isinstance(value, list) else [value]
        tables = {id(item): item for item in merged if isinstance(item, dict)}
        for table in tables.values():
            for name, item in table.items():
                mapping.setdefault(name, item)
    return mapping


def load(source: str) -> Any:
    source = _SURROGATE_PAIR.sub(_joined, source).replace("\r\n", "\n").translate(_HIDE)
    source = _ODD_START.sub(lambda odd: odd[1] + chr(_STAND_INS + ord(odd[2])), source)
    try:
        return _Builder(source).document()
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark
        if error.context == "while scanning a simple key":
            mark = error.context_mark  # The problem's own is a line too late.
        raise _invalid(str(error.problem), mark) from error
    except (yaml.YAMLError, UnicodeError) as error:
        raise _invalid("a character that YAML forbids", None) from error
