"""Finding values. A form makes a candidate; its digits and the words around decide."""

import re
import time
from collections import Counter
from collections.abc import Callable, Iterator
from typing import NamedTuple

from gates.pii import numbers
from gates.pii.keywords import CARD, DOB, EIN, OTHER, SSN, spaced
from gates.pii.labels import LabelledText
from gates.pii.spans import Span, line_at

MOST_ON_A_LINE = 1000
_LONGEST_MATCH = 100
_FOUR_GROUPS = len("0000 0000 0000 0000")

# These run on a text's shape, where every digit is a zero.
_NUMBER = r"""(?x)
    00 (?: (?<![0a-z]00) (?<!0\.00)                       # not in a word or a fraction,
         | (?<=\\[nt]00) | (?<=(?:%0[0a-f]|ssn|ein)00) )  # but after an escape or label
    (?: 0 ([-. _]) 00 \1 0000                             # SSN
      | -0{7}                                             # EIN
      | 0{7} | 0{11,17}                                   # any kind, bare
      | 00 ([-. _])                                       # a card in groups
        (?! (?: 0000 \2 ){4} 0000 )                       # but not in a run of six
        (?: 0000 \2 0000 \2 (?: 0000 \2 0{1,3} | 0{1,7} )
          | 0000 \2 0{5} | 000 \2 000 \2 000 | 0{6} \2 0{3,5} )
    ) (?=l?(?![0a-z])) (?!\.00)"""
_DASHED_SSN = "000-00-0000"  # gates: allow-pii
_DASHED_EIN = "00-0000000"  # gates: allow-pii
_NUMBER_OR_GLUED = (
    rf"{_NUMBER} | (?<!0) (?: {_DASHED_SSN} | {_DASHED_EIN} | 0{{13,19}} ) (?!0)"
)
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}+\.?"
_DAY = r"00?(?:st|nd|rd|th)?"
_FIELD = r"\W{1,24}+(?:day|month|year)\W{1,4}+"
_DATE_FORMS = (
    r"0000([-./])00?\1(?:00?)",
    r"00?([-./])00?\2(?:0000|00)",
    r"0{8}",
    rf"{_DAY}(?: of |[-/ ]?){_MONTH},?[-/ ]?(?:0000|00)",
    rf"{_MONTH}[-/ ]{_DAY},?[-/ ]0000",
    rf"0000[-/ ]{_MONTH}[-/ ]00?",
    rf"0000, ?(?:(?:month|calendar)\W{{1,3}})?(?:00?|{_MONTH}), ?(?:day\W{{1,3}})?00?",
    rf"0000{_FIELD}00?{_FIELD}00?",
    rf"00?{_FIELD}00?{_FIELD}0000",
)
_DATE = rf"(?<![0a-z])(?<!0[-./])(?:{'|'.join(_DATE_FORMS)})(?![0a-su-z]|[-./]0)"

# A word processor's dashes and spaces
_LOOK_ALIKES = {"-": "\u2010\u2011\u2012\u2013\u2014\u2212", " ": "\xa0\u2009\u202f"}
_TAXPAYERS = ((SSN, _DASHED_SSN, numbers.is_ssn), (EIN, _DASHED_EIN, numbers.is_ein))
_PLACEHOLDER_YEARS = (1900, 1901, 1970, 2000)
_MACHINE_NUMBER = (
    r"(?<![a-z])(?:(?:u|uu|gu)?id|seed|hash|(?:date|m|c)?time|(?:time)?stamp|nonce|serial"
    r"|max|min|size|key|(?:check)?sum|version|offset|ts|us|ns)s?[^\w,;|\t\n]{1,6}\Z"
)


class Value(NamedTuple):
    start: int
    end: int
    kind: str
    text: str
    fake: bool
    called_other: bool = False  # Its label says that it is a tracking number, say.

    @property
    def digits(self) -> str:
        return _digits(self.text)

    @property
    def masked(self) -> str:
        return self.masked_as(self.text).replace("\n", " ")

    def masked_as(self, written: str) -> str:
        """With the separators and line ends that it is `written` with."""
        cut = len(written) if self.kind == DOB else len(written) - 4
        return re.sub(r"(?a)\w", "*", written[:cut]) + written[cut:]


_Reader = Callable[[LabelledText, int, int], Value | None]


def _digits(text: str) -> str:
    return text.replace("-", "").replace(" ", "").replace(".", "").replace("_", "")


def _stands_alone(kind: str, text: str, start: int, end: int) -> bool:
    """Not part of a longer code or a sum; nor, but for an SSN, of a URL or a path."""
    if kind == SSN:
        joins_left, joins_right = r"\w-\Z|\d[_/.:]\Z", r"-\w|[_/.:]\d"
    else:
        joins_left, joins_right = r"[-_/.+*^%#$@~]\Z|\d:\Z", r"[-_/.+*^@:]\w|[_/%]"
    if re.search(joins_left, text[max(0, start - 2) : start]):
        return False
    return not re.match(joins_right, text[end : end + 2])


def _is_in_longer_run(shape: str, start: int, end: int) -> bool:
    """`1234 5678 9012 3456` among more groups like it."""
    separator = shape[start:end].strip("0")[0]
    if shape.endswith("0000" + separator, 0, start):
        return True
    return shape.startswith(separator + "0000", end)


def _is_among_other_numbers(text: str, start: int, end: int) -> bool:
    """One long number in ten passes the Luhn check, so a lone card there is chance."""
    near = text[max(0, start - 600) : start] + " " + text[end : end + 600]
    others = re.findall(r"[0-9](?<![\w.].)[0-9]{12,18}+(?![\d.])", near)[:12]
    cards = [other for other in others if numbers.is_card(other)]
    return len(others) > 1 and 2 * len(cards) < len(others)


def _is_plainly_a_card(source: LabelledText, start: int, end: int) -> bool:
    separators = source.shape[start:end].replace("0", "")
    if separators.strip(" -") or not _stands_alone(CARD, source.text, start, end):
        return False
    if separators:
        return not _is_in_longer_run(source.shape, start, end)
    if re.search(_MACHINE_NUMBER, spaced(source.text[max(0, start - 24) : start])):
        return False
    return not _is_among_other_numbers(source.text, start, end)


def _card(source: LabelledText, start: int, end: int) -> Value | None:
    text = source.text[start:end]
    digits = _digits(text)
    if not numbers.is_card(digits):
        # A fifth group may be the security code, or the expiry.
        if len(text) > _FOUR_GROUPS + 1:
            return _card(source, start, start + _FOUR_GROUPS)
        return None
    if (
        source.eager
        or _is_plainly_a_card(source, start, end)
        or source.labels(CARD, start, end)
    ):
        return Value(start, end, CARD, text, numbers.is_filler(digits))
    return None


def _is_taxpayer_number(
    kind: str, source: LabelledText, span: Span, is_dashed: bool, is_valid: bool
) -> bool:
    if not is_dashed:
        return is_valid and source.labels(kind, *span)
    if source.eager or (is_valid and _stands_alone(kind, source.text, *span)):
        return True
    return source.labels(kind, *span)


def _taxpayer(source: LabelledText, start: int, end: int) -> Value | None:
    """Dashes say which kind nine digits are. Without them a keyword must."""
    text, shape = source.text[start:end], source.shape[start:end]
    for kind, dashed, could_be_issued in _TAXPAYERS:
        is_dashed = shape == dashed
        if len(shape) not in (9, len(dashed)):
            continue
        if not is_dashed and not source.mentions(kind):
            continue
        digits = _digits(text)
        is_valid = could_be_issued(digits)
        if _is_taxpayer_number(kind, source, (start, end), is_dashed, is_valid):
            is_fake = not is_valid or numbers.is_filler(digits)
            return Value(start, end, kind, text, is_fake)
    return None


def _number(source: LabelledText, start: int, end: int) -> Value | None:
    read = _card if end - start > len(_DASHED_SSN) else _taxpayer
    value = read(source, start, end)
    if value is None or value.fake or source.eager:
        return value
    if source.labels(OTHER, start, value.end):
        own_label = source.labels(value.kind, start, value.end)
        return value._replace(called_other=not own_label)
    return value


def _readings(text: str) -> Iterator[tuple[int, int, int]]:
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
        return
    year = 1900 + third if len(parts[2]) == 2 else third
    yield year, first, second
    yield year, second, first


def _birth_date(source: LabelledText, start: int, end: int) -> Value | None:
    text = source.text[start:end]
    for year, month, day in _readings(text):
        if 1900 <= year <= time.gmtime().tm_year and month <= 12 and 0 < day <= 31:
            break
    else:
        return None
    if not source.labels(DOB, start, end):
        return None
    fake = (month, day) == (1, 1) and year in _PLACEHOLDER_YEARS
    return Value(start, end, DOB, text, fake)


def _search(
    source: LabelledText, pattern: str, regions: list[Span], read: _Reader, every: bool
) -> Iterator[Value]:
    """A line with too many real values is left there, unless `every` one is wanted."""
    position = line_end = 0
    on_line = Counter[bool]()  # by whether they are fake
    for left, right in regions:
        search = re.compile(pattern).search
        position = max(position, left)
        while True:
            match = search(source.shape, position, right + _LONGEST_MATCH)
            if not match or match.start() >= right:
                break
            value = read(source, *match.span())
            if not value:
                position = match.start() + 2  # A card may start in a later group.
                continue
            position = value.end
            if position > line_end:
                _, line_end = line_at(source.text, position)
                on_line.clear()
            on_line[value.fake] += 1
            if on_line[value.fake] <= MOST_ON_A_LINE or every:
                yield value
            elif not value.fake:
                position = line_end


def _with_usual_separators(text: str) -> str:
    if text.isascii():
        return text
    for usual, look_alikes in _LOOK_ALIKES.items():
        for odd in look_alikes:
            text = text.replace(odd, usual)
    return text


def find_values(
    text: str, is_table: bool = False, eager: bool = False, every: bool = False
) -> list[Value]:
    """In order, none overlapping.

    `eager` is for masking: a keyword anywhere counts, and boundaries do not. So is
    `every`, which lifts the limit on the values of one line, as `eager` does.
    """
    every = every or eager
    source = LabelledText(_with_usual_separators(text), is_table, eager)
    found: list[Value] = []
    if "0000" in source.shape:
        pattern = _NUMBER_OR_GLUED if eager else _NUMBER
        found += _search(source, pattern, [(0, len(text))], _number, every)
    found += _search(source, _DATE, source.regions(DOB), _birth_date, every)
    found.sort()
    return [
        value
        for index, value in enumerate(found)
        if index == 0 or value.start >= found[index - 1].end
    ]
