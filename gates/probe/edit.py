"""One edit of a file's text."""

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

    def applied(self, source: bytes) -> bytes:
        return self.applied_within(source, (0, len(source)))

    def applied_within(self, source: bytes, span: Span) -> bytes:
        """Only that part of the edited source."""
        return source[span[0] : self.start] + self.text + source[self.end : span[1]]
