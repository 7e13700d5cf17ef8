"""Syntax colours, worked out only for the part of a file that is looked at."""

import functools
import posixpath
from collections.abc import Sequence
from typing import Any

from pygments import lexers  # type: ignore[import-untyped,unused-ignore]
from rich.style import Style
from rich.text import Span

from gates.screen.palette import BLUE, CYAN, MAGENTA, Palette
from gates.screen.visible import shown

# A block that starts inside a long string is coloured wrongly, so most files are one.
_FIRST_BLOCK = 800
_LATER_BLOCKS = 200
_LONGEST_LINE = 500  # Some lexers take very long over a minified file.


@functools.cache
def _languages() -> dict[str, str]:
    """By file name or `*.extension`. Pygments' own search compiles every pattern."""
    by_name: dict[str, str] = {}
    for _, aliases, patterns, _ in lexers.get_all_lexers(plugins=False):
        for pattern in patterns if aliases else ():
            if pattern not in by_name or pattern.removeprefix("*.") in aliases:
                by_name[pattern] = aliases[0]
    return by_name


@functools.cache
def _lexer(language: str) -> Any:
    return lexers.get_lexer_by_name(language, stripnl=False)


@functools.cache
def _style(token: tuple[str, ...], is_light: bool) -> Style | None:
    if token[:1] == ("Comment",) or token == ("Literal", "String", "Doc"):
        return Style(color="#5f6a72" if is_light else "#98a2ab")
    if token[:1] == ("Keyword",) or token == ("Operator", "Word"):
        return MAGENTA if is_light else Style(color="bright_magenta")
    if token[:1] == ("Literal",):
        return BLUE if is_light else CYAN
    if token[:2] in (("Name", "Function"), ("Name", "Class"), ("Name", "Tag")):
        return Style(bold=True)
    return None


class Syntax:
    """For one side of one file."""

    def __init__(self, path: str, lines: Sequence[str], palette: Palette) -> None:
        name = posixpath.basename(path)
        pattern = "*" + posixpath.splitext(name)[1]
        self._language = _languages().get(name) or _languages().get(pattern)
        self._lines = lines
        self._palette = palette
        self._spans: dict[int, list[Span]] = {}

    def _colour_block(self, index: int) -> None:
        start, size = 0, _FIRST_BLOCK
        if index >= _FIRST_BLOCK:
            start, size = index - index % _LATER_BLOCKS, _LATER_BLOCKS
        block = [shown(line[:_LONGEST_LINE]) for line in self._lines[start:][:size]]
        spans: list[list[Span]] = [[] for _ in block]
        line = column = 0
        for token, text in _lexer(self._language).get_tokens("\n".join(block)):
            style = _style(token, self._palette.is_light)
            for number, piece in enumerate(text.split("\n")):
                if number:
                    line, column = line + 1, 0
                if style and piece:
                    spans[line].append(Span(column, column + len(piece), style))
                column += len(piece)
        self._spans.update(enumerate(spans, start))

    def spans(self, number: int, text: str) -> list[Span]:
        """For the line with this number, if it has this text."""
        index = number - 1
        if not self._language or self._lines[index:number] != [text]:
            return []
        if index not in self._spans:
            self._colour_block(index)
        return self._spans[index]
