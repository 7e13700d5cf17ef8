"""The review screen as a program. Hooks never import it, since Textual is heavy."""

import asyncio
import contextlib
import os
from typing import ClassVar

from textual import events
from textual.app import App
from textual.binding import Binding, BindingType
from textual.message_pump import MessagePump
from textual.screen import Screen

from gates.repo.git import Repo
from gates.review.report import Report
from gates.screen.assignment import Assignment
from gates.screen.palette import Palette, palette_for_terminal
from gates.screen.review_screen import ReviewScreen
from gates.screen.visit import Visit
from gates.system.processes import TERMINATE

_ROUNDS = 3  # A key runs an action, that opens or closes a screen, and focus moves.
_LOOK_AGAIN = 0.01  # seconds; a widget that closes never answers


async def _caught_up(node: MessagePump) -> None:
    done = asyncio.Event()
    is_asked = node.call_later(done.set)
    while is_asked and node.is_running and not done.is_set():
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(done.wait(), _LOOK_AGAIN)


class ReviewApp(App[Report]):
    TITLE = "gates review-record"
    ENABLE_COMMAND_PALETTE = False
    ALLOW_SELECT = False
    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+c", "quit", priority=True)]
    CSS = """
    * {
        scrollbar-size-vertical: 1;
        scrollbar-background: ansi_default;
        scrollbar-background-hover: ansi_default;
        scrollbar-background-active: ansi_default;
        scrollbar-color: ansi_bright_black;
    }
    .title { height: 1; text-style: bold reverse; }
    .message { height: auto; min-height: 1; padding: 0 1; }
    Editor > Vertical { background: ansi_default; }
    TextArea .text-area--cursor {
        text-style: reverse;
        color: ansi_default;
        background: ansi_default;
    }
    """

    def __init__(self, visit: Visit, palette: Palette) -> None:
        super().__init__(ansi_color=True)
        self._visit = visit
        self._palette = palette
        self.theme = "ansi-light" if palette.is_light else "ansi-dark"
        self.animation_level = "none"
        self.typed_ahead: asyncio.Queue[events.Event] = asyncio.Queue()

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Key | events.Paste) and not event.is_forwarded:
            self.typed_ahead.put_nowait(event)
        else:
            await super().on_event(event)

    def on_ready(self) -> None:
        self.run_worker(self._take_keys_in_turn())
        # Otherwise a `kill` would leave the terminal in the screen's modes.
        asyncio.get_running_loop().add_signal_handler(TERMINATE, self.exit)

    async def _take_keys_in_turn(self) -> None:
        """Textual would send a key on before the last had taken effect.

        Then quick words, typed after `c` over a slow link, would act as commands.
        """
        while True:
            await super().on_event(await self.typed_ahead.get())
            for _ in range(_ROUNDS):
                for node in (self.focused or self.screen).ancestors_with_self:
                    await _caught_up(node)
            self.typed_ahead.task_done()

    def get_default_screen(self) -> Screen[None]:
        return ReviewScreen(self._visit, self._palette)


def review_on_screen(repo: Repo, assignment: Assignment) -> Report | None:
    """None if the person leaves without signing."""
    if not os.environ.get("NO_COLOR"):  # Textual would heed an empty one.
        os.environ.pop("NO_COLOR", None)
    return ReviewApp(Visit(repo, assignment), palette_for_terminal()).run()
