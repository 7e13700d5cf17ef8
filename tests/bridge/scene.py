"""Payloads for the bridge, and a project that has work to lose."""

import json

from gates.clients.explaining import explain
from tests.scenes import built_once
from tests.world import BIN

HOOK = {"type": "command", "command": str(BIN / "gates-bridge")}
SETTINGS = {
    "hooks": {"PreToolUse": [{"matcher": "Bash|Edit", "hooks": [HOOK]}]},
    "permissions": {"deny": ["Read(~/.config/gates/keys/**)"]},
}
LOCAL = ".claude/settings.local.json"
CONFIG = """\
repos:
- repo: https://example.com/gates
  rev: v1
  hooks:
  - id: review-gate
"""


def event(clone, tool, tool_input, **fields):
    payload = {
        "hook_event_name": "PreToolUse",
        "cwd": str(clone.path),
        "tool_name": tool,
        "tool_input": tool_input,
    }
    return json.dumps(payload | fields)


def send(clone, tool, tool_input, **fields):
    return clone.run(
        BIN / "gates-bridge", stdin=event(clone, tool, tool_input, **fields)
    )


def bash(clone, command, **fields):
    return send(clone, "Bash", {"command": command}, **fields)


def silent(done):
    return (done.returncode, done.output) == (0, "")


def refused(done, text):
    return done.returncode == 2 and text in done.stderr and not done.stdout


@built_once
def project_with_work(machine, path):
    """Each checkout but `../clean-wt` has a changed file, and the project a stash."""
    clone = machine.new_repo(path)
    clone.commit({"src/app.py": "one\n", "README.md": "# App\n"})
    clone.write({".git/info/exclude": ".worktrees\n*-app\n.claude\n.env\ndist\n"})
    clone.write(dict.fromkeys((".claude/settings.json", LOCAL), json.dumps(SETTINGS)))
    for folder in (".worktrees/feat", "../app-wt", "../clean-wt"):
        clone.git("worktree", "add", "-q", folder)
    for folder in ("other-app", "vendor-app", "clean-app"):
        clone.git("clone", "-q", ".", folder)
    clone.write({"src/app.py": "stashed\n"})
    clone.git("stash", "-q")
    for folder in (".", ".worktrees/feat", "../app-wt", "other-app", "vendor-app"):
        clone.write({f"{folder}/src/app.py": "unsaved\n"})
    clone.write({"notes.txt": "new\n"})
    return clone


def answer(clone, command):
    """The rule that refuses or asks, or else `pass` or `commit`."""
    explained = explain(command, str(clone.path))
    return explained.rule or explained.answer


def wrong_answers(clone, expected):
    """`expected` maps each answer to commands, one a line."""
    return [
        (command, got)
        for wanted, lines in expected.items()
        for command in map(str.strip, lines.strip().splitlines())
        if (got := answer(clone, command.replace("¶", "\n"))) != wanted
    ]
