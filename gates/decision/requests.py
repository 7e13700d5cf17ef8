"""Which requests for changes still stand."""

from collections.abc import Sequence
from typing import NamedTuple

from gates.decision.approvals import Approval, Role, approvals_for
from gates.decision.authors import Authors
from gates.decision.evidence import Review
from gates.decision.rules import all_but_prose
from gates.decision.submission import HOST, Submission
from gates.repo import history
from gates.repo.trees import ABSENT, FileChange
from gates.trust.signers import has_address


class Ended(NamedTuple):
    request: Review
    approval: Review


def covered(review: Review, files: Sequence[FileChange]) -> set[str]:
    """The paths among `files` that the review was about, even if since renamed."""
    paths = {file.path for file in review.record.files}
    blobs = {file.new.id for file in review.record.files if file.new.mode != ABSENT}
    return {file.path for file in files if file.path in paths or file.new.id in blobs}


def _may_end(request: Review, approval: Approval) -> bool:
    """Its reviewer may, a person in place of an agent, or one who dismisses it."""
    review, role = approval
    if review.who == request.who:
        return True
    if request.person is None:
        return role in (Role.PERSON, Role.SELF, Role.OVERRULED)
    dismissed = review.record.dismisses if role is Role.PERSON else ()
    return any(has_address(request.person, address) for address in dismissed)


def _shows_it_is_later(request: Review, approval: Review) -> bool:
    """For two records in one commit, the later of which does not name the other."""
    if approval.person and not request.person:
        return approval.record.files == request.record.files
    # A reviewer's next record repeats their findings.
    raised = {(finding.id, finding.message) for finding in request.record.findings}
    repeated = {(finding.id, finding.message) for finding in approval.record.findings}
    return bool(raised) and raised <= repeated


def _is_later(submission: Submission, request: Review, approval: Review) -> bool:
    if request.id in approval.record.answers:
        return True
    own_commits = {commit.id for commit in submission.commits}
    if request.record.reviewer.via == HOST and request.commit not in own_commits:
        return True  # The branch was rewritten since.
    if approval.commit != request.commit:
        return approval.commit in history.descendants(
            request.commit, submission.commits
        )
    # On the host one reviews a commit that exists, and so all the records in it.
    if HOST in (approval.record.reviewer.via, request.record.reviewer.via):
        return approval.record.reviewer.via == HOST
    return _shows_it_is_later(request, approval)


def _ending(
    submission: Submission, request: Review, approvals: Sequence[Approval]
) -> Review | None:
    """A later approval that covers the request's files, and leads to what lands."""
    files = submission.change.files
    paths = covered(request, files)
    enders = [
        approval.review
        for approval in approvals
        if _may_end(request, approval)
        and _is_later(submission, request, approval.review)
        and paths <= covered(approval.review, files)
    ]
    if not enders:
        return None
    panel = submission.trust.policy.panel
    is_not_prose = submission.scope(all_but_prose())
    counting = [
        review
        for review, role in approvals
        if review in enders
        or review.who in panel
        or role in (Role.PERSON, Role.SELF, Role.OVERRULED)
    ]

    def scope(file: FileChange) -> bool:
        return file.path in paths and is_not_prose(file)

    chain = submission.chain(counting, scope, one_of=enders)
    if chain.used is None:
        return None
    return next((review for review in chain.used if review in enders), enders[-1])


def settle_requests(
    submission: Submission, authors: Authors
) -> tuple[list[Review], list[Ended]]:
    """Those that stand, and those that an approval has ended."""
    panel = submission.trust.policy.panel
    requests = [
        review
        for review in submission.evidence.reviews
        if not review.record.approved
        and (review.person or review.who in panel)
        and covered(review, submission.change.files)
    ]
    if not requests:
        return [], []
    approvals = approvals_for(submission, authors, all_but_prose(panel))
    standing, ended = [], []
    for request in requests:
        if approval := _ending(submission, request, approvals):
            ended.append(Ended(request, approval))
        else:
            standing.append(request)
    return standing, ended
