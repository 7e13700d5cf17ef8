"""A reviewer as `gemini -p`, started in an empty folder with settings of our own."""

import functools
import json
import os
import re
from pathlib import Path
from typing import NamedTuple

from gates.clients.gemini import CLIENT, SETTINGS
from gates.clients.gemini.settings import home
from gates.clients.headless import (
    failure,
    make_inert,
    merged,
    only,
    total,
    where_it_is,
)
from gates.clients.hook_entries import Settings, parse_leniently, table_in
from gates.clients.installing import text_at
from gates.clients.project import Project, ReadText
from gates.review.asking import Ask, Question, Reply, run_reviewer
from gates.system.processes import Finished, project_environment
from gates.system.temporary import private_folder
from gates.trust.record import Usage

_COMMAND = "gemini -o json -e none --allowed-mcp-server-names none"
_READ_ONLY = """\
[[rule]]
toolName = "*"
decision = "deny"
priority = 900

[[rule]]
toolName = ["read_file", "grep_search", "glob", "list_directory"]
decision = "allow"
priority = 950
"""
_ENV_FILES = (".gemini/.env", ".env")
_ROUTE_VARIABLE = re.compile(r"(?i)\b(?:GEMINI_|GOOGLE_|CODE_ASSIST_|HTTPS?_PROXY).*\S")
_NO_LOGIN = 41  # Gemini's exit code


class _Route(NamedTuple):
    """What the user's own Gemini would take from the project to reach a model."""

    settings: Settings
    env_file: str
    context_files: list[str]  # the names that it loads as instructions


def _env_file(project: Project, read: ReadText) -> str:
    """Gemini loads the first that it finds, from its folder up and then at home."""
    folders = [*project.folders_upwards(), home()]
    paths = [os.path.join(folder, name) for folder in folders for name in _ENV_FILES]
    return next(filter(None, map(read, paths)), "")


def _route(project: Project, read: ReadText) -> _Route:
    own_path = os.path.join(project.session.folder, SETTINGS)
    own = parse_leniently(read(own_path), comments=True)
    settings = only(own, ("model", "modelConfigs"))
    settings["security"] = only(table_in(own, "security"), ("auth",))
    users = parse_leniently(text_at(os.path.join(home(), SETTINGS)), comments=True)
    names = table_in(users, "context").get("fileName", [])
    listed = names if isinstance(names, list) else [names]
    return _Route(settings, _env_file(project, read), ["GEMINI.md", *map(str, listed)])


def _furnish(folder: Path, route: _Route, question: Question) -> None:
    ours = {
        "hooksConfig": {"enabled": False},
        "skills": {"enabled": False},
        "model": {"maxSessionTurns": question.spec.turns},
        "general": {"maxAttempts": 3},
        # Not on the command line, where a comma would split the path.
        "context": {"includeDirectories": [question.checkout]},
        "tools": {"discoveryCommand": ""},
    }
    obeyed = (*route.context_files, ".gemini", ".geminiignore")
    notes = make_inert(question.checkout, obeyed) + where_it_is(question.checkout)
    files = {
        SETTINGS: json.dumps(merged(route.settings, ours)),
        # Also when empty, or Gemini would go on to load anyone's /tmp/.env.
        ".gemini/.env": route.env_file,
        "read-only.toml": _READ_ONLY,
        # On standard input, Gemini would alter the diff and attach each `@file` in it.
        "role.md": f"{question.spec.role}\n\n{question.prompt}{notes}",
    }
    (folder / ".gemini").mkdir()
    for name, text in files.items():
        (folder / name).write_text(text, "utf-8", errors="replace")


def _last_object(output: bytes) -> Settings:
    """Warnings may come before it."""
    text = "\n" + output.decode(errors="replace")
    return parse_leniently("{" + text.rpartition("\n{")[2])


def _reply(done: Finished) -> Reply:
    result = _last_object(done.stdout)
    if done.code or "response" not in result:
        error = table_in(result or _last_object(done.stderr), "error")
        status = 401 if done.code == _NO_LOGIN else error.get("code")
        complaint = str(error.get("message", ""))
        raise failure(done, CLIENT.title, "gemini, then /auth", complaint, status)
    models = table_in(table_in(result, "stats"), "models")
    tokens = [table_in(model, "tokens") for model in models.values()]
    usage = Usage(
        total(tokens, "prompt"),
        total(tokens, "candidates") + total(tokens, "thoughts"),
        milliseconds=round(done.seconds * 1000),
    )
    main = [name for name in models if "main" in table_in(models[name], "roles")]
    return Reply(str(result["response"]), usage, ", ".join(main) or None)


def _ask(top: str, route: _Route, question: Question) -> Reply:
    with private_folder(outside=top) as folder:
        _furnish(Path(folder), route, question)
        argv = [
            *_COMMAND.split(),
            f"--policy={folder}/read-only.toml",
            "--prompt=Review the change in the packet, and answer with your report.",
        ]
        if question.spec.model:
            argv.append(f"--model={question.spec.model}")
        env = project_environment() | {
            "GEMINI_SYSTEM_MD": f"{folder}/role.md",
            "GEMINI_CLI_TRUST_WORKSPACE": "true",  # our folder, for its settings
        }
        return _reply(run_reviewer(argv, question._replace(checkout=folder), "", env))


def _what_matters(route: _Route) -> object:
    """A `.env` also holds the project's own variables."""
    return route.settings, _ROUTE_VARIABLE.findall(route.env_file)


def runner(project: Project) -> Ask:
    route = project.unedited_route(functools.partial(_route, project), _what_matters)
    return functools.partial(_ask, project.repo.top, route)
