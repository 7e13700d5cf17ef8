"""What `gates lint-agents` checks: a commit, files on disk, or the roster."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from gates.change.change import staged_change
from gates.clients.claude.agents import gate, roster, rules
from gates.clients.claude.agents.files import FOLDER, AgentFile, Disk
from gates.repo.git import GitError, Repo
from gates.repo.worktree_files import unignored_files
from gates.system.errors import UsageError
from gates.system.text import some
from gates.trust.policy import POLICY_PATH

# Asked about one of these, lint-agents checks the panel as a whole too.
_WHOLE = {".", ".claude", FOLDER, POLICY_PATH}


class Linted(NamedTuple):
    passed: bool
    text: str
    as_json: dict[str, object]


def _linted(problems: Sequence[rules.Problem], text: str, **more: object) -> Linted:
    passed = not gate.has_errors(problems)
    outcome = "passed" if passed else "blocked"
    findings = [problem._asdict() for problem in problems]
    return Linted(passed, text, {"outcome": outcome, **more, "findings": findings})


NOTHING_LINTED = _linted([], "")


def _from_top(path: str, top: str) -> str:
    """Absolute if it lies outside the work tree."""
    parent, name = os.path.split(os.path.abspath(path))
    for folder in (parent, os.path.realpath(parent)):
        spelling = os.path.join(folder, name)
        if os.path.commonpath([spelling, top]) == top:
            return os.path.relpath(spelling, top).replace(os.sep, "/")
    return os.path.abspath(path)


def lint_staged(
    repo: Repo, amend: bool, paths: Sequence[str], is_commit: bool
) -> Linted:
    """What a commit would change, and each of `paths` as the index has it."""
    also = [_from_top(path, repo.top) for path in paths]
    problems = gate.lint_change(repo, staged_change(repo, amend), also)
    if is_commit and gate.has_errors(problems):
        return _linted(problems, gate.refusal(problems))
    return _linted(problems, gate.report(problems) if problems else "")


class _Selection:
    """The definitions on disk that the user named, or all of the work tree's."""

    def __init__(self, typed: Sequence[str]) -> None:
        self.disk, listed = self._surroundings(typed)
        self.paths = [_from_top(path, self.disk.top) for path in typed] or ["."]
        self.folders = gate.folders_with(self.disk, [*listed, *self.paths])
        known = [file for files in self.folders.values() for file in files]
        chosen = [] if typed else known
        for as_typed in typed:
            path = _from_top(as_typed, self.disk.top)
            chosen += self._under(path, known) or self._elsewhere(path, as_typed)
        self.files = list({file.path: file for file in chosen}.values())

    @staticmethod
    def _surroundings(typed: Sequence[str]) -> tuple[Disk, list[str]]:
        """The disk, and its files in agents folders. Paths need no repository."""
        try:
            repo = Repo()
        except GitError:
            if not typed:
                raise
            return Disk(os.getcwd()), []
        paths = unignored_files(repo, ".")
        return Disk(repo.top), [path for path in paths if "agents/" in path]

    @staticmethod
    def _under(path: str, known: Sequence[AgentFile]) -> list[AgentFile]:
        prefix = "" if path == "." else f"{path}/"
        return [file for file in known if f"{file.path}/".startswith(prefix)]

    def _elsewhere(self, path: str, as_typed: str) -> list[AgentFile]:
        """The files at a path that is in no agents folder."""
        if path in (POLICY_PATH, FOLDER):
            return []
        self.folders[path] = self.disk.agents(path)
        if not self.folders[path]:
            raise UsageError(
                f"{as_typed} is not a .md file, nor a folder that holds one. "
                "Check the path."
            )
        return self.folders[path]


def lint_on_disk(paths: Sequence[str]) -> Linted:
    chosen = _Selection(paths)
    problems = gate.lint(
        chosen.disk,
        chosen.folders,
        {file.path for file in chosen.files},
        whole_panel=not _WHOLE.isdisjoint(chosen.paths),
    )
    if problems:
        text = gate.report(problems)
    elif all(map(rules.is_note, chosen.files)):
        text = f"No agent definitions in {some(paths or [FOLDER])}."
    else:
        text = "Agent definitions are fine."
    files = [{"path": f.path, "loads": f.definition is not None} for f in chosen.files]
    return _linted(problems, text, files=files)


def roster_of(paths: Sequence[str]) -> list[roster.Member]:
    """With no paths, it also lists the user's own agents."""
    chosen = _Selection(paths)
    panel = gate.panel_of(chosen.disk, chosen.folders[FOLDER])
    return roster.members(chosen.files, panel, with_users=not paths)
