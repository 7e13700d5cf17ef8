"""Listing all the files of a tree."""

import os
import re

from gates.repo.git import Repo
from gates.repo.trees import SYMLINK
from gates.system.files import MB

_LINK = rb"\x00%s blob (\w+)\t([^\0]*)" % SYMLINK.encode()


def modes_by_path(repo: Repo, tree: str) -> dict[str, str]:
    entries = repo.names("ls-tree", "-r", "-z", tree)
    return {entry.partition("\t")[2]: entry.partition(" ")[0] for entry in entries}


def files_under(repo: Repo, tree: str, path: str) -> list[str]:
    """`path` itself if it is a file. Nothing for a path that leaves the tree."""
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
