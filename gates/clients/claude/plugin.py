"""The plugin's reviewers are named `gates:NAME`. Reviews know them as NAME."""

import contextlib
import os

from gates.clients import twins
from gates.clients.calls import Answer
from gates.clients.claude import PLUGIN_ROOT
from gates.clients.claude.reviews import events
from gates.clients.claude.roles import letters
from gates.clients.client import Payload
from gates.repo.discovery import find_project
from gates.system.files import read_text, write_atomically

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


def _root_file(payload: Payload) -> str | None:
    project = find_project(payload["cwd"])
    if not project or not os.path.isdir(os.path.join(project[0], ".gates")):
        return None
    name = f"plugin-{letters(payload.get('session_id'))[:64]}"
    return os.path.join(twins.folder(project[1]), name)


def note_that_it_is_loaded(payload: Payload) -> None:
    """For the bridge in the settings, which may be the one that acts on a spawn."""
    path = _root_file(payload)
    with contextlib.suppress(OSError):
        if path:
            write_atomically(path, os.fsencode(os.environ[PLUGIN_ROOT]))


def _root(payload: Payload) -> str:
    """The plugin's folder, if this session has loaded it."""
    path = _root_file(payload)
    if PLUGIN_ROOT in os.environ or not path or not os.path.isfile(path):
        return os.environ.get(PLUGIN_ROOT, "")
    return read_text(path)


def _serves_the_projects(name: str, payload: Payload) -> bool:
    """Whether a loaded plugin has the very definition that the project trusts."""
    root, project = _root(payload), find_project(payload["cwd"])
    if not root or not project:
        return False
    from gates.clients.claude.agents.files import Disk, as_text, in_work_tree, named
    from gates.clients.shipped import FOLDER_IN_PLUGIN

    served = Disk(root).read(f"{FOLDER_IN_PLUGIN}/agents/{name}.md")
    projects = [as_text(file.data) for file in named(in_work_tree(project[0]), name)]
    return served is not None and projects == [as_text(served)]


def handle(payload: Payload) -> Answer | None:
    """Passes a review's event on. By either name, a spawn runs the project's reviewer.

    Where the plugin's is the same, that one is spawned: right after `gates init`, a
    session has not loaded the project's yet.
    """
    answer = events.handle(with_bare_names(payload))
    if isinstance(answer, dict):
        call = answer.get("hookSpecificOutput", {}).get("updatedInput")
        if call and _serves_the_projects(call["subagent_type"], payload):
            call["subagent_type"] = PREFIX + call["subagent_type"]
    return answer
