"""The change that each commit of a range makes."""

from collections.abc import Sequence

from gates.change.change import Change, by_hand, from_diff
from gates.repo import history, trees
from gates.repo.git import Repo
from gates.repo.history import Logged
from gates.repo.merges import auto_merges


def changes_of(repo: Repo, commits: Sequence[Logged]) -> list[Change]:
    """For a merge, what it holds beyond git's own merge."""
    history.require_whole(repo, (commit.id for commit in commits))
    plain = [commit.id for commit in commits if len(commit.parents) < 2]
    diffs = trees.diff_commits(repo, plain)
    merges = [commit.parents for commit in commits if len(commit.parents) > 1]
    merged = iter(auto_merges(repo, merges) if merges else ())
    changes = []
    for commit in commits:
        if len(commit.parents) > 1:
            changes.append(by_hand(repo, commit.parents, next(merged), commit.tree))
        else:
            parent = commit.parents[0] if commit.parents else None
            before = parent or trees.empty_tree(repo)
            changes.append(from_diff(parent, before, commit.tree, next(diffs)))
    return changes
