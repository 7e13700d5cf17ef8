"""OpenCode. It has no command hooks, so a small plugin of ours calls the bridge."""

from gates.clients.client import Client
from gates.guard.actions import CodingAgent, HookFile

PLUGIN = ".opencode/plugins/gates.js"
USER_PLUGIN = "~/.config/opencode/plugins/gates.js"
SESSIONS_MODEL = "GATES_OPENCODE_MODEL"  # The plugin sets it in the shell.


def _what_must_stay(text: str) -> list[str]:
    """All of it: any edit of a program could switch it off."""
    return [text] if "gates-bridge" in text else []


CLIENT = Client(
    "OpenCode",
    CodingAgent(
        "opencode",
        hook_files=(
            HookFile(PLUGIN, _what_must_stay),
            HookFile(USER_PLUGIN, _what_must_stay),
        ),
        programs=("opencode",),
        skips_hooks=lambda args: "--pure" in args,
        shell_variables=("OPENCODE",),
        reviewer_variables=("OPENCODE_CONFIG", SESSIONS_MODEL),
    ),
    sent=lambda payload: "input" in payload and "output" in payload,
)
