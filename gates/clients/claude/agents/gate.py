"""The agents gate: panel reviewers exist and are read-only, and Claude Code loads every definition."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

from gates.change.change import staged_change
from gates.clients.claude.agents import rules
from gates.clients.claude.agents.files import (
    FOLDER,
    PLUGIN,
    PROJECT,
    AgentFile,
    Disk,
    Tree,
    is_markdown,
    named,
    of_user,
)
from gates.clients.claude.agents.rules import ERROR, WARNING, Finding
from gates.repo.git import Repo
from gates.system.text import count
from gates.trust.policy import DEFAULT_PANEL, POLICY_PATH, parse_policy

PLUGIN_MANIFEST = ".claude-plugin/plugin.json"
INSTRUCTIONS = ("CLAUDE.md", ".claude/CLAUDE.md", "AGENTS.md")

Folders = Mapping[
    str, Sequence[AgentFile]
]  # Names must be unique within a folder. FOLDER is always among them.


def folder_of(source: Tree | Disk, path: str) -> tuple[str, str] | None:
    """The agents folder that holds `path`, and its scope: a project's, a subfolder's or a plugin's."""
    for folder in re.finditer(r"(?<![^/])agents(?=/|$)", path):
        parent = path[: folder.start()]
        if f"/{parent}".endswith("/.claude/"):
            return f"{parent}agents", PROJECT
        if source.read(parent + PLUGIN_MANIFEST) is not None:
            return f"{parent}agents", PLUGIN
    return None


def folders_with(
    source: Tree | Disk, paths: Iterable[str]
) -> dict[str, list[AgentFile]]:
    places = {
        (FOLDER, PROJECT),
        *filter(None, (folder_of(source, path) for path in paths)),
    }
    return {folder: source.agents(folder, scope) for folder, scope in sorted(places)}


def panel_of(source: Tree | Disk, files: Sequence[AgentFile]) -> list[str]:
    """The reviewers that need a definition. With no policy, those of the default panel that have one."""
    data = source.read(POLICY_PATH)
    if data is None:
        return [name for name in DEFAULT_PANEL if named(files, name)]
    policy = parse_policy(data)
    return [name for name in policy.panel if name not in policy.reviewer_commands]


def by_name(files: Iterable[AgentFile]) -> dict[str, list[AgentFile]]:
    found: dict[str, list[AgentFile]] = {}
    for file in files:
        if file.definition:
            found.setdefault(file.definition.name, []).append(file)
    return found


def _file_findings(
    files: Sequence[AgentFile], chosen: Collection[str], panel: Sequence[str]
) -> Iterator[Finding]:
    from gates.clients.claude.agents.advice import file_warnings

    for name, same in by_name(files).items():
        yield from (
            finding
            for finding in rules.duplicate_errors(name, same)
            if finding.path in chosen
        )
    for file in (file for file in files if file.path in chosen):
        on_panel = (
            file.scope != PLUGIN
            and file.definition is not None
            and file.definition.name in panel
        )
        yield from rules.load_errors(file)
        if on_panel and file.definition:
            yield from rules.definition_errors(file.path, file.definition)
        yield from file_warnings(file, on_panel)


def _project_warnings(
    source: Tree | Disk, folders: Folders, chosen: Collection[str]
) -> Iterator[Finding]:
    from gates.clients.claude.agents.advice import mention_warnings

    users = by_name(of_user())
    for name, (file, *_) in by_name(folders[FOLDER]).items():
        if name in users and file.path in chosen:
            yield Finding(
                file.path,
                1,
                WARNING,
                "shadows-user",
                f"In this project it hides {users[name][0].path}.",
            )
    known = {*users, *by_name(file for files in folders.values() for file in files)}
    for path in INSTRUCTIONS:
        yield from mention_warnings(path, source.read(path) or b"", known)


def lint(
    source: Tree | Disk,
    folders: Folders,
    chosen: Collection[str],
    whole_panel: bool = True,
) -> list[Finding]:
    """Findings on the `chosen` files and, with `whole_panel`, on the panel and the project. Errors come first."""
    panel = panel_of(source, folders[FOLDER])
    found = [
        finding
        for files in folders.values()
        for finding in _file_findings(files, chosen, panel)
    ]
    if whole_panel:
        found += [
            finding
            for name in panel
            for finding in rules.reviewer_findings(name, folders[FOLDER])
        ]
        found += _project_warnings(source, folders, chosen)
    return sorted(set(found), key=lambda finding: (finding.level, finding))


def lint_staged(
    repo: Repo, amend: bool = False, also: Sequence[str] = ()
) -> list[Finding]:
    """Reads the index. Nothing, unless an agent file or the policy changed or is among `also`."""
    change = staged_change(repo, amend)
    after = Tree(repo, change.after)
    # Compared by content as well, since a link can put a definition at any path.
    old, new = Tree(repo, change.before).markdown_ids(), after.markdown_ids()
    changed = (
        {path for path, _ in old.items() ^ new.items()}
        | {file.path for file in change.files}
        | {*also}
    )
    chosen = {
        path
        for path in changed
        if "agents/" in path and is_markdown(path) and folder_of(after, path)
    }
    return (
        lint(after, folders_with(after, chosen), chosen)
        if chosen or POLICY_PATH in changed
        else []
    )


def has_errors(findings: Iterable[Finding]) -> bool:
    return any(finding.level == ERROR for finding in findings)


def report(findings: Sequence[Finding]) -> str:
    errors = sum(finding.level == ERROR for finding in findings)
    totals = f"{count(errors, 'error')} and {count(len(findings) - errors, 'warning')} in agent definitions."
    return "\n".join([*map(str, findings), totals])


def refusal(findings: Sequence[Finding]) -> str:
    return f"{report(findings)}\nCommit blocked. Fix the errors, stage the files with `git add`, and commit again."
