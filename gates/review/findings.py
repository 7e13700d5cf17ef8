"""All that reviewers have said of a change, and what comes next: as text, Markdown, JSON and SARIF."""

import json
import re
from collections.abc import Iterator
from typing import NamedTuple

from gates.change.change import signed_trees
from gates.decision.evidence import evidence_of
from gates.explain import sarif
from gates.explain.causes import why_ignored
from gates.explain.reader import Reader
from gates.repo.git import Repo
from gates.review import cases, rounds
from gates.review.missing import obstacle, panel_for, with_no_agent_left
from gates.review.recording import records_in
from gates.review.report import place
from gates.review.state import Json
from gates.review.subject import Subject
from gates.system import events
from gates.system.text import markdown, plain
from gates.trust.record import SEVERITIES, Finding, Record

_ASKED = "asked, and has not answered yet"
_EARLIER, _ONE_COMMIT = "an earlier version", "one commit"
_LEVELS = {"critical": "error", "important": "error", "minor": "note"}


class Said(NamedTuple):
    reviewer: str
    approved: bool
    summary: str
    findings: tuple[Finding, ...]
    caveat: str = ""  # why it does not decide this change

    @property
    def verdict(self) -> str:
        return "approved" if self.approved else "requested changes"


class Gathered(NamedTuple):
    said: list[Said]
    missing: dict[
        str, str
    ]  # agents whose approval is needed, each with what became of it, if anything
    next_step: str

    @property
    def objects(self) -> bool:
        """Whether a request for changes stands against this version."""
        return any(not said.approved and not said.caveat for said in self.said)


def _recorded(repo: Repo, subject: Subject, missing: tuple[str, ...]) -> Iterator[Said]:
    """Each reviewer's last word on the change, and for a branch on each of its commits."""
    trees, is_branch = signed_trees(repo, subject.change), subject.branch is not None
    evidence = evidence_of(repo, subject.change, subject.trust.signers, events.now())
    ignored = {file.path: why_ignored(file) for file in evidence.ignored}

    def caveat(record: Record) -> str:
        if record.path in ignored:
            return f"does not count: {ignored[record.path].cause}"
        if is_branch and not record.branch:
            return _ONE_COMMIT
        if (record.base_tree, record.tree) != trees:
            return _EARLIER
        return "overruled" * (
            not record.approved and record.reviewer.kind == "agent" and not missing
        )

    records = sorted(
        filter(None, records_in(repo, subject.change).values()),
        key=lambda r: (r.tree == trees[1], r.time),
    )
    for record in {
        (r.reviewer[:2], is_branch and not r.branch and r.base_tree): r for r in records
    }.values():
        yield Said(
            record.reviewer.name,
            record.approved,
            record.summary,
            record.findings,
            caveat(record),
        )


def _fate(repo: Repo, case: Json, name: str) -> str:
    asked = rounds.asked_since_answering(repo, case, name)
    return str(asked[-1].get("problem") or _ASKED) if asked else ""


def _with_unrecorded(
    said: list[Said], case: Json, missing: tuple[str, ...], trees: tuple[str, str]
) -> list[Said]:
    """A rejection sticks, even when its record was unstaged or could not be signed."""
    for name in missing:
        last = next(reversed(rounds.answers_by(case, name)), None)
        if (
            last
            and not last["approved"]
            and all(one.approved or one.caveat for one in said if one.reviewer == name)
        ):
            earlier = _EARLIER * (tuple(last["trees"]) != trees)
            said = [
                one for one in said if one.reviewer != name or one.caveat == _ONE_COMMIT
            ]
            said.append(
                Said(
                    name,
                    False,
                    last["summary"],
                    tuple(rounds.findings_of(last)),
                    earlier,
                )
            )
    return said


def gather(repo: Repo, subject: Subject, reader: Reader) -> Gathered:
    case = cases.current(repo, subject)
    panel = panel_for(repo, subject, case.get("task"))
    said = list(_recorded(repo, subject, panel.missing))
    said = _with_unrecorded(
        said, case, panel.missing, signed_trees(repo, subject.change)
    )
    fates = {name: _fate(repo, case, name) for name in panel.missing}
    if panel.missing:
        wait = "Wait for those that are running. " * (_ASKED in fates.values())
        ask = f"{wait}To ask those that are missing:\n    {rounds.command(case, reader.review_command)}"
        step = obstacle(repo, subject, case, panel.missing, reader) or ask
    else:
        step = with_no_agent_left(repo, subject, panel, reader)
    order = {name: number for number, name in enumerate(panel.agents)}
    said.sort(key=lambda one: order.get(one.reviewer, len(order)))
    return Gathered(said, fates, step)


def _worst_first(said: Said) -> list[Finding]:
    rank = {severity: number for number, severity in enumerate(SEVERITIES)}
    return sorted(
        said.findings,
        key=lambda finding: (finding.status != "open", rank.get(finding.severity, 0)),
    )


def _headline(said: Said) -> str:
    return f"{said.reviewer} {said.verdict}" + f" ({said.caveat})" * bool(said.caveat)


def _waiting(found: Gathered) -> list[str]:
    answered = {said.reviewer for said in found.said if not said.caveat}
    return [
        f"{name}: {fate or 'not asked yet'}"
        for name, fate in found.missing.items()
        if name not in answered
    ]


def as_text(found: Gathered) -> str:
    lines = []
    for said in found.said:
        lines.append(_headline(said) + f": {said.summary}" * bool(said.summary))
        for finding in _worst_first(said):
            status = "" if finding.status == "open" else f" ({finding.status})"
            lines.append(
                f"  {finding.id} {finding.severity}{status} {place(finding)}: {finding.message}"
            )
            lines += [f"      Suggestion: {finding.suggestion}"] * bool(
                finding.suggestion and not status
            )
    return "\n".join(
        [*map(plain, lines + _waiting(found)), "", found.next_step]
    ).lstrip("\n")


def as_markdown(found: Gathered) -> str:
    blocks = ["## Review"]
    for said in found.said:
        blocks += [
            f"### {markdown(_headline(said))}",
            *[f"Summary: {markdown(said.summary)}"] * bool(said.summary),
        ]
        rows = [
            (f.id, f.severity, f.status, place(f), f.message, f.suggestion)
            for f in _worst_first(said)
        ]
        head = [
            ("Id", "Severity", "Status", "Where", "Finding", "Suggestion"),
            ("---",) * 6,
        ]
        blocks += [
            "\n".join(f"| {' | '.join(map(markdown, row))} |" for row in head + rows)
        ] * bool(rows)
    blocks += [f"- {markdown(line)}" for line in _waiting(found)]
    return "\n\n".join(
        blocks if blocks[1:] else [*blocks, "There are no reviews of this change."]
    )


def as_json(found: Gathered) -> str:
    reviews = [
        {
            "reviewer": said.reviewer,
            "outcome": "approved" if said.approved else "changes-requested",
            "caveat": said.caveat or None,
            "summary": said.summary,
            "findings": [finding._asdict() for finding in said.findings],
        }
        for said in found.said
    ]
    return json.dumps(
        {"reviews": reviews, "missing": list(found.missing), "next": found.next_step},
        indent=2,
    )


def _rule(said: Said, finding: Finding) -> str:
    """A category is a model's free text, and code hosts take a rule's id for a name."""
    category = "-".join(re.findall(r"\w+", finding.category.lower()))[:40]
    return f"{said.reviewer}/{category}" if category else said.reviewer


def as_sarif(found: Gathered) -> str:
    """The open findings."""
    results = [
        sarif.Result(
            _rule(said, f),
            _LEVELS.get(f.severity, "warning"),
            f"{f.message} {f.suggestion}".strip(),
            f.path,
            f.line,
        )
        for said in found.said
        for f in said.findings
        if f.status == "open"
    ]
    return sarif.sarif("gates report", results)
