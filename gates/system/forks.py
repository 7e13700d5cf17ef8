"""Forking a process that has loaded a lot, to use it many times.

The probe copies this file into the project's own Python, which may be as old as 3.8.
So it imports nothing of gates.
"""

from __future__ import annotations

import json
import os
import signal
import sys
from collections.abc import Callable, Iterator
from typing import Any

# Starts each message, to tell it from whatever else a program prints.
MARK = "gates-message "


class Channel:
    """JSON messages over a pair of pipes."""

    def __init__(self, incoming: int, outgoing: int) -> None:
        self._incoming = os.fdopen(incoming, encoding="ascii")
        self._outgoing = os.fdopen(outgoing, "w", encoding="ascii")

    def send(self, message: Any) -> None:
        self._outgoing.write(f"\n{MARK}{json.dumps(message)}\n")
        self._outgoing.flush()

    def receive(self) -> Any:
        """None once the other side has gone."""
        for line in self._incoming:
            if line.startswith(MARK):
                return json.loads(line[len(MARK) :])
        return None

    def __iter__(self) -> Iterator[Any]:
        return iter(self.receive, None)

    def close(self) -> None:
        self._incoming.close()
        self._outgoing.close()


def take_standard_streams() -> Channel:
    """From here on the process itself reads nothing, and prints to nowhere."""
    channel = Channel(os.dup(0), os.dup(1))
    nowhere = os.open(os.devnull, os.O_RDWR)
    for stream in (0, 1, 2):
        os.dup2(nowhere, stream)
    os.close(nowhere)
    return channel


def on_ctrl_c(handler: Callable[..., object] = signal.default_int_handler) -> None:
    """Even the usual handler must be set, since a background job ignores Ctrl-C."""
    signal.signal(signal.SIGINT, handler)


def _fork() -> int:
    """Python would reseed `random` in the child, and undo a seed that was set."""
    random = sys.modules.get("random")
    state = random.getstate() if random else None
    child = os.fork()
    if random and child == 0:
        random.setstate(state)
    return child


def _limit_cpu(seconds: float) -> None:
    """The first signal unwinds the stack, so that fixtures end. The second kills."""

    def unwind(*_: object) -> None:
        signal.signal(signal.SIGPROF, signal.SIG_DFL)
        raise SystemExit("out of time")

    signal.signal(signal.SIGPROF, unwind)
    signal.setitimer(signal.ITIMER_PROF, seconds, seconds)


def fork_and_wait(cpu_seconds: float | None) -> str | None:
    """None in the child. In the parent "ended", or "spun" if it would not end."""
    child = _fork()
    if child == 0:
        if cpu_seconds:
            _limit_cpu(cpu_seconds)
        return None
    status = os.waitpid(child, 0)[1]
    if os.WIFSIGNALED(status) and os.WTERMSIG(status) == signal.SIGPROF:
        return "spun"
    return "ended"


def fork_with_channel() -> tuple[int, Channel]:
    """The child's id, which is 0 in the child, and a channel to the other side."""
    down, up = os.pipe(), os.pipe()
    child = _fork()
    ours, theirs = (up[0], down[1]), (down[0], up[1])
    if child == 0:
        ours, theirs = theirs, ours
    for end in theirs:
        os.close(end)
    return child, Channel(*ours)
