"""Copies of the clients' files from before gates changed them."""

import os

from gates.clients.hook_entries import BRIDGE
from gates.repo.edits import Edit, read, text_of
from gates.repo.git import Repo
from gates.system import events
from gates.system.files import write_atomically


def _folder(repo: Repo) -> str:
    return events.state_path(repo.common_dir, "backups")


def _ending(client: str, path: str) -> str:
    return f"-{client}-{os.path.basename(path)}"


def keep(repo: Repo, client: str, path: str, data: bytes) -> str:
    """Returns the path of the copy."""
    os.makedirs(_folder(repo), mode=0o700, exist_ok=True)  # Settings can hold secrets.
    start = os.path.join(_folder(repo), events.now().replace(":", ""))
    while os.path.exists(start + _ending(client, path)):  # from this same second
        start += "_"
    write_atomically(start + _ending(client, path), data)
    return start + _ending(client, path)


def _before_init(repo: Repo, client: str, path: str) -> str | None:
    """The text of the newest copy that has no bridge."""
    folder = _folder(repo)
    names = os.listdir(folder) if os.path.isdir(folder) else []
    for name in sorted(names, reverse=True):
        if name.endswith(_ending(client, path)):
            data = read(os.path.join(folder, name)) or b""
            if BRIDGE.encode() not in data:
                return text_of(data, path)
    return None


def undoing(repo: Repo, client: str, path: str, add: Edit, remove: Edit) -> Edit:
    """`remove`, but a file that only init has changed gets its old text back.

    `remove` takes out whatever it leaves empty, the file included. Only the copy shows
    that the user's own file was `{}`, or had `"hooks": {}`.
    """

    def edit(text: str | None) -> str | None:
        left = remove(text)
        before = _before_init(repo, client, path) if left != text else None
        if before is not None and left == remove(add(before)):
            return before
        return left

    return edit
