"""Hiding values in text that is printed, logged or signed."""

import re
import time
from collections.abc import Iterable

from gates.pii.keywords import DOB
from gates.pii.values import Value, find_values

_EVERY_LABEL = "ssn ein dob"


def _with_hidden(text: str, values: Iterable[Value]) -> str:
    pieces = []
    position = 0
    for value in values:
        pieces += [text[position : value.start], value.masked]
        position = value.end
    return "".join(pieces) + text[position:]


def _may_be_personal(value: Value) -> bool:
    if value.fake:
        return False
    if value.kind != DOB:
        return True
    last_year = time.gmtime().tm_year - 1
    years = re.findall(r"(?:19|20)\d\d", value.text)
    return any(int(year) < last_year for year in years)


def mask_path(text: str) -> str:
    """Hides values that need no label, and those with a keyword anywhere in it."""
    return _with_hidden(text, find_values(text, eager=True))


def mask_prose(text: str) -> str:
    """Prose may quote a value unlabelled. Fillers, versions and recent dates stay."""
    text = mask_path(text)
    as_if_labelled = find_values(f"{text}\n{_EVERY_LABEL}", eager=True)
    return _with_hidden(text, filter(_may_be_personal, as_if_labelled))
