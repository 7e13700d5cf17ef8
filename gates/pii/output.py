"""Findings for a person, a script and a code host."""

import json
from collections import Counter
from collections.abc import Sequence

from gates.pii.masking import mask_path
from gates.pii.risk import HIGH, LOW, MED, RISKS, Finding
from gates.system.invocation import gates_command
from gates.system.terminal import print_table
from gates.system.text import count, plain

MOST_ROWS = 100
_NAMES = {"ssn": "SSN", "ein": "EIN", "dob": "date of birth", "card": "card number"}
_STAND_INS = {
    "ssn": "000-00-0000",
    "ein": "00-0000000",
    "dob": "1970-01-01",
    "card": "a test card",
}  # MOCK
_WAY_OUT = (
    "If a value is made up, put `gates: allow-pii` or a TEST comment on its line, or a MOCK DATA comment on the\n"
    "file's first line. For files without comments, first commit a glob under [pii] allow in .gates/policy.toml."
)


def _suggestion(finding: Finding) -> str:
    if finding.risk == LOW:
        return "Plainly fake; nothing to do."
    if finding.risk == MED:
        return f"Make sure it is nobody's, or use {_STAND_INS[finding.kind]}."
    return f"Remove it: load it at run time, or use {_STAND_INS[finding.kind]}."


def _shown(findings: Sequence[Finding]) -> list[Finding]:
    """Worst first. A file's name may hold a value too."""
    paths = {path: mask_path(path) for path in {finding.path for finding in findings}}
    ordered = sorted(findings, key=lambda finding: RISKS.index(finding.risk))
    return [finding._replace(path=paths[finding.path]) for finding in ordered]


def _rows(findings: Sequence[Finding]) -> list[tuple[str, ...]]:
    shown = _shown(findings)[:MOST_ROWS]
    return [
        (f"{f.path}:{f.line}", f"{_NAMES[f.kind]} {f.masked}", f.risk, _suggestion(f))
        for f in shown
    ]


def _summary(findings: Sequence[Finding]) -> str:
    risks = Counter(finding.risk for finding in findings)
    line = f"{count(len(findings), 'PII finding')}: {', '.join(f'{risks[r]} {r}' for r in RISKS if risks[r])}."
    if len(findings) > MOST_ROWS:
        line += f" The first {MOST_ROWS} are shown; `{gates_command()} pii` lists all when given --json."
    return (
        f"{line} HIGH blocks the commit.\n{_WAY_OUT}"
        if risks[HIGH]
        else f"{line} Only HIGH blocks."
    )


def print_findings(findings: Sequence[Finding]) -> None:
    print_table(
        ("FILE", "VALUE", "RISK", "SUGGESTION"),
        _rows(findings),
        {HIGH: "bold red", MED: "yellow", LOW: "dim"},
    )
    print(f"\n{_summary(findings)}")


def refusal(findings: Sequence[Finding]) -> str:
    blocking = [finding for finding in findings if finding.blocks]
    rows = "".join(f"  {plain('  '.join(row))}\n" for row in _rows(blocking))
    return f"pii-gate: this commit adds personal data.\n{rows}{_summary(blocking)}"


def as_json(findings: Sequence[Finding], bypassed: bool) -> str:
    outcome = (
        "blocked"
        if any(finding.blocks for finding in findings)
        else "bypassed"
        if bypassed
        else "passed"
    )
    entries = [
        {**finding._asdict(), "suggestion": _suggestion(finding)}
        for finding in _shown(findings)
    ]
    return json.dumps({"outcome": outcome, "findings": entries}, indent=2)


def as_sarif(findings: Sequence[Finding]) -> str:
    from gates.explain.sarif import Result, sarif

    levels = {HIGH: "error", MED: "warning", LOW: "note"}
    results = (
        Result(
            f"pii/{f.kind}",
            levels[f.risk],
            f"{_NAMES[f.kind]} {f.masked}. {_suggestion(f)}",
            f.path,
            f.line,
        )
        for f in _shown(findings)
    )
    return sarif("gates pii", results)
