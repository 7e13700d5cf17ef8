"""Showing several slow jobs at once, each with what it is doing and for how long."""

import contextlib
import sys
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from gates.system.text import plain

if TYPE_CHECKING:
    from rich.progress import Progress


class Activities:
    """One line for each piece of news, as a log wants it. Safe in threads."""

    def update(self, name: str, doing: str) -> None:
        self._print(f"{name}: {doing}.")

    def finish(self, name: str, line: str) -> None:
        self._print(line)

    def _print(self, line: str) -> None:
        sys.stderr.write(f"{plain(line)}\n")


class _LiveActivities(Activities):
    def __init__(self, display: "Progress", names: Sequence[str], doing: str) -> None:
        self._display = display
        self._rows = {
            name: display.add_task(plain(f"{name}: {doing}"), total=None)
            for name in names
        }

    def update(self, name: str, doing: str) -> None:
        self._display.update(self._rows[name], description=plain(f"{name}: {doing}"))

    def finish(self, name: str, line: str) -> None:
        self._display.remove_task(self._rows[name])
        self._display.console.out(plain(line), highlight=False)


@contextlib.contextmanager
def activities(names: Sequence[str], doing: str) -> Iterator[Activities]:
    """On a terminal, each job has a live row until it finishes."""
    if not sys.stderr.isatty():
        yield Activities()
        return
    from rich.console import Console
    from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

    words = TextColumn("{task.description}", markup=False)
    with Progress(
        SpinnerColumn(),
        TimeElapsedColumn(),
        words,
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    ) as display:
        yield _LiveActivities(display, names, doing)
