"""A reviewer as `codex exec`, which reads through a sandboxed shell.

The user's config stays on, since it names the provider. What else it could bring is
switched off, and the run starts in an empty folder, so no project config loads.
"""

import functools
import json
import os
import shutil
from collections.abc import Iterable

from gates.clients.codex import CLIENT
from gates.clients.codex.route import Route, route_of
from gates.clients.headless import failure, json_lines, where_it_is
from gates.clients.hook_entries import Settings, table_in
from gates.clients.project import Project
from gates.review.asking import Ask, Failure, NoReply, Question, Reply, run_reviewer
from gates.system.temporary import private_folder
from gates.trust.record import Usage

_COMMAND = (
    "codex exec --json --ephemeral --skip-git-repo-check --ignore-rules "
    "--disable hooks --disable apps --disable plugins"
)
_OVERRIDES = (
    "approval_policy=never",
    "web_search=disabled",
    "agents.enabled=false",
    "project_doc_max_bytes=0",
    "skills.include_instructions=false",
    'developer_instructions=""',
    "notify=[]",
    "default_permissions=gates-reviewer",
)


def _toml(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def _table(keys: Iterable[str], value: str) -> str:
    return "{" + ",".join(f"{_toml(key)}={value}" for key in keys) + "}"


def _install_folder() -> str:
    """The sandbox runs each command through Codex's own binary, so it must be readable.

    From npm, that is in a package beside or under the one that is on PATH.
    """
    program = os.path.realpath(shutil.which("codex") or "codex")
    modules, scope, _ = program.partition("/node_modules/@openai/")
    return modules + scope if scope else program


def _argv(question: Question, folder: str, route: Route) -> list[str]:
    role = os.path.join(folder, "role.md")
    with open(role, "w", encoding="utf-8") as file:
        file.write(question.spec.role or "Review the change.")
    readable = (":minimal", question.checkout, folder, _install_folder())
    servers = table_in(route.config, "mcp_servers")
    overrides = [
        *_OVERRIDES,
        f"model_instructions_file={_toml(role)}",
        f"permissions.gates-reviewer.filesystem={_table(readable, _toml('read'))}",
        f"mcp_servers={_table(servers, '{enabled=false}')}",
    ]
    argv = [*_COMMAND.split(), *route.options]
    for override in overrides:
        argv += ["-c", override]
    if question.spec.model:
        argv.append(f"--model={question.spec.model}")
    return [*argv, "-"]


def _require_a_working_shell(items: list[Settings]) -> None:
    """If its sandbox cannot start, Codex still exits 0, having read nothing."""
    commands = [item for item in items if item.get("type") == "command_execution"]
    outputs = [str(command.get("aggregated_output")).strip() for command in commands]
    if outputs and all(
        text.startswith(("bwrap:", "sandbox-exec:")) for text in outputs
    ):
        complaint = " ".join(outputs[0][:300].split())
        raise NoReply(
            Failure.OTHER,
            f"Codex's sandbox did not start, so it could read no file: {complaint}. "
            "To look for the cause, run: codex doctor",
        )


def _ask(top: str, route: Route, question: Question) -> Reply:
    prompt = question.prompt + where_it_is(question.checkout)
    with private_folder(outside=top) as folder:
        argv = _argv(question, folder, route)
        done = run_reviewer(argv, question._replace(checkout=folder), prompt)
    events = list(json_lines(done.stdout))
    last = {event.get("type"): event for event in events}
    if done.code or "turn.completed" not in last:
        complaint = table_in(last.get("turn.failed", {}), "error").get("message", "")
        raise failure(done, CLIENT.title, "codex login", complaint)
    completed = [event for event in events if event.get("type") == "item.completed"]
    items = [table_in(event, "item") for event in completed]
    _require_a_working_shell(items)
    texts = [item.get("text") for item in items if item.get("type") == "agent_message"]
    tokens = table_in(last["turn.completed"], "usage")
    usage = Usage(
        tokens.get("input_tokens"),
        tokens.get("output_tokens"),
        milliseconds=round(done.seconds * 1000),
    )
    model = question.spec.model or route.config.get("model")
    return Reply(str(texts[-1]) if texts else "", usage, model)


def runner(project: Project) -> Ask:
    """A project's config cannot name a provider, so it is not read."""
    return functools.partial(_ask, project.repo.top, route_of(project.session.words))
