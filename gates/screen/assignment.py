"""What a person is asked to review, as plain values."""

from collections.abc import Callable
from typing import NamedTuple

from gates.change.change import Change
from gates.trust.record import Finding

SURVIVED = "survived"


class Remark(NamedTuple):
    """What others say of a line: one merged finding, or a survivor of the probe."""

    path: str
    line: int  # 0 for the file as a whole
    label: str  # a severity, or SURVIVED
    text: str
    by: tuple[str, ...]
    detail: str = ""
    blob: str | None = None  # the version of the file that `line` counts in


class Assignment(NamedTuple):
    change: Change  # what the record will sign
    tree: str  # the id that the record will name
    reviewer: str
    finding_id: Callable[[int], str]  # the id of the nth new finding, from 1
    forecast: Callable[[bool], list[str]]  # whether an approval, or a request, counts
    draft_key: str  # the same across edits of one piece of work
    remarks: tuple[Remark, ...] = ()  # worst first
    objections: tuple[str, ...] = ()  # the requests for changes that stand, in words
    evidence: str = ""  # what the probe found, in words
    brief: str = ""
    messages: tuple[str, ...] = ()  # of the commits, oldest first
    earlier: tuple[Finding, ...] = ()  # of this person's last request for changes
    last_answered: str | None = None  # a tree with all that they have answered on
