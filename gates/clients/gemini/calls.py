"""Gemini's hook calls."""

from gates.clients.calls import Answer, Calls
from gates.clients.client import Payload
from gates.guard.answer import Refusal


class GeminiCalls(Calls):
    tool_event = "BeforeTool"
    shell_tools = ("run_shell_command",)
    folder_arguments = ("dir_path",)
    # It can ask, but headless it then waits for ever, and no payload tells the mode.
    can_ask = False
    # Its shell gives every command an empty core.hooksPath.
    runs_git_hooks = False

    def guard(self, payload: Payload) -> Answer | None:
        """If the bridge fails, no git hook makes up for it."""
        try:
            return super().guard(payload)
        except Exception as error:
            command = str(payload.get("tool_input"))
            if "commit" not in command and "push" not in command:
                raise
            return Refusal(
                "undecided",
                f"gates could not judge this ({type(error).__name__}). "
                "Stop, and ask the user to run: gates doctor",
            )


CALLS = GeminiCalls("gemini")
