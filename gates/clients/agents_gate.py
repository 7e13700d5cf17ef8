"""The agents gate on a commit. It runs on every one, and few can touch a definition."""

from gates.change.change import Change
from gates.repo.git import Repo
from gates.trust.policy import POLICY_PATH

_LINK_OR_FOLDER = (b"120000 ", b"40000 ")  # as a tree's entry starts


def _may_hold_links(repo: Repo, tree: str) -> bool:
    """Through a link, a file at any path can be a definition."""
    agents = repo.read(f"{tree}:.claude/agents")
    if agents is None:
        parent = repo.read(f"{tree}:.claude")
        return parent is not None and parent.type != "tree"
    return agents.type != "tree" or any(mode in agents.data for mode in _LINK_OR_FOLDER)


def _may_change_definitions(repo: Repo, change: Change) -> bool:
    for file in change.files:
        if file.path == POLICY_PATH or "agents" in file.path or ".claude" in file.path:
            return True
    return _may_hold_links(repo, change.after)


def check_change(repo: Repo, change: Change) -> tuple[bool, str]:
    """Whether it passes, and what to say. A change that passes may draw warnings."""
    if not _may_change_definitions(repo, change):
        return True, ""
    from gates.clients.claude.agents import gate

    problems = gate.lint_change(repo, change)
    if gate.has_errors(problems):
        return False, gate.refusal(problems)
    return True, gate.report(problems) if problems else ""
