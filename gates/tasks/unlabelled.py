"""Plans as superpowers, spec-kit and Kiro write them. Their order holds."""

import itertools
import json
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from gates.tasks import labelled, order
from gates.tasks.listed_files import listed_files
from gates.tasks.markdown import ACCEPTANCE, GOAL, OWNS, Line, Section
from gates.tasks.outline import Start, is_files_label, is_step
from gates.tasks.ownership import EVERYTHING
from gates.tasks.plan import MAX_ID, Plan, Task, check_size
from gates.tasks.values import tasks_in

_TAG = r"\[(?:P|[A-Z][\w ,+/-]{0,11})\]|\(P\)"
_PARALLEL = r"\[P\]|\(P\)"
_DONE_NOTE = r"[\u2705\u2713\u2714].*"  # which agents add once they have finished
_CHECKPOINT = r"(?i)\W*checkpoint\b"
_STRUCK_OUT = r"[^\w~]*(?:\[\w\]\W*?)?~~"


class _Entry(NamedTuple):
    start: Start
    section: Section
    parents: tuple["_Entry", ...]  # the tasks that it is a part of
    headings: tuple[int, ...]  # those above it, as indexes, outermost first

    @property
    def id(self) -> str:
        return self.start.id


def _is_part_of(start: Start, parent: Start) -> bool:
    """Kiro also writes 2.1 unindented under 2. A heading `Task 2.5` is put between."""
    extends_id = re.match(rf"{re.escape(parent.id)}(?:[.-]|[a-z]$)", start.id)
    if not extends_id:
        return False
    is_kiro = not start.is_heading and parent.id[0].isdigit() and "." in start.id
    return start.depth > parent.depth or is_kiro


def _without_steps(lines: Sequence[Line], starts: Sequence[Start]) -> list[Start]:
    """A box that is indented under a task, and numbered anew, is one of its steps."""
    kept = [starts[0]]
    for previous, start in itertools.pairwise(starts):
        follows_heading = any(line.level for line in lines[previous.at : start.at])
        is_numbered_anew = start.id.isdigit() and not start.is_heading
        if follows_heading or not is_numbered_anew or start.depth <= kept[-1].depth:
            kept.append(start)
    return kept


def _ends_task(start: Start, line: Line) -> bool:
    if start.is_heading:
        return 0 < line.level <= start.depth and not line.field
    if line.fence or line.indent:
        return False
    return line.level > 0 or re.match(_CHECKPOINT, line.text) is not None


def _lines_of(lines: Sequence[Line], start: Start, limit: int) -> Sequence[Line]:
    end = start.at + 1
    while end < limit and not _ends_task(start, lines[end]):
        end += 1
    while end - 1 > start.at:  # Blank lines, and the bold title of the next few tasks
        last = lines[end - 1]
        is_title = re.fullmatch(r"\*\*[^*]+\*\*:?", last.text) and not start.is_heading
        if last.fence or (last.text and not is_title):
            break
        end -= 1
    return lines[start.at : end]


def _entries(
    lines: Sequence[Line], rows: Sequence[str], starts: Sequence[Start]
) -> Iterator[_Entry]:
    limits = [start.at for start in starts[1:]] + [len(lines)]
    headings: list[int] = []
    parents: list[_Entry] = []
    read_up_to = 0
    for start, limit in zip(starts, limits, strict=True):
        for at in range(read_up_to, start.at + 1):
            while headings and 0 < lines[at].level <= lines[headings[-1]].level:
                headings.pop()
            if lines[at].level and at < start.at:
                headings.append(at)
        while parents and not _is_part_of(start, parents[-1].start):
            parents.pop()
        section = Section(_lines_of(lines, start, limit), rows)
        entry = _Entry(start, section, tuple(parents), tuple(headings))
        parents.append(entry)
        read_up_to = start.at + len(section.lines)
        yield entry


def _is_struck_out(entry: _Entry) -> bool:
    text = entry.section.head.text.replace(entry.id, "", 1)
    return re.match(_STRUCK_OUT, text) is not None


def _to_be_done(entries: Sequence[_Entry]) -> list[_Entry]:
    """Those without parts, each with an id of its own: a second T3 becomes T3-2."""
    with_parts = {parent.start.at for entry in entries for parent in entry.parents}
    uses: Counter[str] = Counter()
    tasks = []
    for entry in entries:
        task_id = entry.id[:MAX_ID]
        if entry.start.at in with_parts:
            continue
        uses[task_id.lower()] += 1
        while uses[task_id.lower()] > 1:
            task_id += f"-{uses[task_id.lower()]}"
            uses[task_id.lower()] += 1
        if not any(map(_is_struck_out, (entry, *entry.parents))):
            tasks.append(entry._replace(start=entry.start._replace(id=task_id)))
    return tasks


def _check_labels(entry: _Entry) -> None:
    """A task that holds only our labels, and lacks one, was meant to have it."""
    body = [line for line in entry.section.lines[1:] if line.text]
    if not entry.start.is_heading or not body or not body[0].field:
        return
    if not entry.section.fields.keys() & {GOAL, ACCEPTANCE}:
        return
    has_more = any(
        is_files_label(line)
        or is_step(line)
        or line.fence
        or (line.label and line.rest)
        for line in body
        if not line.field
    )
    if not has_more:
        labelled.check_goal_and_acceptance(entry.section, entry.id)


def _waves(lines: Sequence[Line], ids: set[str]) -> dict[str, tuple[str, ...]]:
    """Kiro's dependency graph: JSON in which each wave of tasks waits for the last."""
    fence = next((one.fence for one in lines if '"waves"' in one.text), 0)
    code = "\n".join(line.text for line in lines if fence and line.fence == fence)
    try:
        waves = [list(map(str, wave["tasks"])) for wave in json.loads(code)["waves"]]
    except (ValueError, LookupError, TypeError, RecursionError):
        return {}
    stated: dict[str, tuple[str, ...]] = {}
    previous: tuple[str, ...] = ()
    for wave in waves:
        fresh = tuple(name for name in wave if name in ids and name not in stated)
        stated.update(dict.fromkeys(fresh, previous))
        previous = fresh or previous
    return stated


def _stated(entry: _Entry, names: Mapping[str, str]) -> tuple[str, ...] | None:
    """None unless every word is understood: `Dependencies` may name a library."""
    said = labelled.dependency_items(entry.section, entry.start.title)
    words = [word for item in said for word in tasks_in(item.text, names, entry.id)]
    if not said or not all(word in names and names[word] != entry.id for word in words):
        return None
    return tuple(dict.fromkeys(names[word] for word in words))


def _phase(lines: Sequence[Line], entry: _Entry) -> int:
    """The heading of a box's phase. The first is the plan's title."""
    phases = [at for at in entry.headings if lines[at].level > 1]
    return phases[0] + 1 if phases and not entry.start.is_heading else 0


def _dependencies(
    lines: Sequence[Line], entries: Sequence[_Entry]
) -> dict[str, tuple[str, ...]]:
    names = {entry.id.lower(): entry.id for entry in entries}
    waves = _waves(lines, set(names.values()))
    places = []
    for entry in entries:
        above = (*entry.headings, *(parent.start.at for parent in entry.parents))
        place = order.Place(
            entry.id,
            stated=_stated(entry, names),
            parallel=re.search(_PARALLEL, entry.start.title) is not None,
            group=max(above, default=0),
            phase=_phase(lines, entry),
        )
        if entry.id in waves:
            place = place._replace(stated=waves[entry.id], phase=0)
        places.append(place)
    order.check_no_circle(
        {place.id: place.stated or () for place in places},
        {entry.id: labelled.line_of_dependencies(entry.section) for entry in entries},
    )
    return order.dependencies(places)


def _owns(section: Section) -> tuple[str, ...]:
    if section.items(OWNS):
        return tuple(dict.fromkeys(labelled.stated_ownership(section)))
    return tuple(dict.fromkeys(listed_files(section))) or (EVERYTHING,)


def _title(start: Start) -> str:
    title = re.sub(rf"^(?:(?:{_TAG}) *)+| ?(?:{_PARALLEL})", "", start.title)
    return re.sub(rf"(?<=.){_DONE_NOTE}", "", title).strip()


class _Surroundings:
    """The text that is no task's own."""

    def __init__(
        self, lines: Sequence[Line], rows: Sequence[str], entries: Sequence[_Entry]
    ) -> None:
        self._lines = lines
        self._rows = rows
        self._first = entries[0]
        self._phase_texts: dict[int, str] = {}
        self._in_tasks: set[int] = set()
        for entry in entries:
            at = entry.start.at
            self._in_tasks.update(range(at, at + len(entry.section.lines)))

    def _under(self, heading: int) -> str:
        """Up to the next heading or task."""
        end = heading + 1
        while end < len(self._lines):
            if self._lines[end].level or end in self._in_tasks:
                break
            end += 1
        return Section(self._lines[heading:end], self._rows).text

    def _phases(self, entry: _Entry) -> list[int]:
        return [at for at in entry.headings if self._lines[at].level > 1]

    def shared(self) -> str:
        """All above the first task's phase, and later sections on constraints."""
        first = min(self._phases(self._first), default=self._first.start.at)
        parts = ["\n".join(self._rows[: self._lines[first].number - 1]).strip()]
        for at, line in enumerate(self._lines):
            is_free = line.level and at > first and at not in self._in_tasks
            if is_free and "constraint" in line.text.lower():
                parts.append(self._under(at))
        return "\n\n".join(parts)

    def context(self, entry: _Entry) -> str:
        for at in self._phases(entry):
            if at not in self._phase_texts:
                self._phase_texts[at] = self._under(at)
        parts = [self._phase_texts[at] for at in self._phases(entry)]
        parts += [parent.section.text for parent in entry.parents]
        return "\n\n".join(parts)


def read_unlabelled(
    path: str, rows: Sequence[str], lines: Sequence[Line], starts: Sequence[Start]
) -> Plan | None:
    """None if every task is struck out."""
    all_entries = list(_entries(lines, rows, _without_steps(lines, starts)))
    entries = _to_be_done(all_entries)
    if not entries:
        return None
    check_size([entry.section.number for entry in entries])
    surroundings = _Surroundings(lines, rows, all_entries)
    depends = _dependencies(lines, entries)
    tasks = []
    for entry in entries:
        _check_labels(entry)
        section, title = entry.section, _title(entry.start)
        body = section.text.partition("\n")[2].strip()
        task = Task(
            id=entry.id,
            title=title,
            line=section.number,
            text=section.text,
            goal=body or title or entry.id,
            depends=depends[entry.id],
            owns=_owns(section),
            context=surroundings.context(entry),
            ticked=entry.start.ticked,
        )
        tasks.append(task)
    return Plan(path, surroundings.shared(), tuple(tasks))
