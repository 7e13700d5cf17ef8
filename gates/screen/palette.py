"""Styles. They keep the terminal's own background and its sixteen colours.

No meaning rests on colour alone: there is always a sign, a word or an attribute too.
"""

import os
from typing import NamedTuple

from rich.style import Style

from gates.system.background import DARK, LIGHT, terminal_background

PLAIN = Style()
DIM = Style(dim=True)
BOLD = Style(bold=True)
REVERSED = Style(reverse=True)
GREEN = Style(color="green")
RED = Style(color="red")
BLUE = Style(color="blue")
CYAN = Style(color="cyan")
MAGENTA = Style(color="magenta")
SPELLED_OUT = Style(color="red", reverse=True, bold=True)


class Palette(NamedTuple):
    added: Style
    removed: Style
    added_word: Style
    removed_word: Style
    warning: Style
    accent: Style
    cursor_line: Style = Style(bold=True, dim=False, underline=True)
    is_light: bool = False
    has_syntax: bool = True

    def of_label(self, label: str) -> Style:
        colours = {"critical": RED, "important": self.warning, "minor": self.accent}
        return colours.get(label, MAGENTA)


# Tinted lines set their text's colour too, in case COLORFGBG is out of date.
ON_DARK = Palette(
    added=Style(bgcolor="#143220", color="#dde3e8"),
    removed=Style(bgcolor="#41161a", color="#dde3e8"),
    added_word=Style(bgcolor="#19782a", color="bright_white"),
    removed_word=Style(bgcolor="#96222a", color="bright_white"),
    warning=Style(color="yellow"),
    accent=CYAN,
    cursor_line=Style(bgcolor="#2a4470", color="#ffffff", bold=True),
)
ON_LIGHT = Palette(
    added=Style(bgcolor="#dcffe1", color="#1f2328"),
    removed=Style(bgcolor="#ffe4e4", color="#1f2328"),
    added_word=Style(bgcolor="#a0eeaa"),
    removed_word=Style(bgcolor="#ffb4b4"),
    warning=Style(color="#9a5b00"),
    accent=BLUE,
    cursor_line=Style(bgcolor="#c4dcff", color="#1f2328", bold=True),
    is_light=True,
)
# For a terminal with few colours, or one that does not tell its background
ON_ANY = Palette(GREEN, RED, REVERSED, REVERSED, MAGENTA, CYAN, has_syntax=False)
NO_COLOUR = Palette(BOLD, DIM, REVERSED, REVERSED, PLAIN, PLAIN, has_syntax=False)


def palette_for_terminal() -> Palette:
    if os.environ.get("NO_COLOR"):
        return NO_COLOUR
    terminal = os.environ.get("TERM", "")
    if "256" not in terminal and not os.environ.get("COLORTERM"):
        return ON_ANY
    return {DARK: ON_DARK, LIGHT: ON_LIGHT, None: ON_ANY}[terminal_background()]
