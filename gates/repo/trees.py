"""Trees, commits and the differences between them, for both hash lengths."""

import functools
import hashlib
import os
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gates.repo.git import GitError, Object, Repo
from gates.repo.shallow import fetch_command
from gates.system.errors import Undecided
from gates.system.text import quote

REVIEWS = ".reviews"  # the top-level folder of review records

ABSENT = "000000"
SUBMODULE = "160000"
SYMLINK = "120000"
PLAIN_FILE = "100644"
EXECUTABLE = "100755"
_FOLDER = b"40000"  # as a tree spells it
REGULAR = (PLAIN_FILE, EXECUTABLE)
_REF_FOLDERS = ("", "tags/", "heads/", "remotes/")  # where git looks for a short name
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
    """From the object itself, so a shallow clone's oldest commit names its parents."""
    found = repo.read(f"{name}^{{commit}}")
    if found is None:
        return None
    tree_line, *lines = os.fsdecode(found.data.partition(b"\n\n")[0]).split("\n")
    headers = [line.partition(" ") for line in lines]
    parents = tuple(value for key, _, value in headers if key == "parent")
    author = next((value for key, _, value in headers if key == "author"), "")
    return Commit(found.id, tree_line.removeprefix("tree "), parents, address(author))


def _raw_entries(tree: Object) -> Iterator[tuple[bytes, bytes, bytes]]:
    """Each is `MODE NAME`, a NUL and a binary id."""
    data, id_size, start = tree.data, len(tree.id) // 2, 0
    while start < len(data):
        name_end = data.index(b"\0", start)
        mode, _, name = data[start:name_end].partition(b" ")
        start = name_end + 1 + id_size
        yield mode, name, data[name_end + 1 : start]


def entry_at(repo: Repo, tree: str, path: str) -> Entry | None:
    """The file, link or submodule at `path`."""
    folder, _, last = path.rpartition("/")
    wanted = os.fsencode(last)
    found = repo.read(f"{tree}:{folder}")
    if found is None or found.type != "tree":
        return None
    for mode, name, binary_id in _raw_entries(found):
        if name == wanted and mode != _FOLDER:
            return Entry(mode.decode(), binary_id.hex())
    return None


def lines_of(repo: Repo, name: str, limit: int) -> list[bytes]:
    """A blob's, as git numbers them and without their endings. Empty if absent."""
    found = repo.read(name, limit)
    if found is None or not found.data:
        return []
    lines = found.data.removesuffix(b"\n").split(b"\n")
    return [line.removesuffix(b"\r") for line in lines]


def _without_entry(tree: Object, unwanted: str) -> bytes:
    for mode, name, binary_id in _raw_entries(tree):
        if name == unwanted.encode():
            return tree.data.replace(b"%s %s\0%s" % (mode, name, binary_id), b"", 1)
    return tree.data


def tree_without(repo: Repo, tree: str, name: str) -> str:
    """The id that `tree` would have without one top-level entry. Nothing is written."""
    whole = Object(tree, "tree", repo.blob(tree))
    return object_id(repo, "tree", _without_entry(whole, name))


def store_tree_without(repo: Repo, tree: str, name: str) -> str:
    """Like `tree_without`, but writes the tree. `tree` may also name a commit."""
    (whole,) = repo.read_many([f"{tree}^{{tree}}"])
    if whole is None:
        raise GitError(f"This clone has no tree {tree}. Check it with: git fsck")
    rest = _without_entry(whole, name)
    if rest == whole.data:
        return whole.id
    store = ("hash-object", "-t", "tree", "--literally", "-w", "--stdin")
    return repo.text(*store, stdin=rest)


def _file_change(header: str, path: str) -> FileChange:
    old_mode, new_mode, old_id, new_id, _ = header[1:].split(" ")
    return FileChange(path, Entry(old_mode, old_id), Entry(new_mode, new_id))


@functools.lru_cache(maxsize=8)
def diff(repo: Repo, old: str, new: str) -> tuple[FileChange, ...]:
    """Between two trees or commits. Give their ids, as the answer is kept."""
    fields = repo.names(*RAW_DIFF, old, new) if old != new else []
    return tuple(map(_file_change, fields[::2], fields[1::2]))


def diff_commits(
    repo: Repo, commits: Sequence[str]
) -> Iterator[tuple[FileChange, ...]]:
    """What each of these commits, none a merge, changes. In order, from one process."""
    asked = "".join(f"{commit}\n" for commit in commits).encode()
    answer = repo.run(*RAW_DIFF, "--stdin", "--root", "--always", stdin=asked)
    fields = iter(os.fsdecode(answer).split("\0"))
    field = next(fields)
    for commit in commits:
        if field != commit:  # git skips an unknown id without a word.
            raise GitError(
                f"Commit {commit} is missing from this clone. "
                "Fetch it with: git fetch --refetch"
            )
        changes = []
        field = next(fields)
        while field.startswith(":"):
            changes.append(_file_change(field, path=next(fields)))
            field = next(fields)
        yield tuple(changes)


def patch(repo: Repo, old: str, new: str, *options: str) -> bytes:
    """A unified diff of two trees that no diff driver or config has touched.

    End `options` with `--` and pathspecs.
    """
    plain = ("--no-ext-diff", "--no-textconv", "--no-color", "--ignore-submodules=none")
    # With nowhere to read attributes from, a change cannot hide a file behind `-diff`.
    blind = {
        "GIT_DIR": ".",
        "GIT_WORK_TREE": ".",
        "GIT_INDEX_FILE": "gates-no-index",
        "GIT_DIFF_OPTS": "",
        "GIT_ATTR_SOURCE": empty_tree(repo),
        "GIT_ATTR_NOSYSTEM": "1",
    }
    config = ("-c", "core.quotePath=false", "-c", f"core.attributesFile={os.devnull}")
    command = ("diff-tree", "-r", "-p", *plain, old, new, *options)
    return repo.run("-C", repo.git_dir, *config, *command, env=blind)


def tree_of(repo: Repo, commit: str | None) -> str:
    return known_commit(repo, commit).tree if commit else empty_tree(repo)


def _command_to_fetch(repo: Repo, name: str) -> str:
    remote, _, branch = name.partition("/")
    if not branch or remote not in repo.remote_names():
        return fetch_command(repo)
    # A single-branch clone fetches no other branch by itself.
    refspec = f"{branch}:refs/remotes/{name}"
    return f"{fetch_command(repo)} {quote(remote)} {quote(refspec)}"


def _require_one_meaning(repo: Repo, name: str) -> None:
    """git prefers a tag, so whoever can push `origin/main` as one would be the base."""
    ref = re.split("[~^@:]", name)[0]
    if ref in ("", "HEAD") or re.fullmatch("[0-9a-f]{40,64}", ref):
        return
    full_names = [f"refs/{folder}{ref}" for folder in _REF_FOLDERS]
    meanings = {full: c.id for full in full_names if (c := read_commit(repo, full))}
    if len(set(meanings.values())) > 1:
        raise Undecided(
            f"{ref} can mean {' or '.join(meanings)}, which are different commits. "
            "Give the full name, or delete the one that should not be there."
        )


def known_commit(repo: Repo, name: str) -> Commit:
    _require_one_meaning(repo, name)
    commit = read_commit(repo, name)
    if commit is None:
        raise Undecided(
            f"This clone has no commit {name}. "
            f"Check the name, or get it with: {_command_to_fetch(repo, name)}"
        )
    return commit
