"""The pages that a person reads: the overview, each file, and what they will sign."""

from collections.abc import Collection, Iterator, Sequence

from gates.review.report import Report
from gates.screen.files import DELETED, Content, File, status_of
from gates.screen.hunks import with_context
from gates.screen.rows import BLANK, Kind, Note, Row, prose, section
from gates.screen.visible import shown
from gates.screen.visit import Visit
from gates.system.text import count, some
from gates.trust.record import Finding

_AROUND_A_NOTE = 3  # lines
_WILL_COUNT = "It will count towards the reviews that this change needs."
_WILL_BLOCK = "It will block this change until you approve a fix."


def _note_row(note: Note) -> Row:
    return Row(Kind.NOTE, note.text, line=note.line, note=note)


def _code_rows(file: File, content: Content, revealed: Collection[int]) -> list[Row]:
    if content.new_lines:
        return with_context(content.diff.hunks, content.new_lines, revealed)
    rows = [row for hunk in content.diff.hunks for row in hunk.rows]
    if file.status == DELETED:  # Only its old lines can be named.
        return [row._replace(line=row.old) for row in rows]
    return rows


def file_page(
    file: File, content: Content, notes: Sequence[Note], revealed: Collection[int]
) -> list[Row]:
    """Each note stands under its line, or at the top if it has none."""
    waiting: dict[int, list[Row]] = {}
    lines = set(revealed)
    for note in notes:
        waiting.setdefault(note.line, []).append(_note_row(note))
        if note.line:
            lines.update(
                range(note.line - _AROUND_A_NOTE, note.line + _AROUND_A_NOTE + 1)
            )
    has_no_new_lines = file.status == DELETED or not content.new_lines
    rows = []
    for row in _code_rows(file, content, lines):
        rows.append(row)
        line = row.new or (row.old if has_no_new_lines else 0)
        if line in waiting and line:
            rows += waiting.pop(line)
    at_top = [row for left in waiting.values() for row in left]
    return [*content.diff.facts, *at_top, *rows]


def _scope(visit: Visit) -> str:
    files = count(len(visit.comparison.changed), "file")
    if visit.shows_whole:
        return f"This change has {files}."
    return f"Since your last review, {files} changed. Press w for the whole change."


def _messages(messages: Sequence[str]) -> Iterator[Row]:
    for number, message in enumerate(messages):
        if number:
            yield BLANK
        yield from prose(message)


def overview_page(visit: Visit) -> list[Row]:
    assignment = visit.assignment
    listed = {file.path for file in visit.comparison.files}
    elsewhere = [note for note in visit.notes() if note.path not in listed]
    objections = [row for text in assignment.objections for row in prose(text)]
    return [
        *prose(f"{_scope(visit)} Press space to read on."),
        BLANK,
        *section("Requests for changes", objections),
        *section("Findings on files that are gone", list(map(_note_row, elsewhere))),
        *section("Commit messages", list(_messages(assignment.messages))),
        *section("Brief", prose(assignment.brief) if assignment.brief else []),
        *section("Probe", prose(assignment.evidence) if assignment.evidence else []),
    ]


def _finding_rows(finding: Finding) -> list[Row]:
    state = finding.severity if finding.is_open else "fixed"
    return prose(f"{state} {finding.place}: {finding.message}")


def _cautions(visit: Visit, approved: bool | None) -> Iterator[str]:
    unread = [file.path for file in visit.unread()]
    if unread:
        yield f"{count(len(unread), 'file')} not marked as read: {some(unread, 3)}"
    if visit.comparison.unshowable:
        yield f"Too large to show: {some(sorted(visit.comparison.unshowable))}"
    if approved is not False:
        yield from visit.assignment.objections
    if approved and visit.assignment.objections and not visit.draft.summary.strip():
        yield "If you overrule a request, give your reason as the summary: press e."


def verdict_page(
    visit: Visit, report: Report, approved: bool | None, forecast: Sequence[str]
) -> list[Row]:
    """`approved` is None until the person has chosen."""
    assignment, change = visit.assignment, visit.assignment.change
    effect = [row for line in forecast for row in prose(line, Kind.WARNING)]
    if approved is not None and not effect:
        effect = prose(_WILL_COUNT if approved else _WILL_BLOCK)
    cautions = [
        row for line in _cautions(visit, approved) for row in prose(line, Kind.WARNING)
    ]
    start = change.base_commit[:12] if change.base_commit else "no commit"
    signed = f"As {assignment.reviewer}: from {start} to tree {assignment.tree[:12]}"
    files = [
        Row(Kind.PROSE, f"{status_of(one)} {shown(one.path)}") for one in change.files
    ]
    findings = [row for finding in report.findings for row in _finding_rows(finding)]
    return [
        *section("Effect", effect),
        *section("Before you sign", cautions),
        *section("Summary", prose(report.summary or "None. Press e to write one.")),
        *section("Findings", findings),
        *section(
            f"You sign {count(len(files), 'changed path')}", [*prose(signed), *files]
        ),
    ]


KEYS = {
    "Read": {
        "space": "A page on. At the end: mark the file as read, and open the next",
        "up down": "Move the cursor (j and k too; PgUp, PgDn, Home and End)",
        "left right": "The previous or next file (shift+tab and tab too)",
        "f": "Choose among the files",
        "v": "Mark the file as read, or as unread",
        "e E": "More context around the cursor, or the whole file",
        "/": "Search all files. Then n and p step through, and Esc ends it",
        "i": "The commit messages, the brief and the probe's results",
        "w": "On a second visit: the whole change, or only what is new",
    },
    "Findings": {
        "n p": "The next or previous finding",
        "c": "Add one at the cursor, or edit yours (Enter or double click too)",
        "a": "Agree with the finding of another: make it yours too",
        "d u": "Delete yours, or bring it back",
        "y o": "Say that your earlier finding is fixed, or still open",
    },
    "Finish": {
        "s": "Choose a verdict, and see what you would sign",
        "q": "Leave without signing. Your draft and progress are kept",
    },
}


def keys_page() -> list[Row]:
    rows = []
    for title, keys in KEYS.items():
        lines = [Row(Kind.PROSE, f"{key:<11}{does}") for key, does in keys.items()]
        rows += section(title, lines)
    return rows[:-1]
