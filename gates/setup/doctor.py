"""`gates doctor`: a gate that is not wired blocks nothing and nobody notices, so each one is made to fire."""

import contextlib
import json
import os
import re
import subprocess
import time
from collections.abc import Iterator, Mapping, Sequence

from gates.bridge import session_settings, session_wiring
from gates.bridge.main import SAMPLE_SESSION, heartbeat_path
from gates.bridge.session_config import CONFIG
from gates.bridge.session_wiring import Check, run_init
from gates.core import events
from gates.core.errors import Refused
from gates.core.invocation import gates_command
from gates.core.text import count
from gates.repo.git import Repo
from gates.repo.index import scratch_index, stage, staged_tree, store
from gates.review import processes
from gates.review.models import FORCE, PARENTS, forced_model
from gates.setup import githooks
from gates.setup.doctor_trust import trust_checks

_SAMPLE_FILE = ".reviews/doctor-sample"  # Not a record, so the commit gate refuses it under any policy.
_SAMPLE_COMMAND = "git commit --no-verify"
_TOOLS = (("git", ["git", "--version"], (2, 38)), ("OpenSSH", ["ssh", "-V"], (8, 9)))


def _run(
    repo: Repo, argv: Sequence[str], seconds: int, env: Mapping[str, str], stdin: bytes = b""
) -> tuple[int | None, str]:
    try:
        done = processes.run(argv, repo.top, seconds, stdin, {**processes.project_environment(), **env})
    except OSError as error:
        return 127, f"{argv[0]}: {error.strerror}"
    output = os.fsdecode(done.stdout + done.stderr).strip()
    return done.code, f"no answer in {seconds} seconds" if done.code is None else output


def _version(name: str, argv: Sequence[str], least: tuple[int, int]) -> Check:
    fix = f"Install {name} {least[0]}.{least[1]} or later."
    try:
        done = subprocess.run(argv, capture_output=True, text=True, errors="replace")
    except OSError:
        return Check(name, "warn", "not found", fix)
    found = re.search(r"(\d+)\.(\d+)[\w.]*", done.stdout + done.stderr)
    if found and (int(found[1]), int(found[2])) >= least:
        return Check(name, "ok", found[0])
    return Check(name, "warn", f"{found[0]} is too old" if found else "its version cannot be read", fix)


def _commit_gate_fires(repo: Repo, tool: githooks.Framework) -> Check:
    """Through the framework, on an index of our own. With --files it puts no unstaged work aside."""
    with scratch_index(repo) as index:
        repo.run("read-tree", staged_tree(repo), env={"GIT_INDEX_FILE": index})
        stage(repo, {_SAMPLE_FILE: store(repo, b"")}, index)
        argv = [*tool.argv, "run", "review-gate", "--files", CONFIG]
        code, output = _run(repo, argv, 600, {"GIT_INDEX_FILE": index, "GATES_BYPASS": ""})
    if code == 1 and _SAMPLE_FILE in output:
        return Check("commit gate", "ok", f"blocked a sample change, through {tool.name}")
    detail = "\n".join([f"did not block a sample change; {tool.name} said:", *output.splitlines()[-12:]])
    return Check("commit gate", "fail", detail, f"Check the gates entry in {CONFIG}.\n{run_init(repo)}")


def _git_side(repo: Repo) -> Iterator[Check]:
    config = session_wiring.hook_config(repo)
    yield from config
    yield from session_wiring.git_hooks(repo)
    yield from githooks.broken_scripts(repo)
    if "GATES_BYPASS" in os.environ:
        yield Check("environment", "fail", "GATES_BYPASS is set, so no local gate blocks", "Run: unset GATES_BYPASS")
    if all(check.status != "fail" for check in config):
        tool = githooks.framework(repo, session_wiring.saved_config(repo))
        yield _version(tool.name, [*tool.argv, "--version"], (3, 2) if tool.name == "pre-commit" else (0, 1))
        yield _commit_gate_fires(repo, tool)


def _bridge_fires(repo: Repo, command: str, exec_form: bool) -> Check:
    payload = {"session_id": SAMPLE_SESSION, "cwd": repo.top, "hook_event_name": "PreToolUse", "tool_name": "Bash"}
    stdin = json.dumps({**payload, "tool_input": {"command": _SAMPLE_COMMAND}}).encode()
    argv = [command.replace("${CLAUDE_PROJECT_DIR}", repo.top)] if exec_form else ["sh", "-c", command]
    code, output = _run(repo, argv, 30, {"CLAUDE_PROJECT_DIR": repo.top}, stdin)
    if code == 2 and "[no-verify]" in output:
        return Check("bridge", "ok", f"{command} refused a sample `{_SAMPLE_COMMAND}`")
    said = output.splitlines()[-1] if output else "no output"
    return Check(
        "bridge", "fail", f"{command} let a sample through (exit {code}: {said})", f"Run: {gates_command()} init"
    )


def _ago(seconds: float) -> str:
    size, unit = next(
        (pair for pair in ((86400, "day"), (3600, "hour"), (60, "minute")) if seconds >= pair[0]), (1, "second")
    )
    return f"{count(max(0, int(seconds // size)), unit)} ago"


def _real_calls(repo: Repo) -> Iterator[Check]:
    try:
        last = os.path.getmtime(heartbeat_path(repo.common_dir))
        yield Check("last real call", "ok", _ago(time.time() - last))
    except FileNotFoundError:
        fix = "Start Claude Code here and let it run a command, then ask again."
        yield Check("last real call", "warn", "Claude Code has not called the bridge in this clone yet", fix)
    yesterday = time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(time.time() - 86400))
    if crashes := [entry for entry in events.read(repo.common_dir, "crash") if str(entry.get("time")) > yesterday]:
        detail = (
            f"{count(len(crashes), 'call')} went unchecked in the last day; the last had {crashes[-1].get('error')}"
        )
        log = events.state_path(repo.common_dir, "events.jsonl")
        yield Check("bridge crashes", "warn", detail, f"Please report it, with the crash lines of {log}")


def _forced_model(repo: Repo) -> Iterator[Check]:
    env, place = dict(os.environ), "the environment"
    for path in session_settings.paths(repo):
        with contextlib.suppress(Refused):  # Claude Code drops that file, and another check says so.
            values = session_settings.load(path).get("env", {})
            env |= {name: str(value) for name, value in values.items()}
            place = path if FORCE in values else place
    if model := forced_model(env):
        detail = f"every reviewer runs on {'the model of the session' if model == PARENTS else model}, not on its own"
        yield Check("model", "warn", detail, f"Remove {FORCE} from {place}.")


def _claude_side(repo: Repo) -> Iterator[Check]:
    faults, found = session_wiring.claude_settings(repo)
    if not found and not session_wiring.wants_claude(repo):
        yield Check("bridge", "ok", "left out by --no-claude")
        return
    yield from faults
    yield from _forced_model(repo)
    if not found and not faults:
        fix = f"{run_init(repo)}\nIf you do not use Claude Code, add --no-claude."
        yield Check("bridge", "fail", "not registered in Claude Code's settings", fix)
    commands = dict.fromkeys((entry.hook["command"], "args" in entry.hook) for entry in found)
    yield from (_bridge_fires(repo, command, exec_form) for command, exec_form in commands)
    if len(commands) > 1:
        fix = "Keep the entries of one settings file, and remove the others."
        yield Check("bridge", "warn", "registered under different commands, so it runs twice for each event", fix)
    if found:
        yield from _real_calls(repo)


def examine(repo: Repo) -> Iterator[Check]:
    yield from (_version(*tool) for tool in _TOOLS)
    for name, part in (("policy", trust_checks), ("git hooks", _git_side), ("bridge", _claude_side)):
        try:
            yield from part(repo)
        except Refused as error:
            yield Check(name, "fail", str(error), "Mend that, then run doctor again.")
