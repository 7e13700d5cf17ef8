"""The bridge in .cursor/hooks.json."""

from gates.clients import hook_entries
from gates.clients.cursor import HOOKS
from gates.clients.hook_entries import Settings
from gates.clients.installing import JsonSetup


def what_must_stay(text: str) -> list[object]:
    settings = hook_entries.parse_leniently(text)
    entries = list(hook_entries.ours(settings))
    return [*entries, settings.get("version")] if entries else []


class CursorSetup(JsonSetup):
    path = HOOKS
    user_path = f"~/{HOOKS}"
    folders = ("~/.cursor", ".cursor")
    versioned = True
    trust_step = "Cursor runs a project's hooks once you trust this workspace."

    def items(self) -> dict[str, Settings]:
        hook = {"type": "command", "command": self.command}
        return {"preToolUse": hook, "sessionStart": hook}


SETUP = CursorSetup("cursor")
