"""One edit of a file's text."""

from collections.abc import Iterable
from typing import NamedTuple

from gates.probe.python_file import Span
from gates.probe.result import How


class Edit(NamedTuple):
    how: How
    start: int
    end: int
    text: bytes
    about: int  # the offset of what it puts to the test, which gives its line
    statement_line: int = 0  # where that statement starts, if we know
    subject: bytes = b""  # the clause or the comparison that it puts to the test

    def applied(self, source: bytes) -> bytes:
        return all_applied(source, [self])


def all_applied(
    source: bytes, edits: Iterable[Edit], span: Span | None = None
) -> bytes:
    """They must not overlap. With a `span` around them, only that part is given."""
    position, end = span or (0, len(source))
    pieces = []
    for edit in sorted(edits, key=lambda edit: (edit.start, edit.end)):
        pieces += [source[position : edit.start], edit.text]
        position = edit.end
    return b"".join([*pieces, source[position:end]])
