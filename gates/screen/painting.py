"""A row as lines of a given width. Long lines wrap, so that nothing is cut off."""

import itertools
import re
import textwrap

from rich.cells import chop_cells
from rich.style import Style
from rich.text import Text

from gates.screen.palette import BOLD, DIM, GREEN, PLAIN, RED, SPELLED_OUT, Palette
from gates.screen.rows import Kind, Note, Row
from gates.screen.syntax import Syntax
from gates.screen.visible import TAB_WIDTH, Visible, shown, visible, with_spaces_drawn
from gates.screen.words import changed_words
from gates.system.text import count

_ROOM_FOR_BOTH_NUMBERS = 100  # columns
_NARROWEST = 10
_SIGNS = {
    Kind.ADDED: ("+", GREEN),
    Kind.REMOVED: ("-", RED),
    Kind.CONTEXT: (" ", PLAIN),
}


def _breaks(text: str, width: int) -> list[int]:
    """Where each line after the first starts."""
    if text.isascii():
        return list(range(width, len(text), width))
    return list(itertools.accumulate(map(len, chop_cells(text, width))))[:-1]


def _wrapped(text: str, width: int) -> list[str]:
    lines = []
    for paragraph in text.split("\n"):
        safe = shown(paragraph)
        if safe.isascii() and len(safe) <= width:
            lines.append(safe)
            continue
        for line in textwrap.wrap(safe, width, break_on_hyphens=False) or [""]:
            lines += chop_cells(line, width) or [""]
    return lines


def _differs_only_in_spaces(row: Row) -> bool:
    if row.counterpart is None or row.text.rstrip("\r") == row.counterpart.rstrip("\r"):
        return False
    return row.text.split() == row.counterpart.split()


def _visible_code(row: Row, text: str) -> Visible:
    return visible(with_spaces_drawn(text) if _differs_only_in_spaces(row) else text)


class Painter:
    """For one page at one width."""

    def __init__(self, palette: Palette, width: int, last_line: int) -> None:
        self._palette = palette
        self._digits = max(3, len(str(last_line))) if last_line else 0
        self._has_both_numbers = width >= _ROOM_FOR_BOTH_NUMBERS
        self.gutter = len(self._numbers(0, 0))  # which shows the cursor
        self._room = max(_NARROWEST, width - self.gutter - 2)
        self.old_syntax: Syntax | None = None
        self.new_syntax: Syntax | None = None
        self.sought = ""

    def _numbers(self, old: int, new: int) -> str:
        if not self._digits:
            return " "
        numbers = (old, new) if self._has_both_numbers else (new or old,)
        return "".join(f" {number or '':>{self._digits}}" for number in numbers) + " "

    def height(self, row: Row) -> int:
        if not row.is_code:
            return len(self.lines(row))
        text = row.text.replace("\t", " " * TAB_WIDTH)
        if len(text) <= self._room and text.isascii() and text.isprintable():
            return 1
        return 1 + len(_breaks(_visible_code(row, row.text).text, self._room))

    def lines(self, row: Row) -> list[Text]:
        if row.is_code:
            return self._code(row)
        if row.note:
            return self._note(row.note)
        if row.kind is Kind.GAP:
            return [self._gap(row)]
        styles = {
            Kind.HEADING: BOLD + self._palette.accent,
            Kind.FACT: self._palette.accent,
            Kind.WARNING: BOLD + self._palette.warning,
        }
        style = styles.get(row.kind, PLAIN)
        return [self._indented(line, style) for line in _wrapped(row.text, self._room)]

    def _mark_sought(self, text: Text) -> Text:
        if self.sought:
            pattern = f"(?i){re.escape(self.sought)}"
            text.highlight_regex(
                pattern, Style(reverse=True, underline=True, bold=True)
            )
        return text

    def _indented(self, line: str, style: Style) -> Text:
        text = self._mark_sought(Text.assemble((line, style)))
        return Text.assemble(" " * (self.gutter + 1), text)

    def _gap(self, row: Row) -> Text:
        lines = count(len(row.hidden), "unchanged line")
        heading = f"  {shown(row.text)}" if row.text else ""
        return self._indented(f"\u22ef {lines} \u22ef{heading}", DIM)

    def _note(self, note: Note) -> list[Text]:
        colour = self._palette.of_label(note.label)
        width = self._room - 1
        title = f"{note.label} \u00b7 {note.byline}"
        if not self._digits:  # It is not on its file's page.
            title += f" \u00b7 {note.place}"
        parts = [(title, BOLD + colour), (note.text, PLAIN), (note.detail, DIM)]
        bar = (" " * self.gutter + "\u2503 ", colour)
        return [
            Text.assemble(bar, self._mark_sought(Text.assemble((line, style))))
            for words, style in parts
            if words
            for line in _wrapped(words, width)
        ]

    def _styled_code(self, row: Row) -> Text:
        code = _visible_code(row, row.text)
        text = Text(code.text)
        syntax = self.new_syntax if row.new else self.old_syntax
        if syntax and not _differs_only_in_spaces(row):
            text.spans = list(syntax.spans(row.new or row.old, row.text))
        if row.text.endswith("\r"):
            text.stylize(DIM, -2)
        if row.counterpart is not None:
            is_added = row.kind is Kind.ADDED
            mark = self._palette.added_word if is_added else self._palette.removed_word
            for span in changed_words(
                code.text, _visible_code(row, row.counterpart).text
            ):
                text.stylize(mark, *span)
        for span in code.spelled_out:
            text.stylize(SPELLED_OUT, *span)
        return self._mark_sought(text)

    def background(self, row: Row) -> Style:
        styles = {Kind.ADDED: self._palette.added, Kind.REMOVED: self._palette.removed}
        return styles.get(row.kind, PLAIN)

    def _code(self, row: Row) -> list[Text]:
        """A wrapped line repeats its sign, so it cannot pass for another kind."""
        text = self._styled_code(row)
        sign, colour = _SIGNS[row.kind]
        numbers = self._numbers(row.old, row.new)
        lines = []
        for piece in text.divide(_breaks(text.plain, self._room)):
            lines.append(Text.assemble((numbers, DIM), (f"{sign} ", colour), piece))
            numbers = "\u21aa ".rjust(self.gutter)[: self.gutter]
        return lines
