"""Reading the index as a tree, and staging files, while other processes use it."""

import contextlib
import os
import time
from collections.abc import Iterator, Mapping

from gates.repo.git import GitError, Repo

LOCK_PATIENCE = 20.0


class Unmerged(GitError):
    """The index has conflicts, so it is no tree."""


@contextlib.contextmanager
def scratch_index(repo: Repo) -> Iterator[str]:
    """A path for an index of our own. Beside the real one, where nobody else can plant a file."""
    path = os.path.join(repo.git_dir, f"gates-index-{os.urandom(8).hex()}")
    try:
        yield path
    finally:
        with contextlib.suppress(FileNotFoundError):
            os.unlink(path)


def staged_tree(repo: Repo, index: str | None = None) -> str:
    """The tree that a commit of the index would have. Works on a copy: `write-tree` locks and rewrites its index."""
    with scratch_index(repo) as copy:
        with (
            contextlib.suppress(FileNotFoundError),
            open(index or repo.index, "rb") as real,
            open(copy, "xb") as out,
        ):
            out.write(real.read())
        try:
            return repo.text("write-tree", env={"GIT_INDEX_FILE": copy})
        except GitError as error:
            if repo.run("ls-files", "--unmerged", env={"GIT_INDEX_FILE": copy}):
                raise Unmerged(
                    "Some files have conflicts. Resolve and `git add` them first: git status"
                ) from error
            raise


def store(repo: Repo, data: bytes) -> str:
    return repo.text("hash-object", "-w", "--no-filters", "--stdin", stdin=data)


def _index_info(repo: Repo, entries: Mapping[str, tuple[str, str] | None]) -> bytes:
    nothing = ("0", "0" * (64 if repo.algorithm == "sha256" else 40))
    return os.fsencode(
        "".join(
            f"{' '.join(entry or nothing)}\t{path}\0" for path, entry in entries.items()
        )
    )


def stage(
    repo: Repo, blobs: Mapping[str, str | None], index: str | None = None
) -> None:
    """Put blobs at paths (None removes) in one step, past ignore rules, filters and a sparse cone."""
    lines = _index_info(
        repo, {path: ("100644", blob) if blob else None for path, blob in blobs.items()}
    )
    deadline = time.monotonic() + LOCK_PATIENCE
    while True:
        try:
            repo.run(
                "update-index",
                "-z",
                "--index-info",
                stdin=lines,
                env={"GIT_INDEX_FILE": index or repo.index},
            )
            return
        except GitError as error:
            if ".lock" not in str(error) or time.monotonic() > deadline:
                raise
            time.sleep(0.02)


def tree_with(
    repo: Repo, tree: str, entries: Mapping[str, tuple[str, str] | None]
) -> str:
    """`tree` with a mode and id put at each path (None removes). The user's index plays no part."""
    with scratch_index(repo) as scratch:
        env = {"GIT_INDEX_FILE": scratch}
        repo.run("read-tree", tree, env=env)
        repo.run(
            "update-index",
            "-z",
            "--index-info",
            stdin=_index_info(repo, entries),
            env=env,
        )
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
