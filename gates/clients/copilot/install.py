"""The bridge in a hook file of its own, under .github/hooks."""

import os
from collections.abc import Iterator

from gates.clients import hook_entries
from gates.clients.copilot import HOOKS, SETTINGS, USER_HOOKS, USER_SETTINGS
from gates.clients.hook_entries import Settings
from gates.clients.installing import JsonSetup, text_at
from gates.repo.git import Repo

_SECONDS = 120  # A late hook lets a call run.


def _runs_hooks(text: str) -> bool:
    return not hook_entries.parse_leniently(text, comments=True).get("disableAllHooks")


def what_must_stay(text: str) -> list[object]:
    switches = ["hooks are on"] if _runs_hooks(text) else []
    return [*hook_entries.ours(hook_entries.parse_leniently(text)), *switches]


class CopilotSetup(JsonSetup):
    path = HOOKS
    user_path = USER_HOOKS
    folders = ("~/.copilot", ".github/hooks")
    versioned = True
    trust_step = (
        "Copilot runs a project's hooks only in a trusted folder: start `copilot` "
        "here, and trust it."
    )

    def items(self) -> dict[str, Settings]:
        hook = {"type": "command", "command": self.command, "timeoutSec": _SECONDS}
        # Spelled with capitals, events come with Claude Code's field names.
        return {"PreToolUse": hook, "SessionStart": hook}

    def switched_off(self, repo: Repo) -> Iterator[str]:
        for name in (HOOKS, *SETTINGS, *USER_SETTINGS):
            path = os.path.join(repo.top, os.path.expanduser(name))
            if not _runs_hooks(text_at(path)):
                yield f"disableAllHooks in {path}"


SETUP = CopilotSetup("copilot")
