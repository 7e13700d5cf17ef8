"""Whose shell gates is running in."""

import os

from gates.explain.reader import PERSON, Reader

AGENT_VARIABLES = (
    "CLAUDECODE",
    "AI_AGENT",
    "CURSOR_AGENT",
    "GEMINI_CLI",
    "CODEX_SANDBOX",
    "CODEX_THREAD_ID",
    "OPENCODE",
)


def current_reader() -> Reader:
    for variable in AGENT_VARIABLES:
        if os.environ.get(variable):
            return Reader("a coding agent", spawns_reviewers=True, shown_by=variable)
    return PERSON
