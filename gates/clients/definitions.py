"""What init and doctor ask about the reviewers' definitions."""

from collections.abc import Iterable

from gates.clients.claude.agents import rules
from gates.clients.claude.agents.files import in_index, in_work_tree, named
from gates.repo.git import Repo


def reviewer_errors(top: str, names: Iterable[str]) -> list[str]:
    """Why these may not review as the work tree defines them, one line for each."""
    files = in_work_tree(top)
    return [error for name in names for error in rules.reviewer_errors(name, files)]


def undefined_in_index(repo: Repo, names: Iterable[str]) -> list[str]:
    files = in_index(repo)
    return [name for name in names if not named(files, name)]
