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
_OUTERMOST_ITEM = 7  # its depth, which lies below the six levels of headings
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
        return self.depth < _OUTERMOST_ITEM


class _Candidate(NamedTuple):
    """A heading or a list item, where a task might start."""

    at: int
    text: str  # without its bullet, box and emphasis
    depth: int
    tick: str | None  # None if it has no box

    def as_start(self, task_id: str, title: str) -> Start:
        return Start(self.at, task_id, title, self.depth, self.tick in ("x", "X"))


def is_files_label(line: Line) -> bool:
    return not line.fence and _FILES.fullmatch(line.label) is not None


def is_step(line: Line) -> bool:
    return not line.fence and bool(_BOX.match(line.text) or _STEP.match(line.text))


def _candidate(at: int, line: Line) -> _Candidate | None:
    box = _BOX.match(line.text)
    lead = box or re.match(_BULLET, line.text)
    if line.fence or not (line.level or lead):
        return None
    text = line.text
    if lead and (box or not line.level):  # A heading keeps its number.
        text = text[lead.end() :]
    depth = line.level or _OUTERMOST_ITEM + line.indent
    return _Candidate(at, text, depth, box["tick"] if box else None)


def _title(text: str) -> str:
    """Unlike `bare`, it leaves what is inside a word or a code span."""
    return re.sub(r"\*\*(?!/)|`|~~", "", text).strip(" *")


def _starts(candidates: Sequence[_Candidate], form: re.Pattern[str]) -> list[Start]:
    starts = []
    for candidate in candidates:
        text = _title(candidate.text)
        found = form.match(text)
        if found:
            title = found["tags"] + text[found.end() :]
            starts.append(candidate.as_start(found["id"], title))
    return starts


def _body(lines: Sequence[Line], start: Start) -> Sequence[Line]:
    """Under a heading, up to the next at its level or above."""
    for end in range(start.at + 1, len(lines)):
        if 0 < lines[end].level <= start.depth:
            return lines[start.at + 1 : end]
    return lines[start.at + 1 :]


def _any_lists_files(lines: Sequence[Line], headings: Sequence[Start]) -> bool:
    return any(any(map(is_files_label, _body(lines, start))) for start in headings)


def _reads_as_task(lines: Sequence[Line], start: Start) -> bool:
    """For a heading that has only a number. Under a phase, the boxes are the tasks."""
    body = _body(lines, start)
    if any(is_files_label(line) or line.field == ACCEPTANCE for line in body):
        return True
    is_phase = bare(lines[start.at].text).lower().startswith(("phase", "stage"))
    return not is_phase and any(map(is_step, body))


def _numbered_headings(
    lines: Sequence[Line], headings: list[_Candidate]
) -> list[Start]:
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


def _candidates(lines: Sequence[Line]) -> list[_Candidate]:
    candidates = (_candidate(at, line) for at, line in enumerate(lines))
    return [candidate for candidate in candidates if candidate]


def task_starts(lines: Sequence[Line]) -> list[Start]:
    """Those with an id."""
    candidates = _candidates(lines)
    headings = [each for each in candidates if lines[each.at].level]
    items = [each for each in candidates if not lines[each.at].level]
    boxes = [item for item in items if item.tick is not None]
    named = _starts(headings, _NAMED)
    coded = max(_starts(headings, _CODED), _starts(boxes, _CODED), key=_distinct)
    numbered = _starts(boxes, _NUMBERED)
    if coded and _distinct(coded) >= _distinct(named):
        return coded
    has_parts = any("." in start.id for start in numbered)
    if named and (_any_lists_files(lines, named) or not has_parts):
        _check_none_is_hidden(lines, named)
        return named
    return (
        max(numbered, _starts(boxes, _NAMED), key=_distinct)
        or _starts(candidates, _CODED)
        or _numbered_headings(lines, headings)
    )


def plain_boxes(lines: Sequence[Line]) -> list[Start]:
    """The outermost boxes, numbered from 1. If it has phases, only those under one."""
    boxes: list[_Candidate] = []
    in_phases: list[_Candidate] = []
    phase_depth = 0
    for candidate in _candidates(lines):
        if lines[candidate.at].level:
            if candidate.depth <= phase_depth:
                phase_depth = 0
            if not phase_depth and re.match(rf"(?i)\W*{NOUN} \w", candidate.text):
                phase_depth = candidate.depth
            continue
        is_box = candidate.tick is not None and candidate.text != ""
        if is_box and candidate.depth == _OUTERMOST_ITEM:
            boxes.append(candidate)
            if phase_depth:
                in_phases.append(candidate)
    return [
        box.as_start(str(number), _title(box.text))
        for number, box in enumerate(in_phases or boxes, 1)
    ]
