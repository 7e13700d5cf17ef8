"""Claude Code drops a whole agent when a hook that may guard its tools is malformed."""

import re
from collections.abc import Mapping
from typing import Any

from gates.clients.claude.agents.values import Unloadable

_GUARD_EVENTS = ("PreToolUse", "PermissionRequest")
_EVENT = re.compile("[A-Z][A-Za-z]+")
_DEEPEST_SEARCH = 4
_MAY_HOLD_ANYTHING = ("hooks", "mcpServers", "metadata")
# The field that each type of hook needs.
_NEEDS = {
    "command": "command",
    "prompt": "prompt",
    "agent": "prompt",
    "http": "url",
    "mcp_tool": "tool",
}


def _is_hook(hook: Any) -> bool:
    kind = hook.get("type") if isinstance(hook, dict) else None
    if not isinstance(kind, str) or kind not in _NEEDS:
        return False
    has_sound_timeout = type(hook.get("timeout", 1)) in (int, float)
    return has_sound_timeout and isinstance(hook.get(_NEEDS[kind]), str)


def _is_group(group: Any) -> bool:
    if not isinstance(group, dict) or not isinstance(group.get("hooks"), list):
        return False
    has_sound_matcher = isinstance(group.get("matcher", ""), str)
    return has_sound_matcher and all(map(_is_hook, group["hooks"]))


def _has_guard(table: Mapping[str, Any]) -> bool:
    return any(table.get(event) not in (None, []) for event in _GUARD_EVENTS)


def _values_but_events(table: Mapping[str, Any]) -> list[Any]:
    return [value for key, value in table.items() if not _EVENT.fullmatch(key)]


def _hides_guard(table: Mapping[str, Any]) -> bool:
    """Whether something shaped like a hook is nested in the table's values."""
    level = _values_but_events(table)
    for _ in range(_DEEPEST_SEARCH):
        distinct = {id(value): value for value in level}  # Aliases repeat values.
        level = []
        for value in distinct.values():
            if isinstance(value, list):
                level += value
            elif isinstance(value, dict):
                hooks = value.get("hooks")
                if _has_guard(value) or (isinstance(hooks, list) and hooks):
                    return True
                level += _values_but_events(value)
    return False


def _is_misplaced(fields: Mapping[str, Any], hooks: Mapping[str, Any]) -> bool:
    others = {key: fields[key] for key in fields if key not in _MAY_HOLD_ANYTHING}
    tables = {
        key.lower(): value
        for key, value in hooks.items()
        if isinstance(value, dict) and "matcher" not in value
    }
    return (
        _has_guard(others) or _hides_guard(others | tables) or bool(hooks.get("hooks"))
    )


def check_hooks(fields: Mapping[str, Any]) -> None:
    hooks = fields.get("hooks")
    if not isinstance(hooks, dict):
        if hooks or hooks == []:
            raise Unloadable(
                "its hooks are not a table of events. Write them as in settings.json."
            )
        hooks = {}
    if _is_misplaced(fields, hooks):
        raise Unloadable(
            "it has a `hooks` list or a PreToolUse hook in the wrong place. "
            "Rename or move that key."
        )
    for event in _GUARD_EVENTS:
        groups = hooks.get(event)
        if groups is None or (isinstance(groups, list) and all(map(_is_group, groups))):
            continue
        shape = "[{matcher: Bash, hooks: [{type: command, command: ./check.sh}]}]"
        raise Unloadable(f"its {event} hook is malformed. Write it like {shape}.")
