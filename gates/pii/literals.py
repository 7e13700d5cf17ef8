"""Values that code labels from afar: rows under a list of names, and named lists."""

import re
from collections.abc import Iterator

from gates.pii.keywords import spaced
from gates.pii.spans import Span, holds_any
from gates.pii.tables import columns_for

_NAME_LIST = r"""[\[(](?:\s*+["'][A-Za-z_][\w .-]*+["']\s*+,?){2,}+\s*+[\])]"""
_ITEM = (
    r"""(?=\S)(?:"[^"\n]{0,500}+"|'[^'\n]{0,500}+'"""
    r"""|(?<=\w)\([^()]{0,40}+\)|[^][(),"'])++"""
)
_ROW = rf"[\[(](?<![\w\])].)(?:\s*+{_ITEM},?)++\s*+[\])]"
_COLLECTION = (
    r"""(?P<name>\w++)["']?(?:: ?[\w\[\], ]++)? ?[=:]"""
    r"(?:[ \t]*+\r?\n| ?[\w.<>]*+(?P<bracket>[\[({]))"
)
_PLURAL = r"(?:ssn|ein|dob|day|date|number|id)s(?: of birth)?$| by |(?:map|list)$"


def in_bracketed_rows(kind: str, text: str, mentions: list[int]) -> Iterator[Span]:
    """`["name", "dob"]` heads each list or tuple of that length, before or after it."""
    columns_by_width = {}
    for match in re.finditer(_NAME_LIST, text):
        if holds_any(match.span(), mentions):
            header = match[0].split(",")
            columns_by_width[len(header)] = columns_for(kind, header)
    if not any(columns_by_width.values()):
        return
    for match in re.finditer(_ROW, text):
        items = re.compile(_ITEM).finditer(text, match.start() + 1, match.end() - 1)
        row = [item.span() for item in items]
        for index in columns_by_width.get(len(row), ()):
            yield row[index]


def _closing_bracket(text: str, start: int) -> int:
    depth = 1
    for bracket in re.compile(r"[][(){}]").finditer(text, start):
        depth += 1 if bracket[0] in "[({" else -1
        if depth == 0:
            return bracket.start()
    return len(text)


def _end_of_indented_block(text: str, name_start: int, start: int) -> int:
    lead = text[text.rfind("\n", 0, name_start) + 1 : name_start]
    indent = len(lead) - len(lead.lstrip())
    block = re.compile(rf"(?:[ \t]{{{indent + 1}}}.*+\n?)*+")
    return next(block.finditer(text, start)).end()


def in_named_collections(text: str, mentions: list[int]) -> Iterator[Span]:
    """All in `BIRTHDAYS = {...}` or `ssn_by_user`, or indented under `birthdays:`."""
    end = 0
    for position in mentions:
        if position < end:
            continue
        match = re.compile(_COLLECTION).match(text, position, position + 200)
        if not match or not re.search(_PLURAL, spaced(match["name"])):
            continue
        if match["bracket"]:
            end = _closing_bracket(text, match.end())
        else:
            end = _end_of_indented_block(text, position, match.end())
        yield match.end(), end
