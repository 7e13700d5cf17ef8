"""Gemini's hook calls."""

from gates.clients.calls import Calls


class GeminiCalls(Calls):
    tool_event = "BeforeTool"
    shell_tools = ("run_shell_command",)
    folder_arguments = ("dir_path",)
    # It can ask, but headless it then waits for ever, and no payload tells the mode.
    can_ask = False
    # Its shell gives every command an empty core.hooksPath.
    runs_git_hooks = False


CALLS = GeminiCalls("gemini")
