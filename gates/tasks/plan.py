"""A plan: shared constraints, then one heading per task."""

import difflib
import graphlib
import itertools
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from gates.system.errors import UsageError
from gates.system.text import nearest, plain
from gates.tasks.markdown import (
    ACCEPTANCE,
    DEPENDS,
    GOAL,
    OWNS,
    BadPlan,
    Line,
    items,
    read_lines,
)
from gates.tasks.ownership import clean_globs
from gates.tasks.values import NOUN, bare, paths_in, slug, tasks_in

MAX_TASKS, MAX_GLOBS, MAX_ID = 500, 2000, 60

_AFTER = r"(?:[:.)\]]+ *| +[-\u2013\u2014:] +| +|$)"
_NAMED = re.compile(  # Task 2, Task B, Task cart-api:
    r"(?i)[\W_]*(?:\d+[.)] )?task[ :#_-]*(?:(?=\d)|(?<=[ :#])(?=[a-z]\b|[\w.-]*[\d:]))([^\W_]+(?:[._-][^\W_]+)*)"
    + _AFTER
)
_NUMBERED = re.compile(
    rf"(?i)\W*(?:{NOUN} )?((?:[^\W\d_]{{1,8}}-?)?\d+[a-z]?(?:\.\d+)*){_AFTER}"
)  # 2.1, T2, Step 2


class Task(NamedTuple):
    id: str
    title: str
    line: int
    text: str  # as written, heading included
    goal: str
    depends: tuple[str, ...]
    owns: tuple[str, ...]  # everything, if the task does not say


class Plan(NamedTuple):
    path: str  # from the top of the work tree
    shared: str
    tasks: tuple[Task, ...]


class _Section:
    """A heading, and all that is under it. The id is empty where the heading has none."""

    def __init__(self, lines: Sequence[Line], rows: Sequence[str]) -> None:
        self.lines, self.number, heading = lines, lines[0].number, bare(lines[0].text)
        self.text = "\n".join(rows[self.number - 1 : lines[-1].number]).strip()
        found = _NAMED.match(heading) or _NUMBERED.match(heading)
        self.id, self.title = (
            (found[1], heading[found.end() :])
            if found
            else ("", re.sub("(?i)^task[: ] *", "", heading))
        )
        self.is_shared = "constraint" in self.title.lower()
        self.fields: dict[
            str | None, list[Sequence[Line]]
        ] = {}  # Each runs from its label up to the next.
        for start, end in itertools.pairwise(
            [*(at for at, line in enumerate(lines) if at and line.field), len(lines)]
        ):
            self.fields.setdefault(lines[start].field, []).append(lines[start:end])

    def prose(self, label: str) -> str:
        texts = (
            " ".join([head.rest, *(line.text for line in below)])
            for head, *below in self.fields.get(label, ())
        )
        return " ".join(texts).strip()

    def items(self, label: str) -> list[tuple[int, str]]:
        return [item for field in self.fields.get(label, ()) for item in items(field)]


def _says_task(line: Line) -> bool:
    return bool(line.level and _NAMED.match(bare(line.text)))


def _task_levels(lines: Sequence[Line]) -> set[int]:
    """Those of the headings that say `Task 1`; else the deepest that has a Goal under it, else an Acceptance."""
    deepest, level = {GOAL: 0, ACCEPTANCE: 0}, 0
    for line in lines:
        if line.field in deepest:
            deepest[line.field] = max(deepest[line.field], level)
        elif line.level and not line.field:
            level = line.level
    return {line.level for line in lines if _says_task(line)} or {
        deepest[GOAL] or deepest[ACCEPTANCE]
    }


def _sections(
    lines: Sequence[Line], rows: Sequence[str], levels: set[int]
) -> list[_Section]:
    """One for each heading at a task's level or above, unless it is a label that the task still lacks."""
    starts, level, seen = [], 0, set[str | None]()
    for at, line in enumerate(lines):
        is_label = (
            line.field
            and line.level >= level
            and (line.field == "other" or line.field not in seen)
        )
        if _says_task(line) or (
            0 < line.level <= (level if level in levels else max(levels))
            and not is_label
        ):
            starts.append(at)
            level, seen = line.level, set()
        seen.add(line.field)
    return [
        _Section(lines[start:end], rows)
        for start, end in itertools.pairwise([*starts, len(lines)])
    ]


def _tasks_among(peers: Sequence[_Section]) -> Iterator[_Section]:
    """A heading that might be a task is taken for one: a missing Goal is an error, but a lost task is silent."""
    named, numbered, begun = (
        any(_says_task(s.lines[0]) for s in peers),
        any(s.id for s in peers),
        False,
    )
    for section in peers:
        labels = section.fields.keys() & {GOAL, ACCEPTANCE, DEPENDS, OWNS}
        by_heading = (
            _says_task(section.lines[0])
            if named
            else section.id
            if numbered
            else begun and not section.is_shared
        )
        by_labels = (
            labels if begun or not numbered else {GOAL, ACCEPTANCE} <= labels
        )  # An overview has a goal too.
        if by_heading or by_labels:
            begun, section.id = (
                True,
                section.id or slug(section.title)[:MAX_ID].rstrip("-"),
            )
            yield section


def _check(section: _Section) -> None:
    if not 0 < len(section.id) <= MAX_ID:
        raise BadPlan(
            section.number,
            "this task needs a short id. Write its heading like: ## Task 1: Add discounts",
        )
    for label in (GOAL, ACCEPTANCE):
        if not section.prose(label):
            advice = f'Add a line "{label}: ...", or if it is no task, move it above the first.'
            raise BadPlan(section.number, f"task {section.id} has no {label}. {advice}")
    marks = [
        line
        for line in section.lines
        if line.field == GOAL or (line.level and not line.field)
    ]
    for above, line in itertools.pairwise(marks):
        if above.field == line.field == GOAL and above.label == line.label:
            raise BadPlan(
                line.number,
                f"task {section.id} has a second Goal. If a task starts here, give it a heading.",
            )
    for line in section.lines[
        1:
    ]:  # A mistyped label would silently let tasks run too early.
        if not line.field and (
            close := difflib.get_close_matches(
                line.label.capitalize(), (DEPENDS, OWNS), 1, 0.85
            )
        ):
            raise BadPlan(
                line.number, f'unknown label "{line.label}". Did you mean "{close[0]}"?'
            )


def _names(sections: Sequence[_Section]) -> dict[str, str]:
    """From each id in lower case, and then from each title that is only one task's, to the id."""
    first: dict[str, _Section] = {}
    for section in sections:
        if (other := first.setdefault(section.id.lower(), section)) is not section:
            raise BadPlan(
                section.number,
                f"line {other.number} has the id {section.id} too. Give each task its own.",
            )
    titles = [slug(section.title) for section in sections]
    unique = {
        title: s
        for title, s in zip(titles, sections, strict=True)
        if title and titles.count(title) == 1
    }
    return {name: section.id for name, section in (first | unique | first).items()}


def _depends(section: _Section, names: Mapping[str, str]) -> Iterator[str]:
    in_heading = re.findall(
        r"(?i)\((?:depends on|blocked by):? ([^()]*)\)", section.title
    )
    for number, text in [
        *((section.number, text) for text in in_heading),
        *section.items(DEPENDS),
    ]:
        for name in tasks_in(text, names, section.id):
            if name not in names:
                hint = (
                    nearest(name[:80], names.values())
                    or " Name tasks by id, and put remarks in parentheses."
                )
                raise BadPlan(
                    number,
                    f'task {section.id} depends on "{name[:80]}", which is not a task.{hint}',
                )
            yield names[name]


def _owns(section: _Section) -> Iterator[str]:
    for number, text in section.items(OWNS) or [(0, ".")]:
        for word in paths_in(text):
            try:
                yield from clean_globs(word)
            except ValueError as error:
                raise BadPlan(number, f"{word[:80]} {error}") from None


def _tasks(sections: Sequence[_Section]) -> Iterator[Task]:
    names, globs = _names(sections), 0
    for section in sections:
        _check(section)
        depends, owns = (
            tuple(dict.fromkeys(found))
            for found in (_depends(section, names), _owns(section))
        )
        if (globs := globs + len(owns)) > MAX_GLOBS:
            raise BadPlan(
                section.number,
                f"this is over the limit of {MAX_GLOBS} globs. Name folders, not files.",
            )
        yield Task(
            section.id,
            section.title,
            section.number,
            section.text,
            section.prose(GOAL),
            depends,
            owns,
        )


def _parse(path: str, rows: Sequence[str]) -> Plan:
    lines = read_lines(rows)
    sections = _sections(lines, rows, levels := _task_levels(lines))
    if not (
        found := list(
            _tasks_among(
                [section for section in sections if section.lines[0].level in levels]
            )
        )
    ):
        raise BadPlan(
            1,
            'no task was found. Start each with a heading like "## Task 1: Add discounts".',
        )
    if len(found) > MAX_TASKS:
        raise BadPlan(
            found[MAX_TASKS].number,
            f"this is over the limit of {MAX_TASKS} tasks. Split the plan.",
        )
    tasks = tuple(_tasks(found))
    try:
        graphlib.TopologicalSorter({task.id: task.depends for task in tasks}).prepare()
    except graphlib.CycleError as error:
        cycle = error.args[1][::-1]
        number = next(
            (s.items(DEPENDS) or [(s.number, "")])[0][0]
            for s in found
            if s.id == cycle[0]
        )
        raise BadPlan(
            number,
            f"these tasks wait for each other: {' -> '.join(cycle)}. Remove one link.",
        ) from None
    later = [
        s.text
        for s in sections
        if s.is_shared and s.number > tasks[0].line and s not in found
    ]
    return Plan(
        path, "\n\n".join(["\n".join(rows[: tasks[0].line - 1]).strip(), *later]), tasks
    )


def parse_plan(path: str, text: str) -> Plan:
    try:
        return _parse(path, re.split(r"\r*\n|\r", text))
    except BadPlan as error:
        raise UsageError(plain("{}:{}: {}".format(path, *error.args))) from None
