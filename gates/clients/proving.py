"""Doctor's proof of a bridge: a sample call, and the traces of real ones."""

import json
import os
import time
from collections.abc import Iterator, Mapping, Sequence

from gates.clients.bridge import SAMPLE_SESSION, heartbeat_path
from gates.clients.registry import CLIENTS
from gates.hooks.checks import Check
from gates.repo.git import Repo
from gates.system import events, programs
from gates.system.text import count

_SAMPLE = "git commit --no-verify"
REFUSED = f"refused a sample `{_SAMPLE}`"
_SECONDS = 30
_DAY = 86400


def sample_failure(
    repo: Repo, client: str, argv: Sequence[str], env: Mapping[str, str]
) -> str:
    """What went wrong when `argv` got a call that it must refuse. Empty if nothing."""
    from gates.clients.calls import calls_of  # It loads the guard; init needs none.

    calls = calls_of(client)
    payload = {
        "session_id": SAMPLE_SESSION,
        "cwd": repo.top,
        "hook_event_name": calls.tool_event,
        "tool_name": calls.shell_tools[0],
        "tool_input": {"command": _SAMPLE},
    }
    stdin = json.dumps(payload).encode()
    code, output = programs.run(argv, repo.top, env, stdin, _SECONDS)
    if code == calls.refusal_code and "[no-verify]" in output:
        return ""
    last_line = output.rpartition("\n")[2] or "no output"
    return f"let a sample through (exit {code}: {last_line})"


def _ago(seconds: float) -> str:
    for size, unit in ((_DAY, "day"), (3600, "hour"), (60, "minute")):
        if seconds >= size:
            return f"{count(int(seconds // size), unit)} ago"
    return f"{count(max(0, int(seconds)), 'second')} ago"


def last_real_call(repo: Repo, client: str, first: str = "") -> Check:
    """Only a real call shows that the client trusts the hook. `first` says how."""
    name, title = "last real call", CLIENTS[client].title
    try:
        last = os.path.getmtime(heartbeat_path(repo.common_dir, client))
    except FileNotFoundError:
        detail = f"{title} has not called the bridge in this clone yet"
        fix = f"{first}\nStart {title} here and let it run a command, then ask again."
        return Check(name, "warn", detail, fix.strip())
    return Check(name, "ok", f"{_ago(time.time() - last)}, by {title}")


def recent_crashes(repo: Repo) -> Iterator[Check]:
    yesterday = events.timestamp(time.time() - _DAY)
    every = events.read(repo.common_dir, "crash")
    crashes = [crash for crash in every if str(crash.get("time")) > yesterday]
    if crashes:
        detail = (
            f"{count(len(crashes), 'call')} went unchecked in the last day; "
            f"the last had {crashes[-1].get('error')}"
        )
        log = events.state_path(repo.common_dir, "events.jsonl")
        fix = f"Please report it, with the crash lines of {log}"
        yield Check("bridge crashes", "warn", detail, fix)
