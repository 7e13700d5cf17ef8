"""Runs a real client against a scripted mock. Linux only: needs `unshare` and `ip`.

Both share a private network namespace (loopback only) and a private PID namespace
(nothing outlives the run). The client gets the test machine's HOME and a dummy key. If
the namespace cannot be made, nothing runs.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.claude.mock import URL
from tests.world import ROOT, Done

NEWEST, OLDEST = "latest", "2.1.209"
DUMMY_KEY = "dummy-key-for-the-local-mock-only"
CLIENT_ENV = {
    "ANTHROPIC_API_KEY": DUMMY_KEY,
    "ANTHROPIC_BASE_URL": URL,
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    "DISABLE_AUTOUPDATER": "1",
}


class Run(Done):
    """A finished command, with the mock's raw `requests`, and a step for each turn.

    A step has `agent` (its script key), `model` and `shown` (all that it was given
    since its last turn, each with `type` and `text`). Claude Code's also have `turn`,
    `tools` (the names offered) and `calls` (what the agent asked for last turn).
    """

    def steps_of(self, agent="main"):
        return [step for step in self.steps if step["agent"] == agent]

    def results(self, agent="main"):
        """What the agent's tool calls returned, in order."""
        return [
            item
            for step in self.steps_of(agent)
            for item in step["shown"]
            if item["type"] == "tool_result"
        ]

    def shown(self, agent="main"):
        """All the text that the agent was given."""
        return "\n".join(
            item["text"] for step in self.steps_of(agent) for item in step["shown"]
        )


class Client:
    """One version of Claude Code. `world` holds the test's machines and clones."""

    def __init__(self, version, world):
        self.version, self.world = version, Path(world)
        self.bin = ROOT / ".tools" / f"claude-{version}" / "node_modules" / ".bin"
        assert (self.bin / "claude").exists(), (
            "Claude Code is not installed: run tests/claude/install.sh"
        )

    def session(
        self,
        clone,
        script,
        *args,
        prompt="Go.",
        mode=None,
        allow="Bash,Edit,Write",
        keys=None,
        **options,
    ):
        """Runs `claude -p PROMPT ARGS...` in `mode`, with `allow`'s tools approved.

        With `keys`, a list of (pattern to wait for, text to type), it drives the
        interactive UI: that ends after the last pair, and `stdout` is the screen.
        """
        argv = ["claude", *(["-p", prompt] if keys is None else []), *args]
        argv += ["--permission-mode", mode] if mode else []
        argv += ["--allowedTools", allow] if allow else []
        if keys is not None:
            _skip_first_run_dialogs(clone)
        # The client refuses this mode to root.
        options.setdefault("unprivileged", mode == "bypassPermissions")
        return self.run(clone, script, *argv, keys=keys, **options)

    def run(self, clone, script, *argv, env=None, **options):
        """Like `Clone.run`, but where `claude` is this client and talks to the mock."""
        env = {**clone.machine.env, **CLIENT_ENV, **(env or {})}
        env["PATH"] = f"{self.bin}{os.pathsep}{env['PATH']}"
        return run_in_namespace(
            clone, script, argv, env=env, world=self.world, **options
        )


def run_in_namespace(
    clone,
    script,
    argv,
    *,
    env,  # None removes a variable.
    mock="tests.claude.mock",
    stdin="",
    cwd=".",
    code=None,
    timeout=240,
    keys=None,
    side_reply="ok",  # for requests that offer no tools, such as those for titles
    unprivileged=False,
    world=None,
):
    with tempfile.TemporaryDirectory(prefix="client-") as scratch:
        env = {
            **clone.machine.env,
            "SHELL": "/bin/bash",
            "TERM": "xterm-256color",
            **dict.fromkeys(
                ["TMPDIR", "CLAUDE_CODE_TMPDIR", "XDG_RUNTIME_DIR"], scratch
            ),
            **env,
        }
        seen = _in_namespace(
            {
                "argv": argv,
                "cwd": clone.path / cwd,
                "env": {name: env[name] for name in env if env[name] is not None},
                "stdin": stdin,
                "keys": keys,
                "timeout": timeout,
                "mock": mock,
                "script": script,
                "side_reply": side_reply,
                "folders": [world, scratch],
                "unprivileged": unprivileged and os.geteuid() == 0,
            }
        )
    run = Run(argv, seen["returncode"], seen["stdout"], seen["stderr"])
    run.steps, run.requests = seen["steps"], seen["requests"]
    assert not seen["timed_out"], f"{argv} timed out:\n{run.output}"
    assert "Traceback (most recent call last)" not in run.stderr, run.stderr
    assert code in (None, run.returncode), f"{argv}: {run.returncode}\n{run.output}"
    return run


def _in_namespace(spec):
    unshare = ["unshare", "--net", "--pid", "--fork", "--kill-child", "--mount-proc"]
    if os.geteuid() != 0:
        unshare += ["--map-current-user", "--keep-caps"]
    done = subprocess.run(
        [*unshare, sys.executable, "-m", "tests.claude.inside"],
        cwd=ROOT,
        env={"PATH": "/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin", "LANG": "C.UTF-8"},
        input=json.dumps(spec, default=str),
        capture_output=True,
        text=True,
        timeout=spec["timeout"] + 30,
    )
    assert done.returncode == 0, f"could not run inside a namespace:\n{done.stderr}"
    return json.loads(done.stdout)


def _skip_first_run_dialogs(clone):
    config = clone.machine.home / ".claude.json"
    settled = {
        "hasCompletedOnboarding": True,
        "customApiKeyResponses": {"approved": [DUMMY_KEY[-20:]], "rejected": []},
        "projects": {str(clone.path): {"hasTrustDialogAccepted": True}},
    }
    config.write_text(
        json.dumps(
            (json.loads(config.read_text()) if config.exists() else {}) | settled
        )
    )
