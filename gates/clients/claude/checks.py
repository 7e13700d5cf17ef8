from gates.clients.claude import settings_checks
from gates.hooks.checks import Check
from gates.repo.git import Repo


def claude_settings(repo: Repo) -> tuple[list[Check], None]:
    return settings_checks.faults(repo), None
