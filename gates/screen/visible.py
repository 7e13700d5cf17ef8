"""Text as it can safely be shown: nothing in it is hidden, and nothing acts."""

import re
from typing import NamedTuple

Span = tuple[int, int]

TAB_WIDTH = 4
# Python calls these printable, but they draw nothing: fillers and variation selectors.
_BLANK = (
    "\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2800\u3164\uffa0"
    "\ufe00-\ufe0f\U000e0100-\U000e01ef"
)
_IS_BLANK = re.compile(f"[{_BLANK}]")
_UNUSUAL = re.compile(r"[^ -~]")
_EMOJI_FORM = "\ufe0f"


class Visible(NamedTuple):
    text: str
    spelled_out: tuple[Span, ...] = ()  # where hidden characters were


def _is_hidden(text: str, at: int) -> bool:
    char = text[at]
    if char == _EMOJI_FORM and at > 0:  # One, after a symbol, is how emoji are written.
        before = text[at - 1]
        return before.isascii() or before.isalpha() or bool(_IS_BLANK.match(before))
    return not char.isprintable() or bool(_IS_BLANK.match(char))


def visible(text: str) -> Visible:
    """A line. Tabs become spaces, and a closing carriage return becomes ^M."""
    if text.isascii() and text.isprintable():
        return Visible(text)
    ending = "^M" if text.endswith("\r") else ""
    text = text.removesuffix("\r").replace("\t", " " * TAB_WIDTH)
    pieces, spans = [], []
    copied = growth = 0
    for match in _UNUSUAL.finditer(text):
        at = match.start()
        if _is_hidden(text, at):
            spelling = ascii(match[0])[1:-1]
            pieces += [text[copied:at], spelling]
            spans.append((at + growth, at + growth + len(spelling)))
            copied, growth = at + 1, growth + len(spelling) - 1
    return Visible("".join(pieces) + text[copied:] + ending, tuple(spans))


def shown(text: str) -> str:
    return visible(text).text


def with_spaces_drawn(text: str) -> str:
    return text.replace(" ", "\u00b7").replace("\t", "\u2192".ljust(TAB_WIDTH))
