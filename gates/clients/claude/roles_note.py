"""What a new session is told about an unfinished plan."""

import contextlib
import os
import threading
from collections.abc import Iterator

from gates.change.change import staged_change
from gates.change.commits import changes_of
from gates.clients.claude.roles import SKILL
from gates.decision.evidence import records_in
from gates.repo import history
from gates.repo.git import GitError, Repo
from gates.system.errors import Refused
from gates.system.invocation import gates_command
from gates.system.text import plain, quote
from gates.tasks.brief import load_plan
from gates.tasks.history import DONE, IN_REVIEW, REJECTED
from gates.tasks.ledger import Ledger, read_ledger, side_by_side

PATIENCE = 2.0  # seconds; enough for a busy machine
_RECENT_COMMITS = 30
_MOST_PLANS = 5


def _possible_plans(repo: Repo) -> Iterator[str]:
    """Newest first: those that records name, and changed files called like a plan."""
    recent = history.commits(repo, "HEAD", None, _RECENT_COMMITS)
    ordinary = [commit for commit in recent if len(commit.parents) == 1]
    for change in [staged_change(repo), *reversed(changes_of(repo, ordinary))]:
        for record in records_in(repo, change).values():
            if record and record.task:
                yield str(record.task.get("plan"))
        for file in change.files:
            if "plan" in file.path.lower() and file.path.endswith(".md"):
                yield file.path


def _next_step(ledger: Ledger) -> str:
    tasks = ledger.having(IN_REVIEW, REJECTED) or side_by_side(ledger)
    if not tasks:
        return "the branch review"
    task = tasks[0]
    return f"task {task.id} ({ledger.tasks[task.id].state}), {task.title[:80]!r}"


class _Search:
    """It may be cut short, so `note` is always the best answer so far."""

    def __init__(self, top: str) -> None:
        self.top = top
        self.note = ""

    def _read(self, repo: Repo, path: str) -> None:
        plan = load_plan(repo, os.path.join(repo.top, path))
        name, absolute = plain(plan.path), os.path.join(repo.top, plan.path)
        command = f"{gates_command()} task next {quote(absolute)}"
        self.note = f"The plan {name} may be unfinished. To see: {command}"
        ledger = read_ledger(repo, plan)
        if ledger.branch.state == DONE:
            self.note = ""
            return
        self.note = (
            f"The plan {name} is unfinished: {len(ledger.having(DONE))} of "
            f"{len(plan.tasks)} tasks are done, and are not to be repeated. Next is "
            f"{plain(_next_step(ledger))}. If you are asked to go on with it, use the "
            f"gates-pipeline skill and start with: {command}"
        )

    def run(self) -> None:
        tried: set[str] = set()
        with contextlib.suppress(Refused, GitError, OSError), Repo(self.top) as repo:
            for path in _possible_plans(repo):
                if path in tried or not os.path.isfile(os.path.join(self.top, path)):
                    continue
                tried.add(path)
                with contextlib.suppress(Refused):  # It is no plan.
                    self._read(repo, path)
                if self.note or len(tried) == _MOST_PLANS:
                    return


def next_task_note(top: str, patience: float = PATIENCE) -> str:
    """A long history must not hold the session up for longer than `patience`."""
    if not os.path.exists(os.path.join(top, SKILL)):
        return ""
    search = _Search(top)
    searching = threading.Thread(target=search.run, daemon=True)
    searching.start()
    searching.join(patience)
    return search.note
