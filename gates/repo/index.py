"""Reading the index as a tree, and staging files, while other processes use it."""

import contextlib
import functools
import os
import time
from collections.abc import Iterator, Mapping

from gates.repo.git import GitError, Repo, contents
from gates.repo.trees import PLAIN_FILE, empty_tree

LOCK_PATIENCE = 20.0
# The mode and id to put at each path. None removes it.
Entries = Mapping[str, tuple[str, str] | None]


class Unmerged(GitError):
    """The index has conflicts, so it is no tree."""


@contextlib.contextmanager
def scratch_index(repo: Repo) -> Iterator[str]:
    """A path beside the real index, where nobody else can plant a file."""
    path = os.path.join(repo.git_dir, f"gates-index-{os.urandom(8).hex()}")
    try:
        yield path
    finally:
        with contextlib.suppress(FileNotFoundError):
            os.unlink(path)


@functools.lru_cache(maxsize=1)
def _tree_of_index(repo: Repo, index: bytes) -> str:
    # On a copy, since `write-tree` locks and rewrites its index.
    with scratch_index(repo) as copy:
        if index:
            with open(copy, "xb") as file:
                file.write(index)
        try:
            return repo.text("write-tree", env={"GIT_INDEX_FILE": copy})
        except GitError as error:
            if repo.run("ls-files", "--unmerged", env={"GIT_INDEX_FILE": copy}):
                raise Unmerged(
                    "Some files have conflicts. "
                    "Resolve and `git add` them first: git status"
                ) from error
            raise


def staged_tree(repo: Repo, index: str | None = None) -> str:
    """The tree that a commit of the index would have."""
    return _tree_of_index(repo, contents(index or repo.index))


def store(repo: Repo, data: bytes) -> str:
    return repo.text("hash-object", "-w", "--no-filters", "--stdin", stdin=data)


def _update_index(repo: Repo, index: str, entries: Entries) -> None:
    nothing = ("0", "0" * len(empty_tree(repo)))
    lines = []
    for path, entry in entries.items():
        mode, blob = entry or nothing
        lines.append(f"{mode} {blob}\t{path}\0")
    asked = os.fsencode("".join(lines))
    env = {"GIT_INDEX_FILE": index}
    repo.run("update-index", "-z", "--index-info", stdin=asked, env=env)


def stage(
    repo: Repo, blobs: Mapping[str, str | None], index: str | None = None
) -> None:
    """Puts blobs at paths in one step, past ignore rules, filters and a sparse cone.

    None removes a path.
    """
    entries = {
        path: (PLAIN_FILE, blob) if blob else None for path, blob in blobs.items()
    }
    deadline = time.monotonic() + LOCK_PATIENCE
    while True:
        try:
            _update_index(repo, index or repo.index, entries)
            return
        except GitError as error:
            if ".lock" not in str(error) or time.monotonic() > deadline:
                raise
            time.sleep(0.02)


def stage_file(repo: Repo, path: str) -> None:
    """Stages a file of the work tree, even an ignored one."""
    repo.run("add", "--force", "--", path)


def tree_with(repo: Repo, tree: str, entries: Entries) -> str:
    """`tree` with these entries. The user's index plays no part."""
    with scratch_index(repo) as scratch:
        env = {"GIT_INDEX_FILE": scratch}
        repo.run("read-tree", tree, env=env)
        _update_index(repo, scratch, entries)
        return repo.text("write-tree", env=env)


def unstaged_paths(repo: Repo, tree: str | None = None) -> list[str]:
    """Tracked files whose content differs from the index, or from `tree`."""
    config = ("-c", "diff.autoRefreshIndex=true", "--no-optional-locks")
    options = (
        "--name-only",
        "-z",
        "--no-renames",
        "--no-ext-diff",
        "--ignore-submodules",
    )
    return repo.names(*config, "diff", *options, tree or "--diff-filter=a", "--")
