"""Whether a text says what a value is: beside it, over its list or atop its column."""

import re

from gates.pii import keywords, literals, sql, tables
from gates.pii.keywords import REACH
from gates.pii.spans import Span, holds_any, is_inside, merged

# A keyword before an array or a YAML sequence is about all of its items.
_ITEM = r"""(?:(?:new )?[\w.]++\()?["']?"""
_FIRST_ITEM = rf"(?:[\[{{(]\s*+|\n\s*+- ){_ITEM}\Z"
_NEXT_ITEM = rf"""["')L]*+,?(?:[ \t]*+(?:#|//|--)[^\n]*+)?\s*+(?:- )?{_ITEM}"""
_SHAPE = bytes.maketrans(
    b"123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ", b"000000000abcdefghijklmnopqrstuvwxyz"
)


class LabelledText:
    """Each answer is worked out when first asked for: most texts raise no question.

    `shape` is the text in lower case with every digit a zero, which gives patterns a
    literal start to search for. When `eager`, a keyword anywhere labels every value.
    """

    def __init__(self, text: str, is_table: bool, eager: bool) -> None:
        self.text = text
        self.shape = (
            text.encode("latin-1", "replace").translate(_SHAPE).decode("latin-1")
        )
        self.is_table = is_table
        self.eager = eager
        self._mentions: dict[str, list[int]] = {}
        self._cells: dict[str, list[Span]] = {}
        self._list_ends: dict[str, int] = {}

    def mentions(self, kind: str) -> list[int]:
        """Where the kind's keywords are, in order."""
        if kind not in self._mentions:
            found = keywords.positions(kind, self.text, self.shape)
            self._mentions[kind] = sorted(found)
        return self._mentions[kind]

    def regions(self, kind: str) -> list[Span]:
        """Where a value of a kind that needs a label can be."""
        mentions = self.mentions(kind)
        if not mentions:
            return []
        if self.eager:
            return [(0, len(self.text))]
        near = [(max(0, at - REACH), at + 8 * REACH) for at in mentions]
        return merged([*near, *self._labelled_cells(kind)])

    def labels(self, kind: str, start: int, end: int) -> bool:
        """Whether the value here is said to be of this kind. Ask from left to right."""
        if not self.mentions(kind):
            return False
        if self.eager or is_inside(start, self._labelled_cells(kind)):
            return True
        if self._continues_list(kind, start):
            self._list_ends[kind] = end
            return True
        if not self._is_beside_keyword(kind, start, end):
            return False
        if re.search(_FIRST_ITEM, self.text[max(0, start - REACH) : start]):
            self._list_ends[kind] = end
        return True

    def _labelled_cells(self, kind: str) -> list[Span]:
        if kind not in self._cells:
            self._cells[kind] = merged(self._find_cells(kind))
        return self._cells[kind]

    def _find_cells(self, kind: str) -> list[Span]:
        text, mentions = self.text, self.mentions(kind)
        header_end = 0
        cells: list[Span] = []
        if self.is_table:
            header_end, cells = tables.in_table_file(kind, text)
        elif kind != keywords.OTHER:  # These are too loose to lower a risk.
            cells += literals.in_bracketed_rows(kind, text, mentions)
            cells += literals.in_named_collections(text, mentions)
        cells += tables.in_embedded_tables(kind, text, mentions, header_end)
        if "value" in self.shape or "from stdin" in self.shape:
            cells += sql.in_statements(kind, text)
        return cells

    def _text_before(self, start: int) -> str:
        before = self.text[max(0, start - REACH) : start]
        if self.is_table:  # The header and the cell to the left are about other cells.
            return re.split(r"[\n,;\t]", before)[-1]
        return before

    def _is_beside_keyword(self, kind: str, start: int, end: int) -> bool:
        if not holds_any((start - REACH + 1, end + REACH + 1), self.mentions(kind)):
            return False
        if keywords.introduces(kind, self._text_before(start)):
            return True
        return keywords.follows(kind, self.text[end : end + REACH])

    def _continues_list(self, kind: str, start: int) -> bool:
        last = self._list_ends.get(kind)
        if last is None or start - last >= REACH:
            return False
        return re.fullmatch(_NEXT_ITEM, self.text[last:start]) is not None
