"""An Agent call. If it is for a reviewer with a packet ready, gates replaces it."""

import os

from gates.clients.calls import Answer
from gates.clients.claude.reviews.wording import context
from gates.clients.claude.roles import letters
from gates.clients.client import Payload
from gates.repo.discovery import find_project
from gates.review import state


def _is_quoted_in_policy(top: str, wanted: str) -> bool:
    """Close enough for a hint, and it spares every other call parsing the policy."""
    try:
        with open(os.path.join(top, ".gates", "policy.toml"), errors="replace") as file:
            text = file.read(1 << 20)
    except OSError:
        return False
    for line in text.replace("'", '"').splitlines():
        quoted = line.partition("#")[0].split('"')[1::2]
        if wanted in map(letters, quoted):
            return True
    return False


def _no_packet() -> Answer:
    from gates.system.invocation import gates_command

    return context(
        "PreToolUse",
        "No review packet is ready for this change, so gates will not record this "
        f"agent's answer. For a review that counts, first run: {gates_command()} "
        "prepare",
    )


def dispatch(payload: Payload) -> Answer | None:
    given, project = payload.get("tool_input"), find_project(payload["cwd"])
    if not (isinstance(given, dict) and project):
        return None
    wanted = letters(str(given.get("subagent_type") or ""))
    if not wanted:
        return None
    top, common_dir = project
    ready = state.load_ready(common_dir, top) or state.Ready()
    for name in ready.panel.split():
        if letters(name) == wanted:
            from gates.clients.claude.reviews.start import start

            return start(payload, name) or _no_packet()
    return _no_packet() if _is_quoted_in_policy(top, wanted) else None
