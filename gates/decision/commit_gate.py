"""The decision, applied to the index: it needs approvals of the staged tree."""

from typing import NamedTuple

from gates.change.change import Change, signed_trees
from gates.decision.approvals import RuleResult
from gates.decision.evidence import evidence_of
from gates.decision.rules import changed_files, files_of
from gates.decision.stages import COMMIT, blocks_at, clone_setting
from gates.decision.submission import Submission
from gates.decision.verdict import Verdict, decide
from gates.repo import next_commit
from gates.repo.git import Repo
from gates.trust.lookup import has_policy, trust_for


class StagedVerdict(NamedTuple):
    verdict: Verdict
    amend: bool
    setting: str = COMMIT  # the clone's `gates.enforce`

    @property
    def due(self) -> list[RuleResult]:
        """The rules that are not met, and do not wait for the push or the merge."""
        unmet = self.verdict.unmet
        return [one for one in unmet if blocks_at(COMMIT, one.rule, self.setting)]

    @property
    def passed(self) -> bool:
        return not (self.due or self.verdict.requests or self.verdict.strays)

    @property
    def is_silent(self) -> bool:
        """Whether there is nothing to say, not even a notice."""
        return self.verdict.passed


def submit_staged(repo: Repo, change: Change, now: str, amend: bool) -> Submission:
    base, trust = change.base_commit, trust_for(repo, change)
    evidence = evidence_of(repo, change, trust.signers, now)
    policy, adopted = trust.policy, has_policy(repo, base)
    # To find links, git lists the whole tree. They can only bring prose into a rule's
    # scope, which changes nothing unless a review leaves some file out.
    if all(review.record.files == change.files for review in evidence.reviews):
        files = changed_files(repo, change.files, policy, adopted)
    else:
        files = files_of(repo, change, policy, adopted)
    author, tree = "", None
    if any(review.person for review in evidence.reviews):
        author = next_commit.author(repo, amend)
    # A commit that git only moves keeps its approvals, though its tree is another.
    if evidence.reviews and not (amend or next_commit.moves_a_commit(repo)):
        tree = signed_trees(repo, change)[1]
    return Submission(
        repo, change, trust, files, evidence, base=base, author=author, tree=tree
    )


def _starts_earlier(submission: Submission) -> bool:
    """Whether an approval may have begun at an ancestor of HEAD."""
    change = submission.change
    return change.conflicts is None and any(
        review.record.approved and review.record.base_commit != change.base_commit
        for review in submission.evidence.reviews
    )


def _with_the_branch(own: Verdict, now: str, amend: bool) -> Verdict:
    """What the staged change lacks alone, it has if the whole branch is approved."""
    from gates.decision.outstanding import check_with_staged

    branch = check_with_staged(own, now, amend)
    if branch is None:
        return own
    results = [
        wider if wider.met and not alone.met else alone
        for alone, wider in zip(own.results, branch.results, strict=True)
    ]
    ended = {ended.request.id for ended in branch.ended}
    requests = [request for request in own.requests if request.id not in ended]
    return own._replace(results=results, requests=requests)


def judge_staged(repo: Repo, change: Change, now: str, amend: bool) -> StagedVerdict:
    """`change` is from `staged_change`. Keys must be valid at `now`."""
    verdict = decide(submit_staged(repo, change, now, amend))
    if not verdict.passed and _starts_earlier(verdict.submission):
        verdict = _with_the_branch(verdict, now, amend)
    if verdict.passed:
        return StagedVerdict(verdict, amend)
    return StagedVerdict(verdict, amend, clone_setting(repo))
