"""Markdown frontmatter, read as Claude Code reads it, quirks included."""

import re
from typing import Any, NamedTuple

from gates.clients.claude.agents.values import OverLimit, Unloadable, typed
from gates.system.files import MB

MAX_CHARACTERS = 100_000
_OPENING = re.compile(r"---\s*\n")
_FLAT_FIELD = re.compile(r"([A-Za-z][\w-]{0,99}): +([A-Za-z0-9].*)", re.ASCII)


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


def _yaml_fields(source: str) -> Any:
    from gates.clients.claude.agents.frontmatter_repair import lenient_load

    return lenient_load(source)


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
