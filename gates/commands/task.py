"""Run a plan task by task. A task is done when a commit in HEAD carries an approved review of it.

Example:
  gates task new plan.md
  gates task next plan.md
  gates task brief plan.md 1
  gates review --task 'plan.md#1'
  gates task list plan.md
"""

import argparse
import json
import os
from typing import Any

from gates.core.errors import UsageError
from gates.core.files import write_atomically
from gates.core.invocation import gates_command
from gates.core.terminal import print_table
from gates.core.text import plain, quote
from gates.repo.git import Repo
from gates.review.ledger import IN_REVIEW, READY, WAITING, Ledger, Status, read_ledger, side_by_side
from gates.review.plan import Task
from gates.review.task_history import DONE, REJECTED
from gates.review.tasks import brief_name, brief_text, find_task, load_plan, path_from_top
from gates.review.workfolder import write_work_file

_TEMPLATE = os.path.join(os.path.dirname(os.path.dirname(__file__)), "setup", "templates", "plan.md")
_STYLES = {DONE: "green", IN_REVIEW: "yellow", REJECTED: "red", READY: "cyan", WAITING: "dim"}
_WORKTREES = (
    "These can run side by side. Writers that commit side by side need a worktree each (git worktree add):\n"
    "in a shared one, pre-commit's stash can destroy a sibling's edits."
)


def arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True)
    for name, summary in (
        ("new", "write a plan to fill in"),
        ("brief", "write one task and the shared constraints to a file, and print its path"),
        ("list", "show where each task stands"),
        ("next", "show the ready tasks that can run side by side"),
    ):
        action = actions.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        action.add_argument("plan", metavar="PLAN", help="a Markdown file in the work tree")
        if name == "brief":
            action.add_argument("id", metavar="ID", help="as in the task's heading")
        elif name != "new":
            action.add_argument("--json", action="store_true", help="print JSON")


def _new(repo: Repo, path: str) -> None:
    path_from_top(repo, path)
    if os.path.lexists(path):
        raise UsageError(f"{path} already exists, and is left as it is. Choose another name.")
    with open(_TEMPLATE, "rb") as template:
        write_atomically(path, template.read())
    print(f"Wrote {plain(path)}. Fill it in, commit it, then run: {gates_command()} task next {quote(path)}")


def _status_json(status: Status) -> dict[str, Any]:
    return {**status._asdict(), "overrulings": [overruling._asdict() for overruling in status.overrulings]}


def _task_json(ledger: Ledger, task: Task) -> dict[str, Any]:
    return {
        "id": task.id,
        "title": task.title,
        "line": task.line,
        "depends_on": task.depends,
        "write_ownership": task.owns,
        **_status_json(ledger.tasks[task.id]),
    }


def _row(name: str, title: str, status: Status) -> tuple[str, ...]:
    notes = [status.note, *(f"overruled by {by}: {reason or 'no reason given'}" for by, reason in status.overrulings)]
    return name, status.state, (status.commit or "")[:10], title[:60], "; ".join(filter(None, notes))


def _list(ledger: Ledger) -> None:
    rows = [_row(task.id, task.title, ledger.tasks[task.id]) for task in ledger.plan.tasks]
    rows.append(_row("-", "Branch review", ledger.branch))
    print_table(("task", "state", "commit", "title", "note"), rows, _STYLES)
    print(f"\n{len(ledger.having(DONE))} of {len(ledger.tasks)} done.")


def _how_to_finish(status: Status, reference: str) -> str:
    prepare = f"{gates_command()} prepare --task {quote(reference)}"
    if status.state == REJECTED:
        return f"Fix the findings, stage the fix, then run: {prepare}"
    return f"Commit it once every reviewer has approved. To see who has not, run: {prepare}"


def _next(ledger: Ledger, path: str) -> None:
    gates, ready = gates_command(), side_by_side(ledger)
    for task in [*ledger.having(IN_REVIEW, REJECTED), *ready]:
        status = ledger.tasks[task.id]
        print(plain(f"Task {task.id} is {status.state}{f' ({status.note})' if status.note else ''}: {task.title}"))
        brief = f"For its brief, run: {gates} task brief {quote(path)} {quote(task.id)}"
        print(f"  {brief if status.state == READY else _how_to_finish(status, f'{path}#{task.id}')}")
    if ready and len(ready) + len(ledger.having(IN_REVIEW, REJECTED)) > 1:
        print(f"\n{_WORKTREES}")
    if ledger.branch.state == DONE:
        print("Every task and the branch review are done.")
    elif ledger.branch.state != WAITING:
        rejected = f"was rejected {plain(ledger.branch.note)}. Commit the fixes, then run"
        print(f"Every task is done. The branch review {rejected if ledger.branch.state == REJECTED else 'is next'}:")
        print(f"  {gates} prepare --branch --brief {quote(path)}")


def _as_json(ledger: Ledger, only_next: bool) -> str:
    shown = {"tasks": side_by_side(ledger), "under_way": ledger.having(IN_REVIEW, REJECTED)}
    lists = shown if only_next else {"tasks": list(ledger.plan.tasks)}
    found = {key: [_task_json(ledger, task) for task in tasks] for key, tasks in lists.items()}
    return json.dumps({"plan": ledger.plan.path, **found, "branch_review": _status_json(ledger.branch)}, indent=2)


def run(args: argparse.Namespace) -> int:
    with Repo() as repo:
        if args.action == "new":
            _new(repo, args.plan)
            return 0
        plan = load_plan(repo, args.plan)
        if args.action == "brief":
            task = find_task(plan, args.id)
            print(plain(write_work_file(repo.top, brief_name(plan, task), brief_text(plan, task).encode())))
            return 0
        ledger = read_ledger(repo, plan)
    if args.json:
        print(_as_json(ledger, args.action == "next"))
    elif args.action == "next":
        _next(ledger, args.plan)
    else:
        _list(ledger)
    return 0
