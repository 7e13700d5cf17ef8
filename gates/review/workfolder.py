"""`.gates-work/`: files for agents to read, who cannot read the git directory."""

import os

from gates.system.errors import Undecided
from gates.system.files import write_atomically

WORK_FOLDER = ".gates-work"


def _plain_path(top: str, name: str) -> str:
    path = os.path.join(os.path.realpath(top), WORK_FOLDER, *name.split("/"))
    if os.path.realpath(path) != path:
        raise Undecided(
            f"{WORK_FOLDER}/{name} leads through a symbolic link. Remove the link."
        )
    return path


def write_work_file(top: str, name: str, data: bytes) -> str:
    """Returns its absolute path. The folder ignores itself, so none is ever staged."""
    ignore_file = _plain_path(top, ".gitignore")
    if not os.path.exists(ignore_file):
        write_atomically(ignore_file, b"*\n")
    path = _plain_path(top, name)
    write_atomically(path, data)
    return path


def remove_work_folder(top: str, name: str) -> None:
    import shutil  # The bridge loads this module, and never gets here.

    shutil.rmtree(os.path.join(top, WORK_FOLDER, name), ignore_errors=True)
