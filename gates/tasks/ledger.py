"""Where each task of a plan stands. Nothing is stored: it is read from HEAD and the index each time."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from gates.change.change import signed_trees, staged_change
from gates.decision.commit_gate import submit_staged
from gates.repo.git import GitError, Repo
from gates.review import state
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


class Ledger(NamedTuple):
    plan: Plan
    tasks: dict[str, Status]  # by id, in the plan's order
    branch: Status

    def having(self, *states: str) -> list[Task]:
        return [task for task in self.plan.tasks if self.tasks[task.id].state in states]


def _task_meant(signed: Mark | None, marks: Mapping[str, Mark]) -> str | None:
    """Two of id, title and goal must agree: tasks are renumbered and reworded, and a new plan reuses old ids."""
    if not signed or marks.get(str(signed.get("id"))) == signed:
        return signed["id"] if signed else None
    for keys in (
        ("id", "title", "goal"),
        ("title", "goal"),
        ("id", "title"),
        ("id", "goal"),
    ):
        if found := [
            name
            for name, now in marks.items()
            if all(now[k] == signed.get(k) for k in ("plan", *keys))
        ]:
            return found[0] if len(found) == 1 else None
    return None


def _staged(repo: Repo) -> Iterator[tuple[Mark | None, Status]]:
    """The tasks that are under way in the index. A later status replaces an earlier one."""
    try:
        change = staged_change(repo)
    except GitError:  # The index has conflicts.
        return
    (base, tree), answered = signed_trees(repo, change), False
    if change.records:
        submission = submit_staged(repo, change, events.now(), amend=False)
        for reviews in history.by_step(submission.evidence.reviews):
            record, status, _ = history.attempt_of(submission, reviews)
            note = (
                status.note or "approved, but not committed"
                if record.tree == tree
                else "changed since its review"
            )
            yield (
                record.task,
                status if status.state == REJECTED else Status(IN_REVIEW, note),
            )
            answered |= record.tree == tree
    packet = state.ready_packet(repo.common_dir, repo.top)
    if (
        packet
        and (packet["base_tree"], packet["tree"]) == (base, tree)
        and not answered
    ):
        yield packet["task"], Status(IN_REVIEW, "no reviewer has answered yet")


def _done(attempts: Iterable[Attempt], now: Mark) -> Status | None:
    if not (done := [attempt for attempt in attempts if attempt.status.state == DONE]):
        return None
    changed = all(
        (attempt.record.task or {}).get("text") != now["text"] for attempt in done
    )
    reasons = {
        (*reason.values(),): reason
        for attempt in done
        for reason in attempt.status.overrulings
    }
    note = "its text changed after it was done" * changed
    return done[-1].status._replace(
        note=note, changed=changed, overrulings=(*reasons.values(),)
    )


def _unfinished(attempts: Sequence[Attempt], waits_for: Sequence[str]) -> Status:
    status = attempts[-1].status if attempts else Status(READY)
    if status.state == READY and status.commit:
        status = status._replace(note=f"its commit does not count: {status.note}")
    if status.state == READY and waits_for:
        return status._replace(
            state=WAITING,
            note="; ".join(filter(None, [f"for {some(waits_for)}", status.note])),
        )
    return status


def _branch_review(branches: Sequence[Attempt], attempts: Sequence[Attempt]) -> Status:
    """The first approval, else the latest word, of a branch review that spans the last task.

    One that was made for a task will do if it spans them all: the same trees are not reviewed twice.
    """
    commits = [
        attempt.status.commit for attempt in attempts if attempt.status.state == DONE
    ]
    found = [
        status
        for record, status, span in branches
        if span.issuperset(commits if record.task else commits[-1:])
    ]
    if not found:
        return Status(READY)
    status = next((status for status in found if status.state == DONE), found[-1])
    return status._replace(state=IN_REVIEW) if status.state == READY else status


def read_ledger(repo: Repo, plan: Plan) -> Ledger:
    marks = {task.id: mark(plan, task) for task in plan.tasks}
    attempts, branches = history.committed(repo, plan.path)
    own = [
        (name, attempt)
        for attempt in attempts
        if (name := _task_meant(attempt.record.task, marks))
    ]
    tried: dict[str, list[Attempt]] = {name: [] for name in marks}
    for name, attempt in own:
        tried[name].append(attempt)
    done = {
        name: status for name in marks if (status := _done(tried[name], marks[name]))
    }
    staged = {_task_meant(signed, marks): status for signed, status in _staged(repo)}
    tasks = {
        task.id: done.get(task.id)
        or staged.get(task.id)
        or _unfinished(
            tried[task.id], [other for other in task.depends if other not in done]
        )
        for task in plan.tasks
    }
    if len(done) < len(tasks):
        return Ledger(plan, tasks, Status(WAITING, "for every task"))
    return Ledger(
        plan, tasks, _branch_review(branches, [attempt for _, attempt in own])
    )


def side_by_side(ledger: Ledger) -> list[Task]:
    """The first ready tasks that share no path with each other, nor with a task that is under way."""
    chosen, taken = (
        [],
        [glob for task in ledger.having(IN_REVIEW, REJECTED) for glob in task.owns],
    )
    for task in ledger.having(READY):
        if not overlap(task.owns, taken):
            chosen.append(task)
            taken += task.owns
    return chosen
