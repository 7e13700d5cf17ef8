"""Cursor's hook calls, which also arrive through the hooks of Claude Code."""

from gates.clients.calls import Calls
from gates.clients.client import Payload


class CursorCalls(Calls):
    tool_event = "preToolUse"
    start_event = "sessionStart"
    shell_tools = ("Shell",)
    folder_arguments = ("working_directory", "cwd")

    def read(self, payload: Payload) -> Payload:
        read = dict(payload)
        roots = payload.get("workspace_roots")
        if not payload.get("cwd") and isinstance(roots, list) and roots:
            read["cwd"] = roots[0]
        event = str(payload.get("hook_event_name", self.tool_event))
        read["hook_event_name"] = event[:1].lower() + event[1:]
        if event == "beforeShellExecution":
            read["hook_event_name"] = self.tool_event
            read["tool_name"] = "Shell"
            read["tool_input"] = {"command": payload.get("command")}
        return read

    def greeting(self, text: str) -> Payload:
        return {"additional_context": text}

    def refusal(self, reason: str) -> Payload:
        return {"permission": "deny", "agent_message": reason, "user_message": reason}


CALLS = CursorCalls("cursor")
