"""Whether the definition that Claude Code would load for a reviewer is the trusted one."""

import os
from collections.abc import Iterable, Iterator

from gates.clients.claude.agents.files import FOLDER, Disk, named


def as_text(data: bytes) -> str:
    """The same for a blob and for its checkout, whatever git does to line ends."""
    return data.decode("utf-8-sig", errors="replace").replace("\r\n", "\n")


def _up_to_a_top(folder: str) -> Iterator[str]:
    folder = os.path.realpath(folder)
    yield folder
    while not os.path.lexists(os.path.join(folder, ".git")) and folder != (
        folder := os.path.dirname(folder)
    ):
        yield folder


def differs_on_disk(
    top: str, name: str, definition: str, folders: Iterable[str] = ()
) -> bool:
    """Whether Claude Code, working in `top` or started in one of `folders`, could load another `name`."""
    top = os.path.realpath(top)
    for folder in {top, *(above for start in folders for above in _up_to_a_top(start))}:
        files = (
            Disk(folder).agents() if os.path.isdir(os.path.join(folder, FOLDER)) else []
        )
        others = [file for file in files if as_text(file.data) != definition]
        if named(others, name) or (folder == top and len(others) == len(files)):
            return True
    return False
