"""Annotations: the lines of a job's log that GitHub shows beside the code."""

from collections.abc import Sequence

from gates.explain.faults import Fault
from gates.system.text import plain, plain_lines

_MOST = 10  # GitHub shows no more of one level from a step.
_LONGEST = 4000
_IN_MESSAGE = str.maketrans({"%": "%25", "\n": "%0A"})
_IN_PROPERTY = str.maketrans({"%": "%25", ":": "%3A", ",": "%2C"})


def annotations(message: Sequence[str], open_findings: Sequence[Fault]) -> list[str]:
    """`message` says why the check fails, if it does. The findings are worst first."""
    lines = []
    if message:
        lines.append(_command("error", {"title": "gates"}, "\n".join(message)))
    for fault in open_findings[: _MOST - len(lines)]:
        lines.append(_finding(fault, check_fails=bool(message)))
    return lines


def _finding(fault: Fault, check_fails: bool) -> str:
    finding = fault.finding
    properties = {"title": f"{finding.severity}, from {', '.join(fault.reviewers)}"}
    if finding.path:
        properties |= {"file": finding.path, "line": str(max(finding.line, 1))}
    level = "error" if check_fails and finding.blocks else "warning"
    return _command(level, properties, f"{finding.message}\n{finding.suggestion}")


def _command(level: str, properties: dict[str, str], text: str) -> str:
    pairs = ",".join(
        f"{name}={plain(value).translate(_IN_PROPERTY)}"
        for name, value in properties.items()
    )
    message = plain_lines(text[:_LONGEST]).strip().translate(_IN_MESSAGE)
    return f"::{level} {pairs}::{message}"
