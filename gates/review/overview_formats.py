"""An overview as text, Markdown, JSON and SARIF. In each, one fault is one entry."""

import json
import re
from collections.abc import Iterable, Iterator

from gates.explain import sarif
from gates.explain.faults import Fault
from gates.review.overview import LastWord, Overview, faults_in
from gates.system.text import markdown, plain
from gates.trust.record import UNCHECKED, Finding

_LEVELS = {"critical": "error", "important": "error", "minor": "note"}
_COLUMNS = "Id Severity Status Proof Where Finding Suggestion Reviewers"


def _groups(overview: Overview) -> list[list[LastWord]]:
    """The reviews that decide, and then those of each caveat."""
    groups: dict[str, list[LastWord]] = {"": []}
    for word in overview.words:
        groups.setdefault(word.caveat, []).append(word)
    return [group for group in groups.values() if group]


def _all_faults(overview: Overview) -> list[Fault]:
    return [fault for group in _groups(overview) for fault in faults_in(group)]


def _headline(word: LastWord) -> str:
    line = f"{word.reviewer} {'approved' if word.approved else 'requested changes'}"
    if word.carried:
        line += " (carried over)"
    if word.caveat:
        line += f" ({word.caveat})"
    return f"{line}: {word.summary}" if word.summary else line


def _headlines(group: list[LastWord]) -> list[str]:
    """Each once: the reviews of several commits often read the same."""
    return list(dict.fromkeys(map(_headline, group)))


def _waiting(overview: Overview) -> list[str]:
    answered = {word.reviewer for word in overview.words if not word.caveat}
    return [
        f"{name}: {fate}"
        for name, fate in overview.missing.items()
        if name not in answered
    ]


def _test_to_keep(overview: Overview, fault: Fault) -> str | None:
    commands = [overview.tests_to_keep.get(each.finding) for each in fault.sightings]
    return next(filter(None, commands), None)


def _fault_lines(overview: Overview, fault: Fault) -> Iterator[str]:
    finding = fault.finding
    mark = ""
    if not finding.is_open:
        mark = f" ({finding.status})"
    elif fault.proof != UNCHECKED or finding.check:
        mark = f" ({fault.proof})"
    yield f"  {finding.id} {finding.severity}{mark} {finding.place}: {finding.message}"
    if not finding.is_open:
        return
    if finding.suggestion:
        yield f"      Suggestion: {finding.suggestion}"
    others = [
        f"{name} ({other.id} at {other.place})" for name, other in fault.sightings[1:]
    ]
    if others:
        yield f"      Also seen by {', '.join(others)}"
    if command := _test_to_keep(overview, fault):
        yield f"      To keep its failing test: {command}"


def as_text(overview: Overview) -> str:
    lines: list[str] = []
    for group in _groups(overview):
        lines += _headlines(group)
        for fault in faults_in(group):
            lines += _fault_lines(overview, fault)
    lines += _waiting(overview)
    if overview.run_checks:
        lines.append(f"To see whether the findings reproduce: {overview.run_checks}")
    return "\n".join([*map(plain, lines), "", overview.next_step]).lstrip("\n")


def _table_row(cells: Iterable[str]) -> str:
    return f"| {' | '.join(map(markdown, cells))} |"


def _table(faults: list[Fault]) -> str:
    columns = _COLUMNS.split()
    rows = [columns, ["---"] * len(columns)]
    for fault in faults:
        finding = fault.finding
        facts = [finding.id, finding.severity, finding.status, fault.proof]
        words = [finding.place, finding.message, finding.suggestion]
        rows.append([*facts, *words, ", ".join(fault.reviewers)])
    return "\n".join(map(_table_row, rows))


def _bullets(lines: Iterable[str]) -> str:
    return "\n".join(f"- {markdown(line)}" for line in lines)


def as_markdown(overview: Overview) -> str:
    blocks = []
    for group in _groups(overview):
        blocks.append(_bullets(_headlines(group)))
        if faults := faults_in(group):
            blocks.append(_table(faults))
    if waiting := _waiting(overview):
        blocks.append(_bullets(waiting))
    body = "\n\n".join(blocks) or "There are no reviews of this change."
    return f"## Review\n\n{body}"


def _finding_json(finding: Finding) -> dict[str, object]:
    check = finding.check._asdict() if finding.check else None
    return finding._asdict() | {"check": check}


def _review_json(word: LastWord) -> dict[str, object]:
    return {
        "reviewer": word.reviewer,
        "outcome": "approved" if word.approved else "changes-requested",
        "caveat": word.caveat or None,
        "carried": word.carried,
        "summary": word.summary,
        "findings": [_finding_json(finding) for finding in word.findings],
        "usage": word.usage._asdict(),
    }


def _fault_json(fault: Fault) -> dict[str, object]:
    merged = {"proof": fault.proof, "ids": fault.ids, "reviewers": fault.reviewers}
    return _finding_json(fault.finding) | merged


def as_json(overview: Overview) -> str:
    document = {
        "reviews": [_review_json(word) for word in overview.words],
        "faults": [_fault_json(fault) for fault in _all_faults(overview)],
        "missing": list(overview.missing),
        "next": overview.next_step,
    }
    return json.dumps(document, indent=2)


def _sarif_result(fault: Fault) -> sarif.Result:
    reviewer, finding = fault.sightings[0]
    # A category is a model's free text, and code hosts take a rule's id for a name.
    category = "-".join(re.findall(r"\w+", finding.category.lower()))[:40]
    rule, description = reviewer, f"A finding of {reviewer}"
    if category:
        rule, description = f"{rule}/{category}", f"{description}: {category}"
    sentences = [finding.message, finding.suggestion]
    if fault.proof != UNCHECKED:
        sentences.append(f"({fault.proof.capitalize()}.)")
    if len(fault.reviewers) > 1:
        sentences.append(f"Seen by {', '.join(fault.reviewers)}.")
    return sarif.Result(
        rule=rule,
        level=_LEVELS.get(finding.severity, "warning"),
        message=" ".join(filter(None, sentences)),
        path=finding.path,
        line=finding.line,
        description=description,
    )


def as_sarif(overview: Overview) -> str:
    """The open faults."""
    faults = [fault for fault in _all_faults(overview) if fault.finding.is_open]
    return sarif.sarif("gates report", map(_sarif_result, faults))
