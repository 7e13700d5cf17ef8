"""The words that say what a value is, in prose and inside identifiers."""

import functools
import re
from collections.abc import Iterator

SSN, EIN, DOB, CARD = "ssn", "ein", "dob", "card"

# Matched against `spaced` text. Patterns stay strings, so that a hook compiles only those that it needs.
_KEYWORDS = {
    SSN: r"(?!issn|assn)[a-z]*ssn(?:s|num|number|no)?|ss ?(?:#|no|num|number)|soc(?:ial)? ?sec[a-z]*"
    r"|social(?! ?[a-z])|i?tins?|tax ?(?:payer ?)?(?:ids?|ident[a-z]*)|national ?id",
    EIN: r"f?ein(?:s|num|number)?|tins?|(?:employer|federal|fed) ?(?:ids?|ident[a-z]*)"
    r"|tax ?(?:payer ?)?(?:ids?|ident[a-z]*|number|num|no)",
    DOB: r"(?:user|emp|cust|customer|patient|member)?dobs?|d\.o\.b"
    r"|(?:date ?of ?)?birth(?:days?|dates?|dt)?|born|b ?days?|bdate",
    CARD: r"(?:credit|debit|master)?cards?(?:num|number|no)?|cc(?:n|num|number)?|pans?|visa|amex|discover|jcb|diners",
}
# Each keyword holds one of these, and a plain search for them is many times faster.
_STEMS = {
    SSN: ("ssn", r"ss[ _-]?(?:#|no|num)", "soc(?!k)", "tin(?![gu])", "tax", "national"),
    EIN: ("ein(?![gt])", "tin(?![gu])", "tax", "employer", "fed"),
    DOB: (
        "dob(?!(?<=adob)e)",
        r"d\.o\.b",
        "birth",
        "born",
        "day(?:(?<=bday)|(?<=b.day))",
        "bdate",
    ),
    CARD: (
        "card",
        "cc(?![eou])",
        "pan(?![dei])",
        "visa",
        "amex",
        "discover",
        "jcb",
        "diners",
    ),
}
# What may stand between a keyword and its value without changing the subject.
_FILLERS = """
    a an and array arrays as const cast col column convert d data date dates datetime day dd default eq equal equals
    false final format from fromisoformat id in instant int is iso java let list local long mm month n name new no nr
    null num number numbers of offset on only optional parse pd plain raw required security set simple sql str
    string strptime text the time timestamp to true type u util utc val value values var varchar was y year yyyy
    zoned"""
# After a keyword, these make it about something else: `birthday_updated_at`, `card_count`.
_OTHER_SUBJECT = (
    r"\b(?:updated|created|modified|verified|added|changed|since|until|expir\w+|issued|seed|count|max|min|maximum"
    r"|minimum|limit|cutoff|version|death|hired?|phone|zip|routing|order|amount|mask|hash|author|copyright|today|now"
    r"|before|after|prior|than|between|[gl]te?)\b| [<>]=? "
)
_OTHER_KEY = r"[,;&|<]\W*[a-z][a-z .-]*+[\"'\\ ]*[:=>]"
_BOUND = r"\b(?:min|max|minimum|maximum|earliest|latest) ?(?:date ?of ?)?$"
_COMMENT_ABOVE = r"(?m)^[ \t]*+(?:#|//|--|/\*)[^\n]*+\n[^\n]*+(?:\n[^\n]*+)?\Z"
_ASSIGNMENT_BELOW = r"[^\n]*+\n[\w \t.<>\[\]\"-]++[=:] ?[\w.]*+[\[({]?\s*+[\"']?"
_ZEROS = str.maketrans("123456789", "0" * 9)
REACH = 120


def spaced(text: str) -> str:
    """`dateOfBirth`, `DATE_OF_BIRTH` and `SSNList` as lower-case words."""
    return re.sub(
        r"_|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z](?!s\b)[a-z])|(?<=[A-Za-z])(?=\d)",
        " ",
        text,
    ).lower()


def _matches(kind: str, words: str) -> list[re.Match[str]]:
    found = re.finditer(
        rf"(?<![a-z])(?:{_KEYWORDS[kind]})(?![a-z])", words.replace("-", " ")
    )
    return [
        match
        for match in found
        if not re.search(_BOUND, words[max(0, match.start() - 18) : match.start()])
    ]


def names(kind: str, name: str) -> bool:
    """Whether a column of this name holds values of this kind."""
    words = spaced(name)
    return any(
        not re.search(_OTHER_SUBJECT, words[match.end() :])
        for match in _matches(kind, words)
    )


@functools.lru_cache(maxsize=4096)  # Data files repeat their keys.
def _has_keyword(kind: str, snippet: str) -> bool:
    return bool(_matches(kind, spaced(snippet)))


def positions(kind: str, text: str, lowered: str) -> Iterator[int]:
    """Where the keywords of a kind are, in no order."""
    for stem in _STEMS[kind]:
        for match in re.finditer(stem, lowered):
            if _has_keyword(
                kind,
                text[max(0, match.start() - 12) : match.end() + 16].translate(_ZEROS),
            ):
                yield match.start()


def introduces(kind: str, before: str) -> bool:
    """Whether the text before a value ends in a keyword that is about it."""
    words = spaced(before)
    matches = _matches(kind, words)
    if not matches:
        return False
    gap = words[matches[-1].end() :]
    if re.search(r"\d{4}", gap) or re.search(_OTHER_SUBJECT, gap):
        return False
    others = [
        word for word in re.findall("[a-z]+", gap) if word not in _FILLERS.split()
    ]
    if re.search(_COMMENT_ABOVE, words) and re.fullmatch(_ASSIGNMENT_BELOW, gap):
        return True
    if "\n" in gap:  # A list or a wrapped call; not the next setting.
        return not others and not re.search(
            r"[;}]|\n\s*\n|\n\W*(?:id|date|time|timestamp|number)\W*[:=]", gap
        )
    key = re.search(_OTHER_KEY, gap)
    if (
        kind == DOB and others and gap.endswith(" (")
    ):  # `Fix the birthday field (2020-05-06)`
        return False
    return len(others) <= (6 if kind == DOB else 12) and (
        not key or bool(re.search(r"value|default|text|type", key[0]))
    )


def follows(kind: str, after: str) -> bool:
    """Whether a comment, an alias or a comparison just after a value says what it is."""
    note = re.match(
        r"""["')]*[,;]?[ \t]*(?:#|//|--|/\*|\(|(?i:as|is) |==|\.equals)([^\n\d]*)""",
        after,
    )
    return bool(note and names(kind, note[1]))
