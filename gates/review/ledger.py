"""Where each task of a plan stands. Nothing is stored: it is read from HEAD and the index each time."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from gates.core.change import signed_trees, staged_change
from gates.core.record import Record
from gates.core.text import some
from gates.repo.git import GitError, Repo
from gates.review import state
from gates.review.ownership import overlap
from gates.review.plan import Plan, Task
from gates.review.recording import records_in
from gates.review.task_history import DONE, REJECTED, Attempt, Overruling, TaskHistory, rejection
from gates.review.tasks import mark

IN_REVIEW, READY, WAITING = "in review", "ready", "waiting"
Mark = Mapping[str, Any]  # a record's `task`


class Status(NamedTuple):
    state: str
    commit: str | None = None
    note: str = ""
    changed: bool = False  # The task's text is no longer what was reviewed.
    overrulings: tuple[Overruling, ...] = ()


class Ledger(NamedTuple):
    plan: Plan
    tasks: dict[str, Status]  # by id, in the plan's order
    branch: Status

    def having(self, *states: str) -> list[Task]:
        return [task for task in self.plan.tasks if self.tasks[task.id].state in states]


def _task_meant(signed: Mark, marks: Mapping[str, Mark]) -> str | None:
    """Two of id, title and goal must agree: tasks are renumbered and reworded, and a new plan reuses old ids."""
    candidates = [now for now in marks.values() if now["plan"] == signed.get("plan")]
    for keys in (("id", "title", "goal"), ("title", "goal"), ("id", "title"), ("id", "goal")):
        if found := [now["id"] for now in candidates if all(now[key] == signed.get(key) for key in keys)]:
            return str(found[0]) if len(found) == 1 else None
    return None


def _by_task(records: Iterable[Record], marks: Mapping[str, Mark]) -> dict[str | None, list[int]]:
    """The positions of each task's records."""
    found: dict[str | None, list[int]] = {}
    for position, record in enumerate(records):
        signed = record.task or {}
        same = marks.get(str(signed.get("id"))) == signed
        found.setdefault(signed["id"] if same else _task_meant(signed, marks), []).append(position)
    return found


def _staged(repo: Repo) -> tuple[list[Record], Mark]:
    """The staged records, oldest first, and the task of a packet that nobody has answered yet.

    They only show what is under way, so their signatures are left to the commit gate.
    """
    try:
        change = staged_change(repo)
    except GitError:  # The index has conflicts.
        return [], {}
    records = sorted(filter(None, records_in(repo, change).values()), key=lambda record: record.time)
    ready = state.load(state.ready_file(repo.common_dir, repo.top))
    packet = state.load(state.packet_file(repo.common_dir, repo.top, ready.get("packet", "")))
    current = packet and (packet["base_tree"], packet["tree"]) == signed_trees(repo, change)
    unanswered = current and all(record.files != change.files for record in records)
    return records, (unanswered and packet["task"]) or {}


def _done(attempts: Sequence[Attempt], now: Mark) -> Status | None:
    done = [attempt for attempt in attempts if attempt.verdict.state == DONE]
    if not done:
        return None
    changed = all((attempt.record.task or {}).get("text") != now["text"] for attempt in done)
    overrulings = tuple(dict.fromkeys(overruling for attempt in done for overruling in attempt.verdict.overrulings))
    return Status(DONE, done[-1].commit, "its text changed after it was done" * changed, changed, overrulings)


def _under_way(own: Sequence[Record], staged: Sequence[Record]) -> Status | None:
    if not own:
        return None
    latest = [record for record in staged if record.files == own[-1].files]
    by_person = any(record.approved and record.reviewer.kind == "person" for record in latest)
    if (against := rejection(latest)) and not by_person:
        return Status(REJECTED, note=against)
    return Status(
        IN_REVIEW,
        note=f"approved by {some([record.reviewer.name for record in latest if record.approved])}; not committed",
    )


def _unfinished(attempt: Attempt | None, waits_for: Sequence[str]) -> Status:
    if attempt and attempt.verdict.state == REJECTED:
        return Status(REJECTED, attempt.commit, attempt.verdict.why)
    notes = [f"for {some(waits_for)}"] if waits_for else []
    notes += [f"{attempt.commit[:10]} does not count: {attempt.verdict.why}"] if attempt else []
    return Status(WAITING if waits_for else READY, note="; ".join(notes))


def _branch(review: Attempt | None) -> Status:
    if review is None:
        return Status(READY)
    outcome, why, overrulings = review.verdict
    return Status(outcome or IN_REVIEW, review.commit, why, overrulings=overrulings)


def read_ledger(repo: Repo, plan: Plan) -> Ledger:
    past, marks = TaskHistory(repo, plan.path), {task.id: mark(plan, task) for task in plan.tasks}
    attempts, (staged, prepared) = past.attempts(), _staged(repo)
    asked = {_task_meant(prepared, marks): Status(IN_REVIEW, note="no reviewer has answered yet")}
    committed, pending = _by_task((attempt.record for attempt in attempts), marks), _by_task(staged, marks)
    tried = {name: [attempts[at] for at in committed.get(name, ())] for name in marks}
    done = {name: status for name in marks if (status := _done(tried[name], marks[name]))}
    tasks = {
        task.id: done.get(task.id)
        or asked.get(task.id)
        or _under_way([staged[at] for at in pending.get(task.id, ())], staged)
        or _unfinished(next(reversed(tried[task.id]), None), [other for other in task.depends if other not in done])
        for task in plan.tasks
    }
    if len(done) < len(tasks):
        return Ledger(plan, tasks, Status(WAITING, note="for every task"))
    gone = set(committed.get(None, ()))  # attempts at tasks that the plan no longer has
    own = [attempt for at, attempt in enumerate(attempts) if at not in gone]
    return Ledger(plan, tasks, _branch(past.branch_review(own)))


def side_by_side(ledger: Ledger) -> list[Task]:
    """The first ready tasks that share no path with each other, nor with a task that is under way."""
    chosen, taken = [], [glob for task in ledger.having(IN_REVIEW, REJECTED) for glob in task.owns]
    for task in ledger.having(READY):
        if not overlap(task.owns, taken):
            chosen.append(task)
            taken += task.owns
    return chosen
