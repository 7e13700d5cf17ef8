"""git's own merges and hunks, out of reach of the clone's config and attributes."""

import os
import re
import subprocess
from collections.abc import Sequence
from typing import NamedTuple

from gates.repo.git import GitError, Repo, contents
from gates.repo.shallow import is_shallow, shallow_file
from gates.system.files import folder_with

_SEALED = {
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_ATTR_NOSYSTEM": "1",
    "GIT_NO_REPLACE_OBJECTS": "1",
}
_CONFIG = """\
[core]
bare = true
repositoryformatversion = 1
attributesFile = {nowhere}
[extensions]
objectFormat = {algorithm}
[user]
name = gates
email = gates@localhost
"""
_MERGE_TREE = ("merge-tree", "--write-tree", "-z", "--name-only", "--no-messages")
_HUNKS = ("diff", "--no-index", "--unified=0", "--text", "--no-indent-heuristic")
_HUNK_HEADER = rb"(?m)^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@"


class Hunk(NamedTuple):
    """Which lines of the old text give way to which of the new. The first is 0."""

    old: range
    new: range


class AutoMerge(NamedTuple):
    tree: str
    conflicts: frozenset[str]


def _sealed_git(
    folder: str, *args: str, objects: str | None = None
) -> subprocess.CompletedProcess[bytes]:
    env = {name: value for name, value in os.environ.items() if name[:4] != "GIT_"}
    env |= {**_SEALED, "GIT_DIR": folder}
    if objects:
        env["GIT_OBJECT_DIRECTORY"] = objects
    return subprocess.run(
        ["git", *args],
        cwd=folder,
        env=env,
        capture_output=True,
        stdin=subprocess.DEVNULL,
    )


def _files_of_a_sealed_clone(repo: Repo) -> dict[str, bytes]:
    config = _CONFIG.format(nowhere=os.devnull, algorithm=repo.algorithm)
    files = {"HEAD": b"ref: refs/heads/none\n", "config": config.encode()}
    if is_shallow(repo):
        files["shallow"] = contents(shallow_file(repo))
    return files


class _SealedClone:
    """An empty repository that shares the clone's objects, and nothing else."""

    def __init__(self, repo: Repo, folder: str) -> None:
        self._repo, self._folder = repo, folder
        own_objects = os.path.join(repo.common_dir, "objects")
        self._objects = repo.env.get("GIT_OBJECT_DIRECTORY") or own_objects
        os.mkdir(os.path.join(folder, "refs"))

    def _git(self, *args: str) -> subprocess.CompletedProcess[bytes]:
        return _sealed_git(self._folder, *args, objects=self._objects)

    def _merge_two(self, ours: str, theirs: str) -> AutoMerge:
        command = [*_MERGE_TREE, ours, theirs]
        if not is_shallow(self._repo):  # A cut history only looks unrelated.
            command.insert(1, "--allow-unrelated-histories")
        done = self._git(*command)
        if not done.stdout:
            # A partial clone fetches what a merge reads, but only by its own config.
            self._repo.run(*command, ok=range(256))
            done = self._git(*command)
        if done.returncode not in (0, 1) or not done.stdout:
            complaint = done.stderr.decode(errors="replace").strip()
            raise GitError(
                f"Cannot redo the merge of {theirs[:12]}: {complaint}\n"
                "It needs whole history and files. Use a clone that was made "
                "without --depth and --filter."
            )
        tree, *conflicts = os.fsdecode(done.stdout).split("\0")[:-1]
        return AutoMerge(tree, frozenset(conflicts))

    def merge(self, parents: Sequence[str]) -> AutoMerge:
        """An octopus is merged one parent at a time."""
        ours, theirs, *others = parents
        merged = self._merge_two(ours, theirs)
        if not others:
            return merged
        done = self._git("commit-tree", "-m.", "-p", ours, "-p", theirs, merged.tree)
        rest = self.merge([done.stdout.decode().strip(), *others])
        return AutoMerge(rest.tree, merged.conflicts | rest.conflicts)


def auto_merges(repo: Repo, merges: Sequence[Sequence[str]]) -> list[AutoMerge]:
    """For each list of parents, git's own merge of them."""
    with folder_with(_files_of_a_sealed_clone(repo)) as folder:
        clone = _SealedClone(repo, folder)
        if len(merges) == 1:
            return [clone.merge(merges[0])]
        from concurrent.futures import ThreadPoolExecutor

        with ThreadPoolExecutor(os.cpu_count()) as pool:
            return list(pool.map(clone.merge, merges))


def auto_merge(repo: Repo, *parents: str) -> AutoMerge:
    return auto_merges(repo, [parents])[0]


def merge_file(base: bytes, ours: bytes, theirs: bytes) -> bytes | None:
    """The three-way merge of a text file, or None if it is not clean."""
    with folder_with({"base": base, "ours": ours, "theirs": theirs}) as folder:
        done = _sealed_git(folder, "merge-file", "-p", "ours", "base", "theirs")
    return done.stdout if done.returncode == 0 else None


def _lines(start: bytes, length: bytes) -> range:
    first, count = int(start), int(length or 1)
    if count == 0:  # git then names the line before.
        return range(first, first)
    return range(first - 1, first - 1 + count)


def hunks(old: bytes, new: bytes) -> list[Hunk]:
    with folder_with({"old": old, "new": new}) as folder:
        patch = _sealed_git(folder, *_HUNKS, "old", "new").stdout
    return [
        Hunk(_lines(*header[:2]), _lines(*header[2:]))
        for header in re.findall(_HUNK_HEADER, patch)
    ]
