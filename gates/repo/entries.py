"""What a tree holds at one path, and its symbolic links."""

import os
import re

from gates.repo.git import Repo
from gates.repo.trees import SYMLINK, Entry
from gates.system.files import MB

_LINK = rb"\x00%s blob (\w+)\t([^\0]*)" % SYMLINK.encode()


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


def files_under(repo: Repo, tree: str, path: str) -> list[str]:
    """`path` itself if it is a file. None for a path that leaves the tree."""
    if path.partition("/")[0] == "..":
        return []
    listing = ("ls-tree", "-r", "-z", "--name-only", "--full-tree", tree)
    return repo.names(*listing, "--", f":(literal){path}" if path else ".")


def symbolic_links(repo: Repo, tree: str) -> dict[str, str]:
    """Each link's path, with its target as it is written."""
    listing = b"\0" + repo.run("ls-tree", "-r", "-z", "--full-tree", tree)
    return {
        os.fsdecode(path): os.fsdecode(repo.blob(blob.decode(), MB))
        for blob, path in re.findall(_LINK, listing)
    }
