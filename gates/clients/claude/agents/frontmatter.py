"""Markdown frontmatter, read as Claude Code reads it, quirks included."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from gates.system.files import MB

MAX_CHARACTERS = 100_000
_OPENING = re.compile(r"---\s*\n")
_FLAT_FIELD = re.compile(r"([A-Za-z][\w-]{0,99}): +([A-Za-z0-9].*)", re.ASCII)
_REPAIRABLE = re.compile(r"([A-Za-z_-]+):\s+(\S[^\r\u2028\u2029]*)")
_SPECIAL = re.compile(r"[{}\[\]*&#!|>%@`]|: ")
_AMBIGUOUS = re.compile(r"""^["'\[&!>|#]|\s#|^\*\w+$|^\{[^}]*+\}?$""")
_FLOAT = re.compile(r"[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?")
_CONSTANTS = {
    spelling: value
    for word, value in {
        "": None,
        "~": None,
        "null": None,
        "true": True,
        "false": False,
    }.items()
    for spelling in (word, word.title(), word.upper())
}


class Unloadable(Exception):
    """Why Claude Code skips the file, and what to do about it."""

    def __init__(self, reason: str, line: int = 1) -> None:
        super().__init__(reason)
        self.line = line


class OverLimit(Unloadable):
    """A limit of ours: the client may load the file, but nobody has checked it."""


class Document(NamedTuple):
    fields: dict[
        str, Any
    ]  # Values may share parts through YAML aliases: never print or copy one whole.
    header: str  # the file up to its closing `---`
    body: str


def typed(word: str) -> Any:
    """An unquoted value in YAML 1.2, where `yes` and dates are text."""
    if word in _CONSTANTS:
        return _CONSTANTS[word]
    if re.fullmatch(r"[-+]?[0-9]{1,18}", word):
        return int(word)
    if re.fullmatch(r"[-+]?0(x[0-9a-fA-F]{1,99}|o[0-7]{1,99})", word):
        return int(word, 0)
    if re.fullmatch(r"[-+]?\.(inf|Inf|INF)|\.(nan|NaN|NAN)", word):
        return float(word.replace(".", ""))
    return float(word) if _FLOAT.fullmatch(word) else word


def flat_fields(source: str) -> dict[str, Any] | None:
    """The usual frontmatter, one `key: words` a line, without the cost of importing PyYAML. None for anything else."""
    fields = {}
    for line in filter(None, source.replace("\r\n", "\n").split("\n")):
        field = _FLAT_FIELD.fullmatch(line.rstrip(" "))
        if (
            not field
            or not line.isprintable()
            or ": " in f"{field[2]} "
            or " #" in line
        ):
            return None
        fields[field[1]] = typed(field[2])
    return fields


def _is_list(value: str) -> bool:
    from gates.clients.claude.agents.frontmatter_yaml import load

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
    if (
        ends in ('""', "''")
        or not _SPECIAL.search(value)
        or (ends == "[]" and _is_list(value))
    ):
        return line
    escaped = value.replace("\\", "\\\\").replace('"', '\\"')
    return f'{key}: "{escaped}"'


def _attempts(source: str) -> Iterator[str]:
    """When YAML fails, Claude Code quotes the values that have punctuation and turns leading tabs into spaces."""
    yield source
    lines = re.sub(r"(?m)^\t+", lambda tabs: "  " * len(tabs[0]), source).split("\n")
    yield "\n".join(map(_quoted, lines))
    # That misses lines which end in CRLF. It quotes those last, and only if no meaning could change.
    pairs = [
        (line[:-1], _quoted(line[:-1]))
        if line.endswith("\r")
        else (line, _quoted(line))
        for line in lines
    ]
    if not any(
        old != new and _AMBIGUOUS.search(old.partition(":")[2].lstrip())
        for old, new in pairs
    ):
        yield "\n".join(new for _, new in pairs)


def _yaml_fields(source: str) -> Any:
    from gates.clients.claude.agents.frontmatter_yaml import load

    problems = []
    for attempt in _attempts(source):
        try:
            return load(attempt)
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
    return "its first line is not ---. Start it with frontmatter, or if it is no agent, start its name with _."


def parse(data: bytes) -> Document:
    if len(data) > MB:
        raise Unloadable("it is over 1 MB. Make it smaller.")
    text = data.decode(
        "utf-8-sig", "replace"
    )  # Claude Code, too, reads past bad bytes.
    opening = _OPENING.match(text)
    if not opening:
        raise Unloadable(_why_not_opened(text))
    end = text.find("---", opening.end())  # anywhere, even in the middle of a line
    if end < 0:
        raise Unloadable("its frontmatter never ends. Close it with a line of ---.")
    if end > MAX_CHARACTERS:
        raise OverLimit(
            f"its frontmatter is over the limit of {MAX_CHARACTERS:,} characters. Shorten it."
        )
    source = (
        "\n" * opening[0].count("\n") + text[opening.end() : end]
    )  # padded, so that line numbers are the file's
    fields = flat_fields(source) or _yaml_fields(source)
    return Document(
        fields if isinstance(fields, dict) else {},
        text[:end],
        text[end + 3 :].replace("\r\n", "\n").strip(),
    )
