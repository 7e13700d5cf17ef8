"""The repairs that Claude Code tries on frontmatter that is not valid YAML."""

import re
from collections.abc import Iterator
from typing import Any

from gates.clients.claude.agents.frontmatter_yaml import load
from gates.clients.claude.agents.values import OverLimit, Unloadable

_REPAIRABLE = re.compile(r"([A-Za-z_-]+):\s+(\S[^\r\u2028\u2029]*)")
_SPECIAL = re.compile(r"[{}\[\]*&#!|>%@`]|: ")
_AMBIGUOUS = re.compile(r"""^["'\[&!>|#]|\s#|^\*\w+$|^\{[^}]*+\}?$""")


def _is_list(value: str) -> bool:
    try:
        return isinstance(load(value), list)
    except Unloadable:
        return False


def _quoted(line: str) -> str:
    field = _REPAIRABLE.fullmatch(line)
    if not field:
        return line
    key, value = field.groups()
    ends = value[0] + value[-1]
    if ends in ('""', "''") or not _SPECIAL.search(value):
        return line
    if ends == "[]" and _is_list(value):
        return line
    escaped = value.replace("\\", "\\\\").replace('"', '\\"')
    return f'{key}: "{escaped}"'


def _changes_meaning_if_quoted(line: str) -> bool:
    value = line.partition(":")[2].lstrip()
    return _quoted(line) != line and bool(_AMBIGUOUS.search(value))


def _attempts(source: str) -> Iterator[str]:
    """When YAML fails, Claude Code quotes values with punctuation, and widens tabs."""
    yield source
    lines = re.sub(r"(?m)^\t+", lambda tabs: "  " * len(tabs[0]), source).split("\n")
    yield "\n".join(map(_quoted, lines))
    # That misses lines which end in CRLF. It quotes those last, and only if no meaning
    # could change.
    lines = [line.removesuffix("\r") for line in lines]
    if not any(map(_changes_meaning_if_quoted, lines)):
        yield "\n".join(map(_quoted, lines))


def lenient_load(source: str) -> Any:
    """If no attempt loads, raises the problem of the text as it was written."""
    problems = []
    for attempt in _attempts(source):
        try:
            return load(attempt)
        except OverLimit:
            raise
        except Unloadable as problem:
            problems.append(problem)
    raise problems[0]
