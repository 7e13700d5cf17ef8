"""The panel's open findings in a few lines, each fault once."""

import json

from gates.explain.faults import merge_findings
from gates.review.dispatches import Dispatch
from gates.review.typed_state import rebuilt
from gates.system.text import plain
from gates.trust.record import Finding

_MOST_SHOWN = 8
_WIDEST = 300


def cut(text: str) -> str:
    return plain(text if len(text) <= _WIDEST else f"{text[:_WIDEST]}...")


def _findings(dispatch: Dispatch) -> tuple[Finding, ...]:
    try:
        saved = json.loads(dispatch.findings)
        findings: tuple[Finding, ...] = rebuilt(tuple[Finding, ...], saved)
    except (ValueError, TypeError):
        return ()
    return findings


def fault_lines(ended: list[Dispatch]) -> list[str]:
    found = [(each.reviewer, finding) for each in ended for finding in _findings(each)]
    faults = merge_findings(found)
    lines = []
    for fault in faults[:_MOST_SHOWN]:
        finding = fault.finding
        words = cut(f"{finding.severity} {finding.place}: {finding.message}")
        lines.append(f"  - {words} ({plain(', '.join(fault.ids))})")
    if len(faults) > _MOST_SHOWN:
        lines.append(f"  - and {len(faults) - _MOST_SHOWN} more")
    return lines
