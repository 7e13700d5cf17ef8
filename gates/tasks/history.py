"""What the signed records in the commits of HEAD say about the tasks of a plan.

A holder is a commit that adds or deletes records. A step is one set of file changes
that was reviewed.
"""

import itertools
import json
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from gates.change.change import between, signed_trees
from gates.decision.evidence import Evidence, Review, records_in
from gates.decision.panel import task_panel
from gates.decision.past import Past, PastCommit
from gates.decision.range_records import before_adoption
from gates.decision.rules import ChangedFile, Trigger, changed_files, triggers
from gates.decision.submission import Submission
from gates.decision.verdict import check_rules
from gates.explain.causes import why_ignored
from gates.repo import history
from gates.repo.git import Repo
from gates.repo.history import Logged
from gates.repo.trees import REVIEWS, FileChange, read_commit
from gates.trust.policy import Rule
from gates.trust.record import Record

DONE, IN_REVIEW, REJECTED = "done", "in review", "rejected"
READY, WAITING = "ready", "waiting"

_BRANCH_RECORDS = ("--pickaxe-regex", '-S"branch": *true')


class Status(NamedTuple):
    state: str
    note: str = ""
    commit: str | None = None
    base: str | None = None  # where the committed work starts, to review it again
    changed: bool = False  # The task's text is no longer what was reviewed.
    overrulings: tuple[dict[str, str], ...] = ()  # `by` and `reason`


class Attempt(NamedTuple):
    record: Record  # one that names the task, if any does
    status: Status  # DONE, REJECTED, or READY where the reviews do not count
    span: frozenset[str] = frozenset()  # a branch review's commits


def by_step(reviews: Iterable[Review]) -> list[list[Review]]:
    groups: dict[tuple[FileChange, ...], list[Review]] = {}
    for review in reviews:
        groups.setdefault(review.record.files, []).append(review)
    return list(groups.values())


def _as_signed(
    submission: Submission, record: Record, reviews: Iterable[Review]
) -> Submission:
    paths = {file.path for file in record.files}
    return Submission(
        submission.repo,
        submission.change._replace(files=record.files, conflicts=record.conflicts),
        submission.trust,
        [file for file in submission.files if file.path in paths],
        Evidence(tuple(reviews)),
        base=submission.base,
        author=submission.author,
    )


def attempt_of(submission: Submission, reviews: Sequence[Review]) -> Attempt:
    """What the reviews of one step amount to, whether or not the change holds it."""
    naming = [review.record for review in reviews if review.record.task]
    record = naming[-1] if naming else reviews[-1].record
    last_words = {review.who: review for review in reviews}.values()
    signed, policy = _as_signed(submission, record, last_words), submission.trust.policy
    rules = [found.rule for found in triggers(signed.repo, signed.files, policy)]
    panel = Trigger(Rule(agents=task_panel(policy, rules)))
    (result,) = check_rules(signed, [panel]).results
    against = [review for review in last_words if not review.record.approved]
    if result.met and not any(review.person for review in against):
        overrulings = tuple(
            {"by": review.record.reviewer.name, "reason": review.record.summary}
            for review, _ in result.counted
            if review.person and against
        )
        return Attempt(record, Status(DONE, overrulings=overrulings))
    if against:
        names = ", ".join(review.record.reviewer.name for review in against)
        return Attempt(record, Status(REJECTED, f"by {names}"))
    absent = ", ".join(result.missing_agents)
    return Attempt(record, Status(READY, f"{absent} did not review it"))


def _branch_reviews(
    repo: Repo, past: Past, holders: Sequence[PastCommit], commits: Sequence[Logged]
) -> Iterator[Attempt]:
    """The last commit that adds one of a review's records stands for the review."""
    by_id = {holder.commit.id: holder for holder in holders}
    every = [review for holder in holders for review in holder.evidence.reviews]
    for reviews in by_step(review for review in every if review.record.branch):
        holder = by_id[reviews[-1].commit]
        stretch = past.stretch_of(reviews[-1], holder)
        if stretch is None or not stretch.commits:
            continue
        first = next(commit for commit in commits if commit.id in stretch.commits)
        base = first.parents[0] if first.parents else None
        change = between(repo, base, holder.commit.tree)
        files = changed_files(repo, change.files, holder.trust.policy)
        whole = PastCommit(first, change, holder.trust, files, holder.evidence)
        record, status, _ = attempt_of(past.submit(whole), reviews)
        status = status._replace(commit=holder.commit.id, base=base)
        yield Attempt(record, status, stretch.commits)


def _is_document(file: ChangedFile) -> bool:
    return file.kinds == ("other",) and not file.is_setup


def _records_held(submission: Submission, approved: Sequence[Record]) -> list[Record]:
    """Those that add up to the commit. It may hold documents too, such as the plan."""
    steps = [Review(record, None, record.path) for record in approved]
    chain = submission.chain(steps, lambda _: True)
    besides = set(chain.unapproved)
    if not all(_is_document(file) for file in submission.files if file.path in besides):
        return []
    if besides:
        chain = submission.chain(steps, lambda file: file.path not in besides)
    return [review.record for review in chain.used or ()]


def _not_counted(repo: Repo, holder: PastCommit) -> Iterator[Attempt]:
    parsed = records_in(repo, holder.change) if holder.evidence.ignored else {}
    for ignored in holder.evidence.ignored:
        if record := parsed[ignored.path]:
            yield Attempt(record, Status(READY, why_ignored(ignored).detail))


def _in_commit(
    repo: Repo, past: Past, holder: PastCommit, branches: Sequence[Attempt]
) -> Iterator[Attempt]:
    submission = past.submit(holder)
    reviews = holder.evidence.reviews
    attempts = [attempt_of(submission, step) for step in by_step(reviews)]
    approved = [record for record, status, _ in attempts if status.state == DONE]
    steps = [record for record in approved if record.task or not record.branch]
    held = _records_held(submission, steps)
    # A branch review makes up for a rebase's conflicts, and for what a squash took in.
    is_vouched_for = any(
        status.state == DONE and holder.commit.id in span
        for _, status, span in branches
    )
    paths = {file.path for file in holder.files}
    for record, status, _ in (*attempts, *_not_counted(repo, holder)):
        has_work = any(file.path in paths for file in record.files)
        is_held = (
            is_vouched_for or record in held or _starts_earlier(repo, record, holder)
        )
        if status.state == DONE and not (has_work and is_held):
            status = Status(READY, "it is not the change that was reviewed")
        base = holder.change.base_commit if has_work else None
        yield Attempt(record, status._replace(commit=holder.commit.id, base=base))


def _starts_earlier(repo: Repo, record: Record, holder: PastCommit) -> bool:
    """Whether it is of the commit's tree, and covers commits before it as well."""
    start = record.base_commit
    if record.branch or start is None or start == holder.change.base_commit:
        return False
    _, tree = signed_trees(repo, holder.change)
    if record.tree != tree or not read_commit(repo, start):
        return False
    return history.is_ancestor(repo, start, holder.commit.id)


def _unless_reverted(attempt: Attempt, later: PastCommit, deleted: set[str]) -> Attempt:
    """A commit that deletes a record, and changes all its files too, reverts it."""
    signed = {file.path for file in attempt.record.files}
    if attempt.record.path in deleted and signed <= {file.path for file in later.files}:
        status = Status(READY, f"{later.commit.id[:10]} reverts it")
        return attempt._replace(status=status)
    return attempt


def _records_by_commit(
    repo: Repo, commits: Iterable[Logged], *pickaxe: str
) -> dict[str, set[str]]:
    """The records that each commit adds or deletes, and that git's `pickaxe` finds."""
    ids = (commit.id for commit in commits)
    found: dict[str, set[str]] = {}
    for file in history.written(repo, ids, [REVIEWS], "--text", *pickaxe):
        found.setdefault(file.commit, set()).add(file.path)
    return found


def _is_for(plan_path: str, record: Record) -> bool:
    return (record.task or {}).get("plan") == plan_path


def committed(repo: Repo, plan_path: str) -> tuple[list[Attempt], list[Attempt]]:
    """The attempts at the plan's tasks, and the branch reviews since; oldest first."""
    head = read_commit(repo, "HEAD")
    if head is None:
        return [], []
    commits = history.commits(repo, head.id, before_adoption(repo, head.id))
    naming = _records_by_commit(repo, commits, f"-S{json.dumps(plan_path)}")
    since = list(itertools.dropwhile(lambda commit: commit.id not in naming, commits))
    others = [commit for commit in since if commit.id not in naming]
    wanted = naming.keys() | _records_by_commit(repo, others, *_BRANCH_RECORDS).keys()
    past = Past(repo, commits)
    holders = list(past.read([commit for commit in since if commit.id in wanted]))
    branches = list(_branch_reviews(repo, past, holders, commits))
    attempts: list[Attempt] = []
    for holder in holders:
        added = {file.path for file in holder.change.records}
        if deleted := naming.get(holder.commit.id, set()) - added:
            attempts = [
                _unless_reverted(attempt, holder, deleted) for attempt in attempts
            ]
        attempts += _in_commit(repo, past, holder, branches)
        attempts += [
            found for found in branches if found.status.commit == holder.commit.id
        ]
    return [each for each in attempts if _is_for(plan_path, each.record)], branches
