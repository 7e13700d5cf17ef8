"""The main screen: a page to read, the files beside it, and what each key does."""

from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.screen import Screen
from textual.widgets import Static

from gates.review.report import BadReport, Report
from gates.screen.drafts import DraftFinding
from gates.screen.editor import Editor, Typed
from gates.screen.file_list import FileList, end_of
from gates.screen.key_bar import Key, KeyBar
from gates.screen.page_view import PageView
from gates.screen.pages import keys_page
from gates.screen.palette import BOLD, DIM, Palette
from gates.screen.reading import OVERVIEW, Pages, Place
from gates.screen.rows import Note, Row, Source, place_in_words
from gates.screen.syntax import Syntax
from gates.screen.verdict_screen import VerdictScreen
from gates.screen.visible import shown
from gates.screen.visit import Visit
from gates.system.errors import UsageError
from gates.system.text import count
from gates.trust.record import SEVERITIES

_ROOM_FOR_FILES = 110  # columns
_USUAL_SEVERITY = "important"


class KeysScreen(Screen[None]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape,q,question_mark,enter,space", "dismiss")
    ]

    def __init__(self, palette: Palette) -> None:
        super().__init__()
        self._view = PageView(palette, has_cursor=False)

    def compose(self) -> ComposeResult:
        yield Static(Text(" Keys".ljust(self.app.size.width)), classes="title")
        yield self._view
        yield KeyBar(Key("esc", "back", "dismiss"))

    def on_mount(self) -> None:
        self._view.show(keys_page())


def _is_same_place(one: Row, other: Row) -> bool:
    if one.note and other.note:
        return one.note.key == other.note.key
    if one.hidden:  # a gap that was opened
        return other.new == one.hidden.start or other.hidden[:1] == one.hidden[:1]
    return one.is_code and (one.old, one.new) == (other.old, other.new)


class ReviewScreen(Screen[None]):
    AUTO_FOCUS = "PageView"
    DEFAULT_CSS = """
    ReviewScreen FileList { width: 32; border-right: solid $foreground; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("space", "read_on"),
        Binding("right,tab,l,right_square_bracket", "next_page(1)"),
        Binding("left,shift+tab,h,left_square_bracket", "next_page(-1)"),
        Binding("n", "next(1)"),
        Binding("p,N", "next(-1)"),
        Binding("f", "choose_file"),
        Binding("v", "toggle_read"),
        Binding("e,plus", "more_context"),
        Binding("E", "whole_file"),
        Binding("slash", "search"),
        Binding("escape", "end_search"),
        Binding("i", "overview"),
        Binding("w", "toggle_whole"),
        Binding("enter", "use_row"),
        Binding("c", "write_finding"),
        Binding("a", "agree"),
        Binding("d,delete", "delete_finding"),
        Binding("u", "undelete"),
        Binding("y", "answer(True)"),
        Binding("o", "answer(False)"),
        Binding("s", "verdict"),
        Binding("question_mark,f1", "keys"),
        Binding("q", "app.quit"),
    ]

    def __init__(self, visit: Visit, palette: Palette) -> None:
        super().__init__()
        self._visit = visit
        self._palette = palette
        self._pages = Pages(visit)
        self._page = OVERVIEW
        self._sought = ""
        self._deleted: DraftFinding | None = None
        self._title = Static(classes="title")
        self._files = FileList(visit, palette)
        self._view = PageView(palette)
        self._status = Static(classes="message")
        self._keys = KeyBar()

    def compose(self) -> ComposeResult:
        yield self._title
        yield Horizontal(self._files, self._view)
        yield from (self._status, self._keys)

    def on_mount(self) -> None:
        self._files.display = self.app.size.width >= _ROOM_FOR_FILES
        self._open(self._pages.opening_place())
        self._say(self._visit.notice)

    def on_resize(self) -> None:
        self._files.display = (
            self.size.width >= _ROOM_FOR_FILES or self._files.has_focus
        )
        self._show_title()

    # What is shown

    def _syntax(self) -> tuple[Syntax | None, Syntax | None]:
        file = self._pages.file(self._page)
        if file is None or not self._palette.has_syntax:
            return None, None
        content = self._visit.comparison.content(file)
        return (
            Syntax(file.old_path, content.old_lines, self._palette),
            Syntax(file.path, content.new_lines, self._palette),
        )

    def _open(self, place: Place) -> None:
        self._page, index = place
        self._view.show(self._pages.rows(self._page), self._syntax())
        self._view.go_to(index)
        self._show_progress()

    def _turn_to(self, place: Place) -> None:
        """As `_open`, and the next visit starts here."""
        self._open(place)
        file = self._pages.file(self._page)
        self._visit.draft.last_path = file.path if file else ""
        self._visit.save()

    def _redraw(self) -> None:
        row = self._view.row
        rows = self._pages.rows(self._page)
        self._view.replace(rows, lambda other: _is_same_place(row, other))
        self._show_progress()

    def _show_title(self) -> None:
        file = self._pages.file(self._page)
        name, right = "Overview", f"{count(len(self._pages.files), 'file')} "
        if file:
            content = self._visit.comparison.content(file)
            tick = "\u2713 read  " if self._visit.is_read(file) else ""
            position = f"file {self._page + 1} of {len(self._pages.files)} "
            name = shown(file.path)
            right = f"  {tick}+{content.added} -{content.removed}  {position}"
        left = Text(" " + end_of(name, self.size.width - len(right) - 1))
        left.truncate(max(1, self.size.width - len(right)), pad=True)
        self._title.update(left.append(right))

    def _show_progress(self) -> None:
        self._show_title()
        self._files.update(self._page)
        self._say("")

    def _progress(self) -> str:
        visit = self._visit
        total = len(visit.comparison.changed)
        parts = [f"{total - len(visit.unread())} of {total} read"]
        if not visit.shows_whole:
            parts[0] += ", new since your last review"
        if visit.unanswered():
            parts.append(f"{len(visit.unanswered())} to answer")
        if visit.assignment.remarks:
            parts.append(f"{count(len(visit.assignment.remarks), 'finding')} by others")
        if visit.draft.findings:
            parts.append(f"{len(visit.draft.findings)} by you")
        return " \u00b7 ".join(parts)

    def _say(self, message: str) -> None:
        """With no message, the line tells the progress."""
        if message:
            text = Text.assemble((shown(message), BOLD + self._palette.warning))
        else:
            text = Text.assemble((self._progress(), DIM))
        self._status.update(text)

    def _keys_for_row(self) -> list[Key]:
        row = self._view.row
        if self._files.has_focus:
            return [
                Key("\u2191\u2193", "choose", "next_page(1)"),
                Key("enter", "read it", "leave_files"),
            ]
        if self._note(Source.EARLIER):
            return [
                Key("y", "fixed", "answer(True)"),
                Key("o", "still open", "answer(False)"),
            ]
        if self._note(Source.DRAFT):
            return [
                Key("c", "edit", "write_finding"),
                Key("d", "delete", "delete_finding"),
            ]
        if row.hidden:
            return [Key("enter", "show more", "more_context")]
        if self._page == OVERVIEW:
            return []
        return [Key("c", "add finding", "write_finding")]

    def _show_keys(self) -> None:
        keys = self._keys_for_row()
        if self._sought:
            keys.append(Key("n", "next match", "next(1)", is_spare=True))
            keys.append(Key("esc", "end search", "end_search", is_spare=True))
        keys.append(Key("space", "read on", "read_on", is_spare=True))
        if not self._sought and any(self._visit.notes()):
            keys.append(Key("n", "next", "next(1)", is_spare=True))
        if self._visit.assignment.last_answered:
            other = "only new" if self._visit.shows_whole else "whole"
            keys.append(Key("w", other, "toggle_whole", is_spare=True))
        keys.append(Key("f", "files", "choose_file", is_spare=True))
        if self._note(Source.OTHERS):
            keys.append(Key("a", "agree", "agree", is_spare=True))
        self._keys.update(
            *keys,
            Key("/", "search", "search", is_spare=True),
            Key("e", "context", "more_context", is_spare=True),
            Key("v", "mark read", "toggle_read", is_spare=True),
            Key("s", "sign", "verdict"),
            Key("?", "keys", "keys"),
            Key("q", "quit", "app.quit"),
        )

    def on_page_view_moved(self) -> None:
        self._show_keys()

    def on_descendant_focus(self) -> None:
        self._show_keys()
        self.on_resize()

    # Moving about

    @property
    def _place(self) -> Place:
        return self._page, self._view.index

    def _note(self, source: Source) -> Note | None:
        """The one under the cursor, if it is from this source."""
        note = self._view.row.note
        return note if note and note.source is source else None

    def action_read_on(self) -> None:
        if not self._view.shows_the_end:
            self._view.action_turn(1)
            return
        file = self._pages.file(self._page)
        if file:
            self._visit.mark_read(file, True)
        page = self._pages.next_unread(self._page)
        if page is None:
            self._show_progress()
            self._say("You have read every file. Press s to give your verdict.")
        else:
            self._turn_to((page, 0))

    def action_next_page(self, direction: int) -> None:
        page = self._page + direction
        if OVERVIEW <= page < len(self._pages.files):
            self._turn_to((page, 0))

    def action_overview(self) -> None:
        self._turn_to((OVERVIEW, 0))

    def action_next(self, direction: int) -> None:
        try:
            if self._sought:
                place = self._pages.next_match(self._place, direction, self._sought)
            else:
                place = self._pages.next_note(self._place, direction)
        except UsageError:
            self._say("This change is too large to search beyond the open file.")
            return
        if place and place[0] == self._page:
            self._view.go_to(place[1])
            self._say("")
        elif place:
            self._turn_to(place)
        elif self._sought:
            self._say(f"Nothing holds {self._sought}")
        else:
            self._say("There are no findings.")

    def action_search(self) -> None:
        def search(typed: Typed | None) -> None:
            if typed and typed.text:
                self._search_for(typed.text)
                self.action_next(1)

        self.app.push_screen(Editor("Search", Typed(""), "Text, or a file"), search)

    def action_end_search(self) -> None:
        self._search_for("")

    def _search_for(self, text: str) -> None:
        self._sought = text
        self._view.mark(text)
        self._show_keys()
        self._say("")

    def action_choose_file(self) -> None:
        if self._files.has_focus:
            self.action_leave_files()
            return
        self._files.display = True
        self._files.focus()
        self._files.update(self._page)

    def action_leave_files(self) -> None:
        self._view.focus()

    def on_file_list_chosen(self, event: FileList.Chosen) -> None:
        if event.page != self._page:
            self._turn_to((event.page, 0))
        if event.by_mouse:
            self.action_leave_files()

    def action_toggle_whole(self) -> None:
        if not self._visit.assignment.last_answered:
            self._say("This is your first visit, so you see the whole change.")
            return
        file = self._pages.file(self._page)
        self._visit.shows_whole = not self._visit.shows_whole
        self._turn_to((self._pages.page_of(file.path) if file else OVERVIEW, 0))

    def action_toggle_read(self) -> None:
        file = self._pages.file(self._page)
        if file:
            self._visit.mark_read(file, not self._visit.is_read(file))
            self._show_progress()

    def action_more_context(self) -> None:
        file = self._pages.file(self._page)
        if file:
            self._pages.reveal_around(file, self._view.rows, self._view.index)
            self._redraw()

    def action_whole_file(self) -> None:
        file = self._pages.file(self._page)
        if file:
            for row in self._view.rows:
                self._pages.reveal(file, row.hidden)
            self._redraw()

    def on_page_view_clicked(self, event: PageView.Clicked) -> None:
        if self._view.row.hidden or event.twice:
            self.action_use_row()

    def action_use_row(self) -> None:
        if self._view.row.hidden:
            self.action_more_context()
        else:
            self.action_write_finding()

    # Findings

    def _finding_at_cursor(self, path: str) -> DraftFinding:
        """A removed line takes the number of the next, and there may be none."""
        row = self._view.row
        last = max(other.new or other.hidden.stop - 1 for other in self._view.rows)
        line = min(row.line, last) if last > 0 else row.line
        return DraftFinding(path, line, _USUAL_SEVERITY, "")

    def action_write_finding(self) -> None:
        file, mine = self._pages.file(self._page), self._note(Source.DRAFT)
        if mine:
            finding = self._visit.draft.findings[mine.number]
            self._edit(mine.number, finding, is_new=False)
        elif file is None:
            self._say("A finding goes on a line of a file. Press space to read on.")
        else:
            self._add(self._finding_at_cursor(file.path))

    def action_agree(self) -> None:
        """Starts a finding of the person's own from that of another."""
        theirs = self._note(Source.OTHERS)
        if theirs:
            severity = theirs.label if theirs.label in SEVERITIES else _USUAL_SEVERITY
            self._add(DraftFinding(theirs.path, theirs.line, severity, theirs.text))

    def _add(self, finding: DraftFinding) -> None:
        if self._visit.can_add_finding:
            self._edit(len(self._visit.draft.findings), finding, is_new=True)
        else:
            self._say("A record holds no more findings than these.")

    def _edit(self, number: int, finding: DraftFinding, is_new: bool) -> None:
        def keep(typed: Typed | None) -> None:
            if typed and typed.text:
                edited = finding._replace(severity=typed.severity, message=typed.text)
                self._visit.put_finding(number, edited)
            else:
                self._visit.put_finding(number, None if is_new else finding)

        def finish(typed: Typed | None) -> None:
            keep(typed)
            self._redraw()
            if typed and typed.text:
                self._say("Saved in your draft. Press s when you are ready to sign.")

        row = self._view.row
        place = place_in_words(finding.path, finding.line)
        editor = Editor(
            f"Finding at {end_of(shown(place), self.size.width - 14)}",
            Typed(finding.message, finding.severity),
            hint="What is wrong here?",
            quoted=row.text if row.is_code else "",
            on_edit=keep,
        )
        self.app.push_screen(editor, finish)

    def action_delete_finding(self) -> None:
        mine = self._note(Source.DRAFT)
        if mine:
            self._deleted = self._visit.draft.findings[mine.number]
            self._visit.put_finding(mine.number, None)
            self._view.replace(self._pages.rows(self._page), lambda _: False)
            self._show_progress()
            self._say("Deleted. Press u to bring it back.")

    def action_undelete(self) -> None:
        if self._deleted:
            self._visit.put_finding(len(self._visit.draft.findings), self._deleted)
            self._deleted = None
            self._redraw()

    def action_answer(self, fixed: bool) -> None:
        earlier = self._note(Source.EARLIER)
        if not earlier:
            return
        self._visit.answer(earlier, fixed)
        self._redraw()
        self._turn_to_unanswered()

    def _turn_to_unanswered(self) -> bool:
        """Returns whether there is one."""
        unanswered = self._visit.unanswered()
        if unanswered:
            self._turn_to(self._pages.place_of(unanswered[0]))
        return bool(unanswered)

    # Finishing

    def action_keys(self) -> None:
        self.app.push_screen(KeysScreen(self._palette))

    def action_verdict(self) -> None:
        def finish(report: Report | None) -> None:
            if report:
                self.app.exit(report)

        if self._turn_to_unanswered():
            self._say("First say whether this is fixed (y) or still open (o).")
            return
        try:
            self.app.push_screen(VerdictScreen(self._visit, self._palette), finish)
        except BadReport:
            self.action_overview()
            self._say("A finding of yours is on a file that is gone. Delete it first.")
