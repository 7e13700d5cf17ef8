"""Cursor, as its documentation describes it."""

from gates.clients.client import Client, Payload, later
from gates.guard.actions import CodingAgent, HookFile

HOOKS = ".cursor/hooks.json"


def _sent(payload: Payload) -> bool:
    if "cursor_version" in payload or "conversation_id" in payload:
        return True
    return payload.get("tool_name") == "Shell"


CLIENT = Client(
    "Cursor",
    CodingAgent(
        "cursor",
        hook_files=(HookFile(HOOKS, later("cursor.install", "what_must_stay")),),
        programs=("cursor-agent",),
        shell_variables=("CURSOR_AGENT",),
        reviewer_variables=("CURSOR_CONFIG_DIR",),
        notes_folders=("~/.cursor/plans",),
    ),
    sent=_sent,
)
