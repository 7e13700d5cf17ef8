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
from collections.abc import Iterable

from gates.repo.git import Repo
from gates.review.workfolder import write_work_file
from gates.system.errors import UsageError
from gates.system.files import write_atomically
from gates.system.invocation import gates_command
from gates.system.terminal import print_table
from gates.system.text import plain, quote
from gates.tasks.brief import (
    brief_name,
    brief_text,
    find_task,
    load_plan,
    path_from_top,
)
from gates.tasks.history import DONE, IN_REVIEW, READY, REJECTED, WAITING, Status
from gates.tasks.ledger import Ledger, read_ledger, side_by_side
from gates.tasks.plan import Task

_TEMPLATE = os.path.join(
    os.path.dirname(os.path.dirname(__file__)), "setup", "templates", "plan.md"
)
_STYLES = {
    DONE: "green",
    IN_REVIEW: "yellow",
    REJECTED: "red",
    READY: "cyan",
    WAITING: "dim",
}
_WORKTREES = (
    "These can run side by side. Writers that commit side by side need a worktree each (git worktree add):\n"
    "in a shared one, pre-commit's stash can destroy a sibling's edits."
)


def arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True)
    for name, summary in (
        ("new", "write a plan to fill in"),
        (
            "brief",
            "write one task and the shared constraints to a file, and print its path",
        ),
        ("list", "show where each task stands"),
        ("next", "show the ready tasks that can run side by side"),
    ):
        action = actions.add_parser(
            name, help=summary, description=summary, allow_abbrev=False
        )
        action.add_argument(
            "plan", metavar="PLAN", help="a Markdown file in the work tree"
        )
        if name == "brief":
            action.add_argument("id", metavar="ID", help="as in the task's heading")
        elif name != "new":
            action.add_argument("--json", action="store_true", help="print JSON")


def _new(repo: Repo, path: str) -> None:
    path_from_top(repo, path)
    if not path.lower().endswith((".md", ".markdown")):
        raise UsageError(
            f"A plan is a Markdown file, so end its name with .md, like plan.md, not {path}."
        )
    if os.path.lexists(path):
        raise UsageError(
            f"{path} already exists, and is left as it is. Choose another name."
        )
    with open(_TEMPLATE, "rb") as template:
        write_atomically(path, template.read())
    print(
        f"Wrote {plain(path)}. Fill it in, commit it, then run: {gates_command()} task next {quote(path)}"
    )


def _row(name: str, title: str, status: Status) -> tuple[str, ...]:
    notes = [
        status.note,
        *(
            f"overruled by {one['by']}: {one['reason'] or 'no reason given'}"
            for one in status.overrulings
        ),
    ]
    return (
        name,
        status.state,
        (status.commit or "")[:10],
        title[:60],
        "; ".join(filter(None, notes)),
    )


def _list(ledger: Ledger) -> None:
    rows = [
        _row(task.id, task.title, ledger.tasks[task.id]) for task in ledger.plan.tasks
    ]
    rows.append(_row("-", "Branch review", ledger.branch))
    print_table(("task", "state", "commit", "title", "note"), rows, _STYLES)
    print(f"\n{len(ledger.having(DONE))} of {len(ledger.tasks)} done.")


def _advice(path: str, task: Task, status: Status) -> str:
    branch = f" --branch {status.base[:10]}" if status.base else ""
    prepare = f"{gates_command()} prepare{branch} --task {quote(f'{path}#{task.id}')}"
    if status.state == REJECTED:
        return f"Fix the findings, {'commit' if branch else 'stage'} the fix, then run: {prepare}"
    if status.state == IN_REVIEW:
        return f"To go on, run: {prepare}"
    if branch:
        return f"Its work is committed, so do not build it again. To review it, run: {prepare}"
    return f"For its brief, run: {gates_command()} task brief {quote(path)} {quote(task.id)}"


def _next(ledger: Ledger, path: str) -> None:
    under_way, ready = ledger.having(IN_REVIEW, REJECTED), side_by_side(ledger)
    for task in under_way + ready:
        status = ledger.tasks[task.id]
        print(
            plain(
                f"Task {task.id} is {status.state}{f' ({status.note})' if status.note else ''}: {task.title}"
            )
        )
        print(f"  {_advice(path, task, status)}")
    if ready and len(under_way + ready) > 1:
        print(f"\n{_WORKTREES}")
    if ledger.branch.state == DONE:
        print("Every task and the branch review are done.")
    elif ledger.branch.state != WAITING:
        rejected = (
            f"was rejected {plain(ledger.branch.note)}. Commit the fixes, then run"
        )
        print(
            f"Every task is done. The branch review {rejected if ledger.branch.state == REJECTED else 'is next'}:"
        )
        print(f"  {gates_command()} prepare --branch --brief {quote(path)}")


def _as_json(ledger: Ledger, only_next: bool) -> str:
    def rows(tasks: Iterable[Task]) -> list[dict[str, object]]:
        return [
            {
                "id": t.id,
                "title": t.title,
                "line": t.line,
                "depends_on": t.depends,
                "write_ownership": t.owns,
            }
            | ledger.tasks[t.id]._asdict()
            for t in tasks
        ]

    lists = {"tasks": rows(side_by_side(ledger) if only_next else ledger.plan.tasks)}
    lists |= (
        {"under_way": rows(ledger.having(IN_REVIEW, REJECTED))} if only_next else {}
    )
    return json.dumps(
        {"plan": ledger.plan.path, **lists, "branch_review": ledger.branch._asdict()},
        indent=2,
    )


def run(args: argparse.Namespace) -> int:
    args.plan = (
        f"./{args.plan}" if args.plan.startswith("-") else args.plan
    )  # Printed, it would read as an option.
    with Repo() as repo:
        if args.action == "new":
            _new(repo, args.plan)
            return 0
        plan = load_plan(repo, args.plan)
        if args.action == "brief":
            task = find_task(plan, args.id)
            print(
                plain(
                    write_work_file(
                        repo.top,
                        brief_name(plan, task),
                        brief_text(plan, task).encode(),
                    )
                )
            )
            return 0
        ledger = read_ledger(repo, plan)
    if args.json:
        print(_as_json(ledger, args.action == "next"))
    elif args.action == "next":
        _next(ledger, args.plan)
    else:
        _list(ledger)
    return 0
