"""Doctor's questions about the bridge: would Claude Code run it, and does the registered command answer?"""

import json
import os
import time
from collections.abc import Iterator

from gates.clients.bridge import SAMPLE_SESSION, heartbeat_path
from gates.clients.claude import settings_file
from gates.clients.claude.checks import claude_settings
from gates.clients.claude.install import key_rules
from gates.clients.claude.models import FORCE, PARENTS, forced_model
from gates.clients.claude.settings_file import LOCAL, SHARED, Settings
from gates.hooks.checks import Check, run_init, wants_claude
from gates.repo.git import Repo
from gates.setup.doctor import programs
from gates.system import events
from gates.system.invocation import gates_command
from gates.system.text import count

_SAMPLE = "git commit --no-verify"


def _fires(repo: Repo, command: str, exec_form: bool, path: str) -> Check:
    payload = {
        "session_id": SAMPLE_SESSION,
        "cwd": repo.top,
        "hook_event_name": "PreToolUse",
        "tool_name": "Bash",
    }
    stdin = json.dumps({**payload, "tool_input": {"command": _SAMPLE}}).encode()
    argv = (
        [command.replace("${CLAUDE_PROJECT_DIR}", repo.top)]
        if exec_form
        else ["sh", "-c", command]
    )
    code, output = programs.run(
        argv, repo.top, {"CLAUDE_PROJECT_DIR": repo.top}, stdin, 30
    )
    if code == 2 and "[no-verify]" in output:
        return Check("bridge", "ok", f"{command} refused a sample `{_SAMPLE}`")
    fix = f"Run: {gates_command()} init"
    if path == os.path.join(repo.top, SHARED) and command != settings_file.anywhere(
        "gates-bridge"
    ):
        fix += " --shared"
    elif path not in (
        os.path.join(repo.top, LOCAL),
        os.path.join(repo.top, SHARED),
    ):  # init does not edit that file.
        fix = f"Remove its entries from {path}.\n{fix}"
    said = output.splitlines()[-1] if output else "no output"
    return Check(
        "bridge", "fail", f"{command} let a sample through (exit {code}: {said})", fix
    )


def _ago(seconds: float) -> str:
    size, unit = next(
        (
            pair
            for pair in ((86400, "day"), (3600, "hour"), (60, "minute"))
            if seconds >= pair[0]
        ),
        (1, "second"),
    )
    return f"{count(max(0, int(seconds // size)), unit)} ago"


def _real_calls(repo: Repo) -> Iterator[Check]:
    try:
        last = os.path.getmtime(heartbeat_path(repo.common_dir))
        yield Check("last real call", "ok", _ago(time.time() - last))
    except FileNotFoundError:
        fix = "Start Claude Code here and let it run a command, then ask again."
        yield Check(
            "last real call",
            "warn",
            "Claude Code has not called the bridge in this clone yet",
            fix,
        )
    yesterday = time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(time.time() - 86400))
    if crashes := [
        entry
        for entry in events.read(repo.common_dir, "crash")
        if str(entry.get("time")) > yesterday
    ]:
        detail = f"{count(len(crashes), 'call')} went unchecked in the last day; the last had {crashes[-1].get('error')}"
        log = events.state_path(repo.common_dir, "events.jsonl")
        yield Check(
            "bridge crashes",
            "warn",
            detail,
            f"Please report it, with the crash lines of {log}",
        )


def _forced_model(files: dict[str, Settings]) -> Iterator[Check]:
    env, place = dict(os.environ), "the environment"
    for path, settings in files.items():
        values = settings.get("env", {})
        env |= {name: str(value) for name, value in values.items()}
        place = path if FORCE in values else place
    if model := forced_model(env):
        detail = f"every reviewer runs on {'the model of the session' if model == PARENTS else model}, not on its own"
        yield Check("model", "warn", detail, f"Remove {FORCE} from {place}.")


def _keys_are_denied(files: dict[str, Settings]) -> bool:
    denied = [
        rule
        for settings in files.values()
        for rule in settings.get("permissions", {}).get("deny", ())
    ]
    return all(rule in denied for rule in key_rules())


def checks(repo: Repo) -> Iterator[Check]:
    faults, files = claude_settings(repo)
    commands = {
        (entry.hook["command"], "args" in entry.hook): path
        for path, settings in files.items()
        for entry in settings_file.registrations(settings)
    }
    if not commands and not wants_claude(repo):
        yield Check("bridge", "ok", "left out by --no-claude")
        return
    yield from faults
    yield from _forced_model(files)
    if not commands:
        if not faults:
            fix = f"{run_init(repo)}\nIf you do not use Claude Code, add --no-claude."
            yield Check(
                "bridge", "fail", "not registered in Claude Code's settings", fix
            )
        return
    yield from (
        _fires(repo, command, exec_form, path)
        for (command, exec_form), path in commands.items()
    )
    init = f"Run: {gates_command()} init"
    if len(commands) > 1:
        fix = "Keep the entries of one settings file, and remove the others."
        yield Check(
            "bridge",
            "warn",
            "registered under different commands, so it runs twice for each event",
            fix,
        )
    if set(commands.values()) == {os.path.join(repo.top, SHARED)}:
        yield Check(
            "bridge",
            "warn",
            f"only in {SHARED}, which a session started in a subfolder does not load",
            init,
        )
    if not _keys_are_denied(files):
        yield Check(
            "Claude settings",
            "warn",
            "no deny rule keeps the agent's tools from your keys",
            init,
        )
    yield from _real_calls(repo)
