"""A three-way merge of one file that always has a result."""

import os
import tempfile

from gates.repo.git import GitError, Repo


def merge_keeping_both(repo: Repo, base: bytes, ours: bytes, theirs: bytes) -> bytes:
    """Where the two sides conflict, it has the lines of each."""
    with tempfile.TemporaryDirectory(prefix="gates-merge-") as folder:
        paths = [os.path.join(folder, name) for name in ("ours", "base", "theirs")]
        for path, data in zip(paths, (ours, base, theirs), strict=True):
            with open(path, "wb") as file:
                file.write(data)
        try:
            return repo.run("merge-file", "--stdout", "--union", *paths)
        except GitError:  # One of them is binary.
            return ours
