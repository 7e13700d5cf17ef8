"""The calls that our plugin, gates.js, passes on from OpenCode."""

from gates.clients.calls import Calls
from gates.clients.client import Payload


class OpenCodeCalls(Calls):
    shell_tools = ("bash",)
    folder_arguments = ("workdir",)

    def read(self, payload: Payload) -> Payload:
        call, output = payload.get("input"), payload.get("output")
        if not isinstance(call, dict) or not isinstance(output, dict):
            return payload
        return payload | {
            "hook_event_name": self.tool_event,
            "tool_name": call.get("tool"),
            "tool_input": output.get("args"),
        }


CALLS = OpenCodeCalls("opencode")
