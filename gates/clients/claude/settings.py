"""ConfigChange: a settings edit that would switch the bridge off does not take effect in the running session."""

import os

from gates.clients.claude.reply import Payload
from gates.clients.claude.settings_file import registrations
from gates.guard.answer import Refusal
from gates.guard.rules.changes import text_of
from gates.guard.rules.contents import loaded_settings
from gates.system.invocation import gates_command
from gates.system.text import plain


def _guards_shell(path: str) -> bool:
    found = registrations(loaded_settings(text_of(path)))
    return any(each.event == "PreToolUse" and each.fires_for("Bash") for each in found)


def handle(payload: Payload) -> Refusal | None:
    path, source = payload.get("file_path"), payload.get("source")
    if source not in (
        "user_settings",
        "project_settings",
        "local_settings",
    ) or not isinstance(path, str):
        return None
    user = os.environ.get("CLAUDE_CONFIG_DIR") or os.path.expanduser("~/.claude")
    folders = (
        os.path.dirname(path),
        os.path.join(os.environ.get("CLAUDE_PROJECT_DIR") or payload["cwd"], ".claude"),
    )
    files = [
        f"{folder}/{name}"
        for folder in (*folders, user)
        for name in ("settings.json", "settings.local.json")
    ]
    stays = source == "user_settings" or any(map(_guards_shell, files))
    if stays and not loaded_settings(text_of(path)).get("disableAllHooks"):
        return None
    return Refusal(
        "claude-settings",
        f"gates: the change to {plain(path)} would switch gates' hook off, so this session keeps its old settings.\n"
        f"If you meant it, start a new session. If not, run: {gates_command()} doctor",
    )
