"""A plan as gates knows it, whatever its layout."""

from typing import NamedTuple

MAX_TASKS = 500
MAX_GLOBS = 2000
MAX_ID = 60


class BadPlan(Exception):
    def __init__(self, line: int, problem: str) -> None:
        super().__init__(f"{line}: {problem}")


class Task(NamedTuple):
    id: str
    title: str
    line: int
    text: str  # as written, heading included
    goal: str
    depends: tuple[str, ...]
    owns: tuple[str, ...]  # everything, if the task does not say
    context: str = ""  # the words of its phase, and of the task that it is part of
    ticked: bool = False  # its box, which proves nothing


class Plan(NamedTuple):
    path: str  # from the top of the work tree
    shared: str
    tasks: tuple[Task, ...]


def check_size(task_lines: list[int]) -> None:
    if len(task_lines) > MAX_TASKS:
        problem = f"this is over the limit of {MAX_TASKS} tasks. Split the plan."
        raise BadPlan(task_lines[MAX_TASKS], problem)


def check_globs(plan: Plan) -> None:
    globs = 0
    for task in plan.tasks:
        globs += len(task.owns)
        if globs > MAX_GLOBS:
            limit = f"this is over the limit of {MAX_GLOBS} globs."
            raise BadPlan(task.line, f"{limit} Name folders, not files.")
