"""How each commit of a range was reviewed."""

import enum
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from gates.decision.approvals import Approval, Role
from gates.decision.evidence import Review
from gates.decision.past import Past, PastCommit, as_of
from gates.decision.rules import triggers
from gates.decision.verdict import Verdict, check_rules
from gates.repo.git import Repo
from gates.repo.history import Logged
from gates.repo.trees import REVIEWS, tree_without


class Status(enum.StrEnum):
    REVIEWED = "reviewed"
    CARRIED = "carried"
    SPANNED = "spanned"
    PARTLY_REVIEWED = "partly reviewed"
    BYPASSED = "bypassed"
    NOT_GATED = "not gated"


class Entry(NamedTuple):
    commit: Logged
    status: Status
    approvals: tuple[Approval, ...] = ()
    unreviewed: tuple[str, ...] = ()  # what a partly reviewed commit holds besides
    reviews: tuple[Review, ...] = ()  # all that the commit adds
    has_host_approvers: bool = False  # Their approvals leave no record.


def _verdict(repo: Repo, past: Past, one: PastCommit) -> Verdict:
    return check_rules(past.submit(one), triggers(repo, one.files, one.trust.policy))


def _covering_others(
    past: Past, verdicts: Iterable[tuple[PastCommit, Verdict]]
) -> dict[str, dict[str, Review]]:
    """For each commit, the reviews that cover it with other commits, by id."""
    covering: dict[str, dict[str, Review]] = {}
    for one, verdict in verdicts:
        used = {review.id for review, _ in verdict.counted}
        stretches = {}
        for review in one.evidence.reviews:
            files = review.record.files
            if review.id in used or files == one.change.files:
                continue
            if files not in stretches:
                stretches[files] = past.stretch_of(review, one)
            stretch = stretches[files]
            for commit in stretch.commits if stretch else ():
                covering.setdefault(commit, {})[review.id] = review
    return covering


def _status_when_met(repo: Repo, one: PastCommit, verdict: Verdict) -> Status:
    reviews = [review for review, _ in verdict.counted]
    if any(review.commit != one.commit.id for review in reviews):
        return Status.SPANNED
    tree = tree_without(repo, one.commit.tree, REVIEWS)
    for review in reviews:
        if review.record.tree != tree or review.record.carried_from:
            return Status.CARRIED
    return Status.REVIEWED


def _entry(repo: Repo, one: PastCommit, verdict: Verdict) -> Entry:
    if not verdict.results:
        return Entry(one.commit, Status.NOT_GATED)
    if not verdict.unmet:
        status = _status_when_met(repo, one, verdict)
        return Entry(one.commit, status, tuple(verdict.counted))
    approvals = {
        approval.review.id: approval
        for result in verdict.results
        for approval in result.approvals
        if approval.role not in (Role.AUTHOR, Role.OUTDATED)
    }
    if not approvals:
        on_host = bool(one.trust.policy.github_approvers)
        return Entry(one.commit, Status.BYPASSED, has_host_approvers=on_host)
    reviews = [approval.review for approval in approvals.values()]
    submission, unreviewed = verdict.submission, list[str]()
    for result in verdict.unmet:
        unreviewed += submission.chain(
            reviews, submission.scope(result.rule)
        ).unapproved
    return Entry(
        one.commit,
        Status.PARTLY_REVIEWED,
        tuple(approvals.values()),
        tuple(dict.fromkeys(unreviewed)),
    )


def entries(repo: Repo, commits: Sequence[Logged]) -> list[Entry]:
    """Newest first. `commits` are oldest first."""
    past = Past(repo, commits)
    gated = past.read([commit for commit in commits if past.trust_for(commit).adopted])
    verdicts = [(one, _verdict(repo, past, one)) for one in gated]
    lacking = any(verdict.unmet for _, verdict in verdicts)
    covering = _covering_others(past, verdicts) if lacking else {}
    found = {}
    for one, verdict in verdicts:
        own = one.evidence.reviews
        if verdict.unmet and one.commit.id in covering:
            wider = as_of(one.change, covering[one.commit.id])
            others = [
                review for review in own if review.id not in covering[one.commit.id]
            ]
            evidence = one.evidence._replace(reviews=(*others, *wider))
            verdict = _verdict(repo, past, one._replace(evidence=evidence))
        found[one.commit.id] = _entry(repo, one, verdict)._replace(reviews=own)
    return [
        found.get(commit.id) or Entry(commit, Status.NOT_GATED)
        for commit in reversed(commits)
    ]
