"""Writing a new JSON value over the old text, whose layout stays where it can."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

_DECODER = json.JSONDecoder()


class _Member(NamedTuple):
    space: str  # what stands between the comma or bracket and the member
    label: str  # `"key": ` as written; empty in a list
    key: str | None
    source: str


def _past(text: str, at: int, characters: str = "") -> int:
    while text[at] in " \t\r\n" + characters:
        at += 1
    return at


def _members(text: str) -> Iterator[_Member]:
    at = 0
    while text[at] not in "]}":
        start = value_start = _past(text, at + 1)
        key = None
        if text[0] == "{":
            key, key_end = _DECODER.raw_decode(text, start)
            value_start = _past(text, key_end, ":")
        end = _DECODER.raw_decode(text, value_start)[1]
        yield _Member(
            text[at + 1 : start], text[start:value_start], key, text[value_start:end]
        )
        at = _past(text, end)


def _fresh(value: Any, space: str, unit: str) -> str:
    if "\n" not in space:
        return json.dumps(value, ensure_ascii=False)
    return json.dumps(value, indent=unit, ensure_ascii=False).replace(
        "\n", space[space.rindex("\n") :]
    )


def _table_parts(members: list[_Member], new: dict[str, Any], unit: str) -> list[str]:
    gap = members[-1].space or " "
    parts = []
    for member in members:
        if member.key is not None and member.key in new:
            value = _rewritten(member.source, new[member.key], member.space, unit)
            parts.append(member.space + member.label + value)
    old_keys = {member.key for member in members}
    for key in new:
        if key not in old_keys:
            parts.append(f"{gap}{json.dumps(key)}: {_fresh(new[key], gap, unit)}")
    return parts


def _list_parts(members: list[_Member], new: list[Any], unit: str) -> list[str]:
    gap = members[-1].space or " "
    written = {json.dumps(json.loads(m.source)): m.space + m.source for m in members}
    return [
        written.get(json.dumps(item)) or gap + _fresh(item, gap, unit) for item in new
    ]


def _rewritten(source: str, new: Any, space: str, unit: str) -> str:
    old = json.loads(source)
    if old == new:
        return source
    is_same_kind = type(old) is type(new) and isinstance(new, dict | list)
    if not (is_same_kind and old and new):
        return _fresh(new, space, unit)
    members = list(_members(source))
    if isinstance(new, dict):
        parts = _table_parts(members, new, unit)
    else:
        parts = _list_parts(members, new, unit)
    closing = source[len(source[:-1].rstrip()) :]
    return source[0] + ",".join(parts) + closing


def rewrite(text: str, new: Any) -> str:
    source = text.strip()
    indent = re.search(r"^[ \t]+", source, re.MULTILINE)
    return text.replace(
        source, _rewritten(source, new, "\n", indent[0] if indent else "  "), 1
    )
