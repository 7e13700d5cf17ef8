"""The widget that shows a page, with a cursor. Only the lines in view are painted."""

import bisect
import itertools
from collections.abc import Callable
from typing import ClassVar

from rich.style import Style
from rich.text import Text
from textual import events
from textual.binding import Binding, BindingType
from textual.geometry import Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip

from gates.screen.painting import Painter
from gates.screen.palette import Palette
from gates.screen.rows import BLANK, Row
from gates.screen.syntax import Syntax

_MARK = ">"
_MARKED_GUTTER = Style(reverse=True, bold=True, dim=False)
_MARGIN = 3  # lines kept in view around the cursor
_TALL = 8  # A row of more lines than this is stepped through line by line.


class PageView(ScrollView, inherit_bindings=False, can_focus=True):
    DEFAULT_CSS = "PageView { overflow-x: hidden; overflow-y: scroll; }"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("down,j", "step(1)"),
        Binding("up,k", "step(-1)"),
        Binding("pagedown,ctrl+f,ctrl+d", "turn(1)"),
        Binding("pageup,ctrl+b,ctrl+u,b", "turn(-1)"),
        Binding("home,g", "jump(0)"),
        Binding("end,G", "jump(-1)"),
    ]

    class Moved(Message):
        """The cursor did."""

    class Clicked(Message):
        def __init__(self, twice: bool) -> None:
            super().__init__()
            self.twice = twice

    def __init__(self, palette: Palette, has_cursor: bool = True) -> None:
        super().__init__()
        self.rows = [BLANK]
        self._palette = palette
        self._has_cursor = has_cursor
        self._syntax: tuple[Syntax | None, Syntax | None] = (None, None)
        self._sought = ""
        self._painter = Painter(palette, 0, 0)
        self._starts = [0, 1]  # each row's first line, and the end
        self._painted: dict[int, list[Text]] = {}
        self._cursor = 0  # a line of the view
        self._width = 0

    @property
    def index(self) -> int:
        """Of the row under the cursor."""
        return self._index_at(self._cursor)

    @property
    def row(self) -> Row:
        return self.rows[self.index]

    @property
    def shows_the_end(self) -> bool:
        return self._top + self._height >= self._starts[-1]

    @property
    def _top(self) -> int:
        return round(self.scroll_y)

    @property
    def _height(self) -> int:
        return max(1, self.size.height)

    def _index_at(self, line: int) -> int:
        return min(bisect.bisect(self._starts, line), len(self.rows)) - 1

    def mark(self, sought: str) -> None:
        self._sought = self._painter.sought = sought
        self._painted = {}
        self.refresh()

    def show(
        self,
        rows: list[Row],
        syntax: tuple[Syntax | None, Syntax | None] = (None, None),
    ) -> None:
        """From the top."""
        self.rows, self._syntax = rows or [BLANK], syntax
        self._lay_out()
        self._place(0, top=0)

    def replace(self, rows: list[Row], is_wanted: Callable[[Row], bool]) -> None:
        """Another form of this page. The wanted row comes where the cursor was."""
        above, index = self._cursor - self._top, self.index
        self.rows = rows or [BLANK]
        self._lay_out()
        wanted = (at for at, row in enumerate(self.rows) if is_wanted(row))
        line = self._starts[next(wanted, min(index, len(self.rows) - 1))]
        self._place(line, top=line - above)

    def go_to(self, index: int) -> None:
        """Shows the whole row if it fits, with the lines that lead up to it."""
        line, end = self._starts[index], self._starts[index + 1]
        in_view = self._top + _MARGIN <= line and end <= self._top + self._height
        lead = max(min(self._height // 2, self._height - (end - line)), _MARGIN)
        self._place(
            line, top=self._top if in_view else line - min(lead, self._height - 1)
        )

    def _lay_out(self) -> None:
        self._width = self.size.width - self.styles.scrollbar_size_vertical
        last_line = max(max(row.old, row.new, row.hidden.stop) for row in self.rows)
        self._painter = Painter(self._palette, self._width, last_line)
        self._painter.old_syntax, self._painter.new_syntax = self._syntax
        self._painter.sought = self._sought
        if self._width > 0:
            heights = [self._painter.height(row) for row in self.rows]
        else:  # It has no size yet.
            heights = [1] * len(self.rows)
        self._starts = [0, *itertools.accumulate(heights)]
        self._painted = {}
        self.virtual_size = Size(max(0, self._width), self._starts[-1])

    def on_resize(self) -> None:
        if self.size.width - self.styles.scrollbar_size_vertical != self._width:
            index = self.index
            self._lay_out()
            self._place(0, top=0)
            self.go_to(index)
        elif self._cursor >= self._top + self._height:
            self._place(self._cursor, top=self._cursor + 1 - self._height)

    def _place(self, cursor: int, top: int) -> None:
        top = max(0, min(top, self._starts[-1] - self._height))
        self.scroll_to(y=top, animate=False, force=True, immediate=True)
        self._cursor = max(0, min(cursor, self._starts[-1] - 1))
        self.refresh()
        self.post_message(self.Moved())

    def watch_scroll_y(self, old_value: float, new_value: float) -> None:
        """The wheel takes the cursor along, so that keys act on what is in view."""
        super().watch_scroll_y(old_value, new_value)
        cursor = max(self._top, min(self._cursor, self._top + self._height - 1))
        if cursor != self._cursor:
            self._cursor = cursor
            self.post_message(self.Moved())

    def action_step(self, direction: int) -> None:
        if not self._has_cursor:
            self._place(self._cursor, top=self._top + direction)
            return
        line = self._starts[max(0, min(self.index + direction, len(self.rows)))]
        if abs(line - self._cursor) > _TALL:
            line = self._cursor + direction
        margin = min(_MARGIN, self._height // 3)
        top = max(min(self._top, line - margin), line + margin + 1 - self._height)
        self._place(line, top)

    def action_turn(self, direction: int) -> None:
        distance = direction * max(1, self._height - 2)
        self._place(self._cursor + distance, top=self._top + distance)

    def action_jump(self, end: int) -> None:
        self._place(self._starts[end], top=self._starts[end])

    def on_click(self, event: events.Click) -> None:
        line = self._top + event.y
        if line < self._starts[-1]:
            self._place(line, self._top)
            self.post_message(self.Clicked(twice=event.chain > 1))

    def render_line(self, y: int) -> Strip:
        line, width = self._top + y, max(0, self._width)
        if line >= self._starts[-1]:
            return Strip.blank(width, self.rich_style)
        index = self._index_at(line)
        row = self.rows[index]
        if index not in self._painted:
            self._painted[index] = self._painter.lines(row)
        text = self._painted[index][line - self._starts[index]]
        style = self.rich_style + self._painter.background(row)
        if line == self._cursor and self._has_cursor:
            text = Text.assemble(_MARK, text[1:])  # Each gutter starts blank.
            text.stylize(_MARKED_GUTTER, 0, self._painter.gutter)
            style += self._palette.cursor_line
        strip = Strip(text.render(self.app.console)).apply_style(style)
        return strip.adjust_cell_length(width, style)
