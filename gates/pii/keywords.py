"""The words that say what a value is, in prose and inside identifiers.

Patterns in this folder stay strings, so that a hook compiles only those that it needs.
"""

import functools
import re
from collections.abc import Iterator

SSN, EIN, DOB, CARD = "ssn", "ein", "dob", "card"
OTHER = "other"  # the kind of a number that is said to be none of those
REACH = 120  # how many characters may lie between a keyword and its value
_MOST_WORDS = 12  # and how many words, besides fillers
_MOST_WORDS_TO_A_DATE = 6

# These name a number by themselves.
_OTHER_NUMBERS = (
    "tracking|pixel|isbn|ean|upc|gtin|barcode|imei|iccid|sku|mpn|serial|waybill|awb"
    "|docket|phone|telephone|fax|invoice|patent"
)
# These do only before `no`, `id` and the like: an order may well hold a card.
_NUMBERED_THINGS = (
    "case|order|ticket|part|product|item|model|catalog|catalogue|batch|lot|build|job"
    "|ref|reference|transaction|txn|shipment|parcel|package|receipt|confirmation"
    "|booking|reservation|claim|contract|grant|award|permit|campaign|app|request|trace"
)
_NUMBER_WORD = r"(?:[ -]?(?:no|nr|num|number|id|code|ref|reference)s?\.?| ?#)"
_MAY_BE_NUMBERED = r"[\W_]?(?:n[oru]|id|code|ref|#)|\W{0,3}[=:]"
_OTHER_NAME = (
    rf"(?<![a-z])(?:(?:{_OTHER_NUMBERS})s?{_NUMBER_WORD}?"
    rf"|(?:{_NUMBERED_THINGS}){_NUMBER_WORD}"
    r"|(?:case|ticket|ref|reference)(?=\W* ?[=:]))"
    r"(?: ?\d{1,2})?(?:: ?(?:str|string|int|long))?(?: is)?[^\w\n,;]*+\Z"
)
# `send_invoice(` and `paid by phone:` say what is done with a number, not what it is.
_NAMES_AN_ACTION = rf"(?:{_OTHER_NUMBERS})s?\(\W*\Z|\b(?:by|via|over the) \w+\W*\Z"

# Matched against `spaced` text.
_KEYWORDS = {
    SSN: (
        r"(?!issn|assn)[a-z]*ssn(?:s|num|number|no)?|ss ?(?:#|no|num|number)"
        r"|soc(?:ial)? ?sec[a-z]*|social(?! ?[a-z])|i?tins?"
        r"|tax ?(?:payer ?)?(?:ids?|ident[a-z]*)|national ?id"
    ),
    EIN: (
        r"f?ein(?:s|num|number)?|tins?|(?:employer|federal|fed) ?(?:ids?|ident[a-z]*)"
        r"|tax ?(?:payer ?)?(?:ids?|ident[a-z]*|number|num|no)"
    ),
    DOB: (
        r"(?:user|emp|cust|customer|patient|member)?dobs?|d\.o\.b"
        r"|(?:date ?of ?)?birth(?:days?|dates?|dt)?|born|b ?days?|bdate"
    ),
    CARD: (
        r"(?:credit|debit|master)?cards?(?:num|number|no)?|cc(?:n|num|number)?|pans?"
        r"|visa|amex|discover|jcb|diners"
    ),
    OTHER: rf"(?:{_OTHER_NUMBERS}|{_NUMBERED_THINGS})s?{_NUMBER_WORD}?",
}
# Each keyword holds one of these. To search for them one by one is many times faster.
_STEMS = {
    SSN: r"ssn ss[\x20_-]?(?:#|no|num) soc(?!k) tin(?![gu]) tax national",
    EIN: r"ein(?![gt]) tin(?![gu]) tax employer fed",
    DOB: r"dob(?!(?<=adob)e) d\.o\.b birth born day(?:(?<=bday)|(?<=b.day)) bdate",
    CARD: r"card cc(?![eou]) pan(?![dei]) visa amex discover jcb diners",
    OTHER: " ".join(
        _OTHER_NUMBERS.split("|")
        + [rf"{thing}(?={_MAY_BE_NUMBERED})" for thing in _NUMBERED_THINGS.split("|")]
    ),
}
# What may stand between a keyword and its value without changing the subject.
_FILLERS = """
    a an and array arrays as const cast col column convert d data date dates datetime
    day dd default eq equal equals false final format from fromisoformat id in instant
    int is iso java let list local long mm month n name new no nr null num number
    numbers of offset on only optional parse pd plain raw required security set simple
    sql str string strptime text the time timestamp to true type u util utc val value
    values var varchar was y year yyyy zoned"""
_FILLER_WORDS = frozenset(_FILLERS.split())
# After a keyword, these make it about something else: `birthday_updated_at`.
_OTHER_SUBJECT = (
    r"\b(?:updated|created|modified|verified|added|changed|since|until|expir\w+|issued"
    r"|seed|count|max|min|maximum|minimum|limit|cutoff|version|death|hired?|phone|zip"
    r"|routing|order|amount|mask|hash|author|copyright|today|now|before|after|prior"
    r"|than|between|[gl]te?)\b| [<>]=? "
)
_OTHER_KEY = r"[,;&|<]\W*[a-z][a-z .-]*+[\"'\\ ]*[:=>]"
_NEXT_SETTING = r"[;}]|\n\s*\n|\n\W*(?:id|date|time|timestamp|number)\W*[:=]"
_LIST_OPENING = r"""(?<=[\[{(:=])[ \t\r]*+\n[ \t]*+(?=(?:- )?["']?\Z)"""
_BOUND = r"\b(?:min|max|minimum|maximum|earliest|latest) ?(?:date ?of ?)?$"
_COMMENT_ABOVE = r"(?m)^[ \t]*+(?:#|//|--|/\*)[^\n]*+\n[^\n]*+(?:\n[^\n]*+)?\Z"
_ASSIGNMENT_BELOW = r"[^\n]*+\n[\w \t.<>\[\]\"-]++[=:] ?[\w.]*+[\[({]?\s*+[\"']?"
_NOTE = r"""["')]*[,;]?[ \t]*(?:#|//|--|/\*|\(|(?i:as|is) |==|\.equals)([^\n\d]*)"""
_WORD_BREAK = (
    r"_|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z](?!s\b)[a-z])|(?<=[A-Za-z])(?=\d)"
)
_ZEROS = str.maketrans("123456789", "0" * 9)


def spaced(text: str) -> str:
    """`dateOfBirth`, `DATE_OF_BIRTH` and `SSNList` as lower-case words."""
    return re.sub(_WORD_BREAK, " ", text).lower()


def _keywords_in(kind: str, words: str) -> Iterator[re.Match[str]]:
    """But for those that name a bound, as in `min birth date`."""
    pattern = rf"(?<![a-z])(?:{_KEYWORDS[kind]})(?![a-z])"
    for match in re.finditer(pattern, words.replace("-", " ")):
        if not re.search(_BOUND, words[max(0, match.start() - 18) : match.start()]):
            yield match


def is_name_for(kind: str, name: str) -> bool:
    """Whether a column of this name holds values of this kind."""
    words = spaced(name)
    if kind == OTHER:
        is_action = re.search(_NAMES_AN_ACTION, words)
        return not is_action and re.search(_OTHER_NAME, words) is not None
    return any(
        not re.search(_OTHER_SUBJECT, words[match.end() :])
        for match in _keywords_in(kind, words)
    )


@functools.lru_cache(maxsize=4096)  # Data files repeat their keys.
def _has_keyword(kind: str, snippet: str) -> bool:
    return any(_keywords_in(kind, spaced(snippet)))


def positions(kind: str, text: str, lowered: str) -> Iterator[int]:
    """Where the keywords of a kind are, in no order."""
    for stem in _STEMS[kind].split():
        for match in re.finditer(stem, lowered):
            snippet = text[max(0, match.start() - 12) : match.end() + 16]
            if _has_keyword(kind, snippet.translate(_ZEROS)):
                yield match.start()


def _keeps_the_subject(kind: str, gap: str) -> bool:
    """`gap` is the text between a keyword and a value."""
    others = [word for word in re.findall("[a-z]+", gap) if word not in _FILLER_WORDS]
    if "\n" in gap:  # A list or a wrapped call goes on, but the next setting does not.
        return not others and not re.search(_NEXT_SETTING, gap)
    if kind == DOB and others and gap.endswith(" ("):  # Fix the birthday field (DATE)
        return False
    key = re.search(_OTHER_KEY, gap)
    if key and not re.search(r"value|default|text|type", key[0]):
        return False
    return len(others) <= (_MOST_WORDS_TO_A_DATE if kind == DOB else _MOST_WORDS)


def introduces(kind: str, before: str) -> bool:
    """Whether the text before a value ends in a keyword that is about it."""
    if kind == OTHER:  # It lowers a risk, so nothing else may stand in between.
        return is_name_for(OTHER, re.sub(_LIST_OPENING, " ", before))
    words = spaced(before)
    matches = list(_keywords_in(kind, words))
    if not matches:
        return False
    gap = words[matches[-1].end() :]
    if re.search(r"\d{4}", gap) or re.search(_OTHER_SUBJECT, gap):
        return False
    if re.search(_COMMENT_ABOVE, words) and re.fullmatch(_ASSIGNMENT_BELOW, gap):
        return True
    return _keeps_the_subject(kind, gap)


def follows(kind: str, after: str) -> bool:
    """Whether a comment, an alias or a comparison after a value says what it is."""
    note = re.match(_NOTE, after)
    if note is None or (kind == OTHER and len(note[1].split()) > 3):
        return False
    return is_name_for(kind, note[1])
