"""The processes above this one, and one that outlives it. Light enough for hooks."""

import os
import sys

from gates.system.imports import TYPE_CHECKING

if TYPE_CHECKING:
    from collections.abc import Iterator


def _ancestors_from_proc() -> "Iterator[list[str]]":
    pid = os.getppid()
    while pid:
        try:
            with open(f"/proc/{pid}/cmdline", "rb") as file:
                words = os.fsdecode(file.read()).removesuffix("\0").split("\0")
            with open(f"/proc/{pid}/stat", "rb") as file:
                # The program's name comes first, in brackets, and may hold anything.
                _state, parent, *_ = file.read().rpartition(b")")[2].split()
        except (OSError, ValueError):
            return
        yield words
        pid = int(parent)


def _ancestors_from_psutil() -> "Iterator[list[str]]":
    import psutil

    try:
        process = psutil.Process().parent()
        while process:
            yield process.cmdline() or [""]
            process = process.parent()
    except psutil.Error:
        return


def ancestor_commands() -> "Iterator[list[str]]":
    """Each ancestor's command line, nearest first, up to one that we may not read."""
    if sys.platform == "linux":  # Importing psutil takes longer than a whole gate.
        return _ancestors_from_proc()
    return _ancestors_from_psutil()


def start_detached(argv: list[str]) -> None:
    """`argv[0]` is a full path. No pipe is shared, so nobody waits for it to end."""
    silence = [
        (os.POSIX_SPAWN_OPEN, stream, os.devnull, os.O_RDWR, 0) for stream in range(3)
    ]
    os.posix_spawn(argv[0], argv, os.environ, file_actions=silence, setpgroup=0)


def lower_priority() -> None:
    os.nice(10)
