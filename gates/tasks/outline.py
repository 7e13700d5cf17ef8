"""Where the tasks start in a plan that another tool wrote.

superpowers gives each a heading, spec-kit a box with an id like T001, and Kiro a box
with a number. Steps and closing checklists look much the same, so one form is chosen
for the whole plan.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from gates.tasks.markdown import ACCEPTANCE, Line
from gates.tasks.plan import BadPlan
from gates.tasks.values import NOUN, bare

_TASK = "task|tarea|tarefa|tâche|aufgabe|задача|任务|任務|タスク|태스크|작업"
_FILES = re.compile(
    r"(?i)\W*(?:(?:new|modified|target|affected|test) )?"
    r"(?:files?(?: to \w+| \w+ed)?(?: ?\(.*\))?|archivos?|arquivos?|fichiers?|dateien"
    r"|файлы?|(?:涉及)?文件|(?:対象)?ファイル|파일)"
)
_BULLET = r" *(?:[-*+]|\d+[.)]) +"
_BOX = re.compile(rf"(?:{_BULLET})?\[(?P<tick>[^\]]?\ufe0f?)\]\\?\*?(?: +|$)")
_STEP = re.compile(r"(?i)\W*step \d")
_TAGS = r"(?:\[[^\]]{1,12}\] *)*"
_DECORATION = r"[^\w\0-\x7f]* *"  # emoji
_AFTER_ID = r"\\?\*?(?:[:.)\]\uff1a\u3001]+ *| *[\u2013\u2014] *| +[-:] +| +|$)"
_NUMBER = r"\d{1,4}[a-z]?(?:\.\d+[a-z]?)*"


def _starting(before_id: str, task_id: str) -> re.Pattern[str]:
    return re.compile(
        rf"(?i){_DECORATION}(?P<tags>{_TAGS}){before_id}(?P<id>{task_id}){_AFTER_ID}"
    )


# A range such as T001-T010 sums tasks up, and is none.
_CODED = _starting(r"\[?", r"T(?:ASK)?-?\d+[a-z]{0,2}(?:[._-](?!T\d)[a-z\d]+)*")
_NAMED = _starting(
    rf"(?:\d+[.)] |{NOUN} \w+\W+)?(?:{_TASK})(?:[ #]+|(?=\d))",
    r"(?:[a-z]{1,4}[-.]?)?\d+[a-z]*(?:[.-][a-z]?\d+[a-z]?|[.-][a-z]\b)*|[a-z]\b(?! \w)",
)
_NUMBERED = _starting("", _NUMBER)
_STAGE = _starting(rf"(?:{NOUN} )?", _NUMBER)


class Start(NamedTuple):
    at: int  # an index into the lines
    id: str
    title: str  # with its tags
    depth: int  # a heading's level; for a list item, more than any heading's
    ticked: bool

    @property
    def is_heading(self) -> bool:
        return self.depth <= 6


class _Row(NamedTuple):
    """A heading or a list item."""

    at: int
    text: str  # without its bullet, box and emphasis
    depth: int
    tick: str | None  # None if it has no box


def is_files_label(line: Line) -> bool:
    return not line.fence and _FILES.fullmatch(line.label) is not None


def is_step(line: Line) -> bool:
    return not line.fence and bool(_BOX.match(line.text) or _STEP.match(line.text))


def _row(at: int, line: Line) -> _Row | None:
    box = _BOX.match(line.text)
    lead = box or re.match(_BULLET, line.text)
    if line.fence or not (line.level or lead):
        return None
    text = line.text[lead.end() :] if box and lead else line.text
    if not box and not line.level:
        text = re.sub(_BULLET, "", text, count=1)
    depth = line.level or 7 + line.indent
    return _Row(at, text, depth, box["tick"] if box else None)


def _title(text: str) -> str:
    """Unlike `bare`, it leaves what is inside a word or a code span."""
    return re.sub(r"\*\*(?!/)|`|~~", "", text).strip(" *")


def _starts(rows: Sequence[_Row], form: re.Pattern[str]) -> list[Start]:
    starts = []
    for row in rows:
        text = _title(row.text)
        found = form.match(text)
        if found:
            title = found["tags"] + text[found.end() :]
            ticked = row.tick in ("x", "X")
            starts.append(Start(row.at, found["id"], title, row.depth, ticked))
    return starts


def _body(lines: Sequence[Line], start: Start) -> Sequence[Line]:
    """Under a heading, up to the next at its level or above."""
    for end in range(start.at + 1, len(lines)):
        if 0 < lines[end].level <= start.depth:
            return lines[start.at + 1 : end]
    return lines[start.at + 1 :]


def _list_files(lines: Sequence[Line], headings: Sequence[Start]) -> bool:
    return any(any(map(is_files_label, _body(lines, start))) for start in headings)


def _reads_as_task(lines: Sequence[Line], start: Start) -> bool:
    """For a heading that has only a number. Under a phase, the boxes are the tasks."""
    body = _body(lines, start)
    if any(is_files_label(line) or line.field == ACCEPTANCE for line in body):
        return True
    is_phase = bare(lines[start.at].text).lower().startswith(("phase", "stage"))
    return not is_phase and any(map(is_step, body))


def _numbered_headings(lines: Sequence[Line], headings: list[_Row]) -> list[Start]:
    """All at one level, if at least half of them read as tasks."""
    starts = _starts(headings, _STAGE)
    depths = [start.depth for start in starts if _reads_as_task(lines, start)]
    if not depths:
        return []
    depth = max(sorted(set(depths)), key=depths.count)
    peers = [start for start in starts if start.depth == depth]
    return peers if 2 * depths.count(depth) >= len(peers) else []


def _distinct(starts: Sequence[Start]) -> int:
    return len({start.id for start in starts})


def _check_none_is_hidden(lines: Sequence[Line], named: Sequence[Start]) -> None:
    """A task that is missing from the numbering, but stands in a code block."""
    ids = {start.id for start in named}
    for line in lines:
        found = line.fence and re.match(r"#{2,4} Task (\d{1,4}):", line.text)
        if not found or found[1] in ids:
            continue
        if {str(int(found[1]) - 1), str(int(found[1]) + 1)} <= ids:
            raise BadPlan(
                line.number,
                f"task {found[1]} is inside the code block that opens on line "
                f"{line.fence}. Close that block before it.",
            )


def _rows(lines: Sequence[Line]) -> list[_Row]:
    rows = (_row(at, line) for at, line in enumerate(lines))
    return [row for row in rows if row]


def task_starts(lines: Sequence[Line]) -> list[Start]:
    """Those with an id."""
    rows = _rows(lines)
    headings = [row for row in rows if lines[row.at].level]
    boxes = [row for row in rows if row.tick is not None and not lines[row.at].level]
    named = _starts(headings, _NAMED)
    coded = max(_starts(headings, _CODED), _starts(boxes, _CODED), key=_distinct)
    numbered = _starts(boxes, _NUMBERED)
    if coded and _distinct(coded) >= _distinct(named):
        return coded
    has_parts = any("." in start.id for start in numbered)
    if named and (_list_files(lines, named) or not has_parts):
        _check_none_is_hidden(lines, named)
        return named
    return (
        max(numbered, _starts(boxes, _NAMED), key=_distinct)
        or _starts(rows, _CODED)
        or _numbered_headings(lines, headings)
    )


def plain_boxes(lines: Sequence[Line]) -> list[Start]:
    """The outermost boxes, numbered from 1. If it has phases, only those under one."""
    boxes: list[_Row] = []
    in_phases: list[_Row] = []
    phase_depth = 0
    for row in _rows(lines):
        if lines[row.at].level:
            if row.depth <= phase_depth:
                phase_depth = 0
            if not phase_depth and re.match(rf"(?i)\W*{NOUN} \w", row.text):
                phase_depth = row.depth
        elif row.tick is not None and row.depth == 7 and row.text:
            boxes.append(row)
            if phase_depth:
                in_phases.append(row)
    return [
        Start(row.at, str(number), _title(row.text), row.depth, row.tick in ("x", "X"))
        for number, row in enumerate(in_phases or boxes, 1)
    ]
