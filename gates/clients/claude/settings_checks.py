"""The quick checks that Claude Code's settings run the bridge."""

from collections.abc import Iterator
from typing import NamedTuple

from gates.clients import hook_entries
from gates.clients.claude import EVENT_TOOLS, settings_file
from gates.clients.hook_entries import Entry, Settings
from gates.hooks.checks import Check, switches
from gates.repo.git import Repo
from gates.system.errors import Refused
from gates.system.invocation import gates_command
from gates.system.text import some

_MCP_TOOLS = "mcp__.*"


class Loaded(NamedTuple):
    files: dict[str, Settings]  # what Claude Code would load, weakest first
    errors: list[str]  # why it would drop the others

    @property
    def entries(self) -> list[Entry]:
        every = self.files.values()
        return [entry for settings in every for entry in hook_entries.ours(settings)]


def load_all(repo: Repo) -> Loaded:
    loaded = Loaded({}, [])
    for path in settings_file.paths(repo):
        try:
            loaded.files[path] = settings_file.load(path)
        except Refused as error:
            loaded.errors.append(str(error))
    return loaded


def _missed(entries: list[Entry]) -> Iterator[str]:
    for event, tools in EVENT_TOOLS.items():
        here = [entry for entry in entries if entry.event == event]
        for tool in tools or ("",):
            if not any(entry.fires_for(tool) for entry in here):
                yield f"{event}({tool})" if tool else event


def _missed_events(entries: list[Entry]) -> Iterator[Check]:
    missed = list(_missed(entries))
    fix = f"Run: {gates_command()} init"
    if missed == [f"PreToolUse({_MCP_TOOLS})"]:
        yield Check("bridge", "warn", "it is not called for MCP file tools", fix)
    elif missed:
        detail = (
            "a missing or malformed entry, a matcher, `if` or `async` keeps it from "
            f"{some(missed)}"
        )
        yield Check("bridge", "fail", detail, fix)


def _switched_off(files: dict[str, Settings]) -> Iterator[Check]:
    deciding = [path for path in files if "disableAllHooks" in files[path]]
    if deciding and files[deciding[-1]]["disableAllHooks"]:
        detail = f"disableAllHooks is set in {deciding[-1]}"
        yield Check("bridge", "fail", detail, "Remove that line.")
    for path, settings in files.items():
        for name in switches(settings.get("env", {})):
            detail = f"`env` in {path} sets {name}, which turns a gate off"
            yield Check("Claude settings", "fail", detail, "Remove it.")


def faults(repo: Repo) -> list[Check]:
    loaded = load_all(repo)
    status = "warn" if loaded.entries else "fail"
    found = [
        Check("Claude settings", status, error, "Mend that file.")
        for error in loaded.errors
    ]
    if loaded.entries:
        found += _switched_off(loaded.files)
        found += _missed_events(loaded.entries)
    return found
