"""What a page is made of."""

import enum
from typing import NamedTuple


class Kind(enum.Enum):
    CONTEXT = enum.auto()
    ADDED = enum.auto()
    REMOVED = enum.auto()
    GAP = enum.auto()  # unchanged lines that are not shown
    NOTE = enum.auto()
    HEADING = enum.auto()
    PROSE = enum.auto()
    FACT = enum.auto()  # about the file, such as its new mode
    WARNING = enum.auto()


class Source(enum.Enum):
    OTHERS = enum.auto()  # an agent, a colleague or the probe
    DRAFT = enum.auto()  # a finding that the person is about to sign
    EARLIER = enum.auto()  # one from their last request for changes


def place_in_words(path: str, line: int) -> str:
    return f"{path}:{line}" if line else path


class Note(NamedTuple):
    """A remark or a finding, where it stands in the version under review."""

    source: Source
    number: int  # its index among those of its source
    path: str
    line: int  # 0 for the file as a whole
    label: str
    byline: str
    text: str
    detail: str = ""

    @property
    def key(self) -> tuple[Source, int]:
        return self.source, self.number

    @property
    def place(self) -> str:
        return place_in_words(self.path, self.line)


class Row(NamedTuple):
    kind: Kind
    text: str = ""  # as it is in the file: not yet safe to print
    old: int = 0  # its line number on each side, or 0
    new: int = 0
    line: int = 0  # the line that a finding made here would name
    counterpart: str | None = None  # the line that it replaces, or that replaces it
    hidden: range = range(0)  # a gap's lines
    note: Note | None = None

    @property
    def is_code(self) -> bool:
        return self.kind in (Kind.CONTEXT, Kind.ADDED, Kind.REMOVED)


BLANK = Row(Kind.PROSE)


def prose(text: str, kind: Kind = Kind.PROSE) -> list[Row]:
    lines = text.strip("\r\n").replace("\r\n", "\n").split("\n")
    return [Row(kind, line) for line in lines]


def section(title: str, rows: list[Row]) -> list[Row]:
    """Nothing, if it has no rows."""
    return [Row(Kind.HEADING, title), *rows, BLANK] if rows else []
