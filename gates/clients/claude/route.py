"""The settings that say how the calling Claude Code reaches its model."""

import functools
import os
import re
import shlex

from gates.clients.claude import LOCAL, SHARED, settings_file
from gates.clients.headless import merged, only
from gates.clients.hook_entries import Settings, table_in
from gates.clients.project import Project, ReadText, edits_the_route
from gates.clients.session import CallingSession
from gates.review.asking import Failure, NoReply
from gates.system.text import plain

_HELPERS = (
    "apiKeyHelper",
    "awsAuthRefresh",
    "awsCredentialExport",
    "gcpAuthRefresh",
    "otelHeadersHelper",
    "proxyAuthHelper",
)
_ROUTE = (
    *_HELPERS,
    "env",
    "model",
    "modelOverrides",
    "availableModels",
    "fallbackModel",
    "forceLoginMethod",
    "forceLoginOrgUUID",
)
_ROUTE_VARIABLE = re.compile(
    r"(?i)ANTHROPIC_|CLAUDE_CODE_(USE|SKIP|CLIENT|OAUTH)_|AWS_|AZURE_|GOOGLE_|CLOUD_ML_"
    r"|VERTEX_|\w+_PROXY"
)


def _sources(session: CallingSession) -> list[str]:
    if "--restricted" in session.words:
        return []
    chosen = session.option("--setting-sources")
    if chosen is None:
        return ["user", "project", "local"]
    return [source.strip() for source in chosen.split(",")]


def _is_loaded_from_above(project: Project, folder: str) -> bool:
    """Older clients load no local settings from there. A session's shell shows it."""
    env = settings_file.loaded_from(os.path.join(folder, LOCAL)).get("env")
    if not (env and project.session.is_running):
        return True
    return any(os.environ.get(name) == value for name, value in env.items())


def _files(project: Project) -> list[str]:
    """Weakest first. In a subfolder, only the top's local settings count too."""
    repo, folder = project.repo, project.session.folder
    local_folders = [folder]
    if project.holds(folder):
        for above in (settings_file.main_checkout(repo), repo.top):
            if above == folder or _is_loaded_from_above(project, above):
                local_folders.append(above)
    files = [
        ("user", settings_file.user_file()),
        ("project", os.path.join(folder, SHARED)),
        *(("local", os.path.join(each, LOCAL)) for each in local_folders),
    ]
    chosen = _sources(project.session)
    return [path for source, path in files if source in chosen]


def _from_the_command_line(session: CallingSession, read: ReadText) -> Settings:
    given = session.option("--settings") or "{}"
    if given.lstrip().startswith("{"):
        return settings_file.loaded(given)
    path = os.path.join(session.folder, given)
    if not os.path.isfile(path):
        raise NoReply(
            Failure.OTHER,
            f"This session's settings came from {plain(path)}, which cannot be read "
            "now. So gates cannot tell which server its reviewers should use.",
        )
    return settings_file.loaded(read(path))


def _route(project: Project, read: ReadText) -> Settings:
    layers = [settings_file.loaded(read(path)) for path in _files(project)]
    layers.append(_from_the_command_line(project.session, read))
    return only(functools.reduce(merged, layers), _ROUTE)


def _what_matters(route: Settings) -> Settings:
    """`env` also holds variables for the project's own tools."""
    env = table_in(route, "env")
    return route | {"env": only(env, list(filter(_ROUTE_VARIABLE.match, env)))}


def _require_unedited_scripts(project: Project, helper: str) -> None:
    for word in re.findall(r"[\w./-]+", helper):
        if name := project.edited_name(os.path.join(project.session.folder, word)):
            raise edits_the_route([name])


def route_of(project: Project) -> Settings:
    route = project.unedited_route(functools.partial(_route, project), _what_matters)
    for key, helper in only(route, _HELPERS).items():
        _require_unedited_scripts(project, str(helper))
        # A relative path means the session's folder, not the scratch checkout.
        route[key] = f"cd {shlex.quote(project.session.folder)} || exit; {helper}"
    return route
