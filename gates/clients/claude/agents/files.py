"""Finding agent definitions: in a git tree, the index, the work tree or the home."""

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
from gates.clients.claude.agents.values import Unloadable
from gates.clients.claude.settings_file import user_folder
from gates.repo.git import Repo
from gates.repo.index import staged_tree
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
        if stem_in_plugin is None:
            return parse_definition(data)
        return parse_plugin_definition(data, stem_in_plugin)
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
    """The loadable files that define `name`.

    Only those are parsed that spell it out, or could hide it in an escape.
    """
    spelled = name.encode(errors="replace")
    likely = [
        file
        for file in files
        if spelled in file.data or re.search(rb"\\[xuU\r\n]", file.data)
    ]
    return [file for file in likely if file.definition and file.definition.name == name]


class _Entry(NamedTuple):
    mode: bytes
    id: str

    @property
    def is_file(self) -> bool:
        return self.mode.startswith(b"100")


class Tree:
    """A git tree, read as its checkout would be: through links that stay inside it."""

    def __init__(self, repo: Repo, tree: str) -> None:
        self.repo = repo
        self.root = _Entry(_TREE, tree)
        self._inside = functools.cache(self._read_folder)

    def _read_folder(self, folder: _Entry) -> dict[str, _Entry]:
        if folder.mode != _TREE:
            return {}
        entry = rb"(\d+) ([^\0]+)\0(.{%d})" % (len(folder.id) // 2)
        found = re.findall(entry, self.repo.blob(folder.id), re.DOTALL)
        return {os.fsdecode(name): _Entry(mode, raw.hex()) for mode, name, raw in found}

    def _find(self, path: str) -> _Entry | None:
        trail, parts, links = [self.root], path.split("/"), 0
        while parts and trail:
            part = parts.pop(0)
            if part in ("", "."):
                continue
            if part == "..":
                trail.pop()
                continue
            entry = self._inside(trail[-1]).get(part)
            if entry is None:
                return None
            if entry.mode != _LINK:
                trail.append(entry)
                continue
            links += 1
            target = os.fsdecode(self.repo.blob(entry.id))
            if target.startswith("/") or links > MAX_LINKS:
                return None
            parts = target.split("/") + parts
        return trail[-1] if trail else None

    def read(self, path: str) -> bytes | None:
        entry = self._find(path)
        return self.repo.blob(entry.id) if entry and entry.is_file else None

    def markdown_ids(self, folder: str = FOLDER) -> dict[str, str]:
        """Path to blob id. Links cannot loop: they lead into each folder only once."""
        found, seen, waiting = {}, set(), [(folder, False)]
        for path, is_link in waiting:
            entry = self._find(path)
            if entry is None or (is_link and entry in seen):
                continue
            if entry.mode == _TREE:
                seen.add(entry)
                for name, inner in self._inside(entry).items():
                    waiting.append((posixpath.join(path, name), inner.mode == _LINK))
            elif entry.is_file and is_markdown(path):
                found[path] = entry.id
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
        found = []
        for path in filter(is_markdown, self._paths(folder, set())):
            data = self.read(path)
            if data is not None:
                found.append(AgentFile(path, data, scope))
        return found


def in_tree(repo: Repo, tree: str) -> list[AgentFile]:
    return Tree(repo, tree).agents()


def in_index(repo: Repo) -> list[AgentFile]:
    return in_tree(repo, staged_tree(repo))


def in_work_tree(top: str) -> list[AgentFile]:
    """What the client loads for a project, ignored and untracked files included."""
    return Disk(top).agents()


def of_user() -> list[AgentFile]:
    try:
        return Disk("").agents(os.path.join(user_folder(), "agents"), USER)
    except OSError:
        return []  # They only give warnings, which must not stop a commit.
