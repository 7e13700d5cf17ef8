"""The layout of `gates task new`: a heading for each task, and labels under it."""

import difflib
import itertools
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from gates.system.text import nearest
from gates.tasks.markdown import (
    ACCEPTANCE,
    DEPENDS,
    GOAL,
    OTHER,
    OWNS,
    Item,
    Line,
    Section,
    read_lines,
)
from gates.tasks.order import check_no_circle
from gates.tasks.ownership import EVERYTHING, clean_globs
from gates.tasks.plan import MAX_ID, BadPlan, Plan, Task, check_size
from gates.tasks.values import NOUN, bare, paths_in, slug, tasks_in

_AFTER_ID = r"(?:[:.)\]]+ *| +[-\u2013\u2014:] +| +|$)"
_NAMED = re.compile(  # Task 2, Task B, Task cart-api:
    r"(?i)[\W_]*(?:\d+[.)] )?task[ :#_-]*(?:(?=\d)|(?<=[ :#])(?=[a-z]\b|[\w.-]*[\d:]))"
    rf"([^\W_]+(?:[._-][^\W_]+)*){_AFTER_ID}"
)
_NUMBERED = re.compile(  # 2.1, T2, Step 2
    rf"(?i)\W*(?:{NOUN} )?((?:[^\W\d_]{{1,8}}-?)?\d+[a-z]?(?:\.\d+)*){_AFTER_ID}"
)


class _Headed(Section):
    """A section under a heading. Its id is empty where the heading has none."""

    def __init__(self, lines: Sequence[Line], rows: Sequence[str]) -> None:
        super().__init__(lines, rows)
        heading = bare(self.head.text)
        found = _NAMED.match(heading) or _NUMBERED.match(heading)
        if found:
            self.id, self.title = found[1], heading[found.end() :]
        else:
            self.id, self.title = "", re.sub("(?i)^task[: ] *", "", heading)
        self.is_shared = "constraint" in self.title.lower()

    @property
    def is_complete(self) -> bool:
        return bool(self.prose(GOAL) and self.prose(ACCEPTANCE))


def _says_task(line: Line) -> bool:
    return line.level > 0 and _NAMED.match(bare(line.text)) is not None


def _task_levels(lines: Sequence[Line]) -> set[int]:
    """Those of headings like `Task 1`; else the deepest over a Goal or Acceptance."""
    named = {line.level for line in lines if _says_task(line)}
    if named:
        return named
    deepest = {GOAL: 0, ACCEPTANCE: 0}
    level = 0
    for line in lines:
        if line.field in deepest:
            deepest[line.field] = max(deepest[line.field], level)
        elif line.level and not line.field:
            level = line.level
    return {deepest[GOAL] or deepest[ACCEPTANCE]}


def _sections(
    lines: Sequence[Line], rows: Sequence[str], levels: set[int]
) -> list[_Headed]:
    """One for each heading at a task's level or above, but for a label yet unused."""
    starts = []
    level = 0
    used: set[str | None] = set()
    for at, line in enumerate(lines):
        is_new_label = line.field and (line.field == OTHER or line.field not in used)
        is_label = is_new_label and line.level >= level
        deepest = level if level in levels else max(levels)
        if _says_task(line) or (0 < line.level <= deepest and not is_label):
            starts.append(at)
            level, used = line.level, set()
        used.add(line.field)
    bounds = itertools.pairwise([*starts, len(lines)])
    return [_Headed(lines[start:end], rows) for start, end in bounds]


def _tasks_among(peers: Sequence[_Headed]) -> list[_Headed]:
    """In doubt it is a task: a missing Goal is an error, but a lost task is silent."""
    any_named = any(_says_task(section.head) for section in peers)
    any_numbered = any(section.id for section in peers)
    tasks: list[_Headed] = []
    for section in peers:
        if any_named:
            by_heading = _says_task(section.head)
        elif any_numbered:
            by_heading = section.id != ""
        else:
            by_heading = bool(tasks) and not section.is_shared
        labels = section.fields.keys() & {GOAL, ACCEPTANCE, DEPENDS, OWNS}
        may_be_overview = any_numbered and not tasks  # That has a goal too.
        by_labels = {GOAL, ACCEPTANCE} <= labels if may_be_overview else bool(labels)
        if by_heading or by_labels:
            section.id = section.id or slug(section.title)[:MAX_ID].rstrip("-")
            tasks.append(section)
    return tasks


def check_goal_and_acceptance(section: Section, task_id: str) -> None:
    for label in (GOAL, ACCEPTANCE):
        if not section.prose(label):
            raise BadPlan(
                section.number,
                f'task {task_id} has no {label}. Add a line "{label}: ...", '
                "or if it is no task, move it above the first.",
            )


def _check_one_goal(section: _Headed) -> None:
    last_goal = None  # since the last subheading
    for line in section.lines:
        if line.field == GOAL:
            if line.label == last_goal:
                raise BadPlan(
                    line.number,
                    f"task {section.id} has a second Goal. "
                    "If a task starts here, give it a heading.",
                )
            last_goal = line.label
        elif line.level and not line.field:
            last_goal = None


def _check_spelling(section: _Headed) -> None:
    """A mistyped label would silently let tasks run too early."""
    for line in section.lines[1:]:
        if line.field or not line.label:
            continue
        typed = line.label.capitalize()
        for meant in difflib.get_close_matches(typed, (DEPENDS, OWNS), 1, 0.85):
            problem = f'unknown label "{line.label}". Did you mean "{meant}"?'
            raise BadPlan(line.number, problem)


def _check(section: _Headed) -> None:
    if not 0 < len(section.id) <= MAX_ID:
        raise BadPlan(
            section.number,
            "this task needs a short id. "
            "Write its heading like: ## Task 1: Add discounts",
        )
    check_goal_and_acceptance(section, section.id)
    _check_one_goal(section)
    _check_spelling(section)


def _ids_by_name(sections: Sequence[_Headed]) -> dict[str, str]:
    """By each id in lower case, and then by each title that is only one task's."""
    first: dict[str, _Headed] = {}
    for section in sections:
        other = first.setdefault(section.id.lower(), section)
        if other is not section:
            raise BadPlan(
                section.number,
                f"line {other.number} has the id {section.id} too. "
                "Give each task its own.",
            )
    names = {name: section.id for name, section in first.items()}
    titles = Counter(slug(section.title) for section in sections)
    for section in sections:
        title = slug(section.title)
        if title and titles[title] == 1:
            names.setdefault(title, section.id)
    return names


def dependency_items(section: Section, title: str) -> list[Item]:
    """From the title's parentheses, and from the labels."""
    in_title = re.findall(r"(?i)\((?:depends on|blocked by):? ([^()]*)\)", title)
    return [Item(section.number, text) for text in in_title] + section.items(DEPENDS)


def _depends(section: _Headed, names: Mapping[str, str]) -> Iterator[str]:
    for item in dependency_items(section, section.title):
        for name in tasks_in(item.text, names, section.id):
            if name in names:
                yield names[name]
                continue
            hint = nearest(name[:80], names.values())
            raise BadPlan(
                item.number,
                f'task {section.id} depends on "{name[:80]}", which is not a task.'
                + (hint or " Name tasks by id, and put remarks in parentheses."),
            )


def stated_ownership(section: Section) -> Iterator[str]:
    listed = section.items(OWNS)
    if not listed:
        yield EVERYTHING
    for item in listed:
        for word in paths_in(item.text):
            try:
                yield from clean_globs(word)
            except ValueError as error:
                raise BadPlan(item.number, f"{word[:80]} {error}") from None


def _task(section: _Headed, names: Mapping[str, str]) -> Task:
    _check(section)
    return Task(
        id=section.id,
        title=section.title,
        line=section.number,
        text=section.text,
        goal=section.prose(GOAL),
        depends=tuple(dict.fromkeys(_depends(section, names))),
        owns=tuple(dict.fromkeys(stated_ownership(section))),
    )


def line_of_dependencies(section: Section) -> int:
    stated = section.items(DEPENDS)
    return stated[0].number if stated else section.number


class LabelledPlan:
    """The sections that this layout takes for tasks, before any is checked."""

    def __init__(self, rows: Sequence[str]) -> None:
        lines = read_lines(rows)
        levels = _task_levels(lines)
        self._rows = rows
        self._sections = _sections(lines, rows, levels)
        self._tasks = _tasks_among(
            [section for section in self._sections if section.head.level in levels]
        )

    @property
    def is_complete(self) -> bool:
        """Whether it has tasks, each with a Goal and an Acceptance."""
        return bool(self._tasks) and all(task.is_complete for task in self._tasks)

    @property
    def is_partly_complete(self) -> bool:
        return any(task.is_complete for task in self._tasks)

    def _shared(self) -> str:
        first = self._tasks[0].number
        parts = ["\n".join(self._rows[: first - 1]).strip()]
        for section in self._sections:
            is_later = section.number > first and section not in self._tasks
            if section.is_shared and is_later:
                parts.append(section.text)
        return "\n\n".join(parts)

    def read(self, path: str) -> Plan:
        if not self._tasks:
            raise BadPlan(
                1,
                'no task was found. Start each with a heading like "## Task 1: Add '
                'discounts", or a box like "- [ ] 1. Add discounts".',
            )
        check_size([section.number for section in self._tasks])
        names = _ids_by_name(self._tasks)
        tasks = tuple(_task(section, names) for section in self._tasks)
        check_no_circle(
            {task.id: task.depends for task in tasks},
            {section.id: line_of_dependencies(section) for section in self._tasks},
        )
        return Plan(path, self._shared(), tasks)
