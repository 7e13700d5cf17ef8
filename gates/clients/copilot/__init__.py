"""GitHub's Copilot CLI."""

from gates.clients.client import Client, later
from gates.guard.actions import CodingAgent, HookFile

HOOKS = ".github/hooks/gates.json"
USER_HOOKS = "~/.copilot/hooks/gates.json"
SETTINGS = (".github/copilot/settings.json", ".github/copilot/settings.local.json")
USER_SETTINGS = ("~/.copilot/settings.json", "~/.copilot/config.json")

_what_must_stay = later("copilot.install", "what_must_stay")

CLIENT = Client(
    "Copilot",
    CodingAgent(
        "copilot",
        hook_files=tuple(
            HookFile(path, _what_must_stay, ("disableAllHooks",))
            for path in (HOOKS, USER_HOOKS, *SETTINGS, *USER_SETTINGS)
        ),
        programs=("copilot",),
        shell_variables=("COPILOT_CLI", "COPILOT_AGENT"),
        reviewer_variables=("COPILOT_HOME", "COPILOT_MODEL", "COPILOT_PROVIDER"),
        notes_folders=("~/.copilot/session-state",),
    ),
    sent=lambda payload: "timestamp" in payload and "permission_mode" not in payload,
)
