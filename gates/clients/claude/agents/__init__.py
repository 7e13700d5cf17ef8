"""Claude Code agent definitions: whether the client loads them, and whether the panel's reviewers are read-only."""

from gates.repo.git import Repo


def check_staged(repo: Repo, amend: bool = False) -> str | None:
    """The refusal, if the staged change is blocked. The caller deals with GATES_BYPASS."""
    from gates.clients.claude.agents import gate

    findings = gate.lint_staged(repo, amend)
    return gate.refusal(findings) if gate.has_errors(findings) else None
