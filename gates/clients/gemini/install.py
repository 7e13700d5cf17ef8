"""The bridge in .gemini/settings.json."""

import os
from collections.abc import Iterator

from gates.clients import hook_entries
from gates.clients.gemini import SETTINGS
from gates.clients.hook_entries import BRIDGE, Settings, table_in
from gates.clients.installing import JsonSetup, text_at
from gates.repo.git import Repo

_HOOK_NAME = "gates"
# Judging a long push can outlast the default minute, and a late hook lets a call run.
_MILLISECONDS = 600_000


def home() -> str:
    """The folder that holds the user's `.gemini`."""
    return os.environ.get("GEMINI_CLI_HOME") or os.path.expanduser("~")


def _runs_our_hook(settings: Settings) -> bool:
    config = table_in(settings, "hooksConfig")
    disabled = config.get("disabled")
    if isinstance(disabled, list) and (
        _HOOK_NAME in disabled or BRIDGE in str(disabled)
    ):
        return False
    return config.get("enabled") is not False


def what_must_stay(text: str) -> list[object]:
    settings = hook_entries.parse_leniently(text, comments=True)
    switches = ["hooks are on"] if _runs_our_hook(settings) else []
    return [*hook_entries.ours(settings), *switches]


class GeminiSetup(JsonSetup):
    path = SETTINGS
    user_path = f"~/{SETTINGS}"
    folders = ("~/.gemini", ".gemini")
    allows_comments = True
    trust_step = (
        "Gemini's shell switches git hooks off, so only the bridge gates its commits "
        "and pushes.\nIt loads the bridge once you trust this folder, and only if it "
        f"is started at the top. To cover\nsubfolders too, copy `hooks` from {SETTINGS}"
        f" to ~/{SETTINGS}."
    )

    def items(self) -> dict[str, Settings]:
        hook = {
            "name": _HOOK_NAME,
            "type": "command",
            "command": self.command,
            "timeout": _MILLISECONDS,
        }
        return {"BeforeTool": {"hooks": [hook]}, "SessionStart": {"hooks": [hook]}}

    def switched_off(self, repo: Repo) -> Iterator[str]:
        for folder in (home(), repo.top):
            path = os.path.join(folder, SETTINGS)
            if not _runs_our_hook(self.parse_leniently(text_at(path))):
                yield f"hooksConfig in {path}"


SETUP = GeminiSetup("gemini")
