"""The agents gate: reviewers exist and are read-only, and every definition loads."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

from gates.change.change import Change
from gates.clients.claude.agents import rules
from gates.clients.claude.agents.advice import file_warnings, mention_warnings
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
from gates.clients.claude.agents.rules import ERROR, WARNING, Problem
from gates.repo.git import Repo
from gates.system.text import count
from gates.trust.policy import DEFAULT_PANEL, POLICY_PATH, parse_policy

_PLUGIN_MANIFEST = ".claude-plugin/plugin.json"
_INSTRUCTIONS = ("CLAUDE.md", ".claude/CLAUDE.md", "AGENTS.md")

# Names must be unique within a folder. FOLDER is always among them.
Folders = Mapping[str, Sequence[AgentFile]]


def _folder_of(source: Tree | Disk, path: str) -> tuple[str, str] | None:
    """The agents folder that holds `path`, and its scope."""
    for folder in re.finditer(r"(?<![^/])agents(?=/|$)", path):
        parent = path[: folder.start()]
        if f"/{parent}".endswith("/.claude/"):
            return f"{parent}agents", PROJECT
        if source.read(parent + _PLUGIN_MANIFEST) is not None:
            return f"{parent}agents", PLUGIN
    return None


def folders_with(
    source: Tree | Disk, paths: Iterable[str]
) -> dict[str, list[AgentFile]]:
    found = (_folder_of(source, path) for path in paths)
    places = {(FOLDER, PROJECT), *filter(None, found)}
    return {folder: source.agents(folder, scope) for folder, scope in sorted(places)}


def panel_of(source: Tree | Disk, files: Sequence[AgentFile]) -> list[str]:
    """The reviewers that need a definition. With no policy, the defined defaults."""
    data = source.read(POLICY_PATH)
    if data is None:
        return [name for name in DEFAULT_PANEL if named(files, name)]
    policy = parse_policy(data)
    return [name for name in policy.panel if name not in policy.reviewer_commands]


def _by_name(files: Iterable[AgentFile]) -> dict[str, list[AgentFile]]:
    found: dict[str, list[AgentFile]] = {}
    for file in files:
        if file.definition:
            found.setdefault(file.definition.name, []).append(file)
    return found


def _file_problems(file: AgentFile, panel: Sequence[str]) -> Iterator[Problem]:
    agent = file.definition
    if not agent:
        yield from rules.load_errors(file)
        return
    on_panel = file.scope != PLUGIN and agent.name in panel
    if on_panel:
        yield from rules.definition_errors(file.path, agent)
    yield from file_warnings(file, on_panel)


def _folder_problems(
    files: Sequence[AgentFile], chosen: Collection[str], panel: Sequence[str]
) -> Iterator[Problem]:
    for name, same in _by_name(files).items():
        duplicates = rules.duplicate_errors(name, same)
        yield from (problem for problem in duplicates if problem.path in chosen)
    for file in files:
        if file.path in chosen:
            yield from _file_problems(file, panel)


def _project_warnings(
    source: Tree | Disk, folders: Folders, chosen: Collection[str]
) -> Iterator[Problem]:
    users = _by_name(of_user())
    for name, (file, *_) in _by_name(folders[FOLDER]).items():
        if name in users and file.path in chosen:
            message = f"In this project it hides {users[name][0].path}."
            yield Problem(file.path, 1, WARNING, "shadows-user", message)
    known = set(users).union(*map(_by_name, folders.values()))
    for path in _INSTRUCTIONS:
        yield from mention_warnings(path, source.read(path) or b"", known)


def lint(
    source: Tree | Disk,
    folders: Folders,
    chosen: Collection[str],
    whole_panel: bool = True,
) -> list[Problem]:
    """In the `chosen` files and, with `whole_panel`, in the project. Errors first."""
    panel = panel_of(source, folders[FOLDER])
    found: set[Problem] = set()
    for files in folders.values():
        found.update(_folder_problems(files, chosen, panel))
    if whole_panel:
        for name in panel:
            found.update(rules.reviewer_problems(name, folders[FOLDER]))
        found.update(_project_warnings(source, folders, chosen))
    return sorted(found, key=lambda problem: (problem.level, problem))


def lint_change(repo: Repo, change: Change, also: Sequence[str] = ()) -> list[Problem]:
    """Nothing, unless an agent file or the policy changed or is among `also`."""
    after = Tree(repo, change.after)
    # Compared by content as well, since a link can put a definition at any path.
    old, new = Tree(repo, change.before).markdown_ids(), after.markdown_ids()
    changed = {path for path, _ in old.items() ^ new.items()}
    changed.update(also, (file.path for file in change.files))
    chosen = {path for path in changed if is_markdown(path) and _folder_of(after, path)}
    if not chosen and POLICY_PATH not in changed:
        return []
    return lint(after, folders_with(after, chosen), chosen)


def has_errors(problems: Iterable[Problem]) -> bool:
    return any(problem.level == ERROR for problem in problems)


def report(problems: Sequence[Problem]) -> str:
    levels = [problem.level for problem in problems]
    errors, warnings = (count(levels.count(level), level) for level in (ERROR, WARNING))
    totals = f"{errors} and {warnings} in agent definitions."
    return "\n".join([*map(str, problems), totals])


def refusal(problems: Sequence[Problem]) -> str:
    return (
        f"{report(problems)}\nCommit blocked. Fix the errors, stage the files with "
        "`git add`, and commit again."
    )
