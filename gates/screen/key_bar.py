"""The line that shows the keys. Each can be clicked too."""

from typing import NamedTuple

from rich.text import Text
from textual import events
from textual.widget import Widget

from gates.screen.palette import BOLD, REVERSED


class Key(NamedTuple):
    key: str
    does: str
    action: str  # of the screen
    is_spare: bool = False  # left out where there is no room

    @property
    def width(self) -> int:
        return len(f" {self.key}  {self.does} ")


class KeyBar(Widget):
    DEFAULT_CSS = "KeyBar { height: 1; }"

    def __init__(self, *keys: Key) -> None:
        super().__init__()
        self._keys = keys

    def update(self, *keys: Key) -> None:
        if keys != self._keys:
            self._keys = keys
            self.refresh()

    def _fitting(self) -> list[Key]:
        keys = list(self._keys)
        for spare in reversed([key for key in keys if key.is_spare]):
            if sum(key.width for key in keys) > self.size.width:
                keys.remove(spare)
        return keys

    def render(self) -> Text:
        text = Text(no_wrap=True)
        for key in self._fitting():
            text.append(f" {key.key} ", BOLD + REVERSED)
            text.append(f" {key.does} ")
        return text

    async def on_click(self, event: events.Click) -> None:
        end = 0
        for key in self._fitting():
            end += key.width
            if event.x < end:
                await self.screen.run_action(key.action)
                return
