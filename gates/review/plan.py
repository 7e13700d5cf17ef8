"""A plan: shared constraints, then one heading per task. See docs/pipeline.md."""

import graphlib
import itertools
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from gates.core.errors import UsageError
from gates.core.text import nearest, plain
from gates.review.ownership import clean_glob
from gates.review.plan_markdown import ACCEPTANCE, DEPENDS, GOAL, OWNS, Line, items, read_lines, squeezed

MAX_TASKS, MAX_GLOBS, MAX_ID = 500, 2000, 60
EVERYTHING = ("**",)

_ID = r"[^\W_]+(?:[._-][^\W_]+)*"
_AFTER = r"(?:[:.)\]]+ *| +[-\u2013\u2014:] +| +|$)"
_NAMED = re.compile(
    rf"[\W_]*(?:\d+[.)] )?task[ :#_-]*(?:(?=\d)|(?<=[ :#])(?=[a-z]\b|[\w.-]*(?:\d|:)))({_ID}){_AFTER}", re.I
)
_NUMBERED = re.compile(rf"\W*((?:[^\W\d_]{{1,8}}-?)?\d+[a-z]?(?:\.\d+)*){_AFTER}")
_NOTHING = ("", "none", "nothing", "n-a", "na", "no-dependencies", "read-only")


class Task(NamedTuple):
    id: str
    title: str
    line: int
    text: str  # as written, heading included
    goal: str
    depends: tuple[str, ...]
    owns: tuple[str, ...]  # EVERYTHING, if the task does not say


class Plan(NamedTuple):
    path: str  # from the top of the work tree
    shared: str
    tasks: tuple[Task, ...]


class _Section(NamedTuple):
    """A heading, and all that is under it."""

    id: str
    title: str
    lines: Sequence[Line]

    def fields(self, label: str) -> Iterator[tuple[Line, Sequence[Line]]]:
        """Each line with that label, and the lines up to the next label."""
        starts = [at for at, line in enumerate(self.lines) if at and line.field]
        for start, end in itertools.pairwise([*starts, len(self.lines)]):
            if self.lines[start].field == label:
                yield self.lines[start], self.lines[start + 1 : end]

    def text(self, label: str) -> str:
        found = (" ".join([head.rest, *(line.text for line in below)]) for head, below in self.fields(label))
        return " ".join(found).strip()

    def items(self, label: str) -> Iterator[tuple[int, str]]:
        return (item for head, below in self.fields(label) for item in items(head, below))


def slug(text: str) -> str:
    return "-".join(re.findall(r"[^\W_]+", text.lower()))[:MAX_ID].rstrip("-")


def _bare(text: str) -> str:
    return re.sub(r"\*\*|__|~~|`|\[[ xX]\] ", "", text).strip(" *_")


def _id_and_title(heading: Line) -> tuple[str, str]:
    """The id is empty where the heading has none."""
    text = _bare(heading.text)
    found = _NAMED.match(text) or _NUMBERED.match(text)
    return (found[1], text[found.end() :]) if found else ("", re.sub(r"(?i)^task[: ] *", "", text))


def _task_levels(lines: Sequence[Line]) -> set[int]:
    """That of the headings which say `Task 1`, and the deepest that has a goal under it."""
    named, under, level = set(), {GOAL: 0, ACCEPTANCE: 0}, 0
    for line in lines:
        if line.field in under:
            under[line.field] = max(under[line.field], level)
        elif line.level and not line.field:
            level = line.level
            named |= {level} if _NAMED.match(_bare(line.text)) else set()
    return named or {under[GOAL] or under[ACCEPTANCE]}


def _sections(lines: Sequence[Line]) -> Iterator[_Section]:
    """One for each heading at a task's level or above."""
    levels = _task_levels(lines)
    starts, level, seen = [], 0, set[str | None]()
    for at, line in enumerate(lines):
        new_field = line.field and line.level >= level and line.field not in seen
        begins = 0 < line.level <= (level if level in levels else max(levels))
        if (begins and not new_field) or (line.level and _NAMED.match(_bare(line.text))):
            starts.append(at)
            level, seen = line.level, set()
        seen.add(line.field)
    for start, end in itertools.pairwise([*starts, len(lines)]):
        yield _Section(*_id_and_title(lines[start]), lines[start:end])


def _tasks_among(sections: Sequence[_Section], levels: set[int]) -> Iterator[_Section]:
    """A heading that might be a task is taken for one: a missing Goal is an error, but a lost task is silent."""
    peers = [section for section in sections if section.lines[0].level in levels]
    named = any(_NAMED.match(_bare(section.lines[0].text)) for section in peers)
    has_ids, begun = any(section.id for section in peers), False
    for section in peers:
        labels = {line.field for line in section.lines[1:]} & {GOAL, ACCEPTANCE, DEPENDS, OWNS}
        by_heading = _NAMED.match(_bare(section.lines[0].text)) if named else section.id
        by_labels = labels if begun or not has_ids else {GOAL, ACCEPTANCE} <= labels
        if by_heading or by_labels or (begun and not has_ids and not _is_shared(section)):
            begun = True
            yield section._replace(id=section.id or slug(section.title))


def _is_shared(section: _Section) -> bool:
    return "constraint" in section.title.lower()


def _check_labels(section: _Section) -> None:
    number = section.lines[0].number
    if not 0 < len(section.id) <= MAX_ID:
        raise ValueError(number, "this task needs a short id. Write its heading like: ## Task 1: Add discounts")
    for label in (GOAL, ACCEPTANCE):
        if not section.text(label):
            advice = f'Add a line "{label}: ...", or move this section above the first task'
            raise ValueError(number, f"task {section.id} has no {label}. {advice}")
    marks = [line for line in section.lines if line.field == GOAL or (line.level and not line.field)]
    for above, line in itertools.pairwise(marks):
        if above.field == line.field == GOAL:
            raise ValueError(
                line.number, f"task {section.id} has a second Goal. If a new task starts here, give it a heading"
            )
    for line in section.lines[1:]:  # A mistyped label would silently let tasks run too early.
        word = squeezed(line.label)
        for label in (DEPENDS, OWNS) if not line.field and word[:1] in ("d", "w") else ():
            known = squeezed(label)
            if abs(len(word) - len(known)) < 2 and len(set(word) ^ set(known)) < 2:
                raise ValueError(line.number, f'unknown label "{line.label}". Did you mean "{label}"?')


def _without_remarks(text: str) -> str:
    return re.sub(r"(?<![^ ])\([^()]*\)(?!/)", "", text)


def _paths_in(text: str) -> list[str]:
    """The code spans; else the words, without a leading `Modify:` or a remark after them."""
    text = _without_remarks(text)
    if quoted := re.findall(r"`([^`]+)`", text):
        return quoted
    text = re.sub(r"(?i)^\W*(?:create|modify|edit|add|delete|tests?)\**:\** ", "", text)
    text = re.split(r" (?:[-\u2013\u2014]|--) |: |(?:^| )# ", text)[0]
    if slug(text) in _NOTHING and text.strip() != "." and not {*"*/"} & {*text.lower().replace("n/a", "")}:
        return []
    words = (word.strip("\"'\u201c\u201d") for word in re.split(r"[,; ]+", re.sub(r"(?<=[\w/*])\.$", "", text)))
    return [re.sub(r"^\*\*([^/*].*[^/*]|\w.*/)\*\*$", r"\1", word) for word in words if word not in ("", "and")]


def _globs(section: _Section) -> Iterator[str]:
    for number, text in section.items(OWNS):
        for word in _paths_in(text):
            try:
                yield clean_glob(word)
            except ValueError as error:
                raise ValueError(number, f"{word[:80]} {error}") from None


def _named_in(text: str, ids: Mapping[str, str]) -> Iterator[str]:
    """Ids as they were typed, from `Tasks 1, 2 and 4-6 (the parser)` and the like."""
    text = _without_remarks(re.sub(r"\]\([^()]*\)", "", _bare(text)).replace("[", ""))
    text = re.sub(r"(?<=\w) ?\u2013 ?(?=\w{0,8}\d)|(?<=\d) (?:to|through|-) (?=\w?\d)", "-", text)
    order = list(dict.fromkeys(ids.values()))
    for part in re.split(r"[,;]", text):
        head = re.split(r": | [-\u2013\u2014] ", part)[0]
        if slug(head) in ids or slug(head) in _NOTHING:
            yield from [slug(head)] if slug(head) in ids else []
            continue
        for word in re.findall(r"[^\W_][\w.-]*", head.lower()):
            word = word.rstrip(".") if word.rstrip(".") in ids else re.sub(r"^tasks?[-_]?", "", word.rstrip("."))
            first, _, last = word.partition("-")
            if word not in ids and first in ids and last in ids and order.index(ids[first]) < order.index(ids[last]):
                yield from order[order.index(ids[first]) : order.index(ids[last]) + 1]
            elif word not in ("", "and"):
                yield word


def _depends(section: _Section, ids: Mapping[str, str]) -> Iterator[str]:
    for number, text in section.items(DEPENDS):
        for word in _named_in(text, ids):
            if word.lower() not in ids:
                hint = nearest(word[:80], ids.values()) or " Name tasks by id, and put remarks in parentheses."
                raise ValueError(number, f'task {section.id} depends on "{word[:80]}", which is not a task.{hint}')
            yield ids[word.lower()]


def _ids(sections: Sequence[_Section]) -> dict[str, str]:
    """Each id in lower case, and each title that is a task's own, to the id."""
    first: dict[str, _Section] = {}
    for section in sections:
        if (other := first.setdefault(section.id.lower(), section)) is not section:
            why = f"line {other.lines[0].number} has the id {section.id} too. Give each task its own"
            raise ValueError(section.lines[0].number, why)
    titles = [slug(section.title) for section in sections]
    unique = {title: s.id for title, s in zip(titles, sections, strict=True) if title and titles.count(title) == 1}
    ids = {name: section.id for name, section in first.items()}
    return ids | {title: task for title, task in unique.items() if title not in ids}


def _refuse_cycle(tasks: Sequence[Task], sections: Sequence[_Section]) -> None:
    try:
        graphlib.TopologicalSorter({task.id: task.depends for task in tasks}).prepare()
    except graphlib.CycleError as error:
        cycle = error.args[1][::-1]
        number = next(next(section.fields(DEPENDS))[0].number for section in sections if section.id == cycle[0])
        raise ValueError(number, f"these tasks wait for each other: {' -> '.join(cycle)}. Remove one link") from None


def _parse(path: str, rows: Sequence[str]) -> Plan:
    def written(section: _Section) -> str:
        return "\n".join(rows[section.lines[0].number - 1 : section.lines[-1].number]).strip()

    lines = read_lines(rows)
    sections = list(_sections(lines))
    found = list(_tasks_among(sections, _task_levels(lines)))
    if not found:
        raise ValueError(1, 'no task was found. Start each with a heading like "## Task 1: Add discounts"')
    if len(found) > MAX_TASKS:
        raise ValueError(
            found[MAX_TASKS].lines[0].number, f"this is over the limit of {MAX_TASKS} tasks. Split the plan"
        )
    for section in found:
        _check_labels(section)
    ids, tasks, globs = _ids(found), [], 0
    for section in found:
        owns = tuple(dict.fromkeys(_globs(section))) if any(section.items(OWNS)) else EVERYTHING
        depends, number = tuple(dict.fromkeys(_depends(section, ids))), section.lines[0].number
        if (globs := globs + len(owns)) > MAX_GLOBS:
            raise ValueError(number, f"this is over the limit of {MAX_GLOBS} globs. Name folders instead of files")
        tasks.append(Task(section.id, section.title, number, written(section), section.text(GOAL), depends, owns))
    _refuse_cycle(tasks, found)
    taken = {task.line for task in tasks}
    later = [s for s in sections if _is_shared(s) and tasks[0].line < s.lines[0].number not in taken]
    return Plan(path, "\n\n".join(["\n".join(rows[: tasks[0].line - 1]).strip(), *map(written, later)]), tuple(tasks))


def parse_plan(path: str, text: str) -> Plan:
    try:
        return _parse(path, re.split(r"\r*\n|\r", text))
    except ValueError as error:
        number, why = error.args
        raise UsageError(plain(f"{path}:{number}: {why}{'' if why[-1] in '.?' else '.'}")) from None
