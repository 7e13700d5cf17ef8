"""The change that each commit of a range makes."""

from collections.abc import Iterable, Sequence

from gates.change.change import Change, by_hand, from_diff
from gates.repo import history, trees
from gates.repo.git import Repo
from gates.repo.history import Logged
from gates.system.errors import Undecided


def require_whole(repo: Repo, commit_ids: Iterable[str]) -> None:
    if history.shallow_among(repo, commit_ids):
        raise Undecided(
            "This clone is shallow, and its history is cut inside the range. Get the rest with: git fetch --unshallow\n"
            "In CI, set fetch-depth: 0 (GitHub) or GIT_DEPTH: 0 (GitLab)."
        )


def changes_of(repo: Repo, commits: Sequence[Logged]) -> list[Change]:
    require_whole(repo, (commit.id for commit in commits))
    diffs = trees.diff_commits(
        repo, [commit.id for commit in commits if len(commit.parents) < 2]
    )
    merged = {}
    if merges := [commit for commit in commits if len(commit.parents) > 1]:
        from gates.repo.merges import auto_merges

        merged = dict(
            zip(
                merges,
                auto_merges(repo, [merge.parents for merge in merges]),
                strict=True,
            )
        )
    changes = []
    for commit in commits:
        parent = commit.parents[0] if commit.parents else None
        if len(commit.parents) > 1:
            changes.append(by_hand(repo, commit.parents, merged[commit], commit.tree))
        else:
            changes.append(
                from_diff(
                    parent, parent or trees.empty_tree(repo), commit.tree, next(diffs)
                )
            )
    return changes
