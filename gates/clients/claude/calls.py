"""Claude Code's hook calls. Each kind of event imports only its own handler."""

import os
import sys

from gates.clients.calls import Answer, Calls
from gates.clients.claude import (
    AGENT_TOOLS,
    GUARDED_TOOLS,
    PLUGIN_ROOT,
    SHELL_TOOLS,
)
from gates.clients.client import Payload
from gates.guard.actions import Session
from gates.guard.answer import Refusal

_UNATTENDED = ("bypassPermissions", "dontAsk", "auto")
# For an event, or for an event and its tool: the modules whose `handle` is asked, in
# order, until one answers. `plugin` passes each event on to `reviews/`.
_HANDLERS = {
    "PreToolUse Agent": ("roles", "plugin"),
    "PreToolUse EnterWorktree": ("roles",),
    "PreToolUse SendMessage": ("plugin",),
    "PreToolUse TaskStop": ("plugin",),
    "PreToolUse SubagentHandback": ("plugin",),
    "PostToolUse Agent": ("plugin",),
    "PostToolUseFailure Agent": ("plugin",),
    "SubagentStart": ("plugin",),
    "SubagentStop": ("plugin",),
    "StopFailure": ("plugin",),
    "Stop": ("plugin", "session.events"),
    "SessionStart": ("session.events",),
    "ConfigChange": ("config_change",),
}


def _handlers(payload: Payload) -> tuple[str, ...]:
    event, tool = payload.get("hook_event_name"), payload.get("tool_name") or ""
    if tool in AGENT_TOOLS:
        tool = "Agent"
    return _HANDLERS.get(f"{event} {tool}".strip(), ())


def _worktree_question(cwd: str) -> str | None:
    from gates.clients.claude.roles import worktree_question

    return worktree_question(cwd)


def _may_prepare_a_review(payload: Payload) -> bool:
    is_shell = payload.get("tool_name") in SHELL_TOOLS
    return is_shell and " prepare" in str(payload.get("tool_input"))


def _reviewer_refusal(payload: Payload) -> Refusal | None:
    from gates.clients.claude.plugin import with_bare_names
    from gates.clients.claude.reviews.reviewers import is_reviewer

    if not is_reviewer(with_bare_names(payload)):
        return None
    return Refusal(
        "reviewer",
        "gates refused this [reviewer]. "
        f"A reviewer only reads, so it cannot use {payload['tool_name']}.\n"
        "Use Read, Grep and Glob, then give your report.",
    )


class ClaudeCalls(Calls):
    shell_tools = SHELL_TOOLS
    can_ask = True
    refusal_code = 2  # the one refusal that every event of every version knows

    def session(self, payload: Payload) -> Session:
        session = super().session(payload)
        session.started_in = os.environ.get("CLAUDE_PROJECT_DIR")
        session.worktree_question = _worktree_question
        mode = payload.get("permission_mode")
        if mode in _UNATTENDED:
            session.nobody_to_ask = f"in {mode} mode nobody may be there to ask"
        return session

    def guard(self, payload: Payload) -> Answer | None:
        refusal = _reviewer_refusal(payload) if "agent_id" in payload else None
        return refusal or super().guard(payload)

    def keeps_state(self, payload: Payload) -> bool:
        return bool(_handlers(payload))

    def answer(self, payload: Payload) -> Answer | None:
        tool = str(payload.get("tool_name"))
        is_guarded = tool in GUARDED_TOOLS or tool.startswith("mcp__")
        if is_guarded and payload.get("hook_event_name") == self.tool_event:
            if PLUGIN_ROOT in os.environ and _may_prepare_a_review(payload):
                from gates.clients.claude.plugin import note_that_it_is_loaded

                note_that_it_is_loaded(payload)
            return self.guard(payload)
        for name in _handlers(payload):
            module = __import__(f"{__package__}.{name}", fromlist=["handle"])
            answer: Answer | None = module.handle(payload)
            if answer is not None:
                return answer
        return None

    def refuse(self, reason: str) -> None:
        sys.stderr.buffer.write(reason.encode(errors="backslashreplace") + b"\n")


CALLS = ClaudeCalls("claude")
