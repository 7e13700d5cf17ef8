"""The box at the foot of the screen in which a person types."""

from collections.abc import Callable
from typing import ClassVar, NamedTuple

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.screen import ModalScreen
from textual.widgets import Static, TextArea

from gates.screen.key_bar import Key, KeyBar
from gates.screen.palette import BOLD, DIM, REVERSED
from gates.screen.visible import shown
from gates.trust.record import SEVERITIES

_CHOICE_WIDTH = 14


class Typed(NamedTuple):
    text: str
    severity: str = ""  # only for a finding


def _harmless(text: str) -> str:
    return "\n".join(shown(line) for line in text.splitlines())


class _Field(TextArea):
    async def _on_paste(self, event: events.Paste) -> None:
        event.text = _harmless(event.text)  # TextArea's own handler follows.


class Editor(ModalScreen[Typed | None]):
    """Gives None if cancelled. `on_edit` hears of each keystroke, to save it."""

    DEFAULT_CSS = """
    Editor { background: transparent; }
    Editor > Vertical { dock: bottom; height: auto; border-top: solid $foreground; }
    Editor Static { height: 1; padding: 0 1; }
    Editor TextArea { height: auto; max-height: 8; border: none !important; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "accept", priority=True),
        Binding("ctrl+j,shift+enter", "new_line", priority=True),
        Binding("escape", "cancel", priority=True),
        Binding("tab", "next_severity(1)", priority=True),
        Binding("shift+tab", "next_severity(-1)", priority=True),
    ]

    def __init__(
        self,
        heading: str,
        start: Typed,
        hint: str,
        quoted: str = "",
        on_edit: Callable[[Typed], None] | None = None,
    ) -> None:
        super().__init__()
        self._heading = Text.assemble((shown(heading), BOLD), no_wrap=True)
        self._quoted = Text.assemble((shown(quoted).strip(), DIM), no_wrap=True)
        self._severity = start.severity
        self._on_edit = on_edit
        self._choices = Static()
        self._field = _Field(
            _harmless(start.text), placeholder=hint, highlight_cursor_line=False
        )

    def compose(self) -> ComposeResult:
        keys = [Key("enter", "done", "accept"), Key("esc", "cancel", "cancel")]
        with Vertical():
            yield Static(self._heading)
            if self._quoted:
                yield Static(self._quoted)
            yield self._field
            if self._severity:
                yield self._choices
                keys.append(Key("tab", "severity", "next_severity(1)"))
            if self._on_edit:
                keys.append(Key("ctrl+j", "new line", "new_line", is_spare=True))
            yield KeyBar(*keys)

    def on_mount(self) -> None:
        self._field.move_cursor(self._field.document.end)
        self._field.focus()
        self._show_severity()

    @property
    def _typed(self) -> Typed:
        return Typed(self._field.text.strip(), self._severity)

    def _show_severity(self) -> None:
        text = Text(no_wrap=True)
        for severity in SEVERITIES:
            if severity == self._severity:
                text.append(f"(*) {severity}".ljust(_CHOICE_WIDTH), BOLD + REVERSED)
            else:
                text.append(f"( ) {severity}".ljust(_CHOICE_WIDTH))
        effect = "can go with an approval" if self._severity == "minor" else "blocks"
        self._choices.update(text.append(f" {effect}", DIM))

    def _choose(self, index: int) -> None:
        self._severity = SEVERITIES[index % len(SEVERITIES)]
        self._show_severity()
        self.on_text_area_changed()

    def on_click(self, event: events.Click) -> None:
        index = max(0, event.screen_x - 1) // _CHOICE_WIDTH
        is_on_choices = self._choices.region.contains_point(event.screen_offset)
        if is_on_choices and index < len(SEVERITIES):
            self._choose(index)

    def on_text_area_changed(self) -> None:
        if self._on_edit and self.is_current:
            self._on_edit(self._typed)

    def action_next_severity(self, direction: int) -> None:
        if self._severity:
            self._choose(SEVERITIES.index(self._severity) + direction)

    def action_new_line(self) -> None:
        self._field.insert("\n")

    def action_accept(self) -> None:
        self.dismiss(self._typed)

    def action_cancel(self) -> None:
        self.dismiss(None)
