"""Claude Code."""

from gates.clients.client import Client, later
from gates.guard.actions import CodingAgent, HookFile

LOCAL = ".claude/settings.local.json"
SHARED = ".claude/settings.json"
PLUGIN_ROOT = "CLAUDE_PLUGIN_ROOT"  # set only for a plugin's own hooks

SHELL_TOOLS = ("Bash", "Monitor")
GUARDED_TOOLS = (
    *SHELL_TOOLS,
    "PowerShell",
    "Write",
    "Edit",
    "MultiEdit",
    "NotebookEdit",
)
AGENT_TOOLS = ("Agent", "Task")
_REVIEW_TOOLS = ("SendMessage", "TaskStop", "SubagentHandback")
_REVIEW_EVENTS = ("SubagentStart", "SubagentStop", "Stop", "StopFailure")
# The tools for which each event is registered. With none, it is for the event itself.
EVENT_TOOLS: dict[str, tuple[str, ...]] = {
    "PreToolUse": (
        *GUARDED_TOOLS,
        *AGENT_TOOLS,
        *_REVIEW_TOOLS,
        "EnterWorktree",
        "mcp__.*",
    ),
    "PostToolUse": AGENT_TOOLS,
    "PostToolUseFailure": AGENT_TOOLS,
    **dict.fromkeys(("SessionStart", "ConfigChange", *_REVIEW_EVENTS), ()),
}


def _skips_hooks(args: list[str]) -> bool:
    if args[:1] == ["plugin"] and {"disable", "uninstall", "remove"} & {*args}:
        return any(word.partition("@")[0] in ("gates", "--all") for word in args)
    is_bare = {"--bare", "--safe-mode", "--setting-sources"}.intersection(args)
    unchecked = {"--dangerously-skip-permissions", "bypassPermissions"}
    if is_bare and unchecked.intersection(args):
        return True
    return any(
        "disableAllHooks" in word
        for before, word in zip(["", *args], args, strict=False)
        if before == "--settings" or word.startswith("--settings")
    )


_what_must_stay = later("claude.settings_file", "what_must_stay")

CLIENT = Client(
    "Claude Code",
    CodingAgent(
        "claude",
        hook_files=(
            HookFile(LOCAL, _what_must_stay, ("disableAllHooks",)),
            HookFile(SHARED, _what_must_stay, ("disableAllHooks",)),
        ),
        programs=("claude",),
        skips_hooks=_skips_hooks,
        shell_variables=("CLAUDE_CODE_CHILD_SESSION", "CLAUDECODE"),
        reviewer_variables=(
            "ANTHROPIC_BASE_URL",
            "ANTHROPIC_DEFAULT_",
            "ANTHROPIC_MODEL",
            "CLAUDE_CONFIG_DIR",
        ),
        notes_folders=(
            "~/.claude/projects/*/memory",
            "~/.claude/plans",
            "~/.claude/todos",
            "~/.claude/tasks",
            "~/.claude/agent-memory",
            "~/.claude/shell-snapshots",
            "~/.claude/debug",
        ),
    ),
    sent=lambda payload: "prompt_id" in payload,
)
