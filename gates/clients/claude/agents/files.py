"""Finding agent definitions: in a git tree, in the index, in the work tree and in the user's own folder."""

import functools
import os
import posixpath
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from gates.clients.claude.agents.definition import (
    Definition,
    parse_definition,
    parse_plugin_definition,
)
from gates.clients.claude.agents.frontmatter import Unloadable
from gates.repo.git import Repo
from gates.system.files import MB

FOLDER = ".claude/agents"
PROJECT, USER, PLUGIN = "project", "user", "plugin"
MAX_LINKS = 20
_TREE, _LINK = b"40000", b"120000"


def is_markdown(path: str) -> bool:
    return path.lower().endswith((".md", ".markdown"))


def as_text(data: bytes) -> str:
    """The same for a blob and for its checkout, whatever git does to line ends."""
    return data.decode("utf-8-sig", errors="replace").replace("\r\n", "\n")


@functools.cache
def _loaded(data: bytes, stem_in_plugin: str | None) -> Definition | Unloadable:
    try:
        return (
            parse_definition(data)
            if stem_in_plugin is None
            else parse_plugin_definition(data, stem_in_plugin)
        )
    except Unloadable as problem:
        return problem


class AgentFile(NamedTuple):
    """Parsed only when asked."""

    path: str
    data: bytes
    scope: str = PROJECT

    @property
    def stem(self) -> str:
        return os.path.basename(self.path).rpartition(".")[0]

    @property
    def loaded(self) -> Definition | Unloadable:
        if not self.path.endswith(".md"):
            return Unloadable("its name does not end in .md, in lower case. Rename it.")
        return _loaded(self.data, self.stem if self.scope == PLUGIN else None)

    @property
    def definition(self) -> Definition | None:
        return self.loaded if isinstance(self.loaded, Definition) else None


def named(files: Iterable[AgentFile], name: str) -> list[AgentFile]:
    """The loadable files that define `name`. Parses only those that spell it out, or could hide it in an escape."""
    spelled = name.encode(errors="replace")
    likely = (
        file
        for file in files
        if spelled in file.data or re.search(rb"\\[xuU\r\n]", file.data)
    )
    return [file for file in likely if file.definition and file.definition.name == name]


class Tree:
    """A git tree, read as a checkout of it would be: through the symbolic links that stay inside it."""

    def __init__(self, repo: Repo, tree: str) -> None:
        self.repo, self.root = repo, tree
        self._entries = functools.cache(self._read_entries)

    def _read_entries(self, tree: str) -> dict[str, tuple[bytes, str]]:
        found = re.findall(
            rb"(\d+) ([^\0]+)\0(.{%d})" % (len(tree) // 2),
            self.repo.blob(tree),
            re.DOTALL,
        )
        return {os.fsdecode(name): (mode, raw_id.hex()) for mode, name, raw_id in found}

    def _find(self, path: str) -> tuple[bytes, str] | None:
        trail, parts, links = [(_TREE, self.root)], path.split("/"), 0
        while parts and trail:
            part = parts.pop(0)
            if part == "..":
                trail.pop()
            elif part not in ("", "."):
                entry = (
                    self._entries(trail[-1][1]).get(part)
                    if trail[-1][0] == _TREE
                    else None
                )
                if entry is None:
                    return None
                if entry[0] != _LINK:
                    trail.append(entry)
                    continue
                target, links = os.fsdecode(self.repo.blob(entry[1])), links + 1
                if target.startswith("/") or links > MAX_LINKS:
                    return None
                parts = target.split("/") + parts
        return trail[-1] if trail else None

    def read(self, path: str) -> bytes | None:
        entry = self._find(path)
        return (
            self.repo.blob(entry[1]) if entry and entry[0].startswith(b"100") else None
        )

    def markdown_ids(self, folder: str = FOLDER) -> dict[str, str]:
        """Path to blob id. A folder that links lead to is entered once, so that they cannot loop."""
        found, seen, paths = {}, set(), [(folder, False)]
        for path, is_link in paths:
            mode, object_id = self._find(path) or (b"", "")
            if mode == _TREE and not (is_link and object_id in seen):
                seen.add(object_id)
                inside = self._entries(object_id).items()
                paths += [
                    (posixpath.join(path, name), entry[0] == _LINK)
                    for name, entry in inside
                ]
            elif mode.startswith(b"100") and is_markdown(path):
                found[path] = object_id
        return dict(sorted(found.items()))

    def agents(self, folder: str = FOLDER, scope: str = PROJECT) -> list[AgentFile]:
        return [
            AgentFile(path, self.repo.blob(blob), scope)
            for path, blob in self.markdown_ids(folder).items()
        ]


class Disk:
    """The files under `top`, read like a Tree."""

    def __init__(self, top: str) -> None:
        self.top = top

    def read(self, path: str) -> bytes | None:
        path = os.path.join(self.top, path)
        if not os.path.isfile(path):
            return None
        with open(path, "rb") as file:
            return file.read(MB + 1)

    def _paths(self, folder: str, seen: set[str]) -> Iterator[str]:
        real = os.path.realpath(os.path.join(self.top, folder))
        if not os.path.isdir(real):
            yield folder
        elif real not in seen:
            seen.add(real)
            for name in sorted(os.listdir(real)):
                yield from self._paths(
                    posixpath.join(folder, name).removeprefix("./"), seen
                )

    def agents(self, folder: str = FOLDER, scope: str = PROJECT) -> list[AgentFile]:
        found = (
            (path, self.read(path))
            for path in self._paths(folder, set())
            if is_markdown(path)
        )
        return [
            AgentFile(path, data, scope) for path, data in found if data is not None
        ]


def in_tree(repo: Repo, tree: str) -> list[AgentFile]:
    return Tree(repo, tree).agents()


def in_index(repo: Repo) -> list[AgentFile]:
    from gates.repo.index import staged_tree

    return in_tree(repo, staged_tree(repo))


def in_work_tree(top: str) -> list[AgentFile]:
    """What the client loads for a project, ignored and untracked files included."""
    return Disk(top).agents()


def of_user() -> list[AgentFile]:
    config = os.environ.get("CLAUDE_CONFIG_DIR") or os.path.expanduser("~/.claude")
    try:
        return Disk("").agents(os.path.join(config, "agents"), USER)
    except OSError:
        return []  # They only give warnings, which must not stop a commit.
