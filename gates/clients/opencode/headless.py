"""A reviewer as `opencode run`.

The user's own config and plugins stay on, since a plugin may be how they log in.
"""

import functools
import json

from gates.clients.headless import (
    failure,
    json_lines,
    make_inert,
    merged,
    total,
)
from gates.clients.hook_entries import Settings, table_in
from gates.clients.opencode import CLIENT, SESSIONS_MODEL
from gates.clients.opencode.route import INLINE_CONFIG, reviewers_environment, route_of
from gates.clients.project import Project
from gates.review.asking import Ask, Question, Reply, run_reviewer
from gates.system.processes import Finished
from gates.trust.record import Usage

_COMMAND = "opencode run --agent gates-reviewer --format json --title review"
_SWITCHES = (
    "OPENCODE_DISABLE_PROJECT_CONFIG",
    "OPENCODE_DISABLE_CLAUDE_CODE",
    "OPENCODE_DISABLE_EXTERNAL_SKILLS",
    "OPENCODE_DISABLE_LSP_DOWNLOAD",
)
# Despite the switches, OpenCode loads these from a folder in which a file is read.
_OBEYED = ("AGENTS.md", "CLAUDE.md", "CONTEXT.md", ".opencode")
_MOST_STARTS = 4
_PERMISSIONS = {"*": "deny", "read": "allow", "grep": "allow", "glob": "allow"}


def _usage(steps: list[Settings], seconds: float) -> Usage:
    tokens = [table_in(step, "tokens") for step in steps]
    cached = [table_in(each, "cache") for each in tokens]
    given = total(tokens, "input") + total(cached, "read") + total(cached, "write")
    produced = total(tokens, "output") + total(tokens, "reasoning")
    dollars = sum(step.get("cost", 0) for step in steps)  # 0 if it knows no price
    return Usage(given, produced, round(dollars * 1e6) or None, round(seconds * 1000))


def _reply(done: Finished) -> Reply:
    events = list(json_lines(done.stdout))
    last = {event.get("type"): event for event in events}
    if done.code or "error" in last or "text" not in last:
        error = table_in(table_in(last.get("error", {}), "error"), "data")
        complaint, status = str(error.get("message", "")), error.get("statusCode")
        raise failure(done, CLIENT.title, "opencode auth login", complaint, status)
    steps = [table_in(e, "part") for e in events if e.get("type") == "step_finish"]
    text = table_in(last["text"], "part").get("text", "")
    return Reply(str(text), _usage(steps, done.seconds))


def _lost_the_race_to_start(done: Finished) -> bool:
    """Started side by side, each tries to set up or migrate the one database."""
    complaints = (b"Failed query", b"database is locked")
    return not done.stdout.strip() and any(text in done.stderr for text in complaints)


def _ask(route: Settings, users_env: dict[str, str], question: Question) -> Reply:
    spec = question.spec
    agent = {
        "mode": "primary",
        "prompt": spec.role,
        "steps": spec.turns,
        "permission": _PERMISSIONS,
    }
    ours = {"agent": {"gates-reviewer": agent}, "share": "disabled", "lsp": False}
    env = users_env | dict.fromkeys(_SWITCHES, "1")
    env[INLINE_CONFIG] = json.dumps(merged(route, ours))
    env["PWD"] = question.checkout  # OpenCode trusts this over its real folder.
    argv = _COMMAND.split()
    model = spec.model
    if not spec.model_from_policy:
        model = env.get(SESSIONS_MODEL, model)
    if model:
        argv.append(f"--model={model}")
    prompt = question.prompt + make_inert(question.checkout, _OBEYED)
    for _ in range(_MOST_STARTS):
        done = run_reviewer(argv, question, prompt, env)
        if not _lost_the_race_to_start(done):
            break
    return _reply(done)._replace(model=model)


def runner(project: Project) -> Ask:
    env = reviewers_environment(project)
    return functools.partial(_ask, route_of(project, env), env)
