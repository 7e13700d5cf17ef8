"""Where a subject stands with the decision, and so where its review should start."""

from collections.abc import Sequence
from typing import NamedTuple

from gates.change.change import between, signed_trees, staged_change
from gates.decision.approvals import RuleResult
from gates.decision.authors import Authors
from gates.decision.commit_gate import StagedVerdict, judge_staged
from gates.decision.evidence import Review
from gates.decision.landing import Landing, from_merge_base, merged
from gates.decision.linked import links_in
from gates.decision.outstanding import (
    judge_its_branch,
    needs_base_merged,
    outstanding_change,
)
from gates.decision.panel import holds_a_task
from gates.decision.push_gate import destination_of_head
from gates.decision.range_gate import judge
from gates.decision.rules import all_but_prose, by_name, is_covered
from gates.decision.verdict import Verdict
from gates.repo import history
from gates.repo.git import Repo
from gates.repo.trees import FileChange, known_commit, read_commit
from gates.review.subject import Subject
from gates.system import events
from gates.system.errors import Refused
from gates.system.text import quote
from gates.trust.signers import Person


class Verdicts(NamedTuple):
    """Those of the gates that will judge a subject."""

    staged: StagedVerdict | None  # None for a branch
    landing: Landing | None  # from the merge base; None where that is unknown
    branch: Verdict | None  # of that landing, with what is staged

    @property
    def all(self) -> list[Verdict]:
        """The branch's first, so that reviews come oldest first."""
        staged = self.staged.verdict if self.staged else None
        return [verdict for verdict in (self.branch, staged) if verdict]

    @property
    def results(self) -> list[RuleResult]:
        return [result for verdict in self.all for result in verdict.results]

    @property
    def unmet(self) -> list[RuleResult]:
        return [result for result in self.results if not result.met]

    @property
    def reviews(self) -> list[Review]:
        """Those whose signatures are good, oldest first."""
        found = _once([review for verdict in self.all for review in verdict.reviews])
        return _oldest_first(found)

    @property
    def requests(self) -> list[Review]:
        standing = {review.id for verdict in self.all for review in verdict.requests}
        return [review for review in self.reviews if review.id in standing]

    @property
    def request_ids(self) -> tuple[str, ...]:
        """For a new record's `answers`."""
        return tuple(review.id for review in self.requests)


def _once(reviews: Sequence[Review]) -> list[Review]:
    return list({review.id: review for review in reviews}.values())


def _oldest_first(reviews: Sequence[Review]) -> list[Review]:
    """They come by commit, but an amend or a squash leaves several rounds in one."""
    commits = dict.fromkeys(review.commit for review in reviews)
    place = {commit: number for number, commit in enumerate(commits)}
    return sorted(
        reviews,
        key=lambda one: (place[one.commit], one.record.time, one.record.approved),
    )


def own_verdicts(repo: Repo, subject: Subject) -> Verdicts:
    """As things are now. For a staged change, without its branch's."""
    now = events.now()
    if subject.branch is not None:
        landing = from_merge_base(repo, subject.base, known_commit(repo, "HEAD").id)
        return Verdicts(None, landing, judge(repo, merged(repo, landing), now))
    change = staged_change(repo, subject.amend)
    return Verdicts(judge_staged(repo, change, now, subject.amend), None, None)


def verdicts_on(repo: Repo, subject: Subject) -> Verdicts:
    """As things are now, with any record that was added since it was resolved."""
    own = own_verdicts(repo, subject)
    staged = own.staged
    if staged is None:
        return own
    landing, branch = judge_its_branch(staged.verdict, events.now(), subject.amend)
    return Verdicts(staged, landing, branch)


def _require_a_match(repo: Repo, subject: Subject, found: Verdicts) -> None:
    """No review is asked for that could not count."""
    if found.staged or not (found.landing and found.branch and found.branch.unmet):
        return
    if needs_base_merged(
        found.branch, found.landing._replace(change=found.branch.change)
    ):
        usual = destination_of_head(repo, events.now())
        base = subject.branch or (usual.name if usual else subject.base) or ""
        raise Refused(
            "No review of this branch can match what it would land. Merge the base in "
            f"first:\n    git merge --no-edit {quote(base)}"
        )


def outstanding(
    repo: Repo, subject: Subject, found: Verdicts, for_agents: bool
) -> Subject:
    """The subject as gates shows it to a reviewer: all that is not yet approved."""
    staged, landing, verdict = found
    if landing is None or verdict is None:
        return subject
    _require_a_match(repo, subject, found)
    subject = subject._replace(whole=landing.change)
    if staged is None:
        lacking = [one for one in verdict.unmet if one.missing_agents or not for_agents]
        if holds_a_task(verdict) or not (lacking or verdict.requests):
            return subject._replace(reads_whole=True)
    head = subject.change.base_commit if staged else landing.tip
    own = [result.trigger for result in staged.verdict.results] if staged else []
    change = outstanding_change(verdict, landing, head or "", own, for_agents)
    if not change.files:
        return subject
    return subject._replace(change=change._replace(records=subject.change.records))


def to_overrule(
    repo: Repo, subject: Subject, found: Verdicts, person: Person
) -> Subject:
    """An author overrules the very change that an agent rejected, wherever it began."""
    _, tree = signed_trees(repo, subject.change)
    submission = found.all[-1].submission
    if not Authors(submission).wrote(person, submission.scope(all_but_prose())):
        return subject
    for request in reversed(found.requests):
        record = request.record
        start = read_commit(repo, record.base_commit) if record.base_commit else None
        if request.person or record.tree != tree or record.conflicts or not start:
            continue
        if history.is_ancestor(repo, start.id, known_commit(repo, "HEAD").id):
            change = between(repo, start.id, subject.change.after)
            return subject._replace(
                change=change._replace(records=subject.change.records)
            )
    return subject


def only_prose_differs(
    repo: Repo, subject: Subject, files: Sequence[FileChange]
) -> bool:
    """Whether all of these are prose, and outside every rule's scope."""
    policy = subject.trust.policy
    if any(is_covered(by_name(file, policy), policy) for file in files):
        return False
    links = links_in(repo, subject.change.after)
    return not any(links.give_effect_to(file.path) for file in files)
