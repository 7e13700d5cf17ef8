"""The cells of a telling column in SQL's INSERT and COPY."""

import re
from collections.abc import Iterator

from gates.pii.spans import Span
from gates.pii.tables import Row, cells_in, columns_for, fitting, rows_in

_TABLE = r"""(?P<table>[\w."`\[\]]++)"""
_INSERT = (
    rf"(?i)\b(?:insert|replace)\s(?:\s*+\w++){{0,3}}?\s*+{_TABLE}\s*+"
    r"(?:\((?P<names>[^()]*+)\)\s*+)?values?\s*+(?=\()"
)
_CREATE = rf"(?i)\bcreate\s++table\s++(?:if not exists\s++)?{_TABLE}\s*+(?=\()"
_COPY = rf"(?im)^copy {_TABLE} \((?P<names>[^()\n]*+)\) from stdin.*\n"
_TOKEN = r"""'(?:[^'\\]++|\\.)*+'|--[^\n]*+|[(),;]|\\."""
_DEPTH_STEP = {"(": 1, ")": -1}


def _tuples(text: str, start: int, end: int) -> Iterator[Row]:
    """The items of `(a, b), (c, d)`, up to the next word or semicolon."""
    depth, item_start = 0, start
    row: Row = []
    for token in re.compile(_TOKEN).finditer(text, start, end):
        mark = token[0]
        if mark == ";":
            return
        if depth == 0 and re.search("[A-Za-z]{2}", text[item_start : token.start()]):
            return
        if depth == 1 and mark in ",)":
            row.append((item_start, token.start()))
        depth += _DEPTH_STEP.get(mark, 0)
        if depth <= 0 or (depth == 1 and mark in "(,"):
            item_start = token.end()
        if depth == 0 and row:
            yield row
            row = []


def _declared_names(text: str, start: int, end: int) -> Iterator[str]:
    for left, right in next(_tuples(text, start, end), []):
        words = re.sub("--.*", "", text[left:right]).split()
        if words:
            yield words[0]


def _statements(pattern: str, text: str) -> Iterator[tuple[re.Match[str], int]]:
    """Each match, and where the next one starts."""
    previous = None
    for match in re.finditer(pattern, text):
        if previous:
            yield previous, match.start()
        previous = match
    if previous:
        yield previous, len(text)


def _inserted(kind: str, text: str) -> Iterator[Span]:
    by_table = {}
    for match, end in _statements(_CREATE, text):
        declared = _declared_names(text, match.end(), end)
        by_table[match["table"].lower()] = columns_for(kind, declared)
    by_names: dict[str, list[int]] = {}  # A dump repeats its list in every statement.
    for match, end in _statements(_INSERT, text):
        names = match["names"]
        if names and names not in by_names:
            by_names[names] = columns_for(kind, names.split(","))
        columns = by_names[names] if names else by_table.get(match["table"].lower())
        if columns:
            yield from cells_in(_tuples(text, match.end(), end), columns)


def _copied(kind: str, text: str) -> Iterator[Span]:
    for match, end in _statements(_COPY, text):
        header = match["names"].split(",")
        columns = columns_for(kind, header)
        if columns:
            rows = rows_in(text, match.end(), end, "\t")
            yield from cells_in(fitting(rows, len(header), patience=0), columns)


def in_statements(kind: str, text: str) -> list[Span]:
    return [*_inserted(kind, text), *_copied(kind, text)]
