"""One task of a plan: its brief, and how a record names it."""

import contextlib
import hashlib
import os
import re
import unicodedata
from typing import NamedTuple

from gates.repo.git import Repo
from gates.review.subject import Subject
from gates.system.errors import UsageError
from gates.system.files import read_text
from gates.system.text import nearest, some
from gates.tasks.ownership import covers
from gates.tasks.plan import Plan, Task, parse_plan
from gates.tasks.values import NOUN, slug


class TaskBrief(NamedTuple):
    text: str
    outside: tuple[str, ...]  # changed paths that the task does not own
    record: dict[str, str]  # the record's `task`


def path_from_top(repo: Repo, path: str) -> str:
    """`path` is as it was typed."""
    folder, name = os.path.split(os.path.abspath(path))
    relative = os.path.relpath(
        os.path.join(os.path.realpath(folder), name), os.path.realpath(repo.top)
    )
    if path == "-" or relative.split(os.sep)[0] == os.pardir:
        raise UsageError(
            f"{path} is outside this work tree, and records name a plan by its path in it. Move it here."
        )
    return relative.replace(os.sep, "/")


def load_plan(repo: Repo, path: str) -> Plan:
    return parse_plan(path_from_top(repo, path), read_text(path))


def find_task(plan: Plan, wanted: str) -> Task:
    by_id = {task.id.lower(): task for task in plan.tasks}
    if task := by_id.get(wanted.lower()) or by_id.get(
        re.sub(rf"^{NOUN}[ -]?", "", wanted.lower())
    ):
        return task
    ids = [task.id for task in plan.tasks]
    raise UsageError(
        f"{plan.path} has no task {wanted}.{nearest(wanted, ids) or f' It has: {some(ids, 10)}.'}"
    )


def brief_text(plan: Plan, task: Task) -> str:
    return f"{plan.shared}\n\n{task.text}".strip() + "\n"


def brief_name(plan: Plan, task: Task) -> str:
    return f"tasks/{slug(os.path.basename(plan.path))[:40]}-{_digest(plan.path)[:6]}-{task.id}.md"


def _digest(text: str) -> str:
    """Blind to spacing, bullets and bold, which formatters change, and to the ticking of boxes."""
    lines = "\n".join(" ".join(line.split()) for line in text.split("\n"))
    words = re.sub(
        r"(?m)^[-*+] (?:\[[ xX]\])?|^-{3,}$|\*\*",
        "",
        unicodedata.normalize("NFC", lines),
    ).split()
    return hashlib.sha256(" ".join(words).encode(errors="surrogateescape")).hexdigest()[
        :16
    ]


def mark(plan: Plan, task: Task) -> dict[str, str]:
    """What a record says of its task. Title and goal tell a reworded task from a new one that took its id."""
    digests = {
        "title": task.title,
        "goal": task.goal,
        "text": task.title + "\n" + task.text.partition("\n")[2],
    }
    return {
        "plan": plan.path,
        "id": task.id,
        **{name: _digest(text) for name, text in digests.items()},
    }




def task_brief(repo: Repo, subject: Subject, reference: str) -> TaskBrief:
    """`reference` is PLAN#ID."""
    path, _, wanted = reference.rpartition("#")
    if not path or not wanted:
        raise UsageError(f"--task takes PLAN#ID, like docs/plan.md#2, not {reference}.")
    plan = load_plan(repo, path)
    task = find_task(plan, wanted)
    owned = covers(task.owns)
    outside = tuple(file.path for file in subject.change.files if not owned(file.path))
    return TaskBrief(brief_text(plan, task), outside, mark(plan, task))


def task_under_review(repo: Repo, subject: Subject) -> dict[str, str] | None:
    """The `task` for a person's record, so that it finishes a task whose agents never answered for this version."""
    from gates.review import cases

    _, reference, _ = cases.current(repo, subject).get("request") or ("", "", "")
    with contextlib.suppress(
        UsageError
    ):  # The plan has moved on, which must not keep a person from signing.
        return task_brief(repo, subject, reference).record if reference else None
    return None
