"""What a tree holds at one path."""

import os

from gates.repo.git import Repo
from gates.repo.trees import Entry


def entry_at(repo: Repo, tree: str, path: str) -> Entry | None:
    """The file, link or submodule at `path`."""
    folder, _, name = path.rpartition("/")
    found = repo.read(f"{tree}:{folder}")
    if found is None or found.type != "tree":
        return None
    data, id_size, start = found.data, len(found.id) // 2, 0
    while start < len(data):
        name_end = data.index(b"\0", start)
        mode, _, entry_name = data[start:name_end].partition(b" ")
        start = name_end + 1 + id_size
        if entry_name == os.fsencode(name) and mode != b"40000":
            return Entry(mode.decode(), data[name_end + 1 : start].hex())
    return None
