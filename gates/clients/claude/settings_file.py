"""Reading Claude Code's settings as it does, and telling our entries from the others."""

import json
import os
import re
import shlex
from collections.abc import Iterator
from typing import Any, NamedTuple

from gates.repo.git import Repo
from gates.system.errors import UsageError
from gates.system.files import read_text

LOCAL, SHARED = ".claude/settings.local.json", ".claude/settings.json"
LAUNCHERS = "~/.local/share/gates/bin"
Settings = dict[str, Any]

# One wrongly typed value makes Claude Code drop the whole file. These are the keys that people most often edit.
_TYPES: dict[str, tuple[type | tuple[type, ...], str]] = {
    **dict.fromkeys(("model", "outputStyle", "apiKeyHelper"), (str, "a string")),
    **dict.fromkeys(
        ("disableAllHooks", "includeCoAuthoredBy", "enableAllProjectMcpServers"),
        (bool, "true or false"),
    ),
    **dict.fromkeys(
        ("hooks", "permissions", "env", "sandbox", "statusLine", "enabledPlugins"),
        (dict, "an object"),
    ),
    **dict.fromkeys(
        ("permissions.allow", "permissions.deny", "permissions.ask"), (list, "a list")
    ),
    "cleanupPeriodDays": (int, "a number"),
}


class Registration(NamedTuple):
    event: str
    matcher: object
    hook: Settings

    def fires_for(self, tool: str) -> bool:
        loads = self.hook.get("type") == "command" and isinstance(
            self.hook.get("timeout", 1), int | float
        )
        if not loads or "if" in self.hook or self.hook.get("async"):
            return False
        if self.matcher in (None, "", "*"):
            return True
        if re.fullmatch(r"[\w|]+", str(self.matcher)):
            return tool in str(self.matcher).split("|")
        try:
            return bool(re.search(str(self.matcher), tool))
        except re.error:
            return False


def anywhere(program: str) -> str:
    """Shell text that runs one of our programs on any colleague's machine."""
    return f'exec "$(command -v {program} || echo {LAUNCHERS}/{program})"'


def is_bridge(hook: object) -> bool:
    """Our program and nothing more: a command that only mentions it is someone else's."""
    command = (
        hook.get("command") if isinstance(hook, dict) and not hook.get("args") else None
    )
    if not isinstance(command, str):
        return False
    try:
        words = shlex.split(command)
    except ValueError:
        return False
    alone = len(words) == 1 and os.path.basename(words[0]) in (
        "gates-bridge",
        "gates-bridge.exe",
    )
    return alone or command == anywhere("gates-bridge")


def parse(text: str | None, name: str) -> Settings:
    try:
        settings = json.loads((text or "").strip() or "{}")
    except (ValueError, RecursionError) as error:
        raise UsageError(
            f"{name} is not valid JSON ({error}), so Claude Code ignores all of it."
        ) from error
    if not isinstance(settings, dict):
        raise UsageError(
            f"{name} is not a JSON object, so Claude Code ignores all of it."
        )
    for place, (kind, described) in _TYPES.items():
        outer, _, key = place.rpartition(".")
        table = settings.get(outer, {}) if outer else settings
        if key in table and not isinstance(table[key], kind):
            raise UsageError(
                f"In {name}, {place} must be {described}, or Claude Code ignores the whole file."
            )
    return settings


def load(path: str) -> Settings:
    return parse(read_text(path), path) if os.path.exists(path) else {}


def paths(repo: Repo) -> list[str]:
    """The files that a session here loads, weakest first. A linked worktree also gets the main checkout's local one."""
    user = os.path.join(
        os.environ.get("CLAUDE_CONFIG_DIR") or os.path.expanduser("~/.claude"),
        "settings.json",
    )
    main = (
        os.path.dirname(repo.common_dir)
        if os.path.basename(repo.common_dir) == ".git"
        else repo.top
    )
    found = [
        user,
        os.path.join(repo.top, SHARED),
        os.path.join(main, LOCAL),
        os.path.join(repo.top, LOCAL),
    ]
    return list(dict.fromkeys(found))


def hooks_in(group: object) -> list[Any]:
    hooks = group.get("hooks") if isinstance(group, dict) else None
    return hooks if isinstance(hooks, list) else []


def registrations(settings: Settings) -> Iterator[Registration]:
    for event, groups in settings.get("hooks", {}).items():
        for group in groups if isinstance(groups, list) else ():
            yield from (
                Registration(event, group.get("matcher"), hook)
                for hook in hooks_in(group)
                if is_bridge(hook)
            )
