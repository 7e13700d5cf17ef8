"""What a handler gives back. A handler is `handle(payload) -> Answer | None`, and None means silence."""

from gates.guard.answer import Refusal
from gates.system.imports import TYPE_CHECKING

if TYPE_CHECKING:
    from typing import Any

Payload = dict[str, "Any"]


Answer = Refusal | Payload  # A dict is printed as JSON.


def ask(question: str) -> Payload:
    """Has Claude Code put the call to the user."""
    decision = {"permissionDecision": "ask", "permissionDecisionReason": question}
    return {"hookSpecificOutput": {"hookEventName": "PreToolUse", **decision}}
