"""The bridge's entries in Claude Code's settings."""

import os
import shlex

from gates.clients.bridge import EVENTS
from gates.clients.claude import settings_file
from gates.clients.claude.settings_file import (
    LOCAL,
    SHARED,
    Settings,
    anywhere,
    hooks_in,
    is_bridge,
    registrations,
)
from gates.repo.edits import Edit, Edits, text_of, with_line, without_line
from gates.setup.source import lasting
from gates.system import events, json_edit
from gates.system.errors import Refused, UsageError
from gates.system.files import write_atomically
from gates.system.invocation import keys_folder

_USUAL_KEYS = "~/.config/gates/keys"
_IGNORE_LINE = f"/{LOCAL}"


def _my_keys() -> str:
    """In a permission rule, one leading slash means the project and two mean the root."""
    folder, home = keys_folder(), os.path.expanduser("~/")
    return f"~/{folder.removeprefix(home)}" if folder.startswith(home) else f"/{folder}"


def _deny_rules(folder: str) -> list[str]:
    return [f"Read({folder}/**)", f"Edit({folder}/**)"]


def key_rules() -> list[str]:
    return _deny_rules(_my_keys())


def _without_bridge(groups: list[Settings]) -> list[Settings]:
    kept = []
    for group in groups:
        others = [hook for hook in hooks_in(group) if not is_bridge(hook)]
        if others == hooks_in(group):
            kept.append(group)
        elif others:
            kept.append({**group, "hooks": others})
    return kept


def _put(table: Settings, key: str, value: object) -> None:
    """What we emptied goes; what was empty stays."""
    if value:
        table[key] = value
    elif table.get(key):
        del table[key]


def _removed(settings: Settings) -> Settings:
    hooks, permissions = (
        dict(settings.get("hooks", {})),
        dict(settings.get("permissions", {})),
    )
    for event in {registration.event for registration in registrations(settings)}:
        _put(hooks, event, _without_bridge(hooks[event]))
    ours = _deny_rules(_USUAL_KEYS) + key_rules()
    _put(
        permissions,
        "deny",
        [rule for rule in permissions.get("deny", ()) if rule not in ours],
    )
    result = dict(settings)
    _put(result, "hooks", hooks)
    _put(result, "permissions", permissions)
    return result


def _added(settings: Settings, name: str, command: str, keys: str) -> Settings:
    hooks, permissions = (
        dict(settings.get("hooks", {})),
        settings.get("permissions", {}),
    )
    for event, matcher in EVENTS.items():
        groups = hooks.get(event, [])
        if not isinstance(groups, list):
            raise UsageError(
                f"In {name}, hooks.{event} must be a list. Mend it, then try again."
            )
        group = {
            **({"matcher": matcher} if matcher else {}),
            "hooks": [{"type": "command", "command": command}],
        }
        if [found for found in groups if any(map(is_bridge, hooks_in(found)))] != [
            group
        ]:
            hooks[event] = [*_without_bridge(groups), group]
    deny = permissions.get("deny", [])
    deny = deny + [rule for rule in _deny_rules(keys) if rule not in deny]
    return {**settings, "permissions": {**permissions, "deny": deny}, "hooks": hooks}


def _parse(text: str | None, name: str) -> Settings:
    try:
        return settings_file.parse(text, name)
    except UsageError as error:
        raise UsageError(
            f"{error} Mend it, then try again. Nothing was changed."
        ) from error


def _registered(name: str, command: str, keys: str) -> Edit:
    def edit(text: str | None) -> str:
        return json_edit.rewrite(
            text if text and text.strip() else "{}\n",
            _added(_parse(text, name), name, command, keys),
        )

    return edit


def _unregistered(name: str) -> Edit:
    def edit(text: str | None) -> str | None:
        if not text or "gates-bridge" not in text:
            return text
        left = _removed(_parse(text, name))
        return json_edit.rewrite(text, left) if left else None

    return edit


def _exclude_file(edits: Edits) -> str:
    return os.path.join(edits.repo.common_dir, "info", "exclude")


def register(edits: Edits, shared: bool) -> None:
    if edits.in_index(LOCAL).data is not None:
        raise Refused(
            f"{LOCAL} is in git, and would get this machine's paths. Run: git rm --cached {LOCAL}"
        )
    command, team = shlex.quote(lasting("gates-bridge")), anywhere("gates-bridge")
    if shared:
        edits.tracked(SHARED, _registered(SHARED, team, _USUAL_KEYS))
    # The local file is written as well, since a session that starts in a subfolder loads only that one.
    # Equal commands run once, so it repeats the team's.
    text = text_of(edits.after(SHARED), SHARED) or ""
    if "gates-bridge" in text and any(
        entry.hook["command"] == team for entry in registrations(_parse(text, SHARED))
    ):
        command = team
    edits.local(_exclude_file(edits), with_line(_IGNORE_LINE))
    edits.local(LOCAL, _registered(LOCAL, command, _my_keys()))


def unregister(edits: Edits) -> None:
    edits.tracked(SHARED, _unregistered(SHARED))
    edits.local(LOCAL, _unregistered(LOCAL))
    # A file that stays, here or in the main work tree, must stay out of git.
    if all(
        edits.after(path) is None
        for path in settings_file.paths(edits.repo)
        if path.endswith(LOCAL)
    ):
        edits.local(_exclude_file(edits), without_line(_IGNORE_LINE))


def back_up(edits: Edits) -> list[str]:
    """Copies the settings files that are about to change."""
    copies = []
    for name in (LOCAL, SHARED):
        if name in edits.written and (data := edits.saved(name)):
            stamped = f"{events.now().replace(':', '')}-{os.path.basename(name)}"
            copies.append(events.state_path(edits.repo.common_dir, "backups", stamped))
            os.makedirs(
                os.path.dirname(copies[-1]), mode=0o700, exist_ok=True
            )  # Settings can hold secrets.
            write_atomically(copies[-1], data)
    return copies
