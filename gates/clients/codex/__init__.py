"""OpenAI's Codex."""

from gates.clients.client import Client, Payload, later
from gates.guard.actions import CodingAgent, HookFile

HOOKS = ".codex/hooks.json"


def _sent(payload: Payload) -> bool:
    return "turn_id" in payload or "/rollout-" in str(payload.get("transcript_path"))


def _skips_hooks(args: list[str]) -> bool:
    words = " ".join(args).replace("=", " ")
    return "--disable hooks" in words or "features.hooks false" in words


CLIENT = Client(
    "Codex",
    CodingAgent(
        "codex",
        hook_files=(
            HookFile(HOOKS, later("codex.install", "what_must_stay")),
            HookFile(
                ".codex/config.toml",
                later("codex.install", "what_must_stay_in_config"),
                ("hooks",),
            ),
        ),
        programs=("codex",),
        skips_hooks=_skips_hooks,
        shell_variables=("CODEX_THREAD_ID", "CODEX_SANDBOX"),
        reviewer_variables=("CODEX_HOME", "OPENAI_BASE_URL"),
        notes_folders=("~/.codex/memories",),
    ),
    sent=_sent,
    advice=(
        "Codex's sandbox cannot write to .git or reach a model, so run each gates and "
        "git command by itself, with escalated permissions. If you cannot ask for "
        "them, stop and ask the user to run it."
    ),
)
