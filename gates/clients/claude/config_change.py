"""An edit of the settings that would switch the bridge off is kept from the session."""

import os

from gates.clients import hook_entries
from gates.clients.claude import PLUGIN_ROOT
from gates.clients.claude.settings_file import loaded_from, user_folder
from gates.clients.client import Payload
from gates.guard.answer import Refusal
from gates.system.invocation import gates_command
from gates.system.text import plain

_SOURCES = ("user_settings", "project_settings", "local_settings")


def _guards_shell(path: str) -> bool:
    return any(
        entry.event == "PreToolUse" and entry.fires_for("Bash")
        for entry in hook_entries.ours(loaded_from(path))
    )


def _stays_registered(path: str, payload: Payload) -> bool:
    if payload["source"] == "user_settings" or PLUGIN_ROOT in os.environ:
        return True
    project = os.environ.get("CLAUDE_PROJECT_DIR") or payload["cwd"]
    folders = (os.path.dirname(path), os.path.join(project, ".claude"), user_folder())
    return any(
        _guards_shell(os.path.join(folder, name))
        for folder in folders
        for name in ("settings.json", "settings.local.json")
    )


def handle(payload: Payload) -> Refusal | None:
    path = payload.get("file_path")
    if payload.get("source") not in _SOURCES or not isinstance(path, str):
        return None
    disables_hooks = loaded_from(path).get("disableAllHooks")
    if _stays_registered(path, payload) and not disables_hooks:
        return None
    return Refusal(
        "claude-settings",
        f"gates: the change to {plain(path)} would switch gates' hook off, so this "
        "session keeps its old settings.\n"
        f"If you meant it, start a new session. If not, run: {gates_command()} doctor",
    )
