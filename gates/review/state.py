"""The files that hold packets, rounds and dispatches. The decision never reads them.

One that is damaged, or from another version, is set aside with a line of notice: none
of this is worth being stuck for. The bridge loads some on most events, so this imports
next to nothing.
"""

import json
import os
import sys
from zlib import crc32

from gates.system.imports import TYPE_CHECKING

if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, TypeVar

    _T = TypeVar("_T")

VERSION = 1  # Raise it when a saved type changes.

_NOTICE = (
    "gates: set aside review state that is damaged or from another version. "
    "Signed reviews still count.\n"
)
_set_aside: list[str] = []  # by this process


def path(common_dir: str, *names: str) -> str:
    return os.path.join(common_dir, "gates", "reviews", *names)


def digest(text: str) -> str:
    """Tells texts apart without importing hashlib. It proves nothing."""
    return f"{crc32(text.encode(errors='replace')):08x}"


def of_worktree(common_dir: str, top: str, *names: str) -> str:
    folder = f"{os.path.basename(top)[:40]}-{digest(os.path.realpath(top))}"
    return path(common_dir, folder, *names)


def headless_folder(common_dir: str, top: str) -> str:
    """Its lock is held while `gates review` runs."""
    return of_worktree(common_dir, top, "headless")


def _put_aside(file: str) -> None:
    try:
        os.replace(file, f"{file}.set-aside")
    except OSError:
        return
    if not _set_aside:
        sys.stderr.write(_NOTICE)
    _set_aside.append(file)


def load(file: str, build: "Callable[[Any], _T]") -> "_T | None":
    """`build` gives the saved JSON its type, and raises TypeError if it has another."""
    try:
        with open(file, "rb") as source:
            document = json.load(source)
        if document["version"] == VERSION:
            return build(document["state"])
    except OSError:
        return None
    except (ValueError, TypeError, LookupError, RecursionError):
        pass
    _put_aside(file)
    return None


def save(file: str, value: object) -> None:
    from gates.system.files import write_atomically

    write_atomically(file, json.dumps({"version": VERSION, "state": value}).encode())


def filled(blank: "_T", fields: object) -> "_T":
    """Gives an object of a plain class its saved fields, checking each one's type."""
    if not isinstance(fields, dict):
        raise TypeError(fields)
    vars(blank).update(fields)
    for name, kind in type(blank).__annotations__.items():
        if not isinstance(getattr(blank, name, ...), kind):
            raise TypeError(name)
    return blank


def files_in(folder: str) -> list[str]:
    try:
        names = os.listdir(folder)
    except (FileNotFoundError, NotADirectoryError):
        return []
    return [os.path.join(folder, name) for name in names if name.endswith(".json")]


def remove(file: str) -> None:
    try:  # noqa: SIM105 (contextlib would slow the bridge)
        os.unlink(file)
    except FileNotFoundError:
        pass


def set_aside_unreadable(common_dir: str) -> None:
    """All at once, so that an upgrade costs one notice."""
    for folder, _, _ in os.walk(path(common_dir)):
        for file in files_in(folder):
            load(file, bool)


class Ready:
    """A work tree's latest packet."""

    packet: str = ""
    panel: str = ""  # each agent that the bridge takes for a reviewer, between spaces


def ready_file(common_dir: str, top: str) -> str:
    return of_worktree(common_dir, top, "ready.json")


def load_ready(common_dir: str, top: str) -> Ready | None:
    return load(ready_file(common_dir, top), lambda fields: filled(Ready(), fields))


def save_ready(common_dir: str, top: str, packet: str, panel: list[str]) -> None:
    save(ready_file(common_dir, top), {"packet": packet, "panel": " ".join(panel)})
