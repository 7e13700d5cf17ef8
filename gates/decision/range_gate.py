"""The decision, applied to what a pull request or a push lands."""

from collections.abc import Sequence
from functools import partial

from gates.decision.evidence import Evidence
from gates.decision.host_reviews import evidence_from_host
from gates.decision.landing import Landing
from gates.decision.range_records import evidence_in
from gates.decision.rules import files_of
from gates.decision.submission import Submission
from gates.decision.verdict import Verdict, decide
from gates.repo import remotes
from gates.repo.git import Repo
from gates.repo.trees import read_commit
from gates.trust.github_reviews import HostReview


def _shared_branches(repo: Repo, landing: Landing, replaced: str | None) -> list[str]:
    head = read_commit(repo, "HEAD")
    lands_head = head and any(commit.id == head.id for commit in landing.commits)
    if replaced is None and lands_head:
        replaced = remotes.current_branch(repo)
    return remotes.shared_branches(repo, replaced)


def submit(
    repo: Repo,
    landing: Landing,
    evidence: Evidence,
    *,
    replaced: str | None = None,
    tree: str | None = None,
) -> Submission:
    """`replaced` is the remote branch that the tip will replace."""
    change, trust = landing.change, landing.trust
    return Submission(
        repo,
        change,
        trust,
        files_of(repo, change, trust.policy, landing.is_adopted),
        evidence,
        base=landing.base,
        commits=landing.commits,
        tree=tree,
        shared=partial(_shared_branches, repo, landing, replaced),
    )


def judge(
    repo: Repo,
    landing: Landing,
    now: str,
    host_reviews: Sequence[HostReview] = (),
    *,
    replaced: str | None = None,
    tree: str | None = None,
) -> Verdict:
    """Keys must be valid at `now`."""
    recorded = evidence_in(repo, landing, now)
    on_host = evidence_from_host(repo, landing, host_reviews)
    evidence = Evidence(
        recorded.reviews + on_host.reviews, recorded.ignored + on_host.ignored
    )
    return decide(submit(repo, landing, evidence, replaced=replaced, tree=tree))
