"""The Markdown of a plan: its headings, its labels, and the lists that follow them."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

GOAL, ACCEPTANCE, DEPENDS, OWNS = "Goal", "Acceptance", "Depends on", "Write ownership"
_SPELLINGS = {
    GOAL: "goal goals",
    ACCEPTANCE: "acceptance acceptancecriteria acceptancecriterion acceptancetests",
    DEPENDS: "dependson dependsupon depends dependencies dependency blockedby",
    OWNS: "writeownership ownership owns",
    "Context": "context",
    "Scope": "scope",
    "Non-goals": "nongoals nongoal",
    "Evidence required": "evidencerequired evidence",
    "Stop and report if": "stopandreportif stopreportif stopandreport",
}
LABELS = {spelling: label for label, spellings in _SPELLINGS.items() for spelling in spellings.split()}

_ITEM = r"(?:[-*+•]|\d{1,9}[.)]) +(?:\[[ xX]\] +)?"
_BULLET = re.compile(rf" *{_ITEM}")
_FENCE = re.compile(rf" *(?:{_ITEM})?(`{{3,}}(?=[^`]*$)|~{{3,}})")
_HEADING = re.compile(r" {0,3}(#{1,6})(?: +|$|(?=task\b))", re.IGNORECASE)
_UNDERLINE = re.compile(r" {0,3}(?:={2,}|-{3,})$")
_WORDS = r"[^\W\d_](?:[^\W_]|[ &\u2010\u2011-]){0,30}?(?: ?\([^()]{0,40}\))?"
_COLON = r" ?[:\uff1a]| [-\u2013\u2014](?= )"
_LABELLED = re.compile(
    rf"[ >]*(?:{_ITEM})?(?:(?P<mark>[*]{{1,3}}|_{{1,3}}|`)(?P<bold>{_WORDS}) ?[:.\uff1a]?(?P=mark)(?:{_COLON})?"
    rf"|\| *[*_]*(?P<cell>{_WORDS}):?[*_]* *\|"
    rf"|[*_]*(?P<plain>{_WORDS})(?:{_COLON}|$))"
)


class Line(NamedTuple):
    number: int
    text: str  # without comments; for a heading, without its marks
    level: int = 0  # a heading's
    fence: int = 0  # the line that opened the code block which this one is in, or which it opens or closes
    label: str = ""  # as it was written
    rest: str = ""  # what follows the label

    @property
    def field(self) -> str | None:
        return LABELS.get(squeezed(self.label)) if self.label else None


def squeezed(label: str) -> str:
    return "".join(filter(str.isalpha, label.partition("(")[0])).lower()


def _prose(number: int, text: str) -> Line:
    level = 0
    if heading := _HEADING.match(text):
        level, text = len(heading[1]), text[heading.end() :]
        text = text.rstrip("#").rstrip() if text.rstrip("#").endswith(" ") else text
    if not (found := _LABELLED.match(text)):
        return Line(number, text, level)
    label = found["bold"] or found["cell"] or found["plain"]
    return Line(number, text, level, 0, label, text[found.end() :].strip(" |"))


def _without_comments(text: str, inside: bool) -> tuple[str, bool]:
    """The text, and whether a comment is still open. Only one at the start of a line can run on."""
    if inside or text.lstrip().startswith("<!--"):
        _, closed, text = text.partition("-->")
        return text.strip(), not closed
    return (text.partition("<!--")[0].rstrip() if text.endswith("-->") and "<!--" in text else text), False


def read_lines(rows: Sequence[str]) -> list[Line]:
    """Raises ValueError(line, why) for what would hide a task, such as a code block that never ends."""
    lines: list[Line] = []
    fence, opened, commented = "", 0, False
    for number, row in enumerate(rows, 1):
        text = row.replace("\xa0", " ").replace("\t", "    ").replace("\u200b", "").rstrip()
        if not fence and "\x1b" in text:
            raise ValueError(number, "this line holds a terminal's colour codes. Remove them")
        if fence:
            closes = text.lstrip().startswith(fence) and not text.strip(" " + fence[0])
            lines.append(Line(number, "" if closes else text, fence=opened))
            fence = "" if closes else fence
            continue
        opened = opened if commented else number
        text, commented = _without_comments(text, commented)
        if found := _FENCE.match(text):
            fence = found[1]
            lines.append(Line(number, "", fence=number))
        elif _UNDERLINE.match(text):
            above, alone = lines[-1] if lines else Line(0, ""), len(lines) < 2 or not lines[-2].text
            if alone and above.text and not (above.level or above.text[0] in " -*+|" or (above.field and above.rest)):
                lines[-1] = above._replace(level=1 if "=" in text else 2)
            lines.append(Line(number, ""))
        else:
            lines.append(_prose(number, text))
    if fence or commented:
        raise ValueError(
            opened, f"this {'code block' if fence else 'comment'} never ends. Close it with {fence or '-->'}"
        )
    return lines


def _indent(line: Line) -> int:
    return len(line.text) - len(line.text.lstrip())


def _ends_list(head: Line, last: Line, line: Line, gap: bool) -> bool:
    """`last` is the field's latest text, if it has any; `gap` is whether a blank line came since."""
    if last.fence or line.level:
        return line.fence != last.fence or not last.fence
    if not _BULLET.match(line.text):
        return bool(last.text) and (gap or bool(line.label and ":" in line.text))
    if _BULLET.match(head.text) and _indent(line) <= _indent(head):
        return True
    return bool(last.text) and ("[ ]" in line.text[:12] or (gap and not _BULLET.match(last.text)))


def _listed(head: Line, below: Sequence[Line]) -> Iterator[Line]:
    """The rest of a label's line, and the one paragraph, list or code block that continues it."""
    last = head._replace(text=head.rest)
    yield last
    for line in (line for line in below if line.text):
        if _ends_list(head, last, line, gap=line.number > last.number + 1):
            return
        yield (last := line)


def items(head: Line, below: Sequence[Line]) -> Iterator[tuple[int, str]]:
    """The numbered lines of a field that holds a list, without their bullets."""
    for line in _listed(head, below):
        bullet = _BULLET.match(line.text)
        if text := line.text[bullet.end() if bullet else 0 :].strip():
            yield line.number, text
