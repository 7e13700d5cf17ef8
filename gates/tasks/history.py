"""What the signed records in the commits of HEAD say about the tasks of a plan."""

import itertools
import json
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from gates.change.change import REVIEWS, between, in_reviews
from gates.decision.evidence import Review
from gates.decision.history_log import trust_of_its_time
from gates.decision.matching import Matcher, Step
from gates.decision.range_cases import Judged, gather
from gates.decision.rules import Touched, touched
from gates.decision.spans import span_of
from gates.decision.standing import Case, last_words, open_requests, standing
from gates.repo import history
from gates.repo.git import Repo
from gates.repo.trees import read_commit
from gates.review.recording import records_in
from gates.tasks.brief import task_panel
from gates.trust.lookup import has_policy
from gates.trust.policy import Policy, Rule
from gates.trust.record import Record

DONE, IN_REVIEW, REJECTED, READY, WAITING = (
    "done",
    "in review",
    "rejected",
    "ready",
    "waiting",
)


class Status(NamedTuple):
    state: str
    note: str = ""
    commit: str | None = None
    base: str | None = (
        None  # where the committed work starts, so that it can be reviewed again
    )
    changed: bool = False  # The task's text is no longer what was reviewed.
    overrulings: tuple[dict[str, str], ...] = ()  # `by` and `reason`


class Attempt(NamedTuple):
    record: Record  # one that names the task, if any does
    status: Status  # DONE, REJECTED, or READY where the reviews do not count
    span: frozenset[str] = frozenset()  # a branch review's commits


def by_step(reviews: Iterable[Review]) -> dict[Step, list[Review]]:
    groups: dict[Step, list[Review]] = {}
    for review in reviews:
        groups.setdefault(review.record.files, []).append(review)
    return groups


def verdict(
    matcher: Matcher,
    policy: Policy,
    case: Case,
    files: Iterable[Touched],
    reviews: list[Review],
) -> Attempt:
    """What the reviews of one set of file changes amount to, whether or not the case's change holds those."""
    record = next(
        (review.record for review in reversed(reviews) if review.record.task),
        reviews[-1].record,
    )
    paths = {file.path for file in record.files}
    rule = Rule(
        agents=task_panel(policy, (file for file in files if file.path in paths))
    )
    as_signed = Case(
        case.change._replace(files=record.files),
        case.author,
        case.signers,
        tuple(reviews),
    )
    found = standing(matcher, rule, as_signed)
    against = [
        review.record.reviewer.name
        for review in last_words(reviews)
        if not review.record.approved
    ]
    if found.met and not open_requests(reviews):
        people = [
            review.record for review in found.counted if review.person and against
        ]
        overrulings = tuple(
            {"by": person.reviewer.name, "reason": person.summary} for person in people
        )
        return Attempt(record, Status(DONE, overrulings=overrulings))
    if against:
        return Attempt(record, Status(REJECTED, f"by {', '.join(against)}"))
    return Attempt(
        record, Status(READY, f"{', '.join(found.missing_agents)} did not review it")
    )


def _search(repo: Repo, commits: Iterable[str], *pickaxe: str) -> dict[str, set[str]]:
    """For each commit, the records that it adds or deletes and that git's `pickaxe` options find."""
    options = (
        "--stdin",
        "--root",
        "-r",
        "-c",
        "-z",
        "--name-only",
        "--no-renames",
        "--text",
        *pickaxe,
    )
    output = repo.run(
        "diff-tree",
        *options,
        "--",
        REVIEWS,
        stdin="".join(f"{commit}\n" for commit in commits).encode(),
    )
    found: dict[str, set[str]] = {}
    commit = ""
    for field in os.fsdecode(output).split("\0"):
        if in_reviews(field):
            found.setdefault(commit, set()).add(field)
        else:
            commit = field
    return found


def _branch_reviews(
    repo: Repo,
    matcher: Matcher,
    judged: Sequence[Judged],
    commits: Mapping[str, history.Logged],
) -> Iterator[Attempt]:
    """Their records come in a commit each. The last of those stands for the review."""
    branch = [
        (one, review)
        for one in judged
        for review in one.case.reviews
        if review.record.branch
    ]
    holders = {review.record.files: one for one, review in branch}
    for step, reviews in by_step(review for _, review in branch).items():
        one = holders[step]
        if span := span_of(repo, matcher, reviews[-1].record, one.commit, commits):
            first, policy = (
                next(
                    commit for commit in commits.values() if commit.id in span.commits
                ),
                one.trust.policy,
            )
            change = between(
                repo, base := next(iter(first.parents), None), one.commit.tree
            )
            case = one.case._replace(
                author=first.author
            )  # A colleague commits their own record.
            record, status, _ = verdict(
                matcher, policy, case, touched(repo, change, policy), reviews
            )
            yield Attempt(
                record, status._replace(commit=one.commit.id, base=base), span.commits
            )


def _held(matcher: Matcher, one: Judged, steps: list[Step]) -> list[Step]:
    """The steps that add up to the commit. Beside them it may hold only documents, such as the plan."""
    change = one.case.change
    rest = set() if change.files in steps else set(matcher.uncovered(change, steps))
    if any(file.path in rest and file.kind != "other" for file in one.files):
        return []
    whole, *parts = (
        tuple(file for file in step if file.path not in rest)
        for step in (change.files, *steps)
    )
    return (whole and matcher.chain(change._replace(files=whole), parts)) or []


def _in_commit(
    repo: Repo, matcher: Matcher, one: Judged, branches: Sequence[Attempt]
) -> Iterator[Attempt]:
    groups = by_step(one.case.reviews).values()
    attempts = [
        verdict(matcher, one.trust.policy, one.case, one.files, reviews)
        for reviews in groups
    ]
    approved = [record for record, status, _ in attempts if status.state == DONE]
    held = _held(
        matcher,
        one,
        [record.files for record in approved if record.task or not record.branch],
    )
    # As at the range gate, a branch review makes up for a rebase's conflicts and for what else a squash took in.
    vouched = any(
        status.state == DONE and one.commit.id in span for _, status, span in branches
    )
    parsed = records_in(repo, one.case.change) if one.ignored else {}
    attempts += (
        Attempt(bad, Status(READY, problem.detail))
        for path, problem in one.ignored
        if (bad := parsed[path])
    )
    paths = {file.path for file in one.files}
    for record, status, _ in attempts:
        has_work = any(file.path in paths for file in record.files)
        if status.state == DONE and not (
            has_work and (vouched or record.files in held)
        ):
            status = Status(READY, "it is not the change that was reviewed")
        base = one.case.change.base_commit if has_work else None
        yield Attempt(record, status._replace(commit=one.commit.id, base=base))


def _unless_reverted(attempt: Attempt, later: Judged, deleted: set[str]) -> Attempt:
    """A commit that deletes a record, and changes all of its files too, has reverted it."""
    if attempt.record.path in deleted and {f.path for f in attempt.record.files} <= {
        f.path for f in later.files
    }:
        return attempt._replace(
            status=Status(READY, f"{later.commit.id[:10]} reverts it")
        )
    return attempt


def _before_gates(repo: Repo) -> str | None:
    """An ancestor from before the policy, found in doubling steps: a long history is mostly older than any record."""
    commit, step = read_commit(repo, "HEAD"), 1
    while commit and has_policy(repo, commit.id):
        commit, step = read_commit(repo, f"{commit.id}~{step}"), step * 2
    return commit.id if commit else None


def committed(repo: Repo, plan_path: str) -> tuple[list[Attempt], list[Attempt]]:
    """The attempts at the plan's tasks, and the branch reviews since the first of those; each oldest first."""
    matcher, head = Matcher(repo), read_commit(repo, "HEAD")
    commits = (
        {
            commit.id: commit
            for commit in history.commits(repo, head.id, _before_gates(repo))
        }
        if head
        else {}
    )
    naming = _search(repo, commits, f"-S{json.dumps(plan_path)}")
    since = list(itertools.dropwhile(lambda commit: commit not in naming, commits))
    wanted = (
        naming.keys()
        | _search(repo, since, "--pickaxe-regex", '-S"branch": *true').keys()
    )
    judged = gather(
        repo,
        [commits[commit] for commit in since if commit in wanted],
        trust_of_its_time(repo),
        None,
    )
    branches, attempts = (
        list(_branch_reviews(repo, matcher, judged, commits)),
        list[Attempt](),
    )
    for one in judged:
        if deleted := naming.get(one.commit.id, set()) - {
            file.path for file in one.case.change.records
        }:
            attempts = [_unless_reverted(attempt, one, deleted) for attempt in attempts]
        attempts += _in_commit(repo, matcher, one, branches)
        attempts += (
            review for review in branches if review.status.commit == one.commit.id
        )
    return [
        attempt
        for attempt in attempts
        if (attempt.record.task or {}).get("plan") == plan_path
    ], branches
