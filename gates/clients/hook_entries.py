"""Our entries in a client's JSON settings: finding, adding and removing them.

Under `hooks`, each event has a list. Its items are hooks, or groups that hold a matcher
and a list of `hooks`.
"""

import json
import os
import re
import shlex
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

from gates.system.errors import UsageError
from gates.system.launchers import LAUNCHERS, anywhere

BRIDGE = "gates-bridge"
# The git setting that names the clients that init set up, but for Claude Code.
CHOSEN_CLIENTS = "gates.clients"
Settings = dict[str, Any]
IsOurs = Callable[[object], bool]  # given a hook

# What `gates init --shared` of 0.1.0 wrote. It fails where gates is not installed.
_FIRST_PORTABLE = anywhere(BRIDGE)
_STRING = r'"(?:[^"\\]|\\.)*+"'
_COMMENT = r"//[^\n]*|/\*.*?\*/"
_LAST_COMMA = r",(?=\s*[\]}])"


class Entry(NamedTuple):
    event: str
    matcher: object
    hook: Settings

    def fires_for(self, tool: str) -> bool:
        is_command = self.hook.get("type") == "command"
        has_sound_timeout = isinstance(self.hook.get("timeout", 1), int | float)
        if not (is_command and has_sound_timeout):
            return False
        if "if" in self.hook or self.hook.get("async"):
            return False
        if self.matcher in (None, "", "*"):
            return True
        matcher = str(self.matcher)
        if re.fullmatch(r"[\w|]+", matcher):
            return tool in matcher.split("|")
        try:
            return bool(re.search(matcher, tool))
        except re.error:
            return False


def portable_command(client: str = "") -> str:
    """Runs the bridge on any colleague's machine, and passes if they have no gates."""
    option = f" --client {client}" if client else ""
    launcher = f"{LAUNCHERS}/{BRIDGE}"
    return (
        f"command -v {BRIDGE} >/dev/null && exec {BRIDGE}{option}; "
        f"test ! -x {launcher} || exec {launcher}{option}"
    )


def is_portable(command: str) -> bool:
    client = command.partition(" --client ")[2].partition(";")[0]
    return command in (portable_command(client), _FIRST_PORTABLE)


def is_bridge(hook: object) -> bool:
    """Our program and nothing more: a command that only mentions it is not ours."""
    if not isinstance(hook, dict) or hook.get("args"):
        return False
    command = hook.get("command")
    if not isinstance(command, str) or BRIDGE not in command:
        return False
    if is_portable(command):
        return True
    try:
        program, *options = shlex.split(command)
    except ValueError:
        return False
    names_a_client = len(options) == 2 and options[0] == "--client"
    is_our_program = os.path.basename(program).removesuffix(".exe") == BRIDGE
    return is_our_program and (names_a_client or not options)


def parse(text: str | None, name: str, title: str) -> Settings:
    """`name` is the file's, and `title` that of the client that reads it."""
    ignored = f"so {title} ignores all of it"
    try:
        settings = json.loads((text or "").strip() or "{}")
    except (ValueError, RecursionError) as error:
        raise UsageError(f"{name} is not valid JSON ({error}), {ignored}.") from error
    if not isinstance(settings, dict):
        raise UsageError(f"{name} is not a JSON object, {ignored}.")
    return settings


def parse_leniently(text: str | None, comments: bool = False) -> Settings:
    """Empty if it is no JSON object. Some clients allow comments and last commas."""
    text = (text or "").removeprefix("\ufeff")
    if comments:
        for extra in (_COMMENT, _LAST_COMMA):  # Inside a string, each is just text.
            text = re.sub(f"(?s)({_STRING})|{extra}", r"\1", text)
    try:
        return parse(text, "", "")
    except UsageError:
        return {}


def table_in(settings: Mapping[str, object], key: str) -> Settings:
    table = settings.get(key)
    return table if isinstance(table, dict) else {}


def _hooks_in(item: object) -> list[Any]:
    if not isinstance(item, dict):
        return []
    hooks = item.get("hooks", [item])
    return hooks if isinstance(hooks, list) else []


def ours(settings: Settings, is_ours: IsOurs = is_bridge) -> Iterator[Entry]:
    for event, items in table_in(settings, "hooks").items():
        for item in items if isinstance(items, list) else ():
            for hook in filter(is_ours, _hooks_in(item)):
                yield Entry(event, item.get("matcher"), hook)


def _without_ours(items: list[Any], is_ours: IsOurs) -> list[Any]:
    kept = []
    for item in items:
        others = [hook for hook in _hooks_in(item) if not is_ours(hook)]
        if others == _hooks_in(item):
            kept.append(item)
        elif others:
            kept.append(item | {"hooks": others})
    return kept


def put(table: Settings, key: str, value: object) -> None:
    """What we emptied goes; what was empty stays."""
    if value:
        table[key] = value
    elif table.get(key):
        del table[key]


def removed(settings: Settings, is_ours: IsOurs = is_bridge) -> Settings:
    hooks = dict(table_in(settings, "hooks"))
    for event in {entry.event for entry in ours(settings, is_ours)}:
        put(hooks, event, _without_ours(hooks[event], is_ours))
    result = dict(settings)
    put(result, "hooks", hooks)
    return result


def added(
    settings: Settings,
    name: str,
    wanted: Mapping[str, Settings],
    is_ours: IsOurs = is_bridge,
) -> Settings:
    """`wanted` is our one item for each event. One that is right keeps its place."""
    if not isinstance(settings.get("hooks", {}), dict):
        raise UsageError(f"In {name}, hooks must be an object.")
    hooks = dict(settings.get("hooks", {}))
    for event, item in wanted.items():
        items = hooks.get(event, [])
        if not isinstance(items, list):
            raise UsageError(f"In {name}, hooks.{event} must be a list.")
        present = [each for each in items if any(map(is_ours, _hooks_in(each)))]
        if present != [item]:
            hooks[event] = [*_without_ours(items, is_ours), item]
    return settings | {"hooks": hooks}
