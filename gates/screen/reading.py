"""The pages of a visit in their order, and finding one's way among them."""

from collections import defaultdict
from collections.abc import Callable, Iterator

from gates.screen.files import File
from gates.screen.pages import file_page, overview_page
from gates.screen.rows import Note, Row
from gates.screen.visit import Visit

OVERVIEW = -1  # the page before the first file
Place = tuple[int, int]  # a page, and a row of it

_MORE_CONTEXT = 15  # lines


class Pages:
    def __init__(self, visit: Visit) -> None:
        self._visit = visit
        self._revealed: dict[str, set[int]] = defaultdict(set)

    @property
    def files(self) -> list[File]:
        return self._visit.comparison.files

    def file(self, page: int) -> File | None:
        return None if page == OVERVIEW else self.files[page]

    def page_of(self, path: str) -> int:
        pages = (page for page, file in enumerate(self.files) if file.path == path)
        return next(pages, OVERVIEW)

    def rows(self, page: int) -> list[Row]:
        file = self.file(page)
        if file is None:
            return overview_page(self._visit)
        notes = [note for note in self._visit.notes() if note.path == file.path]
        content = self._visit.comparison.content(file)
        return file_page(file, content, notes, self._revealed[file.path])

    def reveal(self, file: File, lines: range) -> None:
        self._revealed[file.path].update(lines)

    def reveal_around(self, file: File, rows: list[Row], index: int) -> None:
        """At the near end of the gaps above and below a row; of a gap, at both."""
        above = [row.hidden for row in rows[: index + 1] if row.hidden]
        below = [row.hidden for row in rows[index:] if row.hidden]
        if above:
            self.reveal(file, above[-1][-_MORE_CONTEXT:])
        if below:
            self.reveal(file, below[0][:_MORE_CONTEXT])

    def next_unread(self, page: int) -> int | None:
        changed = self._visit.comparison.changed
        for other in self._round_trip(page, 1):
            if 0 <= other < len(changed) and not self._visit.is_read(changed[other]):
                return other
        return None

    def _round_trip(self, page: int, direction: int) -> Iterator[int]:
        """Every other page, and then this one."""
        pages = range(OVERVIEW, len(self.files))
        for step in range(1, len(pages) + 1):
            yield pages[(pages.index(page) + direction * step) % len(pages)]

    def _next(
        self,
        start: Place,
        direction: int,
        may_hold: Callable[[int], bool],
        matches: Callable[[Row], bool],
    ) -> Place | None:
        page, index = start
        rows = self.rows(page)
        end = len(rows) if direction > 0 else -1
        for at in range(index + direction, end, direction):
            if matches(rows[at]):
                return page, at
        for other in filter(may_hold, self._round_trip(page, direction)):
            found = [at for at, row in enumerate(self.rows(other)) if matches(row)]
            if found:
                return other, found[0 if direction > 0 else -1]
        return None

    def next_note(self, start: Place, direction: int) -> Place | None:
        noted = {note.path for note in self._visit.notes()}

        def may_hold(page: int) -> bool:
            return page == OVERVIEW or self.files[page].path in noted

        return self._next(start, direction, may_hold, lambda row: row.note is not None)

    def next_match(self, start: Place, direction: int, sought: str) -> Place | None:
        """In the text that pages show; failing that, in the files' names."""
        lowered = sought.lower()
        noted = {note.path for note in self._visit.notes()}

        def may_hold(page: int) -> bool:
            file = self.file(page)
            if file is None or file.path in noted:
                return True
            return self._visit.comparison.may_hold(file, lowered)

        def matches(row: Row) -> bool:
            return lowered in row.text.lower()

        named = (
            (page, 0)
            for page in self._round_trip(start[0], direction)
            if page != OVERVIEW and lowered in self.files[page].path.lower()
        )
        return self._next(start, direction, may_hold, matches) or next(named, None)

    def place_of(self, note: Note) -> Place:
        page = self.page_of(note.path)
        for index, row in enumerate(self.rows(page)):
            if row.note and row.note.key == note.key:
                return page, index
        return page, 0

    def opening_place(self) -> Place:
        """Where they left off; else the first finding; else the first page."""
        visit, assignment = self._visit, self._visit.assignment
        if visit.draft.last_path:
            return self.page_of(visit.draft.last_path), 0
        if first := next(visit.notes(), None):
            return self.place_of(first)
        has_overview = assignment.messages or assignment.brief or assignment.objections
        return (OVERVIEW if has_overview or not self.files else 0), 0
