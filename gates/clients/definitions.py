"""What other folders ask about agent definitions. Every client's reviewers use them."""

from collections.abc import Iterable

from gates.clients.claude.agents import gate, rules
from gates.clients.claude.agents.files import in_index, in_work_tree, named
from gates.repo.git import Repo


def check_staged(repo: Repo, amend: bool = False) -> str | None:
    """The agents gate's refusal, if any. The caller deals with GATES_BYPASS."""
    problems = gate.lint_staged(repo, amend)
    return gate.refusal(problems) if gate.has_errors(problems) else None


def reviewer_errors(top: str, names: Iterable[str]) -> list[str]:
    """Why these may not review as the work tree defines them, one line for each."""
    files = in_work_tree(top)
    return [error for name in names for error in rules.reviewer_errors(name, files)]


def undefined_in_index(repo: Repo, names: Iterable[str]) -> list[str]:
    files = in_index(repo)
    return [name for name in names if not named(files, name)]
