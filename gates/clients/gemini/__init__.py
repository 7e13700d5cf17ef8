"""Google's Gemini CLI."""

import os

from gates.clients.client import Client, Payload, later
from gates.guard.actions import CodingAgent, HookFile

SETTINGS = ".gemini/settings.json"


def _sent(payload: Payload) -> bool:
    if payload.get("hook_event_name") in ("BeforeTool", "AfterTool"):
        return True
    in_its_home = "/.gemini/" in str(payload.get("transcript_path"))
    return "timestamp" in payload and (
        in_its_home or "GEMINI_PROJECT_DIR" in os.environ
    )


CLIENT = Client(
    "Gemini CLI",
    CodingAgent(
        "gemini",
        hook_files=(
            HookFile(
                SETTINGS, later("gemini.install", "what_must_stay"), ("hooksConfig",)
            ),
        ),
        programs=("gemini",),
        shell_variables=("GEMINI_CLI",),
        reviewer_variables=(
            "GEMINI_CLI_HOME",
            "GEMINI_CLI_SYSTEM_",
            "GEMINI_MODEL",
            "GOOGLE_GEMINI_BASE_URL",
            "GOOGLE_VERTEX_BASE_URL",
        ),
        notes_folders=("~/.gemini/tmp",),
    ),
    sent=_sent,
    advice="Run `git commit` and `git push` each as a command of its own.",
)
