"""Reviews given on the code host, each as a record of the landing at its commit."""

from collections.abc import Sequence

from gates.decision.evidence import Cause, Evidence, Ignored, Review
from gates.decision.landing import Landing, from_merge_base, pull_request
from gates.decision.submission import HOST
from gates.repo import history
from gates.repo.git import Repo
from gates.repo.trees import read_commit
from gates.trust.github_reviews import HostReview
from gates.trust.record import Record, Reviewer
from gates.trust.signers import Signers, has_address


def _as_review(
    given: HostReview, seen: Landing, commit: str, signers: Signers
) -> Review:
    record = Record(
        tree=seen.change.after,
        base_tree=seen.change.before,
        base_commit=seen.base,
        branch=True,
        files=seen.change.files,
        reviewer=Reviewer(given.address, "person", via=HOST),
        approved=given.approved,
        spec="no-brief",
        quality="pass" if given.approved else "fail",
        summary=given.summary,
        findings=(),
        time=given.time,
    )
    with_keys = [one for one in signers.people if has_address(one, given.address)]
    person = with_keys[0] if with_keys else frozenset([given.address.lower()])
    return Review(record, person, f"{HOST}:{given.address}:{given.commit}", commit)


def _as_shown_then(repo: Repo, seen: Landing, time: str) -> Landing:
    """Less the edits that the host's diff did not show at that time.

    Once the base takes in some of a branch's commits, the diff starts after them. It
    then holds what the branch did to undo them.
    """
    base = seen.base
    base_then = history.tip_at(repo, base, time) if base and time else None
    if base is None or base_then in (None, base):
        return seen
    then = from_merge_base(repo, base_then, seen.tip)
    if then.start == history.merge_base(repo, base, seen.tip):
        return seen
    shown = set(then.change.files)
    files = tuple(file for file in seen.change.files if file in shown)
    return seen._replace(change=seen.change._replace(files=files))


def evidence_from_host(
    repo: Repo, landing: Landing, given: Sequence[HostReview]
) -> Evidence:
    reviews, ignored, signers = [], [], landing.trust.signers
    for review in given:
        commit = read_commit(repo, review.commit) if review.commit else None
        if commit and review.approved and commit.id != landing.tip:
            seen = pull_request(repo, landing.base, commit.id)
        elif commit or not review.approved:  # A request is about the pull request.
            seen = landing
        else:
            ignored.append(Ignored("", Cause.COMMIT_IS_GONE, review.address))
            continue
        if commit and review.approved:
            seen = _as_shown_then(repo, seen, review.time)
        reviews.append(_as_review(review, seen, commit.id if commit else "", signers))
    return Evidence(tuple(reviews), tuple(ignored))
