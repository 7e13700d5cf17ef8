"""What the user's own OpenCode would have on top of its global config."""

import functools
import json
import os
import re

from gates.clients.headless import merged, only
from gates.clients.hook_entries import Settings, parse_leniently
from gates.clients.project import Project, ReadText
from gates.system.processes import project_environment

INLINE_CONFIG = "OPENCODE_CONFIG_CONTENT"
_PATH_VARIABLES = ("OPENCODE_CONFIG", "OPENCODE_CONFIG_DIR")
_CONFIGS = ("opencode.json", "opencode.jsonc")
_ROUTE = ("provider", "model", "small_model", "enabled_providers", "disabled_providers")
_FILE_REFERENCE = re.compile(r"\{file:([^}]+)\}")


def _config_paths(project: Project) -> list[str]:
    """Weakest first. It looks from its folder up to the top of the project."""
    folders = [each for each in project.folders_upwards() if project.holds(each)]
    folders = folders or [project.session.folder]
    places = [*reversed(folders), *(f"{folder}/.opencode" for folder in folders)]
    return [os.path.join(place, name) for place in places for name in _CONFIGS]


def _route_in(path: str, read: ReadText) -> Settings:
    """With the files that it refers to, which a scratch checkout lacks or alters."""

    def content(reference: re.Match[str]) -> str:
        file = os.path.join(os.path.dirname(path), os.path.expanduser(reference[1]))
        return json.dumps(read(file).strip())[1:-1]

    route = only(parse_leniently(read(path), comments=True), _ROUTE)
    text = json.dumps(route, ensure_ascii=False)
    return parse_leniently(_FILE_REFERENCE.sub(content, text))


def reviewers_environment(project: Project) -> dict[str, str]:
    """A relative path in it means the session's folder, not the scratch checkout."""
    env = project_environment()
    for name in filter(env.get, _PATH_VARIABLES):
        env[name] = os.path.join(project.session.folder, env[name])
    return env


def route_of(project: Project, env: dict[str, str]) -> Settings:
    paths = _config_paths(project)
    if chosen := env.get("OPENCODE_CONFIG"):
        paths.insert(0, chosen)
    inline = parse_leniently(env.get(INLINE_CONFIG), comments=True)

    def route_from(read: ReadText) -> Settings:
        layers = [_route_in(path, read) for path in paths]
        return functools.reduce(merged, [*layers, inline])

    return project.unedited_route(route_from)
