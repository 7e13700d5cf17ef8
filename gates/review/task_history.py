"""What the commits in HEAD say about a plan's tasks. Only records whose signatures verify count."""

import json
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from gates.core import events
from gates.core.change import REVIEWS, Change, between, in_reviews
from gates.core.commits import changes_of
from gates.core.decision import Case, last_words, open_requests, standing
from gates.core.evidence import Evidence, Review, evidence_of
from gates.core.history_log import trust_of_its_time
from gates.core.matching import Matcher, Step
from gates.core.needs import touched
from gates.core.policy import Rule
from gates.core.record import Record
from gates.core.spans import spanned
from gates.core.trust import Trust
from gates.repo import history
from gates.repo.git import Repo
from gates.repo.history import Logged
from gates.repo.trees import FileChange, read_commit
from gates.review.recording import records_in
from gates.review.tasks import task_panel

DONE, REJECTED = "done", "rejected"
_REVERTS = " reverts it"
_BRANCH_RECORDS = ("--pickaxe-regex", '-S"branch": *true')


class Overruling(NamedTuple):
    by: str
    reason: str


class Verdict(NamedTuple):
    """What the reviews of one set of file changes amount to."""

    state: str | None  # DONE, REJECTED, or None where they do not count
    why: str = ""
    overrulings: tuple[Overruling, ...] = ()


class Attempt(NamedTuple):
    commit: str
    record: Record  # one that names the task
    verdict: Verdict


class _Held(NamedTuple):
    commit: Logged
    change: Change
    trust: Trust
    evidence: Evidence


def _changing_records(repo: Repo, commits: Sequence[Logged], *search: str) -> dict[str, list[str]]:
    """For each commit, the records that it adds or deletes and that git's `search` options find."""
    options = ("--stdin", "--root", "-r", "-c", "-z", "--name-only", "--no-renames", "--text", *search)
    output = repo.run("diff-tree", *options, "--", REVIEWS, stdin="".join(f"{c.id}\n" for c in commits).encode())
    found: dict[str, list[str]] = {}
    commit = ""
    for field in os.fsdecode(output).split("\0"):
        if in_reviews(field):
            found.setdefault(commit, []).append(field)
        else:
            commit = field
    return found


def rejection(records: Iterable[Record]) -> str:
    against = [record for record in records if not record.approved]
    return "by " + ", ".join(dict.fromkeys(record.reviewer.name for record in against)) if against else ""


def _by_step(reviews: Iterable[Review]) -> dict[Step, list[Review]]:
    groups: dict[Step, list[Review]] = {}
    for review in reviews:
        groups.setdefault(review.record.files, []).append(review)
    return groups


def _unless_reverted(attempt: Attempt, later: _Held, deleted: set[str]) -> Attempt:
    """A commit that deletes a record, and changes all of its files too, has reverted it."""
    paths = {file.path for file in later.change.files}
    if attempt.record.path in deleted and paths.issuperset(file.path for file in attempt.record.files):
        return attempt._replace(verdict=Verdict(None, later.commit.id[:10] + _REVERTS))
    return attempt


class TaskHistory:
    def __init__(self, repo: Repo, plan_path: str) -> None:
        self._repo, self._plan = repo, plan_path
        self._matcher, self._trust_of = Matcher(repo), trust_of_its_time(repo)
        head = read_commit(repo, "HEAD")
        self._commits = {commit.id: commit for commit in history.commits(repo, head.id, None)} if head else {}

    def _names_task(self, record: Record | None) -> bool:
        task: Mapping[str, Any] = record.task or {} if record else {}
        return task.get("plan") == self._plan

    def _since(self, commit: str) -> list[Logged]:
        commits = list(self._commits.values())
        return commits[commits.index(self._commits[commit]) :]

    def _held(self, ids: Iterable[str]) -> Iterator[_Held]:
        commits = [self._commits[commit] for commit in ids]
        for commit, change in zip(commits, changes_of(self._repo, commits), strict=True):
            trust = self._trust_of(commit)
            evidence = evidence_of(self._repo, change, trust.signers, events.timestamp(commit.time))
            yield _Held(commit, change, trust, evidence)

    def _verdict(self, held: _Held, reviews: Sequence[Review], change: Change) -> Verdict:
        """`change` is what was really committed: a rebase may have left the signed blobs behind."""
        step, policy = reviews[0].record.files, held.trust.policy
        paths = {file.path for file in step}
        files = touched(self._repo, change._replace(files=tuple(f for f in change.files if f.path in paths)), policy)
        case = Case(change._replace(files=step), held.commit.author, held.trust.signers, tuple(reviews))
        found = standing(self._matcher, Rule(agents=task_panel(policy, files)), case)
        against = rejection(review.record for review in last_words(reviews))
        if found.met and not open_requests(reviews):
            people = [review.record for review in found.counted if review.person and against]
            return Verdict(DONE, "", tuple(Overruling(record.reviewer.name, record.summary) for record in people))
        return Verdict(REJECTED, against) if against else Verdict(None, f"{found.missing_agents[0]} did not review it")

    def _is_part(self, change: Change, edit: FileChange, edits: Sequence[Step]) -> bool:
        """Whether one signed edit is a link in the chain of edits that made the file what the commit holds."""
        one_file = change._replace(files=tuple(file for file in change.files if file.path == edit.path))
        if not one_file.files:  # In a squash, another task may have taken it back.
            return any(other.old == edit.new or other.new == edit.old for (other,) in edits)
        chain = self._matcher.chain
        return bool(chain(one_file, edits, [(edit,)])) or (edit,) in (chain(one_file, edits) or ())

    def _matching(self, held: _Held, approved: Mapping[Step, Sequence[Review]]) -> list[Step]:
        """The approved steps that the commit holds. Beside them it may hold only documents, such as the plan."""
        change = held.change
        whole = [step for step, reviews in approved.items() if reviews[0].record.branch]
        steps = [s for s, reviews in approved.items() if s not in whole or any(r.record.task for r in reviews)]
        if any(step and self._matcher.chain(change, [step]) for step in whole):
            return list(approved)  # a squash that its branch review vouches for
        if change.files in steps and len(steps) == 1:
            return steps
        rest = set(self._matcher.uncovered(change, steps))
        if any(file.path in rest and file.kind != "other" for file in touched(self._repo, change, held.trust.policy)):
            return []
        edits: dict[str, list[Step]] = {}
        for edit in (edit for step in steps for edit in step):
            edits.setdefault(edit.path, []).append((edit,))
        return [step for step in steps if change.files and all(self._is_part(change, e, edits[e.path]) for e in step)]

    def _in_commit(self, held: _Held) -> Iterator[Attempt]:
        groups = _by_step(held.evidence.reviews)
        verdicts = {step: self._verdict(held, reviews, held.change) for step, reviews in groups.items()}
        matching = self._matching(held, {step: groups[step] for step in groups if verdicts[step].state == DONE})
        for step, verdict in verdicts.items():
            if verdict.state == DONE and step not in matching:
                verdict = Verdict(None, "it is not the change that was reviewed")
            records = [review.record for review in groups[step] if self._names_task(review.record)]
            yield from (Attempt(held.commit.id, record, verdict) for record in records)
        parsed = records_in(self._repo, held.change) if held.evidence.ignored else {}
        for path, problem in held.evidence.ignored:
            if (record := parsed[path]) and self._names_task(record):
                yield Attempt(held.commit.id, record, Verdict(None, problem.detail))

    def _branch_reviews(self, since: str, of_task: bool) -> Iterator[tuple[Attempt, list[str]]]:
        """Each with the commits that it spans. Its records come in a commit each, so the verdict grows."""
        groups: dict[Step, list[Review]] = {}
        for held in self._held(_changing_records(self._repo, self._since(since), *_BRANCH_RECORDS)):
            for step, new in _by_step(review for review in held.evidence.reviews if review.record.branch).items():
                reviews = groups[step] = [*groups.get(step, ()), *new]
                record = next((review.record for review in reviews if review.record.task), reviews[-1].record)
                wanted = self._names_task(record) or not of_task
                if wanted and (span := spanned(self._repo, self._matcher, record, held.commit, self._commits, False)):
                    change = between(self._repo, next(iter(self._commits[span[-1]].parents), None), held.commit.tree)
                    yield Attempt(held.commit.id, record, self._verdict(held, reviews, change)), span

    def attempts(self) -> list[Attempt]:
        """Oldest first."""
        changed = _changing_records(self._repo, list(self._commits.values()), f"-S{json.dumps(self._plan)}")
        found: list[Attempt] = []
        for held in self._held(changed):
            if deleted := set(changed[held.commit.id]) - {file.path for file in held.change.records}:
                found = [_unless_reverted(attempt, held, deleted) for attempt in found]
            found += self._in_commit(held)
        if first := next((attempt for attempt in found if attempt.record.branch), None):
            undone = {attempt.record.path for attempt in found if attempt.verdict.why.endswith(_REVERTS)}
            found += [a for a, _ in self._branch_reviews(first.commit, of_task=True) if a.record.path not in undone]
        place = {commit: number for number, commit in enumerate(self._commits)}
        return sorted(found, key=lambda attempt: place[attempt.commit])

    def branch_review(self, attempts: Sequence[Attempt]) -> Attempt | None:
        """The first approval, else the latest word, of a branch review that spans the last task.

        One that was made for a task will do if it spans them all: the same trees are not reviewed twice.
        """
        finishing = [attempt.commit for attempt in attempts if attempt.verdict.state == DONE]
        since = next((attempt.commit for attempt in attempts if attempt.record.branch), finishing[-1])
        latest = None
        for review, span in self._branch_reviews(since, of_task=False):
            if set(span).issuperset(finishing if review.record.task else finishing[-1:]):
                latest = review
                if review.verdict.state == DONE:
                    break
        return latest
