"""The settings that say how the calling Claude Code reaches its model."""

import functools
import os
import shlex

from gates.clients.claude import LOCAL, SHARED, settings_file
from gates.clients.headless import Project, merged, only
from gates.clients.hook_entries import Settings
from gates.clients.session import Session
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


def _sources(session: Session) -> list[str]:
    if "--restricted" in session.words:
        return []
    chosen = session.option("--setting-sources")
    if chosen is None:
        return ["user", "project", "local"]
    return [source.strip() for source in chosen.split(",")]


def _files(project: Project) -> list[str]:
    """Weakest first. In a subfolder, only the top's local settings count too."""
    repo, folder = project.repo, project.session.folder
    local_folders = [folder]
    if project.holds(folder):
        local_folders += [settings_file.main_checkout(repo), repo.top]
    files = [
        ("user", settings_file.user_file()),
        ("project", os.path.join(folder, SHARED)),
        *(("local", os.path.join(each, LOCAL)) for each in local_folders),
    ]
    chosen = _sources(project.session)
    return [path for source, path in files if source in chosen]


def _from_the_command_line(session: Session) -> Settings:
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
    return settings_file.loaded_from(path)


def route_of(project: Project) -> Settings:
    session = project.session
    layers = [settings_file.loaded(project.settings_text(p)) for p in _files(project)]
    layers.append(_from_the_command_line(session))
    route = only(functools.reduce(merged, layers), _ROUTE)
    for key, helper in only(route, _HELPERS).items():
        # A relative path means the session's folder, not the scratch checkout.
        route[key] = f"cd {shlex.quote(session.folder)} || exit; {helper}"
    return route
