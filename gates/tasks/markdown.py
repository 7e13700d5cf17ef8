"""The Markdown of a plan: its headings, its labels, and the lists that follow them.

A row is a line of the file as it was written. A `Line` is what was read from one.
"""

import itertools
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gates.tasks.plan import BadPlan

GOAL, ACCEPTANCE, DEPENDS, OWNS = "Goal", "Acceptance", "Depends on", "Write ownership"
OTHER = "other"  # a label of ours that holds any text
_SPELLINGS = {
    GOAL: "goals?|objective",
    ACCEPTANCE: "acceptance(criteria|criterion|tests)?|donewhen|definitionofdone",
    DEPENDS: "depends?(on|upon)?|dependenc(y|ies)|deps|blockedby|prereq(uisite)?s?",
    OWNS: "(write)?ownership|owns",
    OTHER: "context|scope|nongoals?|evidence(required)?|stop(and)?report(if)?",
}

_ITEM = r"(?:[-*+•]|\d{1,9}[.)]) +(?:\[[ xX]\] +)?"
_BULLET = re.compile(rf" *{_ITEM}")
_FENCE = re.compile(rf" *(?:{_ITEM})?(`{{3,}}(?=[^`]*$)|~{{3,}})")
_HEADING = re.compile(r" {0,3}(#{1,6})(?: +|$|(?=task\b))", re.IGNORECASE)
_UNDERLINE = re.compile(r" {0,3}(?:={2,}|-{3,})$")
_EMOJI = r"(?:[^\w\0-\x7f]{1,3} ?)?"
_WORDS = (
    rf"{_EMOJI}[^\W\d_](?:[^\W_]|[ &\u2010\u2011-]){{0,30}}?(?: ?\([^()]{{0,40}}\))?"
)
_COLON = r" ?[:\uff1a]| [-\u2013\u2014](?= )"
_BOLD_LABEL = (  # **Goal:**
    rf"(?P<mark>[*]{{1,3}}|_{{1,3}}|`)(?P<bold>{_WORDS}) ?[:.\uff1a]?(?P=mark)"
    rf"(?:{_COLON})?"
)
_CELL_LABEL = rf"\| *[*_]*(?P<cell>{_WORDS}):?[*_]* *\|"  # | Goal |
_PLAIN_LABEL = rf"[*_]*(?P<plain>{_WORDS})(?:{_COLON}|$)"  # Goal:
_LABEL = re.compile(
    rf"[ >]*(?:{_ITEM})?{_EMOJI}(?:{_BOLD_LABEL}|{_CELL_LABEL}|{_PLAIN_LABEL})"
)
_NEXT_LABEL = re.compile(r" (?=\*\*\w[\w -]{1,30}(?::\*\*|\*\*:))")


class Line(NamedTuple):
    number: int
    text: str  # without comments; for a heading, without its marks
    level: int = 0  # a heading's
    fence: int = 0  # the line that opened the code block which this one belongs to
    label: str = ""  # as it was written
    field: str | None = None  # what the label means, if we know it
    rest: str = ""  # what follows the label

    @property
    def indent(self) -> int:
        return len(self.text) - len(self.text.lstrip())


class Item(NamedTuple):
    """A line of what follows a label, without its bullet."""

    number: int
    text: str


def _field(label: str) -> str | None:
    letters = "".join(filter(str.isalpha, label.partition("(")[0])).lower()
    for field, spelling in _SPELLINGS.items():
        if re.fullmatch(spelling, letters):
            return field
    return None


def _prose(number: int, text: str) -> Line:
    level = 0
    heading = _HEADING.match(text)
    if heading:
        level = len(heading[1])
        text = re.sub(r" #+$", "", text[heading.end() :])
    found = _LABEL.match(text)
    if not found:
        return Line(number, text, level)
    label = found["bold"] or found["cell"] or found["plain"]
    rest = text[found.end() :].strip(" |·")
    return Line(number, text, level, label=label, field=_field(label), rest=rest)


def _normalised(row: str) -> str:
    return row.replace("\xa0", " ").replace("\t", "    ").replace("\u200b", "").rstrip()


class _Reader:
    """Takes one row at a time. Code blocks and comments may span several."""

    def __init__(self, rows: Sequence[str], nest_fences: bool) -> None:
        self.lines: list[Line] = []
        self._rows = enumerate(map(_normalised, rows), 1)
        self._nest_fences = nest_fences

    def read(self) -> None:
        for number, text in self._rows:
            fence = _FENCE.match(text)
            if text.lstrip().startswith("<!--"):
                self._comment(number, text)
            elif fence:
                self._code_block(number, fence[1])
            elif _UNDERLINE.match(text):
                self._underline(number, text)
            else:
                self._text(number, text)

    def _comment(self, opened: int, first: str) -> None:
        for number, text in itertools.chain([(opened, first)], self._rows):
            _, closed, after = text.partition("-->")
            self.lines.append(_prose(number, after.strip()))
            if closed:
                return
        raise BadPlan(opened, "this comment never ends. Close it with -->.")

    def _code_block(self, opened: int, mark: str) -> None:
        self.lines.append(Line(opened, "", fence=opened))
        depth = 1
        for number, text in self._rows:
            if text.lstrip().startswith(mark):
                language = text.strip(" " + mark[0])
                if not language:
                    depth -= 1
                elif self._nest_fences and re.fullmatch(r"[\w+#-]+", language):
                    depth += 1
            self.lines.append(Line(number, text if depth else "", fence=opened))
            if not depth:
                return
        raise BadPlan(opened, f"this code block never ends. Close it with {mark}.")

    def _follows_a_title(self) -> bool:
        """People also put a row of dashes right after a paragraph, as a rule."""
        if not self.lines or (len(self.lines) > 1 and self.lines[-2].text):
            return False
        last = self.lines[-1]
        if last.level or (last.field and last.rest):
            return False
        return last.text[:1] not in " -*+|"

    def _underline(self, number: int, text: str) -> None:
        if self._follows_a_title():
            self.lines[-1] = self.lines[-1]._replace(level=1 if "=" in text else 2)
        self.lines.append(Line(number, ""))

    def _text(self, number: int, text: str) -> None:
        if "\x1b" in text:
            problem = "this line holds a terminal's colour codes. Remove them."
            raise BadPlan(number, problem)
        if text.endswith("-->"):
            text = text.partition("<!--")[0].rstrip()
        line = _prose(number, text)
        rest, *others = _NEXT_LABEL.split(line.rest)
        self.lines.append(line._replace(rest=rest.strip(" |·")))
        self.lines += [_prose(number, other) for other in others]


def read_lines(rows: Sequence[str], nest_fences: bool = False) -> list[Line]:
    """A row that holds several bold labels gives a line for each.

    With `nest_fences`, a fence that names a language opens a block even inside another.
    Markdown has no such rule, but models write as if it had.
    """
    reader = _Reader(rows, nest_fences)
    reader.read()
    return reader.lines


def _ends_list(head: Line, last: Line, line: Line) -> bool:
    """`last` is the list's latest line. Its text is empty until the list has begun."""
    if last.fence:
        return line.fence != last.fence
    if line.level:
        return True
    after_gap = line.number > last.number + 1
    bullet = _BULLET.match(line.text)
    if bullet and _BULLET.match(head.text) and line.indent <= head.indent:
        return True
    if not last.text:
        return False
    if bullet:
        return "[ ]" in bullet[0] or (after_gap and not _BULLET.match(last.text))
    return after_gap or bool(line.label and ":" in line.text)


def items(lines: Sequence[Line]) -> Iterator[Item]:
    """The rest of a label's line, and the paragraph, list or code that continues it."""
    head, *below = lines
    listed = [head._replace(text=head.rest)]
    for line in below:
        if not line.text:
            continue
        if _ends_list(head, listed[-1], line):
            break
        listed.append(line)
    for line in listed:
        if line.text:
            yield Item(line.number, re.sub(rf"^ *{_ITEM}", "", line.text).strip())


class Section:
    """A heading or a list item, and all that is under it."""

    def __init__(self, lines: Sequence[Line], rows: Sequence[str]) -> None:
        self.lines = lines
        self.head = lines[0]
        self.number = self.head.number
        self.text = "\n".join(rows[self.number - 1 : lines[-1].number]).strip()
        # Each field runs from its label up to the next.
        self.fields: dict[str | None, list[Sequence[Line]]] = {}
        starts = [at for at, line in enumerate(lines) if at and line.field]
        for start, end in itertools.pairwise([*starts, len(lines)]):
            self.fields.setdefault(lines[start].field, []).append(lines[start:end])

    def prose(self, field: str) -> str:
        texts = []
        for head, *below in self.fields.get(field, ()):
            texts += [head.rest, *(line.text for line in below)]
        return " ".join(texts).strip()

    def items(self, field: str) -> list[Item]:
        return [item for lines in self.fields.get(field, ()) for item in items(lines)]
