"""Copilot's hook calls: Claude Code's event and tool names, with its own arguments."""

from gates.clients.calls import Calls
from gates.clients.client import Payload


class CopilotCalls(Calls):
    shell_tools = ("Bash", "bash")
    can_ask = True  # Headless, it refuses what it would ask.

    def read(self, payload: Payload) -> Payload:
        """A hook that someone registered as `preToolUse` gets other field names."""
        if "toolName" not in payload or "toolArgs" not in payload:
            return payload
        return payload | {
            "hook_event_name": self.tool_event,
            "tool_name": payload["toolName"],
            "tool_input": payload["toolArgs"],
        }

    def greeting(self, text: str) -> Payload:
        return {"additionalContext": text}

    def refusal(self, reason: str) -> Payload:
        decision = {"permissionDecision": "deny", "permissionDecisionReason": reason}
        return super().refusal(reason) | decision


CALLS = CopilotCalls("copilot")
