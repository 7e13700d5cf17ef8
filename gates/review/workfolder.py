"""`.gates-work/`: files for agents to read. It is in the work tree because they cannot read the git directory."""

import os

from gates.system.errors import Undecided
from gates.system.files import write_atomically

WORK_FOLDER = ".gates-work"


def write_work_file(top: str, name: str, data: bytes) -> str:
    """Returns the file's absolute path. The folder ignores itself, so that nothing in it is ever staged."""
    for entry, content in ((".gitignore", b"*\n"), (name, data)):
        path = os.path.join(os.path.realpath(top), WORK_FOLDER, *entry.split("/"))
        if os.path.realpath(path) != path:
            raise Undecided(
                f"{WORK_FOLDER}/{entry} leads through a symbolic link. Remove the link."
            )
        if entry == name or not os.path.exists(path):
            write_atomically(path, content)
    return path
