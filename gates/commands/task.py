"""Run a plan task by task. A task is done when a commit in HEAD carries an approved
review of it. Plans of superpowers, spec-kit and Kiro are read as they are.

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
from collections.abc import Iterable

from gates.repo.git import Repo
from gates.review.workfolder import write_work_file
from gates.system.errors import UsageError
from gates.system.files import write_atomically
from gates.system.invocation import gates_command
from gates.system.terminal import print_table
from gates.system.text import plain, quote
from gates.tasks.brief import brief_name, brief_text, find_task, load_plan, plan_path
from gates.tasks.history import DONE, IN_REVIEW, READY, REJECTED, WAITING, Status
from gates.tasks.ledger import Ledger, read_ledger, side_by_side
from gates.tasks.plan import Task

_ACTIONS = {
    "new": "write a plan to fill in",
    "brief": "write one task and the shared constraints to a file, and print its path",
    "list": "show where each task stands",
    "next": "show the ready tasks that can run side by side",
}
_STYLES = {
    DONE: "green",
    IN_REVIEW: "yellow",
    REJECTED: "red",
    READY: "cyan",
    WAITING: "dim",
}
_WORKTREES = (
    "These can run side by side. Writers that commit side by side need a worktree "
    "each (git worktree add):\n"
    "in a shared one, pre-commit's stash can destroy a sibling's edits."
)
_TICKED = (
    "Its box is ticked, but only a review finishes a task. If it was done before, "
    "strike it out in the plan: ~~like this~~"
)


def arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True)
    for name, summary in _ACTIONS.items():
        action = actions.add_parser(
            name, help=summary, description=summary, allow_abbrev=False
        )
        action.add_argument(
            "plan", metavar="PLAN", help="a Markdown file in the work tree"
        )
        if name == "brief":
            action.add_argument(
                "id", metavar="ID", help="as `gates task list` shows it"
            )
        elif name != "new":
            action.add_argument("--json", action="store_true", help="print JSON")


def _new(repo: Repo, path: str) -> None:
    plan_path(repo, path)
    if not path.lower().endswith((".md", ".markdown")):
        raise UsageError(
            "A plan is a Markdown file, so end its name with .md, like plan.md, "
            f"not {path}."
        )
    if os.path.lexists(path):
        raise UsageError(
            f"{path} already exists, and is left as it is. Choose another name."
        )
    from importlib import resources  # It would add a tenth to `task list`.

    template = resources.files("gates") / "setup" / "templates" / "plan.md"
    write_atomically(path, template.read_bytes())
    command = f"{gates_command()} task next {quote(path)}"
    print(f"Wrote {plain(path)}. Fill it in, commit it, then run: {command}")


def _brief(repo: Repo, path: str, task_id: str) -> None:
    plan = load_plan(repo, path)
    task = find_task(plan, task_id)
    text = brief_text(plan, task)
    print(plain(write_work_file(repo.top, brief_name(plan, task), text.encode())))


def _row(name: str, title: str, status: Status) -> tuple[str, ...]:
    notes = [status.note] if status.note else []
    for overruling in status.overrulings:
        reason = overruling["reason"] or "no reason given"
        notes.append(f"overruled by {overruling['by']}: {reason}")
    commit = status.commit or ""
    return name, status.state, commit[:10], title[:60], "; ".join(notes)


def _list(ledger: Ledger) -> None:
    tasks = ledger.plan.tasks
    rows = [_row(task.id, task.title, ledger.tasks[task.id]) for task in tasks]
    rows.append(_row("-", "Branch review", ledger.branch))
    print_table(("task", "state", "commit", "title", "note"), rows, _STYLES)
    print(f"\n{len(ledger.having(DONE))} of {len(tasks)} done.")


def _advice(path: str, task: Task, status: Status) -> list[str]:
    is_committed = status.base is not None
    branch = f" --branch {status.base[:10]}" if status.base else ""
    prepare = f"{gates_command()} prepare{branch} --task {quote(f'{path}#{task.id}')}"
    if status.state == REJECTED:
        verb = "commit" if is_committed else "stage"
        return [f"Fix the findings, {verb} the fix, then run: {prepare}"]
    if status.state == IN_REVIEW:
        return [f"To go on, run: {prepare}"]
    if is_committed:
        return [
            "Its work is committed, so do not build it again. "
            f"To review it, run: {prepare}"
        ]
    brief = f"{gates_command()} task brief {quote(path)} {quote(task.id)}"
    advice = [f"For its brief, run: {brief}"]
    if task.ticked:
        advice.append(_TICKED)
    return advice


def _print_branch_review(branch: Status, path: str) -> None:
    if branch.state == DONE:
        print("Every task and the branch review are done.")
        return
    news = "is next"
    if branch.state == REJECTED:
        news = f"was rejected {plain(branch.note)}. Commit the fixes, then run"
    print(f"Every task is done. The branch review {news}:")
    print(f"  {gates_command()} prepare --branch --brief {quote(path)}")


def _next(ledger: Ledger, path: str) -> None:
    ready = side_by_side(ledger)
    tasks = ledger.having(IN_REVIEW, REJECTED) + ready
    for task in tasks:
        status = ledger.tasks[task.id]
        note = f" ({status.note})" if status.note else ""
        print(plain(f"Task {task.id} is {status.state}{note}: {task.title}"))
        for line in _advice(path, task, status):
            print(f"  {line}")
    if ready and len(tasks) > 1:
        print(f"\n{_WORKTREES}")
    if ledger.branch.state != WAITING:
        _print_branch_review(ledger.branch, path)


def _entries(ledger: Ledger, tasks: Iterable[Task]) -> list[dict[str, object]]:
    return [
        {
            "id": task.id,
            "title": task.title,
            "line": task.line,
            "depends_on": task.depends,
            "write_ownership": task.owns,
            **ledger.tasks[task.id]._asdict(),
        }
        for task in tasks
    ]


def _as_json(ledger: Ledger, action: str) -> str:
    answer: dict[str, object] = {"plan": ledger.plan.path}
    if action == "next":
        answer["tasks"] = _entries(ledger, side_by_side(ledger))
        answer["under_way"] = _entries(ledger, ledger.having(IN_REVIEW, REJECTED))
    else:
        answer["tasks"] = _entries(ledger, ledger.plan.tasks)
    answer["branch_review"] = ledger.branch._asdict()
    return json.dumps(answer, indent=2)


def _show_ledger(repo: Repo, path: str, args: argparse.Namespace) -> None:
    ledger = read_ledger(repo, load_plan(repo, path))
    if args.json:
        print(_as_json(ledger, args.action))
    elif args.action == "next":
        _next(ledger, path)
    else:
        _list(ledger)


def run(args: argparse.Namespace) -> int:
    # In a printed command, a leading dash would read as an option.
    path = f"./{args.plan}" if args.plan.startswith("-") else args.plan
    with Repo() as repo:
        if args.action == "new":
            _new(repo, path)
        elif args.action == "brief":
            _brief(repo, path, args.id)
        else:
            _show_ledger(repo, path, args)
    return 0
