"""Text as it can safely be shown: nothing in it is hidden, and nothing acts."""

import re
import unicodedata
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
_WORD = re.compile(r"[^\W\d]+")
# The Cyrillic and Greek letters that most fonts draw as they draw a Latin one
_LIKE_LATIN = (
    "\u0405\u0406\u0408\u0410\u0412\u0415\u041a\u041c\u041d\u041e\u0420\u0421\u0422"
    "\u0425\u0430\u0435\u043e\u0440\u0441\u0443\u0445\u0455\u0456\u0458\u04bb\u04cf"
    "\u0501\u051b\u051d\u0391\u0392\u0395\u0396\u0397\u0399\u039a\u039c\u039d\u039f"
    "\u03a1\u03a4\u03a5\u03a7\u03bf"
)


class Visible(NamedTuple):
    text: str
    spelled_out: tuple[Span, ...] = ()  # where hidden characters were


def _is_hidden(text: str, at: int) -> bool:
    char = text[at]
    if char == _EMOJI_FORM and at > 0:  # One, after a symbol, is how emoji are written.
        before = text[at - 1]
        return before.isascii() or before.isalpha() or bool(_IS_BLANK.match(before))
    return not char.isprintable() or bool(_IS_BLANK.match(char))


def _looks_latin(char: str) -> bool:
    """Fullwidth and mathematical letters are Latin ones in another font."""
    is_restyled = unicodedata.decomposition(char).startswith(("<wide>", "<font>"))
    if is_restyled:
        return unicodedata.normalize("NFKC", char).isascii()
    return char.isascii() or char in _LIKE_LATIN


def _disguised(text: str) -> set[int]:
    """Where the words are that look Latin, and are so only in part."""
    positions: set[int] = set()
    for match in _WORD.finditer(text):
        word = match[0]
        if word.isascii() or not re.search("[A-Za-z]", word):
            continue
        if all(map(_looks_latin, word)):
            positions.update(range(*match.span()))
    return positions


def visible(text: str) -> Visible:
    """A line. Tabs become spaces, and a closing carriage return becomes ^M."""
    if text.isascii() and text.isprintable():
        return Visible(text)
    ending = "^M" if text.endswith("\r") else ""
    text = text.removesuffix("\r").replace("\t", " " * TAB_WIDTH)
    pieces, spans = [], []
    copied = growth = 0
    disguised = set() if text.isascii() else _disguised(text)
    for match in _UNUSUAL.finditer(text):
        at = match.start()
        if at in disguised or _is_hidden(text, at):
            spelling = ascii(match[0])[1:-1]
            pieces += [text[copied:at], spelling]
            spans.append((at + growth, at + growth + len(spelling)))
            copied, growth = at + 1, growth + len(spelling) - 1
    return Visible("".join(pieces) + text[copied:] + ending, tuple(spans))


def shown(text: str) -> str:
    return visible(text).text


def with_spaces_drawn(text: str) -> str:
    return text.replace(" ", "\u00b7").replace("\t", "\u2192".ljust(TAB_WIDTH))
