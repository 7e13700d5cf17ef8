"""Syntax colours, worked out only for the part of a file that is looked at."""

import functools
import posixpath
from collections.abc import Iterator, Sequence
from typing import Any

from pygments import lexers  # type: ignore[import-untyped,unused-ignore]
from rich.style import Style
from rich.text import Span

from gates.screen.palette import BLUE, CYAN, MAGENTA, Palette
from gates.screen.visible import shown

# A block that starts inside a long string is coloured wrongly, so most files are one.
_FIRST_BLOCK = 800
_LATER_BLOCKS = 100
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
        self._blocks: dict[int, Iterator[tuple[int, list[Span]]]] = {}

    def _coloured(self, start: int, size: int) -> Iterator[tuple[int, list[Span]]]:
        """Each line's index and spans. It reads no further than it is asked to."""
        block = [shown(line[:_LONGEST_LINE]) for line in self._lines[start:][:size]]
        index, column = start, 0
        spans: list[Span] = []
        for token, text in _lexer(self._language).get_tokens("\n".join(block) + "\n"):
            style = _style(token, self._palette.is_light)
            for number, piece in enumerate(text.split("\n")):
                if number:
                    yield index, spans
                    index, column, spans = index + 1, 0, []
                if style and piece:
                    spans.append(Span(column, column + len(piece), style))
                column += len(piece)

    def _colour_up_to(self, index: int) -> None:
        start, size = 0, _FIRST_BLOCK
        if index >= _FIRST_BLOCK:
            start, size = index - index % _LATER_BLOCKS, _LATER_BLOCKS
        if start not in self._blocks:
            self._blocks[start] = self._coloured(start, size)
        for done, spans in self._blocks[start]:
            self._spans[done] = spans
            if done == index:
                return

    def spans(self, number: int, text: str) -> list[Span]:
        """For the line with this number, if it has this text."""
        index = number - 1
        if not self._language or self._lines[index:number] != [text]:
            return []
        if index not in self._spans:
            self._colour_up_to(index)
        return self._spans.get(index, [])
