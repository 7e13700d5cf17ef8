"""Hiding values in text that is printed, logged or signed."""

import re
import time
from collections.abc import Iterable

from gates.pii.keywords import DOB
from gates.pii.values import Value, find_values


def _hidden(text: str, values: Iterable[Value]) -> str:
    pieces, done = list[str](), 0
    for value in values:
        pieces += text[done : value.start], value.masked
        done = value.end
    return "".join(pieces) + text[done:]


def mask_path(text: str) -> str:
    """Hides values that need no label, and those with a keyword anywhere in the text."""
    return _hidden(text, find_values(text, wary=True))


def mask_prose(text: str) -> str:
    """Prose may quote a value without saying what it is, so only fillers, versions and recent dates are left."""
    text, last_year = mask_path(text), time.gmtime().tm_year - 1

    def may_be_personal(value: Value) -> bool:
        years = re.findall(r"(?:19|20)\d\d", value.text)
        return not value.fake and (
            value.kind != DOB or any(int(year) < last_year for year in years)
        )

    return _hidden(
        text, filter(may_be_personal, find_values(f"{text}\nssn ein dob", wary=True))
    )
