"""Finding values. A number's form makes it a candidate; its digits and the words around it decide."""

import re
import time
from collections import Counter
from collections.abc import Callable, Iterator
from typing import NamedTuple

from gates.pii import numbers
from gates.pii.columns import Span
from gates.pii.context import Context
from gates.pii.keywords import CARD, DOB, EIN, SSN

MOST_ON_A_LINE = 1000
_LONGEST = 100  # no match is longer
# Patterns run on a text's shape: lower case, and every digit a zero. That gives them a literal start to search for.
_SHAPE = bytes.maketrans(
    b"123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ", b"000000000abcdefghijklmnopqrstuvwxyz"
)
_NUMBER = r"""(?x)
    00 (?: (?<![0a-z]00) (?<!0\.00)                                     # not inside a word or a fraction,
         | (?<=\\[nt]00) | (?<=(?:%0[0a-f]|ssn|ein)00) )                # but after an escape or a keyword
    (?: 0 ([-. _]) 00 \1 0000                                           # SSN
      | -0{7}                                                           # EIN
      | 0{7} | 0{11,17}                                                 # any kind, bare
      | 00 ([-. _]) (?: 0000 \2 0000 \2 0000 (?!(?:\2 0000){2}) (?:\2 000)? | 0{6} \2 0{4,5} )   # card, in groups
    ) (?=l?(?![0a-z])) (?!\.00)"""
_NUMBER_OR_GLUED = (
    _NUMBER + "| (?<!0) (?: 000-00-0000 | 00-0{7} | 0{13,19} ) (?!0)"
)  # gates: allow-pii
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}+\.?"
_DAY = r"00?(?:st|nd|rd|th)?"
_FIELD = r"\W{1,24}+(?:day|month|year)\W{1,4}+"
_DATE = (
    rf"(?<![0a-z])(?<!0[-./])(?:0000([-./])00?\1(?:00?)|00?([-./])00?\2(?:0000|00)|0{{8}}"
    rf"|{_DAY}(?: of |[-/ ]?){_MONTH},?[-/ ]?(?:0000|00)|{_MONTH}[-/ ]{_DAY},?[-/ ]0000|0000[-/ ]{_MONTH}[-/ ]00?"
    rf"""|0000, ?(?:(?:month|calendar)\W{{1,3}})?(?:00?|{_MONTH}), ?(?:day\W{{1,3}})?00?"""
    rf"|0000{_FIELD}00?{_FIELD}00?|00?{_FIELD}00?{_FIELD}0000)(?![0a-su-z]|[-./]0)"
)
_LOOK_ALIKES = dict.fromkeys(
    "\u2010\u2011\u2012\u2013\u2014\u2212", "-"
) | dict.fromkeys("\xa0\u2009\u202f", " ")
_TAXPAYERS = (
    (SSN, "000-00-0000", numbers.is_ssn),
    (EIN, "00-0000000", numbers.is_ein),
)  # gates: allow-pii
_NOT_A_CARD = r"(?i:id|seed|hash|time|stamp|ts|nonce|serial|max|min|size|key|sum|version|offset|us|ns)s?\W{1,6}\Z"


class Value(NamedTuple):
    start: int
    end: int
    kind: str
    text: str
    fake: bool

    @property
    def digits(self) -> str:
        return _digits(self.text)

    @property
    def masked(self) -> str:
        shown = 0 if self.kind == DOB else 4
        cut = len(self.text) - shown
        return (
            re.sub(r"\w", "*", " ".join(self.text[:cut].split("\n"))) + self.text[cut:]
        )


def _digits(text: str) -> str:
    return text.replace("-", "").replace(" ", "").replace(".", "").replace("_", "")


def _stands_alone(text: str, start: int, end: int, kind: str = CARD) -> bool:
    """Not part of a longer code or a sum; nor of a URL or file name, unless it has an SSN's rare form."""
    before, after = text[max(0, start - 2) : start], text[end : end + 2]
    if kind == SSN:
        return not re.search(r"\w-\Z|\d[_/.:]\Z", before) and not re.match(
            r"-\w|[_/.:]\d", after
        )
    return not re.search(r"[-_/.+*^%#$@~]\Z|\d:\Z", before) and not re.match(
        r"[-_/.+*^@:]\w|[_/%]", after
    )


def _in_longer_run(shape: str, start: int, end: int) -> bool:
    """`1234 5678 9012 3456` among more groups like it."""
    separator = shape[start:end].strip("0")[0]
    return shape.endswith("0000" + separator, 0, start) or shape.startswith(
        separator + "0000", end
    )


def _among_other_numbers(context: Context, start: int, end: int) -> bool:
    """One in ten long numbers passes the Luhn check, so a card that is alone among them is chance."""
    near = (
        context.text[max(0, start - 600) : start] + " " + context.text[end : end + 600]
    )
    others = re.findall(r"[0-9](?<![\w.].)[0-9]{12,18}+(?![\d.])", near)[:12]
    return len(others) > 1 and 2 * sum(map(numbers.is_card, others)) < len(others)


def _needs_no_label(context: Context, start: int, end: int) -> bool:
    separators = context.shape[start:end].replace("0", "")
    if not _stands_alone(context.text, start, end) or separators.strip(" -"):
        return False
    if separators:
        return not _in_longer_run(context.shape, start, end)
    if end - start not in (14, 15, 16) or re.search(
        _NOT_A_CARD, context.text[max(0, start - 24) : start]
    ):
        return False
    return not _among_other_numbers(context, start, end)


def _card(context: Context, start: int, end: int) -> Value | None:
    text = context.text[start:end]
    digits = _digits(text)
    if not numbers.is_card(digits):  # A fifth group may be the security code.
        return _card(context, start, end - 4) if len(text) == 23 else None
    if (
        context.wary
        or _needs_no_label(context, start, end)
        or context.labels(CARD, start, end)
    ):
        return Value(start, end, CARD, text, numbers.is_filler(digits))
    return None


def _taxpayer(context: Context, start: int, end: int) -> Value | None:
    """Dashes say which kind nine digits are. Without them a keyword must."""
    text, shape = context.text[start:end], context.shape[start:end]
    for kind, dashed, is_valid in _TAXPAYERS:
        if len(shape) not in (9, len(dashed)) or (
            shape != dashed and not context.mentions(kind)
        ):
            continue
        digits = _digits(text)
        valid = is_valid(digits)
        plain = shape == dashed and (
            context.wary or (valid and _stands_alone(context.text, start, end, kind))
        )
        if plain or ((valid or shape == dashed) and context.labels(kind, start, end)):
            return Value(start, end, kind, text, not valid or numbers.is_filler(digits))
    return None


def _number(context: Context, start: int, end: int) -> Value | None:
    return (_card if end - start > 11 else _taxpayer)(context, start, end)


def _readings(text: str) -> Iterator[tuple[int, ...]]:
    """Each (year, month, day) that a date could mean."""
    parts = re.findall(r"\d+", text)
    if len(parts) == 1:
        yield int(text[:4]), int(text[4:6]), int(text[6:])
        parts = [text[:2], text[2:4], text[4:]]
    elif len(parts) == 2:  # The month has a name, and only January matters.
        parts.insert(1, "1" if "jan" in text.lower() else "2")
    first, second, third = map(int, parts)
    if len(parts[0]) == 4:
        yield first, second, third
    else:
        year = third + 1900 * (len(parts[2]) == 2)
        yield from ((year, first, second), (year, second, first))


def _birth_date(context: Context, start: int, end: int) -> Value | None:
    text, this_year = context.text[start:end], time.gmtime().tm_year
    dates = [
        (y, m, d)
        for y, m, d in _readings(text)
        if 1900 <= y <= this_year and m <= 12 and 0 < d <= 31
    ]
    if not dates or not context.labels(DOB, start, end):
        return None
    year, month, day = dates[0]
    return Value(
        start,
        end,
        DOB,
        text,
        (month, day) == (1, 1) and year in (1900, 1901, 1970, 2000),
    )


def _search(
    context: Context,
    pattern: str,
    regions: list[Span],
    read: Callable[[Context, int, int], Value | None],
) -> Iterator[Value]:
    """A line with very many real values is left there: the rest of it could not change the outcome."""
    position = line_end = 0
    on_line = Counter[bool]()
    for left, right in regions:
        search, position = re.compile(pattern).search, max(position, left)
        while (
            match := search(context.shape, position, right + _LONGEST)
        ) and match.start() < right:
            value = read(context, *match.span())
            position = (
                value.end if value else match.start() + 2
            )  # A card may start in a group of what was none.
            if not value:
                continue
            if position > line_end:
                line_end = context.text.find("\n", position) % (len(context.text) + 1)
                on_line.clear()
            on_line[value.fake] += 1
            if on_line[value.fake] <= MOST_ON_A_LINE or context.wary:
                yield value
            elif not value.fake:
                position = line_end


def find_values(text: str, is_table: bool = False, wary: bool = False) -> list[Value]:
    """In order, none overlapping. When `wary`, a keyword anywhere in the text counts, and boundaries do not."""
    if not text.isascii():  # A word processor's dashes and spaces
        for odd, usual in _LOOK_ALIKES.items():
            text = text.replace(odd, usual)
    shape = text.encode("latin-1", "replace").translate(_SHAPE).decode("latin-1")
    context = Context(text, shape, is_table, wary)
    everywhere = [(0, len(text))] if "0000" in shape else []
    found = [
        *_search(context, _NUMBER_OR_GLUED if wary else _NUMBER, everywhere, _number)
    ]
    found = sorted(
        [*found, *_search(context, _DATE, context.regions(DOB), _birth_date)]
    )
    return [
        value
        for index, value in enumerate(found)
        if not index or value.start >= found[index - 1].end
    ]
