"""Changing a YAML file in place, so that comments and layout stay. Texts here end in a newline and have no CR."""

import json
import re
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
    """Where a node's last line of content ends. The parser's own mark is past the comments that follow."""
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


def style_of(text: str, route: Route, fallback: Style) -> Style:
    key, items = _pair(_find(text, route[:-1]), str(route[-1]))
    if (
        not isinstance(items, SequenceNode)
        or items.flow_style
        or items.start_mark.index < key.start_mark.index
    ):
        return fallback
    dash = _column(text, _dash(text, items, 0))
    return Style(
        dash - key.start_mark.column, max(2, items.value[0].start_mark.column - dash)
    )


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


def append_item(text: str, route: Route, item: Mapping[str, Any], inner: Style) -> str:
    """Add a mapping to the end of a list. `inner` is the style of the lists inside it."""
    parent = _find(text, route[:-1])
    key, items = _pair(parent, str(route[-1]))
    style = style_of(text, route, Style())
    assert isinstance(items, SequenceNode | ScalarNode)
    if items.value and isinstance(items, SequenceNode) and items.flow_style:
        at = items.value[-1].end_mark.index
        return f"{text[:at]}, {json.dumps(item)}{text[at:]}"
    lines = "".join(_item_lines(item, key.start_mark.column + style.dash, style, inner))
    if not items.value:
        at = text.index("\n", items.end_mark.index) + 1
        return (
            text[: items.start_mark.index].rstrip(" ")
            + text[items.end_mark.index : at]
            + lines
            + text[at:]
        )
    assert isinstance(items, SequenceNode)
    at = _end(text, items)
    # Comments that are indented under the last item belong to it.
    under = re.compile(
        rf"(?:\s*^ {{{key.start_mark.column + style.dash + 1},}}#.*\n)*", re.MULTILINE
    ).match(text, at)
    at = under.end() if under else at
    spaced = len(items.value) > 1 and text[
        : _line_start(text, _dash(text, items, -1))
    ].endswith("\n\n")
    return text[:at] + "\n" * spaced + lines + text[at:]


def remove_item(text: str, route: Route, number: int) -> str:
    key, items = _pair(_find(text, route[:-1]), str(route[-1]))
    assert isinstance(items, SequenceNode)
    item, others = items.value[number], len(items.value) - 1
    if items.flow_style:
        start = (
            items.value[number - 1].end_mark.index if number else item.start_mark.index
        )
        end = (
            items.value[1].start_mark.index
            if others and not number
            else item.end_mark.index
        )
        return text[:start] + text[end:]
    start = _line_start(text, _dash(text, items, number))
    text = text[: start - text[:start].endswith("\n\n")] + text[_end(text, item) :]
    colon = text.index(":", key.end_mark.index) + 1
    return text if others else f"{text[:colon]} []{text[colon:]}"


def add_key(text: str, key: str, value: object, before: str) -> str:
    """Add a top-level key on the line above another."""
    root = _find(text, ())
    mark = _pair(root, before)[0].start_mark
    entry = (
        f'"{key}": {json.dumps(value)}, '
        if root.flow_style
        else f"{key}: {_scalar(value)}\n{' ' * mark.column}"
    )
    return text[: mark.index] + entry + text[mark.index :]


def remove_key(text: str, key: str) -> str:
    root: MappingNode = _find(text, ())
    name, value = _pair(root, key)
    if root.flow_style:
        return text[: name.start_mark.index] + text[
            value.end_mark.index :
        ].removeprefix(",").removeprefix(" ")
    return text[: _line_start(text, name.start_mark.index)] + text[_end(text, value) :]


def replace_in_value(text: str, route: Route, old: str, new: str) -> str:
    """Replace the first `old` inside a string, however that is quoted. An empty `old` is the string's start."""
    node: ScalarNode = _find(text, route)
    if node.style == '"':
        old, new = json.dumps(old)[1:-1], json.dumps(new)[1:-1]
    opening = re.compile(r"""(?:&\S+\s+)?(?:[|>].*\n\s*|["'])?""").match(
        text, node.start_mark.index
    )
    assert opening
    at = text.index(old, opening.end(), node.end_mark.index)
    return text[:at] + new + text[at + len(old) :]
