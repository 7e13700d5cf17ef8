"""Where Gemini's settings are, and our hooks in them."""

import os

from gates.clients.hook_entries import Settings

HOOK_NAME = "gates"
# Judging a long push can outlast the default minute, and a late hook lets a call run.
_MILLISECONDS = 600_000


def home() -> str:
    """The folder that holds the user's `.gemini`."""
    return os.environ.get("GEMINI_CLI_HOME") or os.path.expanduser("~")


def hook_items(command: str) -> dict[str, Settings]:
    hook = {
        "name": HOOK_NAME,
        "type": "command",
        "command": command,
        "timeout": _MILLISECONDS,
    }
    return {"BeforeTool": {"hooks": [hook]}, "SessionStart": {"hooks": [hook]}}
