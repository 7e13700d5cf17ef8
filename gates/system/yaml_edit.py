"""Changing a YAML file in place, so that comments and layout stay.

Texts here end in a newline and have no CR. An edit raises ValueError where it cannot
find its place; the caller checks the result by parsing it.
"""

import json
import re
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import yaml
from yaml import MappingNode, Node, ScalarNode, SequenceNode

Route = Sequence[str | int]


class Style(NamedTuple):
    """How a file indents its lists."""

    dash: int = 2  # from a key to the dash of its items
    body: int = 2  # from the dash to the item's keys


def _pair(mapping: Node, key: str) -> tuple[Node, Node]:
    for name, value in reversed(mapping.value):  # Of two equal keys, the last counts.
        if name.value == key:
            return name, value
    raise ValueError(f"{key} comes from a merge key")


def _find(text: str, route: Route) -> Any:
    node: Any = yaml.compose(text, yaml.SafeLoader)
    for step in route:
        node = node.value[step] if isinstance(step, int) else _pair(node, step)[1]
    return node


def _line_start(text: str, index: int) -> int:
    return text.rfind("\n", 0, index) + 1


def _end(text: str, node: Node) -> int:
    """Where its last line of content ends. The parser's mark is past the comments."""
    last = 0
    tokens: Iterator[Any] = yaml.scan(text, yaml.SafeLoader)
    for token in tokens:
        if token.start_mark.index >= node.end_mark.index:
            break
        if not isinstance(token, yaml.BlockEndToken):
            last = token.end_mark.index
    return text.index("\n", len(text[:last].rstrip())) + 1


def _dash(text: str, items: SequenceNode, number: int) -> int:
    """The index of the dash before an item."""
    start: int = items.value[number].start_mark.index
    dashes = list(re.compile(r"^ *(-)(?=\s)", re.MULTILINE).finditer(text, 0, start))
    if not dashes:
        raise ValueError("an item comes from an alias")
    return dashes[-1].start(1)


def _column(text: str, index: int) -> int:
    return index - _line_start(text, index)


def style_of(text: str, route: Route) -> Style:
    key, items = _pair(_find(text, route[:-1]), str(route[-1]))
    is_alias = items.start_mark.index < key.start_mark.index
    if not isinstance(items, SequenceNode) or items.flow_style or is_alias:
        return Style()
    dash = _column(text, _dash(text, items, 0))
    body = max(2, items.value[0].start_mark.column - dash)
    return Style(dash - key.start_mark.column, body)


def _scalar(value: object) -> str:
    if isinstance(value, list):
        return yaml.safe_dump(value, default_flow_style=True, width=1 << 20).strip()
    return yaml.safe_dump([value], allow_unicode=True, width=1 << 20)[2:-1]


def _item_lines(
    item: Mapping[str, Any], column: int, style: Style, inner: Style
) -> Iterator[str]:
    lead = " " * column + "-".ljust(style.body)
    for key, value in item.items():
        if isinstance(value, list) and value and isinstance(value[0], dict):
            yield f"{lead}{key}:\n"
            for child in value:
                yield from _item_lines(child, len(lead) + inner.dash, inner, inner)
        else:
            yield f"{lead}{key}: {_scalar(value)}\n"
        lead = " " * len(lead)


def _past_comments(text: str, at: int, column: int) -> int:
    """Comments that are indented past `column` belong to what stands above them."""
    comments = re.compile(rf"(?:\s*^ {{{column + 1},}}#.*\n)*", re.MULTILINE)
    found = comments.match(text, at)
    return found.end() if found else at


def append_item(text: str, route: Route, item: Mapping[str, Any], inner: Style) -> str:
    """Adds a mapping to the end of a list. `inner` is the style of lists inside it."""
    key, items = _pair(_find(text, route[:-1]), str(route[-1]))
    style = style_of(text, route)
    column = key.start_mark.column + style.dash
    lines = "".join(_item_lines(item, column, style, inner))
    if not isinstance(items, SequenceNode) or not items.value:
        at = text.index("\n", items.end_mark.index) + 1
        head = text[: items.start_mark.index].rstrip(" ")
        return head + text[items.end_mark.index : at] + lines + text[at:]
    if items.flow_style:
        at = items.value[-1].end_mark.index
        return f"{text[:at]}, {json.dumps(item)}{text[at:]}"
    before_last = text[: _line_start(text, _dash(text, items, -1))]
    if len(items.value) > 1 and before_last.endswith("\n\n"):
        lines = "\n" + lines
    at = _past_comments(text, _end(text, items), column)
    return text[:at] + lines + text[at:]


def _cut_flow_member(text: str, spans: list[tuple[int, int]], number: int) -> str:
    """With the comma before it or, for the first, the one after it."""
    start, end = spans[number]
    if number > 0:
        start = spans[number - 1][1]
    elif len(spans) > 1:
        end = spans[1][0]
    return text[:start] + text[end:]


def _cut_lines(text: str, start: int, end: int) -> str:
    """With the blank line that sets them apart."""
    head = text[:start]
    if head.endswith("\n\n"):
        head = head[:-1]
    return head + text[end:]


def remove_item(text: str, route: Route, number: int) -> str:
    key, items = _pair(_find(text, route[:-1]), str(route[-1]))
    assert isinstance(items, SequenceNode)
    if items.flow_style:
        spans = [(item.start_mark.index, item.end_mark.index) for item in items.value]
        return _cut_flow_member(text, spans, number)
    start = _line_start(text, _dash(text, items, number))
    text = _cut_lines(text, start, _end(text, items.value[number]))
    if len(items.value) > 1:
        return text
    colon = text.index(":", key.end_mark.index) + 1
    return f"{text[:colon]} []{text[colon:]}"


def add_key(text: str, key: str, value: object, before: str) -> str:
    """Adds a top-level key on the line above another."""
    root = _find(text, ())
    mark = _pair(root, before)[0].start_mark
    if root.flow_style:
        entry = f'"{key}": {json.dumps(value)}, '
    else:
        entry = f"{key}: {_scalar(value)}\n{' ' * mark.column}"
    return text[: mark.index] + entry + text[mark.index :]


def _indent_unit(text: str) -> int:
    found = re.search(r"^\S[^\n]*:[ ]*\n( +)[\w\"']", text, re.MULTILINE)
    return len(found[1]) if found else 2


def _mapping_lines(mapping: Mapping[str, Any], column: int, unit: int) -> Iterator[str]:
    for key, value in mapping.items():
        if isinstance(value, dict):
            yield f"{' ' * column}{key}:\n"
            yield from _mapping_lines(value, column + unit, unit)
        elif isinstance(value, str) and "\n" in value:
            yield f"{' ' * column}{key}: |\n"
            yield textwrap.indent(value, " " * (column + unit))
        else:
            yield f"{' ' * column}{key}: {_scalar(value)}\n"


def append_keys(text: str, route: Route, new: Mapping[str, Any], comment: str) -> str:
    """Adds keys to the end of a mapping, under a line of comment."""
    mapping, unit = _find(text, route), _indent_unit(text)
    if isinstance(mapping, MappingNode) and mapping.flow_style:
        members = json.dumps(new)[1:-1]
        if not mapping.value:
            at = mapping.end_mark.index - 1
            return text[:at] + members + text[at:]
        at = mapping.value[-1][1].end_mark.index
        return f"{text[:at]}, {members}{text[at:]}"
    if isinstance(mapping, MappingNode):
        column = mapping.value[0][0].start_mark.column
        at = _past_comments(text, _end(text, mapping), column)
    elif route:  # The key is there, with nothing under it.
        key = _pair(_find(text, route[:-1]), str(route[-1]))[0]
        column = key.start_mark.column + unit
        at = text.index("\n", key.end_mark.index) + 1
    else:
        column, at = 0, len(text)
    gap = "\n" if at and not route else ""
    lines = "".join(_mapping_lines(new, column, unit))
    return f"{text[:at]}{gap}{' ' * column}{comment}\n{lines}{text[at:]}"


def line_above(text: str, route: Route) -> str:
    """The line above a key, stripped."""
    key = _pair(_find(text, route[:-1]), str(route[-1]))[0]
    head = text[: _line_start(text, key.start_mark.index)]
    return head[_line_start(head, len(head) - 1) :].strip()


def remove_key(text: str, route: Route, with_line_above: bool = False) -> str:
    mapping: MappingNode = _find(text, route[:-1])
    key, value = _pair(mapping, str(route[-1]))
    if mapping.flow_style:
        spans = [(k.start_mark.index, v.end_mark.index) for k, v in mapping.value]
        return _cut_flow_member(text, spans, mapping.value.index((key, value)))
    start, end = _line_start(text, key.start_mark.index), _end(text, value)
    if with_line_above:
        return _cut_lines(text, _line_start(text, start - 1), end)
    return text[:start] + text[end:]


def replace_in_value(text: str, route: Route, old: str, new: str) -> str:
    """Replaces the first `old` in a string, however quoted. "" is its start."""
    node: ScalarNode = _find(text, route)
    if node.style == '"':
        old, new = json.dumps(old)[1:-1], json.dumps(new)[1:-1]
    opening = re.compile(r"""(?:&\S+\s+)?(?:[|>].*\n\s*|["'])?""").match(
        text, node.start_mark.index
    )
    assert opening
    at = text.index(old, opening.end(), node.end_mark.index)
    return text[:at] + new + text[at + len(old) :]
