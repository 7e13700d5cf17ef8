"""Reading Claude Code's settings as it does."""

import os

from gates.clients import hook_entries
from gates.clients.claude import CLIENT, LOCAL, SHARED
from gates.clients.hook_entries import Settings
from gates.system.errors import UsageError
from gates.system.files import read_text
from gates.system.imports import TYPE_CHECKING

if TYPE_CHECKING:
    from gates.repo.git import Repo

# One wrongly typed value makes Claude Code drop the whole file. These are the keys
# that people most often edit.
_TYPES: dict[str, type] = {
    "model": str,
    "outputStyle": str,
    "apiKeyHelper": str,
    "disableAllHooks": bool,
    "includeCoAuthoredBy": bool,
    "enableAllProjectMcpServers": bool,
    "hooks": dict,
    "permissions": dict,
    "env": dict,
    "sandbox": dict,
    "statusLine": dict,
    "enabledPlugins": dict,
    "permissions.allow": list,
    "permissions.deny": list,
    "permissions.ask": list,
    "cleanupPeriodDays": int,
}
_DESCRIBED = {
    str: "a string",
    bool: "true or false",
    dict: "an object",
    list: "a list",
    int: "a number",
}
# Set under `env`, each can turn a git hook off.
_SWITCHES = (
    "SKIP",
    "PREK_SKIP",
    "GATES_BYPASS",
    "GIT_CONFIG_COUNT",
    "GIT_CONFIG_PARAMETERS",
)


def parse(text: str | None, name: str) -> Settings:
    settings = hook_entries.parse(text, name, CLIENT.title)
    for place, kind in _TYPES.items():
        outer, _, key = place.rpartition(".")
        table = settings.get(outer, {}) if outer else settings
        if key in table and not isinstance(table[key], kind):
            raise UsageError(
                f"In {name}, {place} must be {_DESCRIBED[kind]}, "
                "or Claude Code ignores the whole file."
            )
    return settings


def load(path: str) -> Settings:
    return parse(read_text(path), path) if os.path.isfile(path) else {}


def loaded(text: str | None) -> Settings:
    """What Claude Code would take from a file: nothing, if any of it is wrong."""
    try:
        return parse(text, "")
    except UsageError:
        return {}


def loaded_from(path: str) -> Settings:
    try:
        return load(path)
    except UsageError:
        return {}


def user_folder() -> str:
    return os.environ.get("CLAUDE_CONFIG_DIR") or os.path.expanduser("~/.claude")


def user_file() -> str:
    return os.path.join(user_folder(), "settings.json")


def main_checkout(repo: "Repo") -> str:
    """Its local settings also count in linked worktrees."""
    parent, name = os.path.split(repo.common_dir)
    return parent if name == ".git" else repo.top


def paths(repo: "Repo") -> list[str]:
    """The files that a session here loads, weakest first."""
    found = [
        user_file(),
        os.path.join(repo.top, SHARED),
        os.path.join(main_checkout(repo), LOCAL),
        os.path.join(repo.top, LOCAL),
    ]
    return list(dict.fromkeys(found))


def denied(settings: Settings) -> list[object]:
    return list(settings.get("permissions", {}).get("deny", ()))


def what_must_stay(text: str) -> list[object]:
    """Our entries and deny rules, our plugin, and the switches that are off."""
    settings = loaded(text)
    switches = {name: settings.get("env", {}).get(name) for name in _SWITCHES}
    switches["disableAllHooks"] = settings.get("disableAllHooks")
    plugins = [
        name for name, is_on in settings.get("enabledPlugins", {}).items() if is_on
    ]
    entries: list[object] = [*hook_entries.ours(settings)]
    entries += [rule for rule in denied(settings) if "gates/" in str(rule)]
    entries += [name for name in plugins if name.startswith("gates@")]
    entries += [name for name, is_on in switches.items() if not is_on]
    return entries
