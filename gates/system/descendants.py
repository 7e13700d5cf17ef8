"""Ending a process and its descendants, even those that left its process group."""

import contextlib
import signal
import time
from collections.abc import Iterable

import psutil

_SECONDS_TO_TIDY_UP = 2.0
_SECONDS_BETWEEN_LOOKS = 0.01


def _running_with_descendants(family: Iterable[psutil.Process]) -> list[psutil.Process]:
    found = []
    for member in family:
        with contextlib.suppress(psutil.Error):
            if member.status() != psutil.STATUS_ZOMBIE:
                found += [member, *member.children(recursive=True)]
    return list(dict.fromkeys(found))


def _send(number: signal.Signals, family: Iterable[psutil.Process]) -> None:
    for member in family:
        with contextlib.suppress(psutil.Error):
            member.send_signal(number)


def interrupt_then_kill(pid: int) -> None:
    """Ctrl-C comes first, so that tests can tear their fixtures down."""
    try:
        family = _running_with_descendants([psutil.Process(pid)])
    except psutil.Error:
        return
    _send(signal.SIGINT, family)
    deadline = time.monotonic() + _SECONDS_TO_TIDY_UP
    while family and time.monotonic() < deadline:
        time.sleep(_SECONDS_BETWEEN_LOOKS)
        family = _running_with_descendants(family)
    _send(signal.SIGKILL, family)
