"""What a new session is told about an unfinished plan."""

import contextlib
import os
import threading
from collections.abc import Iterator

from gates.clients.claude.roles import SKILL
from gates.repo import history
from gates.repo.git import GitError, Repo
from gates.system.errors import Refused
from gates.system.invocation import gates_command
from gates.system.text import plain, quote

PATIENCE = 2.0  # seconds; enough for a busy machine
_RECENT_COMMITS, _MOST_PLANS = 30, 5


def _candidates(repo: Repo) -> Iterator[str]:
    """Newest first: plans that staged or recent records name, and recently changed files called like a plan."""
    from gates.change.change import staged_change
    from gates.change.commits import changes_of
    from gates.review.recording import records_in

    recent = history.commits(repo, "HEAD", None, _RECENT_COMMITS)
    for change in [
        staged_change(repo),
        *reversed(changes_of(repo, [c for c in recent if len(c.parents) == 1])),
    ]:
        yield from (
            str(r.task.get("plan"))
            for r in records_in(repo, change).values()
            if r and r.task
        )
        yield from (
            file.path
            for file in change.files
            if "plan" in file.path.lower() and file.path.endswith(".md")
        )


def _next_step(repo: Repo, path: str, say: list[str]) -> bool:
    """The last line of `say` is always the best answer so far."""
    from gates.tasks.brief import load_plan
    from gates.tasks.history import DONE, IN_REVIEW, REJECTED
    from gates.tasks.ledger import read_ledger, side_by_side

    plan = load_plan(repo, os.path.join(repo.top, path))
    command = f"{gates_command()} task next {quote(os.path.join(repo.top, plan.path))}"
    say.append(f"The plan {plain(plan.path)} may be unfinished. To see: {command}")
    ledger = read_ledger(repo, plan)
    say.append("")
    if ledger.branch.state == DONE:
        return False
    task = next(iter(ledger.having(IN_REVIEW, REJECTED) or side_by_side(ledger)), None)
    step = (
        f"task {task.id} ({ledger.tasks[task.id].state}), {task.title[:80]!r}"
        if task
        else "the branch review"
    )
    progress = f"{len(ledger.having(DONE))} of {len(plan.tasks)} tasks are done, and are not to be repeated"
    news = plain(f"The plan {plan.path} is unfinished: {progress}. Next is {step}.")
    say.append(
        f"{news} If you are asked to go on with it, use the gates-pipeline skill and start with: {command}"
    )
    return True


def _look(top: str, say: list[str]) -> None:
    with contextlib.suppress(Refused, GitError, OSError), Repo(top) as repo:
        seen = set[str]()
        for path in _candidates(repo):
            if path not in seen and os.path.isfile(os.path.join(top, path)):
                seen.add(path)
                with contextlib.suppress(Refused):  # It is no plan.
                    if _next_step(repo, path, say):
                        return
            if len(seen) == _MOST_PLANS:
                return


def next_task_note(top: str, patience: float = PATIENCE) -> str:
    """A long history must not hold the session up: past `patience`, it only names the plan, or says nothing."""
    if not os.path.exists(os.path.join(top, SKILL)):
        return ""
    say = [""]
    looking = threading.Thread(target=_look, args=(top, say), daemon=True)
    looking.start()
    looking.join(patience)
    return say[-1]
