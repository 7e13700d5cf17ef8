"""The last screen: the verdict, all that would be signed, and whether it counts."""

from typing import ClassVar

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.screen import Screen
from textual.widgets import Static

from gates.review.report import Report
from gates.screen.editor import Editor, Typed
from gates.screen.key_bar import Key, KeyBar
from gates.screen.page_view import PageView
from gates.screen.pages import verdict_page
from gates.screen.palette import BOLD, PLAIN, REVERSED, Palette
from gates.screen.visit import Visit

_CHOICES = {True: "Approve", False: "Request changes"}
_CHOICE_WIDTH = 22


class VerdictScreen(Screen[Report | None]):
    """Gives the report to sign, or None to go on reading."""

    DEFAULT_CSS = "VerdictScreen #choices { height: 3; padding: 1 2; }"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("a,left", "choose(True)"),
        Binding("r,right", "choose(False)"),
        Binding("e", "write_summary"),
        Binding("enter", "sign"),
        Binding("escape", "back"),
        Binding("q", "app.quit"),
    ]

    def __init__(self, visit: Visit, palette: Palette) -> None:
        super().__init__()
        self._visit = visit
        self._palette = palette
        self._is_blocked = any(finding.blocks for finding in visit.findings())
        # An approval is never the default.
        self._approved: bool | None = False if self._is_blocked else None
        self._forecasts: dict[bool | None, list[str]] = {None: []}
        self._choices = Static(id="choices")
        self._view = PageView(palette, has_cursor=False)
        self._message = Static(classes="message")
        self._keys = KeyBar()

    def compose(self) -> ComposeResult:
        yield Static(Text(" Your verdict".ljust(self.app.size.width)), classes="title")
        yield from (self._choices, self._view, self._message, self._keys)

    def on_mount(self) -> None:
        self._view.focus()
        self._update()

    @property
    def _report(self) -> Report:
        return self._visit.report(approved=self._approved is not False)

    def _update(self, message: str = "") -> None:
        approved = self._approved
        if approved is not None and approved not in self._forecasts:
            self._forecasts[approved] = self._visit.assignment.forecast(approved)
        forecast = self._forecasts[approved]
        self._view.show(verdict_page(self._visit, self._report, approved, forecast))
        choices = Text(no_wrap=True)
        for choice, name in _CHOICES.items():
            mark, style = ("*", BOLD + REVERSED) if choice is approved else (" ", PLAIN)
            choices.append(f" ({mark}) {name}".ljust(_CHOICE_WIDTH), style)
        self._choices.update(choices)
        self._message.update(Text.assemble((message, BOLD + self._palette.warning)))
        self._keys.update(
            Key("a", "approve", "choose(True)"),
            Key("r", "request changes", "choose(False)"),
            Key("e", "summary", "write_summary"),
            Key("enter", "sign", "sign"),
            Key("esc", "back", "back"),
            Key("q", "quit", "app.quit", is_spare=True),
        )

    def on_click(self, event: events.Click) -> None:
        is_on_choices = self._choices.region.contains_point(event.screen_offset)
        if is_on_choices and event.screen_x < 2 + 2 * _CHOICE_WIDTH:
            self.action_choose(event.screen_x < 2 + _CHOICE_WIDTH)

    def action_choose(self, approved: bool) -> None:
        if approved and self._is_blocked:
            self._update("An approval can carry only minor findings. Esc goes back.")
            return
        self._approved = approved
        self._update()
        if not approved and not self._report.summary:
            self.action_write_summary()

    def action_write_summary(self) -> None:
        before = Typed(self._visit.draft.summary)

        def keep(typed: Typed | None) -> None:
            self._visit.draft.summary = (typed or before).text
            self._visit.save()

        def finish(typed: Typed | None) -> None:
            keep(typed)
            self._update()

        hint = "What should change?" if self._approved is False else "Your reason"
        self.app.push_screen(Editor("Summary", before, hint, on_edit=keep), finish)

    def action_sign(self) -> None:
        if self._approved is None:
            self._update("Choose first: a approves, and r requests changes.")
        elif not self._approved and not self._report.summary:
            self.action_write_summary()
        else:
            self.dismiss(self._report)

    def action_back(self) -> None:
        self.dismiss(None)
