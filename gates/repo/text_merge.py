"""A three-way merge of one file that always has a result."""

import os
import re

from gates.repo.git import GitError, Repo
from gates.system.files import folder_with

# Long markers, so that a conflict which a file already holds is only text.
_MERGE = ("merge-file", "--stdout", "--diff3", "--marker-size=61")
_CONFLICT = re.compile(
    rb"(?ms)^<{61}.*?\n(?P<ours>.*?)^\|{61}.*?\n(?P<base>.*?)"
    rb"^={61}\r?\n(?P<theirs>.*?)^>{61}.*?\n"
)
_COUNTS_OF_CONFLICTS = range(128)  # as its exit code


def _ours_and_their_additions(conflict: re.Match[bytes]) -> bytes:
    ours, base, theirs = conflict.groups()
    old = set(base.splitlines())
    added = [
        line for line in theirs.splitlines(True) if line.rstrip(b"\r\n") not in old
    ]
    return ours + b"".join(added)


def merge_keeping_both(repo: Repo, base: bytes, ours: bytes, theirs: bytes) -> bytes:
    """Where the sides conflict, it has our lines, and those that they added."""
    sides = {"ours": ours, "base": base, "theirs": theirs}
    with folder_with(sides) as folder:
        paths = [os.path.join(folder, name) for name in sides]
        try:
            merged = repo.run(*_MERGE, *paths, ok=_COUNTS_OF_CONFLICTS)
        except GitError:  # One of them is binary.
            return ours
    return _CONFLICT.sub(_ours_and_their_additions, merged)
