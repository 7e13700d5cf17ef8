"""The cases of a test: the rows of a table that it runs through."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from gates.change.kind_names import words as word_set
from gates.change.weakened_tests import skips
from gates.change.weakened_tests.words import (
    OPENERS,
    TRUE,
    Words,
    closing,
    find,
    is_name,
    is_string,
    last_bracket,
    name_parts,
    split,
    unwrap,
    values,
)

# Follows a name to what was assigned to it.
Resolver = Callable[[Words], Words]

_TABLE_ATTRIBUTES = word_set("""
    CsvSource EnumSource TestParameters ValueSource each expand fixture parametrize
    params values Test""")
_ROW_ATTRIBUTES = word_set(
    "DataRow InlineData TestCase TestWith case example test_case"
)
_LOOP_METHODS = word_set("each each_pair each_with_index forEach for_each")
_VIEWS = word_set("entries enumerate into_iter items iter stream values")
# What names a case, or marks it, and is no part of it.
_LABELS = word_set("desc description id ids label marks msg name Name reason title")
_OPTIONS = word_set("autouse indirect scope")
_RESULTS = word_set("""
    code err error exp expect expected ok out output result should status throws valid
    want wanted""")
_SKIP_FIELDS = word_set("skip Skip disabled todo pending")


class Row(NamedTuple):
    values: Words
    words: Words
    is_skipped: bool

    @property
    def expected(self) -> Words:
        """The fields that are named so, or else all values but the first, the input."""
        keyed = (one for one in _fields(self.words) if one[1:2] == (":",))
        named = [one for one in keyed if not _RESULTS.isdisjoint(name_parts(one[0]))]
        if named:
            return tuple(value for field in named for value in values(field[1:]))
        if len(self.values) == 1:  # It may be a line of CSV.
            return tuple(re.split("[,|]", self.values[0])[1:])
        fields = [one for one in _fields(self.words)[1:] if not _is_label(one)]
        if len(fields) < 2 or self.words[0] not in OPENERS:
            return self.values[1:]
        return tuple(value for field in fields[1:] for value in values(field))

    @property
    def shown(self) -> str:
        return ", ".join(value.removeprefix('"') for value in self.values)


def _fields(row: Words) -> list[Words]:
    opener = last_bracket(row)
    if opener is None or (opener and not is_name(row[0]) and row[opener - 1] != ":"):
        return [row]
    return [row[: opener + 1], *split(row[opener + 1 : -1])]


def _is_label(field: Words) -> bool:
    return len(field) > 2 and field[0] in _LABELS and field[1] in (":", "=")


def _row(words: Words) -> Row:
    fields = [field for field in _fields(words) if field]
    kept = tuple(
        word for field in fields if not _is_label(field) for word in (*field, ",")
    )
    by_field = any(f[0] in _SKIP_FIELDS and f[2:] == (TRUE,) for f in fields)
    by_mark = "mark" in words and any(skips.in_statement(words, 0))
    return Row(values(kept) or tuple(filter(is_name, kept)), words, by_field or by_mark)


def _without_views(words: Words) -> Words:
    """`&cases`, `cases.items()` and `enumerate(cases)` all stand for `cases`."""
    while True:
        words = unwrap(words[1:] if words[:1] == ("&",) else words)
        opener = last_bracket(words)
        if words[-2:] == ("as", "const"):
            words = words[:-2]
        elif not opener or words[opener - 1] not in _VIEWS:
            return words
        else:
            words = words[opener + 1 : -1] or words[: max(0, opener - 2)]


def rows_of(table: Words, resolve: Resolver) -> list[Row]:
    table = _without_views(resolve(_without_views(table)))
    parts = split(table, ("+",))
    if len(parts) > 1:
        return [row for part in parts for row in _literal_rows(resolve(part))]
    return _literal_rows(table)


def _literal_rows(table: Words) -> list[Row]:
    if len(table) == 1 and is_string(table[0]):  # a table in a text block
        lines = [line for line in table[0][1:].split("\n") if line]
        cells = [line.replace("|", ",").split(",") for line in lines]
        return [_row(tuple(f'"{cell.strip()}' for cell in row)) for row in cells]
    opener = last_bracket(table)
    if opener is None:
        return []
    is_call = table[opener] == "(" and opener > 0
    if is_call and not table[opener - 1].lower().endswith(("of", "list")):
        return []
    return [_row(words) for words in split(table[opener + 1 : -1])]


def is_table(attribute: Words) -> bool:
    opener = attribute.index("(") if "(" in attribute else 0
    return opener > 0 and attribute[opener - 1] in _TABLE_ATTRIBUTES - {"Test"}


def in_attribute(words: Words, resolve: Resolver) -> Iterator[Row]:
    if "(" not in words:
        return
    opener = words.index("(")
    inside = words[opener + 1 : closing(words, opener)]
    if not _ROW_ATTRIBUTES.isdisjoint(words[:opener]):
        yield _row(("(", *inside, ")"))
    elif words[opener - 1] in _TABLE_ATTRIBUTES:
        arguments = split(inside)
        for argument in (
            arguments[1:] if words[opener - 1] == "parametrize" else arguments
        ):
            if not _is_label(argument) and argument[0] not in _OPTIONS:
                has_keyword = argument[1:2] in (("=",), (":",))
                table = argument[2:] if has_keyword else argument
                is_text = bool(table) and is_string(table[0])
                if words[opener - 1] == "CsvSource" or not is_text:
                    yield from rows_of(table, resolve)


def looped_over(words: Words) -> Words:
    """The table of a loop, or of `it.each(...)`. Empty for any other statement."""
    if words[0] in ("for", "foreach"):
        head = unwrap((words[:-2] if words[-2:] == ("{", "}") else words)[1:])
        at = find(head, ("in", "of", "range", ":"))
        if at is not None:
            return head[at + 1 :]
        return head[: find(head, ("as",)) or 0]
    at = find(words, (*_LOOP_METHODS, "for"))
    if not at or words[at - 1] != "." or at == len(words) - 1:
        return ()
    if words[0] not in ("it", "test", "describe"):
        return words[: at - 1]
    if is_string(words[at + 1]):
        return words[at + 1 : at + 2]
    opener = find(words[at:], ("(",))
    return words[at + opener + 1 : closing(words, at + opener)] if opener else ()


def turns(words: Words) -> int | None:
    """Of a loop that counts up to a number."""
    if words[0] not in ("for", "while") and words[1:3] != (".", "times"):
        return None
    is_counting = not {"range", "<", "<=", "times"}.isdisjoint(
        words
    ) or ".." in "".join(words)
    numbers = [int(word) for word in words if word.isdecimal() and len(word) < 12]
    return max(numbers) if is_counting and numbers and "[" not in words else None


def provided(words: Words, resolve: Resolver) -> list[Row]:
    """The rows that one statement of a data provider gives."""
    if words[0] == "return":
        return rows_of(words[1:], resolve)
    return [_row(words[1:])] if words[0] == "yield" and words[1:] else []
