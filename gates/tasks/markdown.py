"""The Markdown of a plan: its headings, its labels, and the lists that follow them."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

GOAL, ACCEPTANCE, DEPENDS, OWNS = "Goal", "Acceptance", "Depends on", "Write ownership"
_SPELLINGS = {
    GOAL: "goals?|objective",
    ACCEPTANCE: "acceptance(criteria|criterion|tests)?|donewhen|definitionofdone",
    DEPENDS: "depends?(on|upon)?|dependenc(y|ies)|deps|blockedby|prereq(uisite)?s?",
    OWNS: "(write)?ownership|owns",
    "other": "context|scope|nongoals?|evidence(required)?|stop(and)?report(if)?",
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
_LABELLED = re.compile(
    rf"[ >]*(?:{_ITEM})?{_EMOJI}"
    rf"(?:(?P<mark>[*]{{1,3}}|_{{1,3}}|`)(?P<bold>{_WORDS}) ?[:.\uff1a]?(?P=mark)(?:{_COLON})?"  # **Goal:**
    rf"|\| *[*_]*(?P<cell>{_WORDS}):?[*_]* *\|"  # | Goal |
    rf"|[*_]*(?P<plain>{_WORDS})(?:{_COLON}|$))"  # Goal:
)
_NEXT_LABEL = re.compile(r" (?=\*\*\w[\w -]{1,30}(?::\*\*|\*\*:))")


class BadPlan(Exception):
    """Its arguments are the line's number, and what is wrong there."""


class Line(NamedTuple):
    number: int
    text: str  # without comments; for a heading, without its marks
    level: int = 0  # a heading's
    fence: int = 0  # the line that opened the code block which this one belongs to
    label: str = ""  # as it was written
    field: str | None = None  # what the label means, if we know it
    rest: str = ""  # what follows the label


def _prose(number: int, text: str) -> Line:
    level = 0
    if heading := _HEADING.match(text):
        level, text = len(heading[1]), re.sub(r" #+$", "", text[heading.end() :])
    if not (found := _LABELLED.match(text)):
        return Line(number, text, level)
    label = found["bold"] or found["cell"] or found["plain"]
    letters = "".join(filter(str.isalpha, label.partition("(")[0])).lower()
    field = next(
        (
            field
            for field, pattern in _SPELLINGS.items()
            if re.fullmatch(pattern, letters)
        ),
        None,
    )
    return Line(number, text, level, 0, label, field, text[found.end() :].strip(" |·"))


def _is_title(lines: Sequence[Line]) -> bool:
    """Whether a row of dashes underlines the last line. People also put one right after a paragraph, as a rule."""
    last, alone = lines[-1], len(lines) < 2 or not lines[-2].text
    return (
        alone
        and last.text[:1] not in " -*+|"
        and not last.level
        and not (last.field and last.rest)
    )


def read_lines(rows: Sequence[str]) -> list[Line]:
    """A row that holds several bold labels gives a line for each."""
    lines: list[Line] = []
    closer, opened = (
        "",
        0,
    )  # what ends the open code block or comment, and where that began
    for number, row in enumerate(rows, 1):
        text = (
            row.replace("\xa0", " ")
            .replace("\t", "    ")
            .replace("\u200b", "")
            .rstrip()
        )
        if closer == "-->" or (not closer and text.lstrip().startswith("<!--")):
            _, closed, text = text.partition("-->")
            closer, opened = "" if closed else "-->", opened if closer else number
            lines.append(_prose(number, text.strip()))
        elif closer:
            if text.lstrip().startswith(closer) and not text.strip(" " + closer[0]):
                closer = text = ""
            lines.append(Line(number, text, fence=opened))
        elif fence := _FENCE.match(text):
            closer, opened = fence[1], number
            lines.append(Line(number, "", fence=opened))
        elif _UNDERLINE.match(text):
            if lines and _is_title(lines):
                lines[-1] = lines[-1]._replace(level=1 if "=" in text else 2)
            lines.append(Line(number, ""))
        elif "\x1b" in text:
            raise BadPlan(
                number, "this line holds a terminal's colour codes. Remove them."
            )
        else:
            line = _prose(
                number,
                text.partition("<!--")[0].rstrip() if text.endswith("-->") else text,
            )
            rest, *others = _NEXT_LABEL.split(line.rest)
            lines += [
                line._replace(rest=rest.strip(" |·")),
                *(_prose(number, other) for other in others),
            ]
    if closer:
        raise BadPlan(
            opened,
            f"this {'comment' if closer == '-->' else 'code block'} never ends. Close it with {closer}.",
        )
    return lines


def _ends_list(head: Line, last: Line, line: Line) -> bool:
    """`last` is the latest line of the list; its text is empty while the list has not begun."""
    gap = line.number > last.number + 1
    if last.fence or line.level:
        return line.fence != last.fence or not last.fence
    if not (bullet := _BULLET.match(line.text)):
        return bool(last.text) and (gap or bool(line.label and ":" in line.text))
    if _BULLET.match(head.text) and _indent(line) <= _indent(head):
        return True
    return bool(last.text) and (
        "[ ]" in bullet[0] or (gap and not _BULLET.match(last.text))
    )


def _indent(line: Line) -> int:
    return len(line.text) - len(line.text.lstrip())


def items(field: Sequence[Line]) -> Iterator[tuple[int, str]]:
    """The rest of a label's line, and the one paragraph, list or code block that continues it, without bullets."""
    head = field[0]
    listed = [head._replace(text=head.rest)]
    for line in (line for line in field[1:] if line.text):
        if _ends_list(head, listed[-1], line):
            break
        listed.append(line)
    return (
        (line.number, re.sub(rf"^ *{_ITEM}", "", line.text).strip())
        for line in listed
        if line.text
    )
