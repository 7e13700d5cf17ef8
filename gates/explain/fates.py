"""What has become of each finding that a pull request's reviews hold."""

from typing import NamedTuple

from gates.decision.evidence import Review
from gates.decision.requests import covered
from gates.decision.verdict import Verdict
from gates.explain.faults import Fault, merge_findings
from gates.trust.record import Finding


class Fates(NamedTuple):
    """Each list has the worst first."""

    open: list[Fault]
    set_aside: list[Fault]  # Someone else approved in their reviewer's place.
    resolved: list[Fault]


def oldest_first(verdict: Verdict) -> list[Review]:
    """Records in one commit have no order but their signers' clocks."""
    return sorted(verdict.reviews, key=lambda review: review.record.time)


def fates(verdict: Verdict) -> Fates:
    ended_by = {request.id: approval for request, approval in verdict.ended}
    still_open, set_aside, resolved = [], [], []
    for review, finding in _last_word_on_each(verdict):
        name = review.record.reviewer.name
        approval = ended_by.get(review.id)
        if not finding.is_open or (approval and approval.who == review.who):
            resolved.append((name, finding._replace(status="resolved")))
        elif approval:
            set_aside.append((name, finding))
        elif covered(review, verdict.change.files):
            still_open.append((name, finding))
    return Fates(*map(merge_findings, (still_open, set_aside, resolved)))


def _last_word_on_each(verdict: Verdict) -> list[tuple[Review, Finding]]:
    """A reviewer's next record repeats their findings, and says which are resolved."""
    said = [
        (review, finding)
        for review in verdict.reviews
        for finding in review.record.findings
    ]
    said.sort(key=lambda pair: _lateness(*pair))
    last = {}
    for review, finding in said:
        last[review.who, finding.id, finding.message] = review, finding
    return list(last.values())


def _lateness(review: Review, finding: Finding) -> tuple[str, bool, bool]:
    """Two rounds can fall within one second."""
    return review.record.time, not finding.is_open, review.record.approved
