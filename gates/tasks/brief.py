"""One task of a plan: its brief, and how a record names it."""

import hashlib
import os
import re
import unicodedata
from typing import NamedTuple

from gates.repo.git import Repo
from gates.repo.worktree_files import is_outside, path_from_top
from gates.review.subject import Subject
from gates.system.errors import UsageError
from gates.system.files import read_text
from gates.system.text import nearest, some
from gates.tasks.ownership import covers
from gates.tasks.plan import Plan, Task
from gates.tasks.reading import parse_plan
from gates.tasks.values import NOUN, slug

_FORMATTING = r"(?m)^[-*+] (?:\[[ xX]\])?|^-{3,}$|\*\*"


class TaskBrief(NamedTuple):
    text: str
    outside: tuple[str, ...]  # changed paths that the task does not own
    record: dict[str, str]  # the record's `task`


def plan_path(repo: Repo, typed: str) -> str:
    """From the top of the work tree."""
    path = path_from_top(repo, typed)
    if typed == "-" or is_outside(path):
        raise UsageError(
            f"{typed} is outside this work tree, and records name a plan by its path "
            "in it. Move it here."
        )
    return path


def load_plan(repo: Repo, typed: str) -> Plan:
    return parse_plan(plan_path(repo, typed), read_text(typed))


def find_task(plan: Plan, wanted: str) -> Task:
    """`wanted` is an id, perhaps after a word like `Task`."""
    by_id = {task.id.lower(): task for task in plan.tasks}
    name = wanted.lower()
    task = by_id.get(name) or by_id.get(re.sub(rf"^{NOUN}[ -]?", "", name))
    if task:
        return task
    ids = [task.id for task in plan.tasks]
    parts = [task_id for task_id in ids if task_id.lower().startswith(f"{name}.")]
    if parts:
        raise UsageError(
            f"Task {wanted} is done part by part. Name one: {some(parts)}."
        )
    hint = nearest(wanted, ids) or f" It has: {some(ids, 10)}."
    raise UsageError(f"{plan.path} has no task {wanted}.{hint}")


def brief_text(plan: Plan, task: Task) -> str:
    parts = (plan.shared, task.context, task.text)
    return "\n\n".join(part for part in parts if part).strip() + "\n"


def brief_name(plan: Plan, task: Task) -> str:
    name = slug(os.path.basename(plan.path))[:40]
    return f"tasks/{name}-{_digest(plan.path)[:6]}-{task.id}.md"


def _digest(text: str) -> str:
    """Blind to spacing, bullets and bold, which formatters change, and to ticks."""
    lines = "\n".join(" ".join(line.split()) for line in text.split("\n"))
    words = re.sub(_FORMATTING, "", unicodedata.normalize("NFC", lines)).split()
    data = " ".join(words).encode(errors="surrogateescape")
    return hashlib.sha256(data).hexdigest()[:16]


def mark(plan: Plan, task: Task) -> dict[str, str]:
    """What a record says of its task.

    Title and goal tell a reworded task from a new one that took its id.
    """
    below_heading = task.text.partition("\n")[2]
    return {
        "plan": plan.path,
        "id": task.id,
        "title": _digest(task.title),
        "goal": _digest(task.goal),
        "text": _digest(f"{task.title}\n{below_heading}"),
    }


def task_brief(repo: Repo, subject: Subject, reference: str) -> TaskBrief:
    """`reference` is PLAN#ID. Any task may edit the plan, as to tick its box."""
    typed, _, wanted = reference.rpartition("#")
    if not typed or not wanted:
        raise UsageError(f"--task takes PLAN#ID, like docs/plan.md#2, not {reference}.")
    plan = load_plan(repo, typed)
    task = find_task(plan, wanted)
    is_owned = covers(task.owns)
    changed = [file.path for file in subject.change.files]
    outside = [path for path in changed if path != plan.path and not is_owned(path)]
    return TaskBrief(brief_text(plan, task), tuple(outside), mark(plan, task))
