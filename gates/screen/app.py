"""The review screen as a program. Hooks never import it, since Textual is heavy."""

import os
from typing import ClassVar

from textual.app import App
from textual.binding import Binding, BindingType
from textual.screen import Screen

from gates.repo.git import Repo
from gates.review.report import Report
from gates.screen.assignment import Assignment
from gates.screen.palette import Palette, palette_for_terminal
from gates.screen.review_screen import ReviewScreen
from gates.screen.visit import Visit


class ReviewApp(App[Report]):
    TITLE = "gates review-record"
    ENABLE_COMMAND_PALETTE = False
    ALLOW_SELECT = False
    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+c", "quit", priority=True)]
    CSS = """
    * {
        scrollbar-size-vertical: 1;
        scrollbar-background: ansi_default;
        scrollbar-background-hover: ansi_default;
        scrollbar-background-active: ansi_default;
        scrollbar-color: ansi_bright_black;
    }
    .title { height: 1; text-style: bold reverse; }
    .message { height: auto; min-height: 1; padding: 0 1; }
    Editor > Vertical { background: ansi_default; }
    TextArea .text-area--cursor {
        text-style: reverse;
        color: ansi_default;
        background: ansi_default;
    }
    """

    def __init__(self, visit: Visit, palette: Palette) -> None:
        super().__init__(ansi_color=True)
        self._visit = visit
        self._palette = palette
        self.theme = "ansi-light" if palette.is_light else "ansi-dark"
        self.animation_level = "none"

    def get_default_screen(self) -> Screen[None]:
        return ReviewScreen(self._visit, self._palette)


def review_on_screen(repo: Repo, assignment: Assignment) -> Report | None:
    """None if the person leaves without signing."""
    if not os.environ.get("NO_COLOR"):  # Textual would heed an empty one.
        os.environ.pop("NO_COLOR", None)
    return ReviewApp(Visit(repo, assignment), palette_for_terminal()).run()
