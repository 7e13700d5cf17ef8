"""Where each task stands. Nothing is stored: it is read from HEAD and the index."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from gates.change.change import Change, signed_trees, staged_change
from gates.decision.commit_gate import submit_staged
from gates.repo.git import GitError, Repo
from gates.review.packet import ready_packet
from gates.system import events
from gates.system.text import some
from gates.tasks import history
from gates.tasks.brief import mark
from gates.tasks.history import (
    DONE,
    IN_REVIEW,
    READY,
    REJECTED,
    WAITING,
    Attempt,
    Status,
)
from gates.tasks.ownership import overlap
from gates.tasks.plan import Plan, Task

Mark = Mapping[str, Any]  # a record's `task`

# Tasks are renumbered and reworded, and a new plan reuses old ids. Best match first.
_ENOUGH_TO_AGREE = (
    ("plan", "id", "title", "goal"),
    ("plan", "title", "goal"),
    ("plan", "id", "title"),
    ("plan", "id", "goal"),
)


class Ledger(NamedTuple):
    plan: Plan
    tasks: dict[str, Status]  # by id, in the plan's order
    branch: Status

    def having(self, *states: str) -> list[Task]:
        return [task for task in self.plan.tasks if self.tasks[task.id].state in states]


def _task_meant(signed: Mark | None, marks: Mapping[str, Mark]) -> str | None:
    """The id of the one task that agrees in two of id, title and goal."""
    if not signed:
        return None
    signed_id = str(signed.get("id"))
    if marks.get(signed_id) == signed:
        return signed_id
    for keys in _ENOUGH_TO_AGREE:
        found = [
            task_id
            for task_id, now in marks.items()
            if all(now[key] == signed.get(key) for key in keys)
        ]
        if found:
            return found[0] if len(found) == 1 else None
    return None


def _staged_attempts(repo: Repo, change: Change) -> list[Attempt]:
    if not change.records:
        return []
    submission = submit_staged(repo, change, events.now(), amend=False)
    steps = history.by_step(submission.evidence.reviews)
    return [history.attempt_of(submission, reviews) for reviews in steps]


def _status_in_index(attempt: Attempt, staged_tree: str) -> Status:
    if attempt.status.state == REJECTED:
        return attempt.status
    if attempt.record.tree != staged_tree:
        return Status(IN_REVIEW, "changed since its review")
    return Status(IN_REVIEW, attempt.status.note or "approved, but not committed")


def _under_way(repo: Repo) -> Iterator[tuple[Mark | None, Status]]:
    """The tasks in the index. A later status replaces an earlier one."""
    try:
        change = staged_change(repo)
    except GitError:  # The index has conflicts.
        return
    base, tree = signed_trees(repo, change)
    attempts = _staged_attempts(repo, change)
    for attempt in attempts:
        yield attempt.record.task, _status_in_index(attempt, tree)
    if any(attempt.record.tree == tree for attempt in attempts):
        return
    packet = ready_packet(repo)
    if packet and packet.version == (base, tree):
        yield packet.task, Status(IN_REVIEW, "no reviewer has answered yet")


def _done(attempts: Iterable[Attempt], now: Mark) -> Status | None:
    approved = [attempt for attempt in attempts if attempt.status.state == DONE]
    if not approved:
        return None
    overrulings: list[dict[str, str]] = []
    for attempt in approved:
        overrulings += [o for o in attempt.status.overrulings if o not in overrulings]
    texts = [(attempt.record.task or {}).get("text") for attempt in approved]
    changed = now["text"] not in texts
    return approved[-1].status._replace(
        note="its text changed after it was done" if changed else "",
        changed=changed,
        overrulings=tuple(overrulings),
    )


def _unfinished(attempts: Sequence[Attempt], waits_for: Sequence[str]) -> Status:
    status = attempts[-1].status if attempts else Status(READY)
    if status.state != READY:
        return status
    if status.commit:
        status = status._replace(note=f"its commit does not count: {status.note}")
    if not waits_for:
        return status
    notes = filter(None, [f"for {some(waits_for)}", status.note])
    return status._replace(state=WAITING, note="; ".join(notes))


def _branch_review(branches: Sequence[Attempt], attempts: Sequence[Attempt]) -> Status:
    """The first approval, else the latest word, of one that spans the last task.

    One that was made for a task will do if it spans them all, so that the same trees
    are not reviewed twice.
    """
    commits = [status.commit for _, status, _ in attempts if status.state == DONE]
    latest = Status(READY)
    for record, status, span in branches:
        if not span.issuperset(commits if record.task else commits[-1:]):
            continue
        if status.state == DONE:
            return status
        latest = status._replace(state=IN_REVIEW) if status.state == READY else status
    return latest


def read_ledger(repo: Repo, plan: Plan) -> Ledger:
    marks = {task.id: mark(plan, task) for task in plan.tasks}
    attempts, branches = history.committed(repo, plan.path)
    tried: dict[str, list[Attempt]] = {task_id: [] for task_id in marks}
    in_order = []
    for attempt in attempts:
        task_id = _task_meant(attempt.record.task, marks)
        if task_id:
            tried[task_id].append(attempt)
            in_order.append(attempt)
    done = {task_id: _done(tried[task_id], marks[task_id]) for task_id in marks}
    staged = {_task_meant(signed, marks): status for signed, status in _under_way(repo)}
    tasks = {}
    for task in plan.tasks:
        waits_for = [other for other in task.depends if not done[other]]
        tasks[task.id] = (
            done[task.id]
            or staged.get(task.id)
            or _unfinished(tried[task.id], waits_for)
        )
    if not all(done.values()):
        return Ledger(plan, tasks, Status(WAITING, "for every task"))
    return Ledger(plan, tasks, _branch_review(branches, in_order))


def side_by_side(ledger: Ledger) -> list[Task]:
    """The first ready tasks that share no path with each other or one under way."""
    under_way = ledger.having(IN_REVIEW, REJECTED)
    taken = [glob for task in under_way for glob in task.owns]
    chosen = []
    for task in ledger.having(READY):
        if not overlap(task.owns, taken):
            chosen.append(task)
            taken += task.owns
    return chosen
