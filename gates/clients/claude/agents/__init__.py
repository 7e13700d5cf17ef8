"""Agent definitions: whether Claude Code loads them, and who can write."""

from gates.repo.git import Repo


def check_staged(repo: Repo, amend: bool = False) -> str | None:
    from gates.clients import definitions

    return definitions.check_staged(repo, amend)
