"""Where packets, rounds and dispatches are kept. The decision never reads them, and the bridge does on most events."""

import json
import os
from zlib import crc32

TYPE_CHECKING = False  # Importing `typing` would slow every event.
if TYPE_CHECKING:
    from io import BufferedWriter
    from typing import Any

Json = dict[str, "Any"]


def path(common_dir: str, *names: str) -> str:
    return os.path.join(common_dir, "gates", "reviews", *names)


def digest(text: str) -> str:
    """Tells texts apart without importing hashlib. It proves nothing."""
    return f"{crc32(text.encode(errors='replace')):08x}"


def of_worktree(common_dir: str, top: str, *names: str) -> str:
    return path(
        common_dir,
        f"{os.path.basename(top)[:40]}-{digest(os.path.realpath(top))}",
        *names,
    )


def packet_file(common_dir: str, top: str, packet: str) -> str:
    return of_worktree(common_dir, top, "packets", f"{packet}.json")


def ready_file(common_dir: str, top: str) -> str:
    """Names the work tree's latest packet."""
    return of_worktree(common_dir, top, "ready.json")


def headless_folder(common_dir: str, top: str) -> str:
    """Its lock is held while `gates review` runs."""
    return of_worktree(common_dir, top, "headless")


def ready_packet(common_dir: str, top: str) -> Json:
    return load(
        packet_file(
            common_dir, top, load(ready_file(common_dir, top)).get("packet", "")
        )
    )


def load(file: str) -> Json:
    """Empty where it is missing or damaged: none of this is worth being stuck for."""
    try:
        with open(file, "rb") as source:
            found = json.load(source)
    except (OSError, ValueError):
        return {}
    return found if isinstance(found, dict) else {}


def save(file: str, value: Json) -> None:
    from gates.system.files import write_atomically

    write_atomically(file, json.dumps(value).encode())


def lock(folder: str) -> "BufferedWriter":
    """Held until the file is closed, or the process dies. The cases' lock is taken before the dispatches'."""
    import fcntl

    os.makedirs(folder, exist_ok=True)
    file = open(os.path.join(folder, "lock"), "ab")  # noqa: SIM115
    fcntl.flock(file, fcntl.LOCK_EX)
    return file


def is_locked(folder: str) -> bool:
    import fcntl

    try:
        with open(os.path.join(folder, "lock"), "rb") as file:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False
