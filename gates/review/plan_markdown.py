"""The Markdown of a plan: its headings, its labels, and the lists that follow them."""

import itertools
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
    rf"[ >]*(?:{_ITEM})?(?:(?P<mark>\*\*|__|\*|_|`)(?P<bold>{_WORDS}) ?[:.\uff1a]?(?P=mark)(?:{_COLON})?"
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
    line = Line(
        number, text, level, 0, found["bold"] or found["cell"] or found["plain"], text[found.end() :].strip(" |")
    )
    # Other labels end a field, but `- README` and `- **docs**` are items of one.
    return (
        line
        if line.field or found[0].rstrip("*_").endswith(":") or not _BULLET.match(text)
        else Line(number, text, level)
    )


def _without_comments(text: str, inside: bool) -> tuple[str, bool]:
    """The text, and whether a comment is still open. Only one at the start of a line can run on."""
    if inside or text.lstrip().startswith("<!--"):
        _, closed, text = text.partition("-->")
        return text.strip(), not closed
    return (text.partition("<!--")[0].rstrip() if text.endswith("-->") and "<!--" in text else text), False


def read_lines(rows: Sequence[str]) -> list[Line]:
    """Raises ValueError(line, why) for a code block or comment that would swallow the rest."""
    lines: list[Line] = []
    fence, opened, commented = "", 0, False
    for number, row in enumerate(rows, 1):
        text = row.replace("\xa0", " ").replace("\t", "    ").replace("\u200b", "").rstrip()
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


def _listed(head: Line, below: Sequence[Line]) -> Iterator[Line]:
    """What continues a label: one paragraph, list or code block."""
    last, gap = head._replace(text=head.rest), False
    for line in below:
        if not line.text:
            gap = gap or not line.fence or line.fence != last.fence
            continue
        item = bool(_BULLET.match(line.text))
        if line.level or (item and _BULLET.match(head.text) and _indent(line) <= _indent(head)):
            return
        if last.text and not (line.fence and line.fence == last.fence):
            loose = item and _BULLET.match(last.text) and "[ ]" not in line.text[:12]
            if (gap and not loose) or (
                line.label and line.text.partition(line.label)[2].lstrip("*_")[:1] == ":" and not item
            ):
                return
        yield line
        last, gap = line, False


def items(head: Line, below: Sequence[Line]) -> Iterator[tuple[int, str]]:
    """The numbered lines of a field that holds a list, without their bullets."""
    for line in itertools.chain([head._replace(text=head.rest)], _listed(head, below)):
        bullet = _BULLET.match(line.text)
        if text := line.text[bullet.end() if bullet else 0 :].strip():
            yield line.number, text
