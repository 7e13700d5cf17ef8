"""What a policy would have asked of the changes that have landed."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gates.change.change import between
from gates.decision.rules import changed_files, triggers
from gates.repo import history
from gates.repo.git import Repo
from gates.repo.history import Logged
from gates.trust.policy import Policy, Rule


class Landed(NamedTuple):
    commit: Logged
    rules: tuple[Rule, ...]  # those that it would have triggered


def _first_parents(commits: Sequence[Logged]) -> Iterator[Logged]:
    by_id = {commit.id: commit for commit in commits}
    commit = commits[-1] if commits else None
    while commit:
        yield commit
        commit = by_id.get(commit.parents[0]) if commit.parents else None


def preview(repo: Repo, commits: Sequence[Logged], policy: Policy) -> list[Landed]:
    """Newest first. A merge stands for its pull request, as does a squash."""
    landings = list(_first_parents(commits))
    history.require_whole(repo, (commit.id for commit in landings))
    found = []
    for commit in landings:
        parent = commit.parents[0] if commit.parents else None
        files = changed_files(repo, between(repo, parent, commit.tree).files, policy)
        rules = [trigger.rule for trigger in triggers(repo, files, policy)]
        found.append(Landed(commit, tuple(rules)))
    return found
