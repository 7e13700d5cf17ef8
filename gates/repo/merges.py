"""What git itself would merge, out of reach of the clone's config and attributes."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gates.repo.git import GitError, Repo
from gates.repo.trees import ABSENT, Entry, FileChange

_SEALED = {
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_ATTR_NOSYSTEM": "1",
}


class AutoMerge(NamedTuple):
    tree: str
    conflicts: frozenset[str]
    renamed: tuple[
        tuple[tuple[str, str], str, tuple[FileChange, ...]], ...
    ]  # arguments for `renames.followed`


def _git(
    folder: str, *args: str, env: dict[str, str] | None = None
) -> subprocess.CompletedProcess[bytes]:
    outside = {
        name: value for name, value in os.environ.items() if not name.startswith("GIT_")
    }
    sealed = {
        **outside,
        **_SEALED,
        "GIT_DIR": folder,
        "GIT_NO_REPLACE_OBJECTS": "1",
        **(env or {}),
    }
    return subprocess.run(
        ["git", *args],
        cwd=folder,
        env=sealed,
        capture_output=True,
        stdin=subprocess.DEVNULL,
    )


def _make_bare(repo: Repo, folder: str) -> None:
    config = f"[core]\nbare = true\nrepositoryformatversion = 1\nattributesFile = {os.devnull}\n"
    config += f"[extensions]\nobjectFormat = {repo.algorithm}\n[user]\nname = gates\nemail = gates@localhost\n"
    os.mkdir(os.path.join(folder, "refs"))
    for name, text in (("HEAD", "ref: refs/heads/none\n"), ("config", config)):
        with open(os.path.join(folder, name), "w") as file:
            file.write(text)
    if os.path.exists(shallow := os.path.join(repo.common_dir, "shallow")):
        shutil.copy(shallow, folder)


def _rename_targets(
    folder: str, env: dict[str, str], tree: str, ours: str, theirs: str
) -> Iterator[FileChange]:
    done = _git(
        folder,
        "diff",
        "--raw",
        "-z",
        "--no-abbrev",
        "--no-renames",
        tree,
        ours,
        theirs,
        env=env,
    )
    if done.returncode:
        raise GitError(
            f"git diff failed: {done.stderr.decode(errors='replace').strip()}"
        )
    fields = os.fsdecode(done.stdout).split("\0")
    for header, path in zip(fields[::2], fields[1::2], strict=False):
        words = header.lstrip(":").split()
        *parents, merged = map(Entry, words[:3], words[3:6])
        if min(parents).mode == ABSENT != merged.mode:
            yield FileChange(path, max(parents), merged)


def _merge(repo: Repo, folder: str, parents: Sequence[str]) -> AutoMerge:
    env = {
        "GIT_OBJECT_DIRECTORY": repo.env.get("GIT_OBJECT_DIRECTORY")
        or os.path.join(repo.common_dir, "objects")
    }
    options = ["--write-tree", "-z", "--name-only", "--no-messages"]
    if not os.path.exists(
        os.path.join(folder, "shallow")
    ):  # A cut history only looks unrelated.
        options.append("--allow-unrelated-histories")
    ours, conflicts, renamed = parents[0], set[str](), []
    for count, theirs in enumerate(parents[1:], 2):
        done = _git(folder, "merge-tree", *options, ours, theirs, env=env)
        if done.returncode not in (0, 1) or not done.stdout:
            raise GitError(
                f"Cannot redo the merge of {theirs[:12]}: {done.stderr.decode(errors='replace').strip()}\n"
                "It needs whole history and files: git fetch --unshallow, and no --filter."
            )
        tree, *paths = os.fsdecode(done.stdout).split("\0")[:-1]
        conflicts.update(paths)
        if targets := tuple(_rename_targets(folder, env, tree, ours, theirs)):
            renamed.append(((ours, theirs), tree, targets))
        if count < len(parents):  # An octopus is merged one parent at a time.
            ours = (
                _git(
                    folder,
                    "commit-tree",
                    "-m.",
                    "-p",
                    ours,
                    "-p",
                    theirs,
                    tree,
                    env=env,
                )
                .stdout.decode()
                .strip()
            )
    return AutoMerge(tree, frozenset(conflicts), tuple(renamed))


def auto_merges(repo: Repo, merges: Sequence[Sequence[str]]) -> list[AutoMerge]:
    """For each list of parents, git's own merge of them."""
    from concurrent.futures import ThreadPoolExecutor

    with (
        tempfile.TemporaryDirectory(prefix="gates-merge-") as folder,
        ThreadPoolExecutor(os.cpu_count()) as pool,
    ):
        _make_bare(repo, folder)
        return list(pool.map(lambda parents: _merge(repo, folder, parents), merges))


def merge_file(base: bytes, ours: bytes, theirs: bytes) -> bytes | None:
    """The three-way merge of a text file, or None if it is not clean."""
    with tempfile.TemporaryDirectory(prefix="gates-merge-") as folder:
        for name, data in (("base", base), ("ours", ours), ("theirs", theirs)):
            with open(os.path.join(folder, name), "wb") as file:
                file.write(data)
        done = _git(folder, "merge-file", "-p", "ours", "base", "theirs")
    return done.stdout if done.returncode == 0 else None
