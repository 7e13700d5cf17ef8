"""One file's diff as rows, with as much context as was asked for."""

import itertools
import re
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from gates.repo.trees import EXECUTABLE, PLAIN_FILE, SUBMODULE, SYMLINK
from gates.screen import words
from gates.screen.rows import Kind, Row

_HUNK = re.compile(r"@@ -(\d+)(,0)?\S* \+(\d+)(,0)?\S* @@ ?(.*)", re.DOTALL)
_MODES = {
    PLAIN_FILE: "file",
    EXECUTABLE: "executable file",
    SYMLINK: "symbolic link",
    SUBMODULE: "submodule",
}
# git's headers, in words. Those that say nothing more than the title are left out.
_FACTS = {
    "new file mode ": "A new {}",
    "deleted file mode ": "A deleted {}",
    "old mode ": "Was: {}",
    "new mode ": "Is now: {}",
    "rename from ": "Renamed from {}",
}
_SAY_NOTHING = ("diff --git ", "--- ", "+++ ", "rename to ", "similarity index ")


class Hunk(NamedTuple):
    old: int  # its first line on each side
    new: int
    heading: str  # git's guess at the function that it is in
    rows: list[Row]


class Diff(NamedTuple):
    facts: list[Row]
    hunks: list[Hunk]


def _fact(header: str) -> Iterator[Row]:
    for start, wording in _FACTS.items():
        if header.startswith(start):
            value = header.removeprefix(start)
            if "mode" in start:
                value = _MODES.get(value, f"file of mode {value}")
            yield Row(Kind.FACT, wording.format(value))
            return
    if header and not header.startswith(_SAY_NOTHING):
        yield Row(Kind.FACT, header)


def _numbered(lines: Sequence[str], old: int, new: int) -> Iterator[Row]:
    """A removed line has no number in the result, so it takes that of the next line."""
    for line in lines:
        sign, text = line[:1], line[1:]
        if sign == "+":
            yield Row(Kind.ADDED, text, 0, new, new)
            new += 1
        elif sign == "-":
            yield Row(Kind.REMOVED, text, old, 0, new)
            old += 1
        elif sign == "\\":
            yield Row(Kind.FACT, "No newline at the end of the file", line=new - 1)
        else:
            yield Row(Kind.CONTEXT, text, old, new, new)
            old += 1
            new += 1


def _pair_up(rows: list[Row]) -> None:
    """Gives each removed row and the added one that replaces it the other's text."""
    removed: list[int] = []
    added: list[int] = []
    for at, row in enumerate([*rows, Row(Kind.CONTEXT)]):
        if row.kind is Kind.REMOVED:
            removed.append(at)
        elif row.kind is Kind.ADDED:
            added.append(at)
        elif row.kind is Kind.CONTEXT and (removed or added):
            before = [rows[index].text for index in removed]
            after = [rows[index].text for index in added]
            for one, other in words.pairs(before, after):
                was, now = rows[removed[one]], rows[added[other]]
                rows[removed[one]] = was._replace(counterpart=now.text, line=now.line)
                rows[added[other]] = now._replace(counterpart=was.text)
            removed, added = [], []


def _hunk(header: str, lines: Sequence[str]) -> Hunk:
    found = _HUNK.fullmatch(header)
    if not found:  # the text that a binary file gains, which has no lines
        rows = [Row(Kind.ADDED, line[1:]) for line in lines]
        return Hunk(0, 0, "", [Row(Kind.FACT, header.strip("@ ").capitalize()), *rows])
    # For a side with no lines, git gives the line before.
    old = int(found[1]) + 1 if found[2] else int(found[1])
    new = int(found[3]) + 1 if found[4] else int(found[3])
    rows = list(_numbered(lines, old, new))
    _pair_up(rows)
    return Hunk(old, new, found[5], rows)


def parse_diff(text: str) -> Diff:
    """What git prints for one file."""
    lines = text.removesuffix("\n").split("\n")
    starts = [at for at, line in enumerate(lines) if line.startswith("@@ ")]
    bounds = [*starts, len(lines)]
    facts = [row for header in lines[: bounds[0]] for row in _fact(header)]
    hunks = [
        _hunk(lines[start], lines[start + 1 : end])
        for start, end in itertools.pairwise(bounds)
    ]
    return Diff(facts, hunks)


def _unchanged(
    numbers: range, shift: int, lines: Sequence[str], revealed: Collection[int]
) -> Iterator[Row]:
    """`shift` leads from a new line number to the old one."""
    for is_revealed, group in itertools.groupby(numbers, revealed.__contains__):
        run = list(group)
        if is_revealed or len(run) == 1:
            yield from (Row(Kind.CONTEXT, lines[n - 1], n + shift, n, n) for n in run)
        else:
            yield Row(Kind.GAP, hidden=range(run[0], run[-1] + 1))


def with_context(
    hunks: Sequence[Hunk], lines: Sequence[str], revealed: Collection[int]
) -> list[Row]:
    """The hunks, and between them the `revealed` ones of the result's `lines`."""
    rows: list[Row] = []
    old = new = 1
    for hunk in hunks:
        rows += _unchanged(range(new, hunk.new), old - new, lines, revealed)
        if rows and rows[-1].kind is Kind.GAP:
            rows[-1] = rows[-1]._replace(text=hunk.heading)
        rows += hunk.rows
        old = hunk.old + len([row for row in hunk.rows if row.old])
        new = hunk.new + len([row for row in hunk.rows if row.new])
    rows += _unchanged(range(new, len(lines) + 1), old - new, lines, revealed)
    return rows
