"""Reaching the user from a program whose output its parent keeps back."""

import os
import stat


def _takes_more_text(parent: int) -> bool:
    """In a plain file that is not appended to, the parent would write over ours."""
    if not stat.S_ISREG(os.stat(f"/proc/{parent}/fd/2").st_mode):
        return True
    with open(f"/proc/{parent}/fdinfo/2") as info:
        flags = next(line.split()[1] for line in info if line.startswith("flags:"))
    return bool(int(flags, 8) & os.O_APPEND)


def _append(path: str, text: str) -> None:
    flags = os.O_WRONLY | os.O_APPEND | os.O_NONBLOCK | os.O_NOCTTY
    with open(os.open(path, flags), "wb", buffering=0) as stream:
        stream.write(text.encode(errors="backslashreplace"))


def write_past_parent(text: str) -> bool:
    """To the parent's own stderr on Linux, else to the terminal. False if neither."""
    parent = os.getppid()
    try:
        if _takes_more_text(parent):
            _append(f"/proc/{parent}/fd/2", text)
            return True
    except OSError:
        pass
    try:
        _append("/dev/tty", text)
    except OSError:
        return False
    return True
