"""The pager that the user has chosen for git."""

from gates.repo.git import Repo


def pager_command(repo: Repo) -> str:
    return repo.text("var", "GIT_PAGER")
