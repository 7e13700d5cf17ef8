"""Release branches, and the one that a branch is meant for."""

import re

from gates.repo import history, remotes
from gates.repo.git import Repo
from gates.repo.remotes import Base
from gates.repo.trees import read_commit

# Git does not know that a branch is never to be merged. Only its name can say so.
_RELEASE = (
    r"(?i)(releases?|rel|stable|maint|maintenance|support)([-/_]v?\d[\w.]*)?"
    r"|v?\d+(\.\d+)*\.(x|\d+)(-stable|-maintenance)?"
)
_TICKET = r"(?i)(maint|maintenance|support)[-/_]\d{3,}"
_CREATED_FROM = "branch: Created from "


def is_a_release(branch: str) -> bool:
    return bool(re.fullmatch(_RELEASE, branch)) and not re.fullmatch(_TICKET, branch)


def fetched(repo: Repo, containing: str | None = None) -> list[Base]:
    branches = remotes.branches(repo, containing)
    return [one for one in branches if is_a_release(one.branch)]


def cut_at(repo: Repo, fork: str, default: Base) -> Base | None:
    """A release that leaves the default branch at this commit."""
    for release in fetched(repo, containing=fork):
        if history.merge_base(repo, release.commit, default.commit) == fork:
            return release
    return None


def named_by(repo: Repo, branch: str) -> Base | None:
    """The release that `branch` is or tracks."""
    names = list(filter(is_a_release, (branch, remotes.tracked_branch(repo, branch))))
    return remotes.first_known(repo, remotes.my_remote(repo), names) if names else None


def _started_from(repo: Repo, branch: str | None) -> str:
    """As it was typed. Only the reflog knows, as `git push -u` changes the upstream."""
    ref = f"refs/heads/{branch}"
    if branch is None or read_commit(repo, ref) is None:
        return ""
    log = repo.text("reflog", "show", "--no-show-signature", "--format=%gs", ref, "--")
    oldest = log.rpartition("\n")[2]
    return oldest.removeprefix(_CREATED_FROM).removeprefix("refs/remotes/")


def _built_on(repo: Repo, tip: str, default: Base, known: list[Base]) -> list[Base]:
    """The releases whose own commits `tip` adds to. Not those that it merges in."""
    published = [default.commit, *(release.commit for release in known)]
    start = history.start_of_own_line(repo, tip, published)
    if start is None or history.is_ancestor(repo, start, default.commit):
        return []
    return fetched(repo, containing=start)


def meant_for(
    repo: Repo, tip: str, branch: str | None, default: Base, known: list[Base]
) -> Base | None:
    """Of the `known` releases, the one that a branch was started from or builds on.

    Not if it has more of the default branch than that release has.
    """
    if not known:
        return None
    built_on = _built_on(repo, tip, default, known)
    start = _started_from(repo, branch)
    started = [one for one in built_on or known if start in (one.branch, one.name)]
    for release in started or built_on:
        taken = history.merge_base(repo, default.commit, tip)
        if taken is None or history.is_ancestor(repo, taken, release.commit):
            return release
    return None
