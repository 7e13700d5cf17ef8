"""Gathering what a person is shown."""

from collections.abc import Iterator

from gates.explain.faults import Fault, merge_findings
from gates.explain.reader import PERSON
from gates.probe import wording
from gates.probe.result import ProbeResult
from gates.repo.git import Repo
from gates.repo.remotes import current_branch
from gates.repo.trees import ABSENT
from gates.review import effect
from gates.review.building import commit_messages
from gates.review.earlier import Earlier
from gates.review.finding_ids import new_ids
from gates.review.proof import with_known_proofs
from gates.review.recording import Context, unsigned_record
from gates.review.repeats import each_once
from gates.review.report import Report
from gates.review.rounds import version_of
from gates.review.state import digest
from gates.review.subject import Subject
from gates.screen.assignment import SURVIVED, Assignment, Remark
from gates.trust.record import UNCHECKED, Record, Reviewer


def _remark(fault: Fault, records: list[Record]) -> Remark:
    name, finding = fault.sightings[0]
    source = next(
        record
        for record in records
        if record.reviewer.name == name and finding in record.findings
    )
    blobs = {file.path: file.new.id for file in source.files if file.new.mode != ABSENT}
    details = [finding.suggestion]
    if fault.proof != UNCHECKED:
        details.append(f"({fault.proof.capitalize()}.)")
    return Remark(
        path=finding.path,
        line=finding.line,
        label=finding.severity,
        text=finding.message,
        by=fault.reviewers,
        detail=" ".join(filter(None, details)),
        blob=blobs.get(finding.path),
    )


def _others_last_words(earlier: Earlier, reviewer: Reviewer, tree: str) -> list[Record]:
    """Their requests that stand, and what they said of this very version."""
    current = [record for record in earlier.records if record.tree == tree]
    records = earlier.requests + current
    return [record for record in records if not record.reviewer.is_same(reviewer)]


def _remarks(
    repo: Repo, records: list[Record], probe: ProbeResult | None
) -> Iterator[Remark]:
    said = [(record.reviewer.name, record.findings) for record in records]
    records = [
        record._replace(findings=with_known_proofs(repo, record.tree, findings))
        for record, findings in zip(records, each_once(said), strict=True)
    ]
    found = []
    for record in records:
        found += [(record.reviewer.name, one) for one in record.findings if one.is_open]
    for fault in merge_findings(found):
        yield _remark(fault, records)
    for lead in wording.leads(probe) if probe else ():
        yield Remark(lead.path, lead.line, SURVIVED, lead.text, ("probe",))


def _objections(earlier: Earlier, reviewer: Reviewer) -> tuple[str, ...]:
    last = {record.reviewer.name: record.summary for record in earlier.requests}
    last.pop(reviewer.name, None)
    return tuple(f"{name} requested changes: {said}" for name, said in last.items())


def assign(
    repo: Repo,
    subject: Subject,
    reviewer: Reviewer,
    public_key: bytes,
    earlier: Earlier,
    context: Context,
    brief: str,
) -> Assignment:
    def forecast(approved: bool) -> list[str]:
        report = Report("no-brief", "pass" if approved else "fail", "")
        unsigned = unsigned_record(repo, subject, reviewer, report, context)
        return effect.forecast(repo, subject, unsigned, public_key, PERSON)

    tree = version_of(repo, subject.change).tree
    probe = ProbeResult.from_json(context.probe)
    own_findings = earlier.findings_of(reviewer)
    read = earlier.tree_read_by(reviewer)
    others = _others_last_words(earlier, reviewer, tree)
    # Drafts must outlive edits and new commits, so they go by where the work is.
    place = [repo.top, current_branch(repo), subject.branch is None, reviewer.name]
    return Assignment(
        change=subject.change,
        tree=tree,
        reviewer=reviewer.name,
        finding_id=new_ids(reviewer.name, subject.trust, own_findings).nth,
        forecast=forecast,
        draft_key=digest(repr(place)),
        remarks=tuple(_remarks(repo, others, probe)),
        objections=_objections(earlier, reviewer),
        evidence=wording.describe(probe) if probe else "",
        brief=brief,
        messages=tuple(commit_messages(repo, subject)),
        earlier=own_findings,
        last_answered=None if read == subject.change.before else read,
    )
