"""The deny rules that keep Claude Code's own tools from the signing keys."""

import os
from collections.abc import Iterable

from gates.clients.claude.settings_file import denied
from gates.clients.hook_entries import Settings, put
from gates.system.invocation import keys_folder


def _rules(folder: str) -> list[str]:
    return [f"Read({folder}/**)", f"Edit({folder}/**)"]


def for_anyone() -> list[str]:
    return _rules("~/.config/gates/keys")


def for_me() -> list[str]:
    """In a rule, one leading slash means the project and two mean the root."""
    folder, home = keys_folder(), os.path.expanduser("~/")
    if folder.startswith(home):
        return _rules(f"~/{folder.removeprefix(home)}")
    return _rules(f"/{folder}")


def are_in(files: Iterable[Settings]) -> bool:
    present = [rule for settings in files for rule in denied(settings)]
    return all(rule in present for rule in for_me())


def added(settings: Settings, rules: list[str]) -> Settings:
    deny = denied(settings) + [rule for rule in rules if rule not in denied(settings)]
    return settings | {"permissions": settings.get("permissions", {}) | {"deny": deny}}


def removed(settings: Settings) -> Settings:
    ours = for_anyone() + for_me()
    permissions, result = dict(settings.get("permissions", {})), dict(settings)
    put(permissions, "deny", [rule for rule in denied(settings) if rule not in ours])
    put(result, "permissions", permissions)
    return result
