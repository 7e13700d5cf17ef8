"""The bridge's entries in Claude Code's settings."""

import contextlib
import shlex
from collections.abc import Iterator

from gates.clients import backups, hook_entries
from gates.clients.claude import (
    CLIENT,
    EVENT_TOOLS,
    LOCAL,
    SHARED,
    doctor,
    key_rules,
    settings_checks,
    settings_file,
)
from gates.clients.hook_entries import BRIDGE, Settings
from gates.clients.installing import (
    Installed,
    Setup,
    exclude,
    require_shareable,
    rewritten,
    stop_excluding,
)
from gates.hooks.checks import Check
from gates.repo.edits import Edit, Edits, text_of
from gates.repo.git import Repo
from gates.system.errors import Refused, UsageError
from gates.system.launchers import lasting


def hook_groups(command: str) -> dict[str, Settings]:
    """Our item for each event. The plugin's hooks.json holds the same."""
    groups: dict[str, Settings] = {}
    for event, tools in EVENT_TOOLS.items():
        groups[event] = {"matcher": "|".join(tools)} if tools else {}
        groups[event]["hooks"] = [{"type": "command", "command": command}]
    return groups


@contextlib.contextmanager
def _changing_nothing() -> Iterator[None]:
    try:
        yield
    except UsageError as error:
        advice = "Mend it, then try again. Nothing was changed."
        raise UsageError(f"{error} {advice}") from error


def _registered(name: str, command: str, deny: list[str]) -> Edit:
    def edit(text: str | None) -> str:
        settings = key_rules.added(settings_file.parse(text, name), deny)
        return rewritten(text, hook_entries.added(settings, name, hook_groups(command)))

    return edit


def _unregistered(name: str) -> Edit:
    def edit(text: str | None) -> str | None:
        if not text or BRIDGE not in text:
            return text
        left = key_rules.removed(hook_entries.removed(settings_file.parse(text, name)))
        return rewritten(text, left) if left else None

    return edit


def _undoing(repo: Repo, name: str) -> Edit:
    add = _registered(name, BRIDGE, key_rules.for_anyone())
    return backups.undoing(repo, CLIENT.name, name, add, _unregistered(name))


def _local_command(edits: Edits) -> str:
    """Equal commands run once, so the local file repeats the team's."""
    text = text_of(edits.after(SHARED), SHARED) or ""
    shared = settings_file.parse(text, SHARED) if BRIDGE in text else {}
    for entry in hook_entries.ours(shared):
        if hook_entries.is_portable(entry.hook["command"]):
            return str(entry.hook["command"])
    return shlex.quote(lasting(BRIDGE))


class ClaudeSetup(Setup):
    files = (LOCAL, SHARED)

    def is_found(self, repo: Repo) -> bool:
        """Always: Copilot and Cursor run these hooks too."""
        return True

    def is_installed(self, repo: Repo) -> bool:
        return bool(settings_checks.load_all(repo).entries)

    def install(self, edits: Edits, shared: bool) -> Installed:
        if edits.in_index(LOCAL).data is not None:
            raise Refused(
                f"{LOCAL} is in git, and would get this machine's paths. "
                f"Run: git rm --cached {LOCAL}"
            )
        with _changing_nothing():
            if shared:
                require_shareable(edits, SHARED, _unregistered(SHARED))
                command = hook_entries.portable_command()
                edit = _registered(SHARED, command, key_rules.for_anyone())
                edits.tracked(SHARED, edit)
            # Also when shared: a session that starts in a subfolder loads only this.
            edit = _registered(LOCAL, _local_command(edits), key_rules.for_me())
            edits.local(LOCAL, edit)
        exclude(edits, LOCAL)
        return Installed([SHARED if shared else LOCAL], [])

    def uninstall(self, edits: Edits) -> list[str]:
        with _changing_nothing():
            edits.tracked(SHARED, _undoing(edits.repo, SHARED))
            edits.local(LOCAL, _undoing(edits.repo, LOCAL))
        # A file that stays, here or in the main checkout, must stay out of git.
        loaded = settings_file.paths(edits.repo)
        if all(edits.after(path) is None for path in loaded if path.endswith(LOCAL)):
            stop_excluding(edits, LOCAL)
        return [LOCAL] if LOCAL in edits.written else []

    def faults(self, repo: Repo) -> list[Check]:
        return settings_checks.faults(repo)

    def checks(self, repo: Repo) -> Iterator[Check]:
        return doctor.checks(repo)


SETUP = ClaudeSetup()
