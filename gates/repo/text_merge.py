"""A three-way merge of one file that always has a result."""

import os
import tempfile

from gates.repo.git import GitError, Repo


def merge_keeping_ours(repo: Repo, base: bytes, ours: bytes, theirs: bytes) -> bytes:
    """Takes their edits where these fit. Where they conflict, ours stay."""
    with tempfile.TemporaryDirectory(prefix="gates-merge-") as folder:
        paths = [os.path.join(folder, name) for name in ("ours", "base", "theirs")]
        for path, data in zip(paths, (ours, base, theirs), strict=True):
            with open(path, "wb") as file:
                file.write(data)
        try:
            return repo.run("merge-file", "--stdout", "--ours", *paths)
        except GitError:  # One of them is binary.
            return ours
