"""Hiding values in text that is printed, logged, signed or sent to a model."""

import re
import time
from collections.abc import Iterable

from gates.pii.keywords import DOB
from gates.pii.scan import codec_of, text_of, values_in
from gates.pii.values import Value, find_values
from gates.trust.policy import Policy

_EVERY_LABEL = "ssn ein dob"


def _with_hidden(text: str, values: Iterable[Value]) -> str:
    pieces = []
    position = 0
    for value in values:
        written = text[value.start : value.end]
        pieces += [text[position : value.start], value.masked_as(written)]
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


def _blocked_values(path: str, text: str, policy: Policy) -> list[Value]:
    values = values_in(path, text, every=True)
    if not values:
        return []
    from gates.pii.risk import assess  # A clean text is spared the import.

    return [value for value, at in assess(path, text, values, policy) if at.blocks]


def mask_blocked(text: str) -> str:
    """Hides only what the gate would block, so that a reviewer can read the rest."""
    return _with_hidden(text, _blocked_values("", text, Policy()))


def mask_file(path: str, data: bytes, policy: Policy) -> bytes:
    """Each line stays in its place, and in its encoding."""
    values = _blocked_values(path, text_of(data), policy)
    if not values:
        return data
    encoding, errors = codec_of(data)
    return _with_hidden(data.decode(encoding, errors), values).encode(encoding, errors)


def mask_diff(path: str, diff: str, policy: Policy) -> str:
    """By its own text, for what no scan of a file covers: names, text in a binary."""
    unmarked = diff.replace("\n-", "\n ").replace("\n+", "\n ")
    return _with_hidden(diff, _blocked_values(path, unmarked, policy))
