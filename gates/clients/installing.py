"""Registering the bridge with a client. Each client's `install.py` says how it differs.

Claude Code has a file of its own for one machine. The others have one project file, so
its command names no path of this machine, and the file is safe to commit.
"""

import abc
import os
import shutil
from collections.abc import Iterator
from typing import NamedTuple

from gates.clients import backups, hook_entries, proving, registry
from gates.clients.hook_entries import BRIDGE, Settings
from gates.hooks.checks import Check
from gates.repo.edits import BOM, Edit, Edits, read, text_of, with_line, without_line
from gates.repo.git import Repo
from gates.system import json_edit
from gates.system.errors import Refused, UsageError
from gates.system.invocation import gates_command


class Installed(NamedTuple):
    files: list[str]  # those that now register the bridge
    steps: list[str]  # paragraphs: what only the user may do, such as trusting a hook


class Setup(abc.ABC):
    """`install` and `uninstall` only plan their edits."""

    files: tuple[str, ...]  # in the project; they are backed up before a change

    @abc.abstractmethod
    def is_found(self, repo: Repo) -> bool:
        """Whether this machine or project seems to use the client."""

    @abc.abstractmethod
    def is_installed(self, repo: Repo) -> bool: ...

    @abc.abstractmethod
    def install(self, edits: Edits, shared: bool) -> Installed: ...

    @abc.abstractmethod
    def uninstall(self, edits: Edits) -> list[str]:
        """Returns the files outside git that lose the bridge."""

    @abc.abstractmethod
    def faults(self, repo: Repo) -> list[Check]:
        """What shows without running anything."""

    @abc.abstractmethod
    def checks(self, repo: Repo) -> Iterator[Check]:
        """All of doctor's."""


def setup_of(name: str) -> Setup:
    setup: Setup = registry.part(name, "install", "SETUP")
    return setup


def _exclude_file(edits: Edits) -> str:
    return os.path.join(edits.repo.common_dir, "info", "exclude")


def exclude(edits: Edits, path: str) -> None:
    edits.local(_exclude_file(edits), with_line(f"/{path}"))


def stop_excluding(edits: Edits, path: str) -> None:
    edits.local(_exclude_file(edits), without_line(f"/{path}"))


def require_shareable(edits: Edits, path: str, without_bridge: Edit) -> None:
    """A file that git ignores can hold secrets, which the next commit would take."""
    if edits.in_index(path).data is not None or not edits.ignored([path]):
        return
    if without_bridge(text_of(edits.saved(path), path)):
        raise Refused(
            f"git ignores {path}, and sharing it would commit your own settings too. "
            f"Move them elsewhere, or if they may be shared, run: git add -f {path}"
        )


def text_at(path: str) -> str:
    """Empty if there is no such file."""
    data = read(path) if os.path.isfile(path) else None
    return (data or b"").decode("utf-8-sig", errors="replace").replace("\r\n", "\n")


def rewritten(text: str | None, settings: Settings) -> str:
    """In the layout of `text`, if there is any."""
    return json_edit.rewrite(text if text and text.strip() else "{}\n", settings)


class FileSetup(Setup):
    """For a client that finds the bridge in one file of the project."""

    path: str
    user_path: str  # where a user may have registered it for every project
    folders: tuple[str, ...]  # under `~` or in the project, that show it is used
    trust_step = ""

    def __init__(self, name: str) -> None:
        self.client = registry.CLIENTS[name]
        self.command = hook_entries.portable_command(name)
        self.files = (self.path,)

    @abc.abstractmethod
    def with_bridge(self, text: str | None) -> str:
        """Raises UsageError if the file cannot be edited."""

    @abc.abstractmethod
    def without_bridge(self, text: str | None) -> str | None: ...

    @abc.abstractmethod
    def live_commands(self, text: str) -> list[str]:
        """Ours that a file with this text would run for every tool call."""

    def by_hand(self) -> str:
        """What to do when the file cannot be edited."""
        return f"Mend or remove {self.path}, then run: {self.init_command}"

    def switched_off(self, repo: Repo) -> Iterator[str]:
        """The settings that keep the client from running the hook."""
        return iter(())

    def steps(self, repo: Repo) -> list[str]:
        return [self.trust_step] if self.trust_step else []

    @property
    def init_command(self) -> str:
        return f"{gates_command()} init --client {self.client.name}"

    def _texts(self, repo: Repo) -> list[str]:
        paths = (os.path.join(repo.top, self.path), os.path.expanduser(self.user_path))
        return [text_at(path) for path in paths]

    def _commands(self, repo: Repo) -> list[str]:
        found = (self.live_commands(text) for text in self._texts(repo))
        return sorted(set().union(*found))

    def is_found(self, repo: Repo) -> bool:
        if any(map(shutil.which, self.client.protected.programs)):
            return True
        folders = map(os.path.expanduser, self.folders)
        return any(os.path.isdir(os.path.join(repo.top, each)) for each in folders)

    def is_installed(self, repo: Repo) -> bool:
        return any(BRIDGE in text for text in self._texts(repo))

    def _require_folders(self, repo: Repo) -> None:
        """Codex's sandbox has left an empty file named `.codex` in projects."""
        folder = self.path.partition("/")[0]
        if folder != self.path and os.path.isfile(os.path.join(repo.top, folder)):
            raise UsageError(f"{folder} is a file, where a folder is needed.")

    def _bom_faults(self, repo: Repo) -> Iterator[Check]:
        data = read(os.path.join(repo.top, self.path)) or b""
        if data.startswith(BOM) and self.path.endswith(".json"):
            title = self.client.title
            detail = f"{self.path} starts with a BOM, so {title} cannot read it"
            yield Check(title, "fail", detail, "Save it as UTF-8 without a BOM.")

    def install(self, edits: Edits, shared: bool) -> Installed:
        try:
            self._require_folders(edits.repo)
            if shared:
                require_shareable(edits, self.path, self.without_bridge)
            if shared or edits.in_index(self.path).data is not None:
                edits.tracked(self.path, self.with_bridge)
                stop_excluding(edits, self.path)
            else:
                edits.local(self.path, self.with_bridge)
                if edits.saved(self.path) is None:
                    exclude(edits, self.path)
        except UsageError as error:  # One client's file must not stop all of init.
            step = f"{self.client.title} is not set up. {error}\n{self.by_hand()}"
            return Installed([], [] if self._commands(edits.repo) else [step])
        mend = [f"{one.detail}. {one.fix}" for one in self._bom_faults(edits.repo)]
        return Installed([self.path], [*mend, *self.steps(edits.repo)])

    def uninstall(self, edits: Edits) -> list[str]:
        undo = backups.undoing(
            edits.repo,
            self.client.name,
            self.path,
            self.with_bridge,
            self.without_bridge,
        )
        in_git = edits.in_index(self.path).data
        if BRIDGE.encode() in (in_git or b""):
            edits.tracked(self.path, undo)
            return []
        stop_excluding(edits, self.path)
        if BRIDGE.encode() not in (edits.saved(self.path) or b""):
            return []
        edits.local(self.path, undo)
        return [self.path]

    def faults(self, repo: Repo) -> list[Check]:
        title = self.client.title
        if not self._commands(repo):
            detail = f"{self.path} does not run the bridge for every tool call"
            return [Check(title, "fail", detail, f"Run: {self.init_command}")]
        switches = [
            Check(title, "fail", f"{switch} switches its hooks off", "Remove that.")
            for switch in self.switched_off(repo)
        ]
        return [*self._bom_faults(repo), *switches]

    def checks(self, repo: Repo) -> Iterator[Check]:
        yield from self.faults(repo)
        name, title = self.client.name, self.client.title
        commands = self._commands(repo)
        for command in commands:
            failure = proving.sample_failure(repo, name, ["sh", "-c", command], {})
            if failure:
                fix = f"Run: {self.init_command}"
                yield Check(title, "fail", f"its bridge {failure}", fix)
            else:
                yield Check(title, "ok", f"its bridge {proving.REFUSED}")
        if commands:
            yield proving.last_real_call(repo, name, self.trust_step)


class JsonSetup(FileSetup):
    """For a client whose file lists hooks by event."""

    allows_comments = False
    versioned = False  # whether the file must say `"version": 1`

    @abc.abstractmethod
    def items(self) -> dict[str, Settings]:
        """Our item for each event, the event of tool calls first."""

    def parse_leniently(self, text: str) -> Settings:
        return hook_entries.parse_leniently(text, self.allows_comments)

    def _parse(self, text: str | None) -> Settings:
        try:
            return hook_entries.parse(text, self.path, self.client.title)
        except UsageError as error:
            if self.parse_leniently(text or ""):
                lost = f"{self.path} has comments, which an edit by gates would lose."
                raise UsageError(lost) from error
            raise

    def with_bridge(self, text: str | None) -> str:
        settings = self._parse(text)
        if self.versioned:
            settings = {"version": 1} | settings
        return rewritten(text, hook_entries.added(settings, self.path, self.items()))

    def without_bridge(self, text: str | None) -> str | None:
        if not text or BRIDGE not in text:
            return text
        try:
            left = hook_entries.removed(self._parse(text))
        except UsageError as error:
            advice = f"Take the {BRIDGE} entries out of it yourself, then try again."
            raise UsageError(f"{error} {advice}") from error
        if left in ({}, {"version": 1}):
            return None
        return rewritten(text, left)

    def live_commands(self, text: str) -> list[str]:
        tool_event = next(iter(self.items()))
        return [
            entry.hook["command"]
            for entry in hook_entries.ours(self.parse_leniently(text))
            if entry.event == tool_event and entry.fires_for("any tool")
        ]

    def by_hand(self) -> str:
        return f"Add this to it yourself:\n{self.with_bridge(None).rstrip()}"
