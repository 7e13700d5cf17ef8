"""What a text says about the values in it."""

import bisect
import re

from gates.pii import columns, keywords
from gates.pii.keywords import REACH

# A keyword before an array or a YAML sequence is about all of its items.
_ITEM = r"""(?:(?:new )?[\w.]++\()?["']?"""
_FIRST_ITEM = rf"(?:[\[{{(]\s*+|\n\s*+- ){_ITEM}\Z"
_NEXT_ITEM = rf"""["')L]*+,?(?:[ \t]*+(?:#|//|--)[^\n]*+)?\s*+(?:- )?{_ITEM}"""


class Context:
    """Each answer is worked out when first asked for, since most texts hold nothing to ask about."""

    def __init__(self, text: str, shape: str, is_table: bool, wary: bool) -> None:
        self.text, self.shape, self.is_table, self.wary = text, shape, is_table, wary
        self._keywords: dict[str, list[int]] = {}
        self._cells: dict[str, list[columns.Span]] = {}
        self._list_ends: dict[str, int] = {}

    def mentions(self, kind: str) -> list[int]:
        if kind not in self._keywords:
            self._keywords[kind] = sorted(
                keywords.positions(kind, self.text, self.shape)
            )
        return self._keywords[kind]

    def _columns(self, kind: str) -> list[columns.Span]:
        if kind not in self._cells:
            self._cells[kind] = columns.cells(
                kind, self.text, self.shape, self.mentions(kind), self.is_table
            )
        return self._cells[kind]

    def regions(self, kind: str) -> list[columns.Span]:
        """Where a value of a kind that needs a label can be."""
        if not self.mentions(kind):
            return []
        if self.wary:
            return [(0, len(self.text))]
        near = [
            (max(0, position - REACH), position + 8 * REACH)
            for position in self.mentions(kind)
        ]
        return columns.merged([*near, *self._columns(kind)])

    def _in_column(self, kind: str, position: int) -> bool:
        cells = self._columns(kind)
        index = bisect.bisect(cells, (position + 1, 0))
        return index > 0 and position < cells[index - 1][1]

    def _beside_keyword(self, kind: str, start: int, end: int) -> bool:
        mentions = self.mentions(kind)
        if bisect.bisect(mentions, start - REACH) == bisect.bisect(
            mentions, end + REACH
        ):
            return False
        before = self.text[max(0, start - REACH) : start]
        if (
            self.is_table
        ):  # The header, and the cell to the left, are about other cells.
            before = re.split(r"[\n,;\t]", before)[-1]
        return keywords.introduces(kind, before) or keywords.follows(
            kind, self.text[end : end + REACH]
        )

    def _continues_list(self, kind: str, start: int) -> bool:
        last = self._list_ends.get(kind)
        return (
            last is not None
            and start - last < REACH
            and bool(re.fullmatch(_NEXT_ITEM, self.text[last:start]))
        )

    def labels(self, kind: str, start: int, end: int) -> bool:
        """Whether the value here is said to be of this kind. Ask from left to right."""
        if not self.mentions(kind):
            return False
        if self.wary or self._in_column(kind, start):
            return True
        if self._continues_list(kind, start):
            self._list_ends[kind] = end
            return True
        if not self._beside_keyword(kind, start, end):
            return False
        if re.search(_FIRST_ITEM, self.text[max(0, start - REACH) : start]):
            self._list_ends[kind] = end
        return True
