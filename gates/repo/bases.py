"""The remote branch that a branch builds on, against which its push is judged."""

import functools

from gates.repo import history, releases, remotes
from gates.repo.git import Repo
from gates.repo.remotes import Base
from gates.repo.trees import read_commit


def _branch_under(
    repo: Repo, tip: str, branch: str | None, default: Base | None
) -> Base | None:
    """Another remote branch with commits of `tip` that the default branch lacks."""
    published = remotes.other_remote_branches(branch)
    for fork in history.fork_points(repo, tip, published) or [tip]:
        if default and history.is_ancestor(repo, fork, default.commit):
            continue
        for base in remotes.branches(repo, containing=fork):
            if base.branch not in (branch, "HEAD"):
                return base
    return None


@functools.lru_cache(maxsize=1)
def forked_from(
    repo: Repo, tip: str, branch: str | None, default: Base | None
) -> Base | None:
    if default and tip == default.commit:
        return default
    if branch and (release := releases.named_by(repo, branch)):
        return release
    under = _branch_under(repo, tip, branch, default)
    if default is None or (under and not releases.is_a_release(under.branch)):
        return under
    if under and history.is_ancestor(repo, tip, under.commit):
        return under  # The push adds nothing, as when it tags a release.
    known = releases.fetched(repo)
    return releases.meant_for(repo, tip, branch, default, known) or default


def base_of_head(repo: Repo) -> Base | None:
    """Where the current branch will land, as far as this clone can tell offline."""
    default, branch = remotes.default_base(repo), remotes.current_branch(repo)
    head = read_commit(repo, "HEAD")
    if not (default and head) or branch == default.branch:
        return default
    if default.name == default.branch:  # With no remote, it forks from no other.
        return default
    return forked_from(repo, head.id, branch, default)
