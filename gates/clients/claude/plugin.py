"""The plugin's reviewers are named `gates:NAME`. Reviews know them as NAME."""

import os

from gates.clients.calls import Answer
from gates.clients.claude.reviews import events
from gates.clients.client import Payload
from gates.repo.discovery import find_project

PREFIX = "gates:"


def _bare(name: str) -> str:
    return name[len(PREFIX) :] if name.lower().startswith(PREFIX) else name


def _spawned(payload: Payload) -> str:
    arguments = payload.get("tool_input")
    name = arguments.get("subagent_type") if isinstance(arguments, dict) else None
    return name if isinstance(name, str) else ""


def with_bare_names(payload: Payload) -> Payload:
    bare = dict(payload)
    if isinstance(payload.get("agent_type"), str):
        bare["agent_type"] = _bare(payload["agent_type"])
    if spawned := _spawned(payload):
        bare["tool_input"] = payload["tool_input"] | {"subagent_type": _bare(spawned)}
    return bare


def _is_the_projects(name: str, cwd: str) -> bool:
    """Whether the plugin's definition is the one that the project trusts."""
    from gates.clients.claude.agents.files import as_text, in_work_tree, named
    from gates.clients.shipped import FOLDER, FOLDER_IN_PLUGIN

    project = find_project(cwd)
    root = os.environ.get("CLAUDE_PLUGIN_ROOT")
    shipped = FOLDER.joinpath(root, FOLDER_IN_PLUGIN) if root else FOLDER
    path = shipped / "agents" / f"{name}.md"
    if not project or not path.is_file():
        return False
    projects = [as_text(file.data) for file in named(in_work_tree(project[0]), name)]
    return projects == [as_text(path.read_bytes())]


def handle(payload: Payload) -> Answer | None:
    """Passes a review's event on. A spawn of the plugin's reviewer runs the project's.

    Where the two are the same it stays the plugin's, which a session can spawn right
    after `gates init`, before it has loaded the project's.
    """
    answer = events.handle(with_bare_names(payload))
    spawned = _spawned(payload)
    if isinstance(answer, dict) and spawned != _bare(spawned):
        call = answer.get("hookSpecificOutput", {}).get("updatedInput")
        if call and _is_the_projects(call["subagent_type"], payload["cwd"]):
            call["subagent_type"] = PREFIX + call["subagent_type"]
    return answer
