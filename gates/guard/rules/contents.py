"""Files that an agent may edit, so long as the gates' own entries in them stay."""

import os
from collections.abc import Callable

from gates.clients.claude import settings_file
from gates.guard.rules.changes import EDIT, GATE_IDS, REPLACE, WRITE, text_of
from gates.shell.unknown import UNKNOWN
from gates.system.errors import UsageError

_SWITCHES = (
    "SKIP",
    "PREK_SKIP",
    "GATES_BYPASS",
    "GIT_CONFIG_COUNT",
    "GIT_CONFIG_PARAMETERS",
)


def loaded_settings(text: str | None) -> settings_file.Settings:
    """What Claude Code would take from a settings file: nothing, if any of it is wrong."""
    try:
        return settings_file.parse(text, "")
    except UsageError:
        return {}


def _settings_entries(text: str) -> list[object]:
    """What must stay, and the switches that must stay off."""
    settings = loaded_settings(text)
    key_rules = [
        rule
        for rule in settings.get("permissions", {}).get("deny", ())
        if "gates/" in str(rule)
    ]
    switches = {name: settings.get("env", {}).get(name) for name in _SWITCHES}
    switches["disableAllHooks"] = settings.get("disableAllHooks")
    return [
        *settings_file.registrations(settings),
        *key_rules,
        *(name for name, on in switches.items() if not on),
    ]


def _is_plain(value: object) -> bool:
    return not any(
        isinstance(item, list | dict)
        for item in (value if isinstance(value, list) else [value])
    )


def _config_entries(text: str) -> list[object]:
    import yaml

    try:
        hooks = [
            hook
            for repo in yaml.safe_load(text)["repos"]
            for hook in repo.get("hooks", ())
        ]
        # Only plain values: comparing what YAML's aliases can build may take for ever.
        return [
            {
                key: value
                for key, value in hook.items()
                if _is_plain(value) and key not in ("name", "verbose")
            }
            for hook in hooks
            if hook.get("id") in GATE_IDS
        ]
    except (
        yaml.YAMLError,
        ValueError,
        TypeError,
        AttributeError,
        LookupError,
        RecursionError,
    ):
        return []


def _loses(entries: Callable[[str], list[object]], before: str, after: str) -> bool:
    kept = entries(after)
    return any(entry not in kept for entry in entries(before))


def _weakens_settings(verb: str, path: str, after: str, command: str) -> bool:
    # A missing file holds nothing, unless there is no project to look in.
    before = text_of(path) or (
        "" if os.path.isdir(path.rpartition("/.claude/")[0]) else None
    )
    is_known = (
        verb == WRITE
        and UNKNOWN not in after
        and (before is not None or not path.endswith(settings_file.LOCAL))
    )
    if verb == REPLACE or is_known:
        return _loses(_settings_entries, before or "", after)
    return (
        before is None
        or "gates-bridge" in before
        or "disableAllHooks" in command + after
    )


def _weakens_config(verb: str, path: str, after: str, command: str) -> bool:
    before = text_of(path)
    if before is not None and not any(gate in before for gate in GATE_IDS):
        return False
    if verb not in (EDIT, WRITE, REPLACE):
        return True
    if UNKNOWN in after:
        return "-gate" in command or (verb == WRITE and before is not None)
    if before is None:
        return (
            verb == WRITE and "id" not in after
        )  # A config with no hooks only makes the git hook pass.
    return _loses(_config_entries, before, before + after if verb == EDIT else after)


def weakening(
    verb: str, path: str, content: Callable[[], str], command: str
) -> str | None:
    """The rule that this change breaks. Where the new text cannot be known, it is taken to lose the entries."""
    if path.endswith(".json"):
        return (
            "claude-settings"
            if _weakens_settings(verb, path, content(), command)
            else None
        )
    return (
        "pre-commit-config" if _weakens_config(verb, path, content(), command) else None
    )
