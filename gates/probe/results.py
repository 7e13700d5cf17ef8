"""The probe's result, and the latest ones of this clone."""

from typing import Any

Result = dict[str, Any]

CAUGHT, SURVIVED, UNKNOWN, NOT_REACHED, SKIPPED = (
    "caught",
    "survived",
    "unknown",
    "not_reached",
    "skipped",
)
MOST_LISTED = 100
MOST_KEPT = 100
_LISTS = ("survivors", "not_loaded", "signs")


class NoClaim(Exception):
    """Ends the probe early. `output` is for the person at the terminal, and never goes into the result."""

    def __init__(self, status: str, output: bytes = b"") -> None:
        self.status, self.output = status, output
