"""Detections for a person, a script and a code host."""

import json
from collections import Counter
from collections.abc import Sequence

from gates.explain.sarif import Result, sarif
from gates.pii.keywords import CARD, DOB, EIN, SSN
from gates.pii.masking import mask_path
from gates.pii.risk import HIGH, LOW, MED, RISKS, Detection
from gates.system.invocation import gates_command
from gates.system.terminal import print_table
from gates.system.text import count, plain

MOST_ROWS = 100
_NAMES = {SSN: "SSN", EIN: "EIN", DOB: "date of birth", CARD: "card number"}
_STAND_INS = {
    SSN: "000-00-0000",  # MOCK
    EIN: "00-0000000",  # MOCK
    DOB: "1970-01-01",  # MOCK
    CARD: "a test card",
}
_STYLES = {HIGH: "bold red", MED: "yellow", LOW: "dim"}
_SARIF_LEVELS = {HIGH: "error", MED: "warning", LOW: "note"}
_WAY_OUT = (
    "If a value is made up, put `gates: allow-pii` or a TEST comment on its line, "
    "or a MOCK DATA comment on the\nfile's first line. For files without comments, "
    "first commit a glob under [pii] allow in .gates/policy.toml."
)


def _value(found: Detection) -> str:
    return f"{_NAMES[found.kind]} {found.masked}"


def _suggestion(found: Detection) -> str:
    if found.risk == LOW:
        return "Plainly fake; nothing to do."
    if found.risk == MED:
        return f"Make sure it is nobody's, or use {_STAND_INS[found.kind]}."
    return f"Remove it: load it at run time, or use {_STAND_INS[found.kind]}."


def _fit_to_show(detections: Sequence[Detection]) -> list[Detection]:
    """Worst first. A file's name may hold a value too."""
    paths = {found.path for found in detections}
    masked = {path: mask_path(path) for path in paths}
    ordered = sorted(detections, key=lambda found: RISKS.index(found.risk))
    return [found._replace(path=masked[found.path]) for found in ordered]


def _rows(detections: Sequence[Detection]) -> list[tuple[str, ...]]:
    return [
        (f"{found.path}:{found.line}", _value(found), found.risk, _suggestion(found))
        for found in _fit_to_show(detections)[:MOST_ROWS]
    ]


def _summary(detections: Sequence[Detection]) -> str:
    risks = Counter(found.risk for found in detections)
    totals = ", ".join(f"{risks[risk]} {risk}" for risk in RISKS if risks[risk])
    line = f"{count(len(detections), 'PII finding')}: {totals}."
    if len(detections) > MOST_ROWS:
        line += (
            f" The first {MOST_ROWS} are shown; "
            f"`{gates_command()} pii` lists all when given --json."
        )
    if risks[HIGH]:
        return f"{line} HIGH blocks the commit.\n{_WAY_OUT}"
    return f"{line} Only HIGH blocks."


def print_detections(detections: Sequence[Detection]) -> None:
    print_table(("FILE", "VALUE", "RISK", "SUGGESTION"), _rows(detections), _STYLES)
    print(f"\n{_summary(detections)}")


def _as_text(detections: Sequence[Detection]) -> str:
    rows = "".join(f"  {plain('  '.join(row))}\n" for row in _rows(detections))
    return rows + _summary(detections)


def refusal(blocking: Sequence[Detection]) -> str:
    return f"pii-gate: this commit adds personal data.\n{_as_text(blocking)}"


def notice(detections: Sequence[Detection]) -> str:
    return f"pii-gate: these look like personal data.\n{_as_text(detections)}"


def _outcome(detections: Sequence[Detection], bypassed: bool) -> str:
    if any(found.blocks for found in detections):
        return "blocked"
    return "bypassed" if bypassed else "passed"


def as_json(detections: Sequence[Detection], bypassed: bool) -> str:
    entries = [
        {**found._asdict(), "suggestion": _suggestion(found)}
        for found in _fit_to_show(detections)
    ]
    report = {"outcome": _outcome(detections, bypassed), "findings": entries}
    return json.dumps(report, indent=2)


def as_sarif(detections: Sequence[Detection]) -> str:
    results = [
        Result(
            f"pii/{found.kind}",
            _SARIF_LEVELS[found.risk],
            f"{_value(found)}. {_suggestion(found)}",
            found.path,
            found.line,
            f"Personal data in a file: {_NAMES[found.kind]}",
        )
        for found in _fit_to_show(detections)
    ]
    return sarif("gates pii", results)
