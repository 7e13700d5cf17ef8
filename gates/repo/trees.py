"""Trees, commits and the differences between them, for both hash lengths."""

import hashlib
import os
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gates.repo.git import GitError, Repo
from gates.system.errors import Undecided
from gates.system.text import quote

ABSENT = "000000"
SUBMODULE = "160000"
SYMLINK = "120000"
PLAIN_FILE = "100644"
EXECUTABLE = "100755"
REGULAR = (PLAIN_FILE, EXECUTABLE)
# `ignore = all` in .gitmodules would hide a submodule bump even from plumbing.
RAW_DIFF = (
    "diff-tree",
    "-r",
    "-z",
    "--raw",
    "--no-renames",
    "--ignore-submodules=none",
)


class Entry(NamedTuple):
    """What a tree holds at a path. Where it holds nothing, both are zeros."""

    mode: str
    id: str


class FileChange(NamedTuple):
    path: str
    old: Entry
    new: Entry


class Commit(NamedTuple):
    id: str
    tree: str
    parents: tuple[str, ...]
    author: str  # the address, which is only a claim


def object_id(repo: Repo, kind: str, data: bytes) -> str:
    return hashlib.new(
        repo.algorithm, b"%s %d\0%s" % (kind.encode(), len(data), data)
    ).hexdigest()


def empty_tree(repo: Repo) -> str:
    return object_id(repo, "tree", b"")


def address(identity: str) -> str:
    """The address in `Name <address> date`."""
    return identity.partition("<")[2].partition(">")[0]


def read_commit(repo: Repo, name: str) -> Commit | None:
    """Read from the object itself, so a shallow clone's oldest commit still names its parents."""
    found = repo.read(f"{name}^{{commit}}")
    if found is None:
        return None
    headers = [
        line.split(b" ", 1) for line in found.data.partition(b"\n\n")[0].split(b"\n")
    ]
    parents = tuple(header[1].decode() for header in headers if header[0] == b"parent")
    author = next((header[-1] for header in headers if header[0] == b"author"), b"")
    return Commit(
        found.id, headers[0][1].decode(), parents, address(os.fsdecode(author))
    )


def tree_without(repo: Repo, tree: str, name: str) -> str:
    """The id that `tree` would have without one top-level entry. Nothing is written."""
    data, id_size, unwanted = repo.blob(tree), len(tree) // 2, name.encode()
    start = 0
    while start < len(data):
        name_end = data.index(b"\0", start)
        end = name_end + 1 + id_size
        if data[data.index(b" ", start) + 1 : name_end] == unwanted:
            return object_id(repo, "tree", data[:start] + data[end:])
        start = end
    return tree


def _file_change(header: str, path: str) -> FileChange:
    old_mode, new_mode, old_id, new_id, _ = header[1:].split(" ")
    return FileChange(path, Entry(old_mode, old_id), Entry(new_mode, new_id))


def diff(repo: Repo, old: str, new: str, only: str = "ADMT") -> tuple[FileChange, ...]:
    """`only` picks by git's status letters."""
    fields = repo.names(*RAW_DIFF, f"--diff-filter={only}", old, new)
    return tuple(map(_file_change, fields[::2], fields[1::2]))


def diff_commits(
    repo: Repo, commits: Sequence[str]
) -> Iterator[tuple[FileChange, ...]]:
    """What each of these commits, none a merge, changes; in order, from one process."""
    asked = "".join(f"{commit}\n" for commit in commits).encode()
    fields = iter(
        os.fsdecode(
            repo.run(*RAW_DIFF, "--stdin", "--root", "--always", stdin=asked)
        ).split("\0")
    )
    field = next(fields)
    for commit in commits:
        if field != commit:  # git skips an unknown id without a word.
            raise GitError(
                f"Commit {commit} is missing from this clone. Fetch it with: git fetch --refetch"
            )
        changes = []
        while (field := next(fields)).startswith(":"):
            changes.append(_file_change(field, next(fields)))
        yield tuple(changes)


def patch(repo: Repo, old: str, new: str, *options: str) -> bytes:
    """A unified diff of two trees that no diff driver or config has touched. End `options` with `--` and pathspecs."""
    plain = (
        "-r",
        "-p",
        "--no-ext-diff",
        "--no-textconv",
        "--no-color",
        "--ignore-submodules=none",
    )
    # With nowhere to read attributes from, a change cannot hide a file behind `-diff`.
    blind = {
        "GIT_DIR": ".",
        "GIT_WORK_TREE": ".",
        "GIT_INDEX_FILE": "gates-no-index",
        "GIT_DIFF_OPTS": "",
    }
    blind |= {"GIT_ATTR_SOURCE": empty_tree(repo), "GIT_ATTR_NOSYSTEM": "1"}
    config = (
        "-C",
        repo.git_dir,
        "-c",
        "core.quotePath=false",
        "-c",
        f"core.attributesFile={os.devnull}",
    )
    return repo.run(*config, "diff-tree", *plain, old, new, *options, env=blind)


def tree_of(repo: Repo, commit: str | None) -> str:
    return known_commit(repo, commit).tree if commit else empty_tree(repo)


def known_commit(repo: Repo, name: str) -> Commit:
    commit = read_commit(repo, name)
    if commit is None:
        fetch = (
            "git fetch --unshallow"
            if os.path.exists(os.path.join(repo.common_dir, "shallow"))
            else "git fetch"
        )
        remote, _, branch = name.partition("/")
        if (
            branch and remote in repo.text("remote").split()
        ):  # A single-branch clone fetches no other by itself.
            fetch += f" {quote(remote)} {quote(f'{branch}:refs/remotes/{name}')}"
        raise Undecided(
            f"This clone has no commit {name}. Check the name, or get it with: {fetch}"
        )
    return commit
