"""An Agent call: if it is for a reviewer with a packet ready, gates replaces the whole call."""

import os

from gates.clients.claude.reply import Answer, Payload
from gates.clients.claude.reviews import context
from gates.clients.claude.roles import letters
from gates.repo.discovery import find_project
from gates.review import state


def _quoted_in_policy(top: str, wanted: str) -> bool:
    """Close enough for a hint, and it spares every other dispatch from parsing the policy."""
    try:
        with open(os.path.join(top, ".gates", "policy.toml"), errors="replace") as file:
            lines = [
                line.partition("#")[0]
                for line in file.read(1 << 20).replace("'", '"').splitlines()
            ]
    except OSError:
        return False
    return any(
        letters(word) == wanted for line in lines for word in line.split('"')[1::2]
    )


def dispatch(payload: Payload) -> Answer | None:
    given, project = payload.get("tool_input"), find_project(payload["cwd"])
    wanted = (
        letters(str(given.get("subagent_type") or ""))
        if isinstance(given, dict)
        else ""
    )
    if not (wanted and project):
        return None
    top, common_dir = project
    ready = state.load(state.ready_file(common_dir, top))
    if name := next(
        (name for name in ready.get("panel", ()) if letters(name) == wanted), None
    ):
        from gates.clients.claude.reviews.start import start

        packet = state.load(state.packet_file(common_dir, top, ready["packet"]))
        if packet and (answer := start(payload, packet, name)):
            return answer
    elif not _quoted_in_policy(top, wanted):
        return None
    from gates.system.invocation import gates_command

    note = "No review packet is ready for this change, so gates will not record this agent's answer."
    return context(
        "PreToolUse",
        f"{note} For a review that counts, first run: {gates_command()} prepare",
    )
