"""A file's text, and where its statements end once comments and strings are masked."""

import bisect
import functools
import itertools
import re
from collections.abc import Callable

from gates.change.weakened_tests.languages import Language

# Several times quicker than the cache inside `re`.
compiled: Callable[[str], re.Pattern[str]] = functools.lru_cache(256)(re.compile)

_GOES_ON_AFTER = frozenset(",=+-&|?.\\")
_GOES_ON_BEFORE = (
    "{",
    ".",
    "?",
    ":",
    "=>",
    "&&",
    "||",
    "else",
    "extends ",
    "implements ",
    "throws ",
    "where",
)


def _bracketed(depth: int) -> str:
    inner = f"|{_bracketed(depth - 1)}" if depth else ""
    return rf"[(\[{{](?:[^][(){{}}]++{inner})*+[)\]}}]"


# Far quicker than a walk over every bracket of a file.
_BRACKETED = _bracketed(8)


@functools.cache
def comments_and_strings(language: Language) -> re.Pattern[str]:
    # The look-ahead lets the search pass quickly over everything else.
    pattern = (
        rf"""(?=[#/"'`<@rR\n])(?:(?P<comment>{language.comment})|{language.string})"""
    )
    return re.compile(pattern, re.DOTALL)


def _mask(found: re.Match[str]) -> str:
    return (" " if found["comment"] else '"') * len(found[0])


class Source:
    def __init__(self, path: str, text: str, language: Language) -> None:
        self.path = path
        self.text = text
        self.language = language
        self._own_lines: dict[Source, dict[int, str]] = {}
        self._is_tangled = False  # It has brackets that `_BRACKETED` cannot follow.
        # As long as `text`. A comment is all spaces, and a string all quotes.
        self.masked = comments_and_strings(language).sub(_mask, text)

    @functools.cached_property
    def _closers(self) -> dict[int, int]:
        closers, waiting = {}, []
        for bracket in re.finditer(r"[][(){}]", self.masked):
            if bracket[0] in "([{":
                waiting.append(bracket.start())
            elif waiting:
                closers[waiting.pop()] = bracket.end()
        return closers

    @functools.cached_property
    def _lines(self) -> list[str]:
        return self.text.split("\n")

    @functools.cached_property
    def _line_starts(self) -> list[int]:
        lengths = (len(line) + 1 for line in self._lines)
        return list(itertools.accumulate(lengths, initial=0))[:-1]

    def line_at(self, position: int) -> int:
        return bisect.bisect_right(self._line_starts, position)

    def column(self, position: int) -> int:
        return position - self.masked.rfind("\n", 0, position) - 1

    def line_text(self, line: int) -> str:
        return self._lines[line - 1]

    def lines_not_in(self, other: "Source") -> dict[int, str]:
        """By number."""
        if other not in self._own_lines:
            known = {line.strip() for line in other._lines}
            numbered = enumerate(self._lines, 1)
            self._own_lines[other] = {
                n: ln for n, ln in numbered if ln.strip() not in known
            }
        return self._own_lines[other]

    def past_bracket(self, opener: int) -> int:
        if not self._is_tangled:
            found = compiled(_BRACKETED).match(self.masked, opener)
            if found:
                return found.end()
            self._is_tangled = True
        return self._closers.get(opener, len(self.text))

    def next_word(self, position: int, limit: int) -> int:
        """Past white space, comments and stray closers."""
        found = compiled(r"[^\s;,)}\]]").search(self.masked, position, limit)
        return found.start() if found else limit

    def statement_end(self, start: int, limit: int) -> int:
        """With all its blocks."""
        if self.language.indented:
            return self._end_by_indentation(start, limit)
        return self._end_by_brackets(start, limit)

    def _end_by_indentation(self, start: int, limit: int) -> int:
        indent = self.column(start)
        pattern = rf"\n[ \t]{{0,{indent}}}(?=[^\s)}}\].])(?!end\b)"
        found = compiled(pattern).search(self.masked, start, limit)
        return found.start() if found else limit

    def _end_by_brackets(self, start: int, limit: int) -> int:
        stops = compiled(r"[(\[{;]|\n\s*")
        position = start
        while position < limit:
            stop = stops.search(self.masked, position, limit)
            if stop is None:
                break
            if stop[0] in "([{":
                position = self.past_bracket(stop.start())
            elif stop[0] != ";" and self._goes_on(position, stop):
                position = stop.end()
            else:
                return stop.start()
        return limit

    def _goes_on(self, start: int, newline: re.Match[str]) -> bool:
        last = self.masked[start : newline.start()].rstrip()[-1:]
        if last in _GOES_ON_AFTER:
            return True
        return self.masked.startswith(_GOES_ON_BEFORE, newline.end())

    def blocks(self, start: int, end: int) -> list[tuple[int, int]]:
        """The inside of each outermost block of one statement."""
        if self.language.indented:
            opening = compiled(r"(?::|\bdo(?: *\|[^|\n]*\|)?)[ \t]*+\n")
            found = opening.search(self.masked, start, end)
            if self.language.bare_calls and self.masked.startswith(
                ("class ", "module ", "if ", "unless "), start
            ):
                found = compiled("\n").search(self.masked, start, end)
            return [(found.end() - 1, end)] if found else []
        spans = []
        opener = self.masked.find("{", start, end)
        while opener >= 0:
            past = min(self.past_bracket(opener), end)
            spans.append((opener + 1, past - 1))
            opener = self.masked.find("{", past, end)
        return spans
