"""The widget that lists the files, with the person's progress."""

import posixpath
from collections import Counter
from typing import ClassVar

from rich.cells import cell_len
from rich.text import Text
from textual import events
from textual.binding import Binding, BindingType
from textual.geometry import Region, Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip

from gates.screen.files import ADDED, DELETED, File
from gates.screen.palette import BOLD, DIM, GREEN, PLAIN, RED, REVERSED, Palette
from gates.screen.reading import OVERVIEW
from gates.screen.visible import shown
from gates.screen.visit import Visit

_STATUS_STYLES = {ADDED: GREEN, DELETED: RED}


def end_of(text: str, width: int) -> str:
    """As much of its end as fits, for a path."""
    if cell_len(text) <= width:
        return text
    text = text[-max(1, width) :]
    while text and cell_len(text) >= width:
        text = text[1:]
    return "\u2026" + text


class FileList(ScrollView, inherit_bindings=False, can_focus=True):
    DEFAULT_CSS = "FileList { overflow-x: hidden; overflow-y: auto; }"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("down,j", "step(1)"),
        Binding("up,k", "step(-1)"),
        Binding("pagedown", "step(20)"),
        Binding("pageup", "step(-20)"),
        Binding("home,g", "step(-1000000)"),
        Binding("end,G", "step(1000000)"),
        Binding("enter,escape", "screen.leave_files"),
    ]

    class Chosen(Message):
        def __init__(self, page: int, by_mouse: bool) -> None:
            super().__init__()
            self.page = page
            self.by_mouse = by_mouse

    def __init__(self, visit: Visit, palette: Palette) -> None:
        super().__init__()
        self._visit = visit
        self._palette = palette
        self._files: list[File] = []
        self._lines: list[int | str] = []  # a page, or the folder of those that follow
        self._notes = Counter[str]()
        self._page = OVERVIEW

    def update(self, page: int) -> None:
        if self._files is not self._visit.comparison.files:
            self._files = self._visit.comparison.files
            self._lay_out()
        self._page = page
        self._notes = Counter(note.path for note in self._visit.notes())
        self.refresh()
        self.call_after_refresh(self._scroll_to_page)

    def _scroll_to_page(self) -> None:
        line = self._lines.index(self._page)
        around = Region(0, max(0, line - 2), 1, 5)
        self.scroll_to_region(around, animate=False, immediate=True)

    def _lay_out(self) -> None:
        self._lines = [OVERVIEW]
        last_folder = ""
        for page, file in enumerate(self._files):
            folder = posixpath.dirname(file.path)
            if folder != last_folder:
                self._lines.append(f"{folder or '.'}/")
            self._lines.append(page)
            last_folder = folder
        self.virtual_size = Size(1, len(self._lines))

    def action_step(self, distance: int) -> None:
        self._page = max(OVERVIEW, min(self._page + distance, len(self._files) - 1))
        self.post_message(self.Chosen(self._page, by_mouse=False))

    def on_click(self, event: events.Click) -> None:
        at = self.scroll_offset.y + event.y
        line = self._lines[at] if at < len(self._lines) else None
        if isinstance(line, int):
            self.post_message(self.Chosen(line, by_mouse=True))

    def _file_line(self, file: File, width: int) -> Text:
        is_read = self._visit.is_read(file)
        notes = f" \u25cf{self._notes[file.path]}" if self._notes[file.path] else ""
        name = end_of(shown(posixpath.basename(file.path)), width - 5 - len(notes))
        return Text.assemble(
            (" \u2713 " if is_read else "   ", GREEN),
            (f"{file.status} ", _STATUS_STYLES.get(file.status, DIM)),
            (name, DIM if is_read else PLAIN),
            (notes, self._palette.warning),
        )

    def render_line(self, y: int) -> Strip:
        at, width = self.scroll_offset.y + y, self.scrollable_content_region.width
        if at >= len(self._lines):
            return Strip.blank(width, self.rich_style)
        line = self._lines[at]
        if isinstance(line, str):
            text = Text.assemble((" " + end_of(shown(line), width - 1), DIM))
        elif line == OVERVIEW:
            text = Text(" Overview")
        else:
            text = self._file_line(self._files[line], width)
        style = self.rich_style
        if line == self._page:
            text, style = Text(text.plain), style + BOLD + REVERSED
        strip = Strip(text.render(self.app.console)).apply_style(style)
        return strip.adjust_cell_length(width, style)
