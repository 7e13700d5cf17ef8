"""What a pull request or a push lands: one change, however its commits were cut."""

from collections.abc import Sequence
from typing import NamedTuple

from gates.change.change import Change, between, from_diff
from gates.repo import history, trees
from gates.repo.git import Repo
from gates.repo.history import Logged
from gates.repo.merges import auto_merge
from gates.trust.lookup import Trust, has_policy, trust_at, trust_between


class Landing(NamedTuple):
    base: str | None  # None where there is no history yet to land on
    tip: str
    commits: Sequence[Logged]  # what the tip has and the base lacks, parents first
    start: str | None  # the commit at which a review of all of it starts
    change: Change
    trust: Trust
    is_adopted: bool  # whether `change` starts from a tree with a policy
    conflicts: tuple[str, ...] = ()  # If any, `change` is from the merge base.


def as_pushed(repo: Repo, base: str | None, tip: str) -> Landing:
    """From the base to the tip, unmerged, so that a rewind is a change too."""
    commits = history.commits(repo, tip, base)
    history.require_whole(repo, (commit.id for commit in commits))
    is_adopted = has_policy(repo, base)
    adoption = None if is_adopted else _adoption(repo, commits)
    start = adoption or base
    change = between(repo, start, trees.tree_of(repo, tip))
    trust = trust_at(repo, adoption) if adoption else trust_between(repo, base, tip)
    return Landing(
        base, tip, commits, start, change, trust, is_adopted or bool(adoption)
    )


def _adoption(repo: Repo, commits: Sequence[Logged]) -> str | None:
    """The commit that adds a policy. What it holds is older than gates."""
    for commit in commits:
        if has_policy(repo, commit.tree):
            return commit.id
    return None


def _builds_on_base(landing: Landing) -> bool:
    if landing.base in (None, landing.tip):
        return True
    return any(landing.base in commit.parents for commit in landing.commits)


def _forked(repo: Repo, pushed: Landing, base: str) -> Landing:
    if pushed.start != base:  # It starts at the adoption.
        return pushed
    fork = history.merge_base(repo, base, pushed.tip)
    if fork is None:  # A cut history only looks unrelated.
        history.require_whole(repo, history.ids(repo, base, pushed.tip))
    return pushed._replace(start=fork, change=between(repo, fork, pushed.change.after))


def from_merge_base(repo: Repo, base: str | None, tip: str) -> Landing:
    """What the branch itself changes."""
    pushed = as_pushed(repo, base, tip)
    if base is None or _builds_on_base(pushed):
        return pushed
    return _forked(repo, pushed, base)


def merged(repo: Repo, branch: Landing) -> Landing:
    """From the base to git's own merge of the branch into it."""
    base = branch.base
    if base is None or (branch.start == base and _builds_on_base(branch)):
        return branch
    result = auto_merge(repo, base, branch.tip)
    if result.conflicts:
        return branch._replace(conflicts=tuple(sorted(result.conflicts)))
    before = trees.tree_of(repo, base)
    if branch.start and any(commit.id == branch.start for commit in branch.commits):
        before = auto_merge(repo, base, branch.start).tree  # with the adoption
    diff = trees.diff(repo, before, result.tree)
    return branch._replace(change=from_diff(base, before, result.tree, diff))


def pull_request(repo: Repo, base: str | None, tip: str) -> Landing:
    return merged(repo, from_merge_base(repo, base, tip))
