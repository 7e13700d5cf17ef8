"""Markdown frontmatter, read as Claude Code reads it, quirks included."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from gates.clients.claude.agents.values import OverLimit, Unloadable, typed
from gates.system.files import MB

MAX_CHARACTERS = 100_000
_OPENING = re.compile(r"---\s*\n")
_FLAT_FIELD = re.compile(r"([A-Za-z][\w-]{0,99}): +([A-Za-z0-9].*)", re.ASCII)
_REPAIRABLE = re.compile(r"([A-Za-z_-]+):\s+(\S[^\r\u2028\u2029]*)")
_SPECIAL = re.compile(r"[{}\[\]*&#!|>%@`]|: ")
_AMBIGUOUS = re.compile(r"""^["'\[&!>|#]|\s#|^\*\w+$|^\{[^}]*+\}?$""")


class Document(NamedTuple):
    # Values may share parts through YAML aliases: never print or copy one whole.
    fields: dict[str, Any]
    header: str  # the file up to its closing `---`
    body: str


def flat_fields(source: str) -> dict[str, Any] | None:
    """The usual frontmatter, one `key: words` a line. None for anything else.

    This spares most commits the cost of importing PyYAML.
    """
    fields = {}
    for line in filter(None, source.replace("\r\n", "\n").split("\n")):
        field = _FLAT_FIELD.fullmatch(line.rstrip(" "))
        if not field or not line.isprintable():
            return None
        if ": " in f"{field[2]} " or " #" in line:
            return None
        fields[field[1]] = typed(field[2])
    return fields


def _load_yaml(source: str) -> Any:
    from gates.clients.claude.agents.frontmatter_yaml import load

    return load(source)


def _is_list(value: str) -> bool:
    try:
        return isinstance(_load_yaml(value), list)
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


def _yaml_fields(source: str) -> Any:
    problems = []
    for attempt in _attempts(source):
        try:
            return _load_yaml(attempt)
        except OverLimit:
            raise
        except Unloadable as problem:
            problems.append(problem)
    raise problems[0]


def _why_not_opened(text: str) -> str:
    if "\0" in text[:4]:
        return "it is not UTF-8. Save it as UTF-8."
    if text.startswith("---\r"):
        return "its lines end in CR. Save it with LF line ends."
    return (
        "its first line is not ---. Start it with frontmatter, or if it is no agent, "
        "start its name with _."
    )


def parse(data: bytes) -> Document:
    if len(data) > MB:
        raise Unloadable("it is over 1 MB. Make it smaller.")
    text = data.decode("utf-8-sig", "replace")  # Claude Code reads past bad bytes too.
    opening = _OPENING.match(text)
    if not opening:
        raise Unloadable(_why_not_opened(text))
    end = text.find("---", opening.end())  # anywhere, even in the middle of a line
    if end < 0:
        raise Unloadable("its frontmatter never ends. Close it with a line of ---.")
    if end > MAX_CHARACTERS:
        raise OverLimit(
            f"its frontmatter is over the limit of {MAX_CHARACTERS:,} characters. "
            "Shorten it."
        )
    padding = "\n" * opening[0].count("\n")  # so that line numbers are the file's
    source = padding + text[opening.end() : end]
    fields = flat_fields(source) or _yaml_fields(source)
    body = text[end + 3 :].replace("\r\n", "\n").strip()
    return Document(fields if isinstance(fields, dict) else {}, text[:end], body)
