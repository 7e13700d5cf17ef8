"""The bridge in .codex/hooks.json."""

import json
import os
import shlex
from collections.abc import Iterator

from gates.clients import hook_entries
from gates.clients.codex import HOOKS
from gates.clients.hook_entries import Settings, table_in
from gates.clients.installing import JsonSetup, text_at
from gates.repo.git import Repo
from gates.system.invocation import gates_command
from gates.system.text import quote


def home() -> str:
    return os.environ.get("CODEX_HOME") or os.path.expanduser("~/.codex")


def parse_config(text: str) -> Settings:
    import tomllib  # `gates init` loads this file to look for Codex.

    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError):
        return {}


def _runs_hooks(config: Settings) -> bool:
    features = table_in(config, "features")
    return features.get("hooks", features.get("codex_hooks")) is not False


def what_must_stay(text: str) -> list[object]:
    """Also the place of each: Codex skips a hook that moved since it was trusted."""
    settings = hook_entries.parse_leniently(text)
    events = {entry.event for entry in hook_entries.ours(settings)}
    return [
        (event, place, item)
        for event in events
        for place, item in enumerate(settings["hooks"][event])
        if hook_entries.BRIDGE in str(item)
    ]


def what_must_stay_in_config(text: str) -> list[object]:
    """That hooks are on, and the user's trust in each."""
    config = parse_config(text)
    trusted = table_in(table_in(config, "hooks"), "state")
    return [*trusted.items(), *(["hooks are on"] if _runs_hooks(config) else [])]


def _sandbox_step() -> str:
    review = json.dumps([*shlex.split(gates_command()), "review"], ensure_ascii=False)
    rules = [
        f'prefix_rule(pattern={review}, decision="allow")',
        'prefix_rule(pattern=["git", ["add", "commit", "push"]], decision="allow")',
    ]
    folder = os.path.join(home(), "rules")
    return (
        "Codex's sandbox keeps .git read-only, so Codex will ask you before each "
        "review and commit.\nTo allow those for good, and with them each project's "
        "tests and git hooks outside the sandbox:\n"
        f"    mkdir -p {quote(folder)} && printf '%s\\n' {' '.join(map(quote, rules))}"
        f" > {quote(os.path.join(folder, 'gates.rules'))}"
    )


class CodexSetup(JsonSetup):
    path = HOOKS
    user_path = f"~/{HOOKS}"
    folders = ("~/.codex", ".codex")
    trust_step = (
        "Codex skips a hook until you trust it: start `codex` here, and trust the "
        "folder and then its hooks."
    )

    def items(self) -> dict[str, Settings]:
        group = {"hooks": [{"type": "command", "command": self.command}]}
        return {"PreToolUse": group, "SessionStart": group}

    def switched_off(self, repo: Repo) -> Iterator[str]:
        for folder in (home(), os.path.join(repo.top, ".codex")):
            path = os.path.join(folder, "config.toml")
            if not _runs_hooks(parse_config(text_at(path))):
                yield f"features.hooks in {path}"

    def steps(self, repo: Repo) -> list[str]:
        return [self.trust_step, _sandbox_step()]


SETUP = CodexSetup("codex")
