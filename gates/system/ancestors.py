"""All that is known of the processes above this one. Too slow to load for a hook."""

import contextlib
from collections.abc import Iterator
from typing import NamedTuple

import psutil


class Ancestor(NamedTuple):
    pid: int
    command: list[str]
    folder: str
    environment: dict[str, str]  # as it was started


def ancestors() -> Iterator[Ancestor]:
    """Nearest first, leaving out those that the system hides from this user."""
    for process in psutil.Process().parents():
        with contextlib.suppress(psutil.Error):
            command = process.cmdline()
            yield Ancestor(process.pid, command, process.cwd(), process.environ())
