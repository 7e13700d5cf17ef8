"""The cells under a telling header, in CSV, TSV, Markdown and the like."""

import itertools
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from gates.pii.keywords import is_name_for
from gates.pii.spans import Span

Row = list[Span]

_DELIMITERS = ",\t;|"
_LONGEST_HEADER = 20_000
_LONGEST_NAME = 200
_MOST_COLUMNS = 20_000
# A table file's header is within this many rows and characters of its top.
_TOP_ROWS = 30
_TOP_CHARACTERS = 500_000
# A table inside other text ends when more rows than this, in a run, do not fit.
_ODD_ROWS = 3

# In both, ~ stands for the delimiter. In code a call's brackets keep a cell whole too.
_CSV_CELL = r""" *+(?:"[^"]*+"|'[^'\n]{0,500}+'(?![^~\r\n]))*+[^~\n]*+"""
_CODE_CELL = (
    r"""[ \[(]*+(?:"[^"]{0,5000}+"|'[^'\n]{0,500}+')*+"""
    r"(?:[^~\n(]++|\([^()\n]{0,40}+\)|\()*+"
)
_DATA = r"\d{5}|\d+[-/.]\d+[-/.]\d"
_NAME = r"""[\s"'`*]*+(?:[\w#./-]++ ?){0,4}+(?:\([\w/-]*+\))?[\s"'`*\])]*+"""


class _Header(NamedTuple):
    name_count: int
    end: int
    delimiter: str
    columns: list[int]


def columns_for(kind: str, header: Iterable[str]) -> list[int]:
    """The indexes of the names that say their column holds this kind."""
    return [
        index
        for index, name in enumerate(header)
        if len(name) < _LONGEST_NAME and is_name_for(kind, name)
    ]


def rows_in(
    text: str, start: int, end: int, delimiter: str, cell: str = _CODE_CELL
) -> Iterator[Row]:
    pattern = re.compile(rf"({cell})([~\n]|\Z)".replace("~", delimiter))
    row: Row = []
    for match in pattern.finditer(text, start, end):
        if len(row) < _MOST_COLUMNS:
            row.append(match.span(1))
        if match[2] != delimiter:
            yield row
            row = []


def cells_in(rows: Iterable[Row], columns: list[int]) -> Iterator[Span]:
    return (row[index] for row in rows for index in columns if index < len(row))


def fitting(rows: Iterable[Row], width: int, patience: int) -> Iterator[Row]:
    """The rows about as wide as their header, until over `patience` in a run aren't."""
    leeway = 1 if width > 2 else 0
    misfits = 0
    for row in rows:
        is_blank = row[0][0] == row[-1][1]
        if not is_blank:
            misfits = 0 if abs(len(row) - width) <= leeway else misfits + 1
        if misfits > patience:
            return
        if not misfits:
            yield row


def _possible_headers(kind: str, text: str) -> Iterator[_Header]:
    for delimiter in _DELIMITERS:
        if delimiter != "," and text.find(delimiter, 0, _TOP_CHARACTERS) < 0:
            continue
        rows = rows_in(text, 0, _TOP_CHARACTERS, delimiter, _CSV_CELL)
        for number, row in enumerate(itertools.islice(rows, _TOP_ROWS)):
            names = [text[left:right].strip(' "\r') for left, right in row]
            if number > 0 and any(re.match(_DATA, name) for name in names):
                continue
            columns = columns_for(kind, names)
            if columns:
                name_count = len(names) - names.count("")
                yield _Header(name_count, row[-1][1], delimiter, columns)


def in_table_file(kind: str, text: str) -> tuple[int, list[Span]]:
    """Where the header ends, and the cells. A title above it has fewer names."""
    headers = list(_possible_headers(kind, text))
    if not headers:
        return 0, []
    header = max(headers, key=lambda header: header.name_count)
    rows = rows_in(text, header.end + 1, len(text), header.delimiter, _CSV_CELL)
    return header.end, list(cells_in(rows, header.columns))


def _reads_as_header(line: str, delimiter: str) -> bool:
    """Short names, not code or prose. The first may follow the start of a string."""
    if re.search(r"(?<!\w)\d{4}", line):
        return False
    first, *others = line.strip().rstrip(delimiter).split(delimiter)
    if not others or '":' in first:
        return False
    return all(re.fullmatch(_NAME, cell) for cell in others)


def _under_header(kind: str, text: str, start: int, line: str) -> Iterator[Span]:
    delimiter = max(_DELIMITERS, key=line.count)
    if not _reads_as_header(line, delimiter):
        return
    rows = rows_in(text, start, len(text), delimiter)
    header = [text[left:right] for left, right in next(rows)]
    columns = columns_for(kind, header)
    if columns:
        yield from cells_in(fitting(rows, len(header), _ODD_ROWS), columns)


def in_embedded_tables(
    kind: str, text: str, mentions: list[int], read_up_to: int
) -> Iterator[Span]:
    """Tables after `read_up_to`: in a string, on a page, or below another table."""
    for position in mentions:
        if position < read_up_to:
            continue
        end = text.find("\n", position) + 1
        if not end:
            return
        start = text.rfind("\n", 0, position) + 1
        read_up_to = end
        if end - start < _LONGEST_HEADER:
            for span in _under_header(kind, text, start, text[start:end]):
                read_up_to = span[1]
                yield span
