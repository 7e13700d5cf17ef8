"""The cells under a telling header: in CSV and the like, in rows written as code, and in SQL."""

import bisect
import itertools
import re
from collections.abc import Iterable, Iterator

from gates.pii.keywords import names, spaced

Span = tuple[int, int]
_LONGEST_HEADER = 20_000
_TOP_ROWS, _TOP = (
    30,
    500_000,
)  # A table file's header is within this many rows and characters.
_MOST_COLUMNS = 20_000
_DELIMITERS = ",\t;|"
_ODD_ROWS = 3  # this many rows in a run that do not fit the header end a table
_CSV_CELL = r""" *+(?:"[^"]*+"|'[^'\n]{0,500}+'(?![^~\r\n]))*+[^~\n]*+"""
# In code the brackets of a call, too, keep a cell whole. In both, ~ stands for the delimiter.
_CODE_CELL = r"""[ \[(]*+(?:"[^"]{0,5000}+"|'[^'\n]{0,500}+')*+(?:[^~\n(]++|\([^()\n]{0,40}+\)|\()*+"""
_DATA = r"\d{5}|\d+[-/.]\d+[-/.]\d"
_NAME = r"""[\s"'`*]*+(?:[\w#./-]++ ?){0,4}+(?:\([\w/-]*+\))?[\s"'`*\])]*+"""
_NAME_LIST = r"""[\[(](?:\s*+["'][A-Za-z_][\w .-]*+["']\s*+,?){2,}+\s*+[\])]"""
_ITEM = r"""(?=\S)(?:"[^"\n]{0,500}+"|'[^'\n]{0,500}+'|(?<=\w)\([^()]{0,40}+\)|[^][(),"'])++"""
_ROW = rf"[\[(](?<![\w\])].)(?:\s*+{_ITEM},?)++\s*+[\])]"
_COLLECTION = r"""(\w++)["']?(?:: ?[\w\[\], ]++)? ?[=:](?:[ \t]*+\r?\n| ?[\w.<>]*+(?P<bracket>[\[({]))"""
_PLURAL = r"(?:ssn|ein|dob|day|date|number|id)s(?: of birth)?$| by |(?:map|list)$"
_TABLE = r"""([\w."`\[\]]++)"""
_INSERT = rf"(?i)\b(?:insert|replace)\s(?:\s*+\w++){{0,3}}?\s*+{_TABLE}\s*+(?:\(([^()]*+)\)\s*+)?values?\s*+(?=\()"
_CREATE = rf"(?i)\bcreate\s++table\s++(?:if not exists\s++)?{_TABLE}\s*+(?=\()"
_COPY = rf"(?im)^copy {_TABLE} \(([^()\n]*+)\) from stdin.*\n"
_SQL_TOKEN = r"""'(?:[^'\\]++|\\.)*+'|--[^\n]*+|[(),;]|\\."""


def _wanted(kind: str, header: Iterable[str]) -> list[int]:
    return [
        index
        for index, name in enumerate(header)
        if len(name) < 200 and names(kind, name)
    ]


def _rows(
    text: str, start: int, end: int, delimiter: str, cell: str = _CODE_CELL
) -> Iterator[list[Span]]:
    row = list[Span]()
    for match in re.compile(rf"({cell})([~\n]|\Z)".replace("~", delimiter)).finditer(
        text, start, end
    ):
        if len(row) < _MOST_COLUMNS:
            row.append(match.span(1))
        if match[2] != delimiter:
            yield row
            row = []


def _picked(rows: Iterable[list[Span]], wanted: list[int]) -> Iterator[Span]:
    return (row[index] for row in rows for index in wanted if index < len(row))


def _fitting(
    rows: Iterable[list[Span]], width: int, patience: int
) -> Iterator[list[Span]]:
    """The rows about as wide as their header, until more than `patience` in a run are not."""
    misfits = 0
    for row in rows:
        if row[0][0] < row[-1][1]:
            misfits = 0 if abs(len(row) - width) <= (width > 2) else misfits + 1
        if misfits > patience:
            return
        if not misfits:
            yield row


def _headers(kind: str, text: str) -> Iterator[tuple[int, int, str, list[int]]]:
    """Each top row that may be the header: how many names it has, where it ends, its delimiter, the wanted columns."""
    for delimiter in (
        each for each in _DELIMITERS if each == "," or text.find(each, 0, _TOP) >= 0
    ):
        for row in itertools.islice(
            _rows(text, 0, _TOP, delimiter, _CSV_CELL), _TOP_ROWS
        ):
            header = [text[left:right].strip(' "\r') for left, right in row]
            if not any(re.match(_DATA, name) for name in header if row[0][0]) and (
                wanted := _wanted(kind, header)
            ):
                yield sum(map(bool, header)), row[-1][1], delimiter, wanted


def _in_table_file(kind: str, text: str) -> tuple[int, list[Span]]:
    """Where the header ends, and the cells. Titles and notes may stand above it, but they have fewer names."""
    _, end, delimiter, wanted = max(
        _headers(kind, text), key=lambda header: header[0], default=(0, 0, "", [])
    )
    return end, list(
        _picked(_rows(text, end + 1, len(text), delimiter, _CSV_CELL), wanted)
    ) if wanted else []


def _reads_as_header(cells: list[str]) -> bool:
    """Short names, not a line of code or prose. The first may follow the start of a string or a list."""
    return (
        len(cells) > 1
        and all(re.fullmatch(_NAME, cell) for cell in cells[1:])
        and not re.search(r'":', cells[0])
    )


def _under_header(kind: str, text: str, start: int, line: str) -> Iterator[Span]:
    delimiter = max(_DELIMITERS, key=line.count)
    if re.search(r"(?<!\w)\d{4}", line) or not _reads_as_header(
        line.strip().rstrip(delimiter).split(delimiter)
    ):
        return
    rows = _rows(text, start, len(text), delimiter)
    header = [text[left:right] for left, right in next(rows)]
    if wanted := _wanted(kind, header):
        yield from _picked(_fitting(rows, len(header), _ODD_ROWS), wanted)


def _delimited(kind: str, text: str, keywords: list[int], done: int) -> Iterator[Span]:
    """Tables anywhere after `done`: in a string, a page, or below another table."""
    for position in keywords:
        if position < done:
            continue
        end = text.find("\n", position) + 1
        if not end:
            return
        start, done = text.rfind("\n", 0, position) + 1, end
        if end - start < _LONGEST_HEADER:
            for span in _under_header(kind, text, start, text[start:end]):
                done = span[1]
                yield span


def _rows_in_brackets(kind: str, text: str, keywords: list[int]) -> Iterator[Span]:
    """`columns = ["name", "dob"]` is the header of each list or tuple of that length, before or after it."""
    headers = [
        match[0].split(",")
        for match in re.finditer(_NAME_LIST, text)
        if _holds(match.span(), keywords)
    ]
    tables = {len(header): _wanted(kind, header) for header in headers}
    for match in re.finditer(_ROW, text) if any(tables.values()) else ():
        row = [
            item.span()
            for item in re.compile(_ITEM).finditer(
                text, match.start() + 1, match.end() - 1
            )
        ]
        yield from (row[index] for index in tables.get(len(row), ()))


def _holds(span: Span, positions: list[int]) -> bool:
    return bisect.bisect_left(positions, span[0]) < bisect.bisect_left(
        positions, span[1]
    )


def _closing(text: str, start: int) -> int:
    depth = 1
    for bracket in re.compile(r"[][(){}]").finditer(text, start):
        if not (depth := depth + (1 if bracket[0] in "[({" else -1)):
            return bracket.start()
    return len(text)


def _collections(text: str, keywords: list[int]) -> Iterator[Span]:
    """All that is in `BIRTHDAYS = {...}` or `ssn_by_user`, or indented under `birthdays:`."""
    done = 0
    for position in keywords:
        match = position >= done and re.compile(_COLLECTION).match(
            text, position, position + 200
        )
        if not match or not re.search(_PLURAL, spaced(match[1])):
            continue
        if match["bracket"]:
            done = _closing(text, match.end())
        else:
            line = text[text.rfind("\n", 0, position) + 1 : position]
            block = rf"(?:[ \t]{{{len(line) - len(line.lstrip()) + 1}}}.*+\n?)*+"
            done = next(re.compile(block).finditer(text, match.end())).end()
        yield match.end(), done


def _tuples(text: str, start: int, end: int) -> Iterator[list[Span]]:
    """The items of `(a, b), (c, d)`."""
    depth, left, row = 0, start, list[Span]()
    for token in re.compile(_SQL_TOKEN).finditer(text, start, end):
        mark = token[0]
        if mark == ";" or (
            depth == 0 and re.search("[A-Za-z]{2}", text[left : token.start()])
        ):
            return
        if depth == 1 and mark in ",)":
            row.append((left, token.start()))
        depth += (mark == "(") - (mark == ")")
        if depth <= 0 or (depth == 1 and mark in "(,"):
            left = token.end()
        if depth == 0 and row:
            yield row
            row = []


def _created(text: str, start: int, end: int) -> list[str]:
    items = (
        re.sub("--.*", "", text[left:right]).split()
        for left, right in next(_tuples(text, start, end), [])
    )
    return [words[0] for words in items if words]


def _statements(pattern: str, text: str) -> Iterator[tuple[re.Match[str], int]]:
    """Each match, and where the next one starts."""
    for match, following in itertools.pairwise(
        itertools.chain(re.finditer(pattern, text), [None])
    ):
        assert match
        yield match, following.start() if following else len(text)


def _sql(kind: str, text: str) -> Iterator[Span]:
    tables = {
        m[1].lower(): _wanted(kind, _created(text, m.end(), end))
        for m, end in _statements(_CREATE, text)
    }
    lists: dict[str, list[int]] = {}
    for match, end in _statements(_INSERT, text):
        if match[2] and match[2] not in lists:
            lists[match[2]] = _wanted(kind, match[2].split(","))
        if wanted := lists[match[2]] if match[2] else tables.get(match[1].lower()):
            yield from _picked(_tuples(text, match.end(), end), wanted)
    for match, end in _statements(_COPY, text):
        if wanted := _wanted(kind, header := match[2].split(",")):
            yield from _picked(
                _fitting(_rows(text, match.end(), end, "\t"), len(header), 0), wanted
            )


def merged(spans: Iterable[Span]) -> list[Span]:
    """In order, none overlapping."""
    found: list[Span] = []
    for start, end in sorted(spans):
        if found and start <= found[-1][1]:
            start, end = found[-1][0], max(end, found.pop()[1])
        found.append((start, end))
    return found


def cells(
    kind: str, text: str, lowered: str, keywords: list[int], is_table: bool
) -> list[Span]:
    """`keywords` are the positions of the kind's keywords, in order."""
    header_end, found = _in_table_file(kind, text) if is_table else (0, [])
    found += _delimited(kind, text, keywords, header_end)
    if not is_table:
        found += [
            *_rows_in_brackets(kind, text, keywords),
            *_collections(text, keywords),
        ]
    if "value" in lowered or "from stdin" in lowered:
        found += _sql(kind, text)
    return merged(found)
