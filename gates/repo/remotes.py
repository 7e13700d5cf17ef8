"""Which branch a change is to land on: the one named, the default, or its origin."""

import functools
import os
import re
from collections.abc import Iterable
from typing import NamedTuple

from gates.repo import history
from gates.repo.git import Repo, contents
from gates.repo.shallow import fetch_command
from gates.repo.trees import known_commit, read_commit
from gates.system.errors import Undecided, UsageError
from gates.system.text import quote

USUAL_DEFAULTS = ("main", "master", "trunk")
_ALSO_COMMON = ("develop", "development", "dev")
# Git does not know that a branch is never to be merged. Only its name can say so.
_RELEASE = (
    r"(?i)(releases?|rel|stable|maint|maintenance|support)([-/_]v?\d[\w.]*)?"
    r"|v?\d+(\.\d+)*\.(x|\d+)(-stable|-maintenance)?"
)
# What the file HEAD holds. Reading it spares a process.
_ON_A_BRANCH = "ref: refs/heads/"
_IN_REFTABLE = f"{_ON_A_BRANCH}.invalid"


class Base(NamedTuple):
    name: str  # as a person would type it
    commit: str
    branch: str


def current_branch(repo: Repo) -> str | None:
    head = os.fsdecode(contents(os.path.join(repo.git_dir, "HEAD"))).removesuffix("\n")
    if head.startswith(_ON_A_BRANCH) and head != _IN_REFTABLE:
        return head.removeprefix(_ON_A_BRANCH)
    ref = repo.maybe("symbolic-ref", "-q", "HEAD")
    return ref and ref.removeprefix("refs/heads/")


def tracked_branch(repo: Repo, branch: str) -> str:
    """Its name on the remote. Empty if `branch` tracks none."""
    ref = repo.config(f"branch.{branch}.merge") or ""
    return ref.removeprefix("refs/").removeprefix("heads/")


def my_remote(repo: Repo) -> str | None:
    remotes, branch = repo.remote_names(), current_branch(repo)
    chosen = repo.config(f"branch.{branch}.remote") if branch else None
    for name in (chosen, "origin", *remotes):
        if name in remotes:
            return name
    return None


def _first_known(
    repo: Repo, remote: str | None, branches: Iterable[str]
) -> Base | None:
    for branch in branches:
        name = f"{remote}/{branch}" if remote else branch
        folder = "remotes" if remote else "heads"
        if commit := read_commit(repo, f"refs/{folder}/{name}"):
            return Base(name, commit.id, branch)
    return None


def fetched_default(repo: Repo, remote: str) -> Base | None:
    """The remote's default branch as last fetched, unless this clone cannot tell."""
    prefix = f"refs/remotes/{remote}/"
    if read_commit(repo, f"{prefix}HEAD"):
        head = repo.maybe("symbolic-ref", "-q", f"{prefix}HEAD") or ""
        if named := _first_known(repo, remote, [head.removeprefix(prefix)]):
            return named
    likely = (*USUAL_DEFAULTS, *_ALSO_COMMON)
    guesses = [name for name in likely if _first_known(repo, remote, [name])]
    if len(guesses) == 1 and guesses[0] in USUAL_DEFAULTS:
        return _first_known(repo, remote, guesses)
    return None


def ask_for_default(repo: Repo, remote: str) -> Base | None:
    """For when the remote is a URL, or its default branch is in doubt or unfetched."""
    words = repo.text("ls-remote", "--symref", "--", remote, "HEAD").split()
    if len(words) < 5:  # Its HEAD names a branch that does not exist.
        return _first_known(repo, remote, USUAL_DEFAULTS)
    branch, commit = words[1].removeprefix("refs/heads/"), words[3]
    if base := _first_known(repo, remote, [branch]):
        return base
    if read_commit(repo, commit):
        return Base(commit, commit, branch)
    fetch = f"{fetch_command(repo)} {quote(remote)} {quote(branch)}"
    raise Undecided(f"This clone lacks the default branch. Get it with: {fetch}")


def or_upstream(repo: Repo, base: Base | None) -> Base | None:
    """A fork's default branch lags, and what its upstream merged is not our work."""
    upstream = fetched_default(repo, "upstream") or fetched_default(repo, "origin")
    if upstream is None or upstream == base:
        return base
    if base is None or history.is_ancestor(repo, base.commit, upstream.commit):
        return upstream
    return base


def default_base(repo: Repo) -> Base | None:
    """The remote's default branch as last fetched; with no remote, the local one."""
    if remote := my_remote(repo):
        return or_upstream(repo, fetched_default(repo, remote))
    if current_branch(repo) in USUAL_DEFAULTS:
        return None
    return _first_known(repo, None, USUAL_DEFAULTS)


def known_base(repo: Repo) -> Base | None:
    """Like `default_base`, but None only when nothing has been pushed yet."""
    base, remote = default_base(repo), my_remote(repo)
    if base or not remote:
        return base
    if repo.run("for-each-ref", "--count=1", f"refs/remotes/{remote}/"):
        return ask_for_default(repo, remote)
    return None


def fork_from_default(repo: Repo, commit: str) -> str | None:
    """The last of its history that has landed. None where that is unknown."""
    default = known_base(repo)
    return history.merge_base(repo, default.commit, commit) if default else None


def other_remote_branches(branch: str | None) -> list[str]:
    """As revisions: every remote branch but those of this name."""
    own = [f"--exclude=*/{branch}"] if branch else []
    return [*own, "--exclude=*/HEAD", "--remotes"]


def shared_branches(repo: Repo, branch: str | None) -> list[str]:
    """As revisions: the history that others have too, once `branch` is replaced."""
    return other_remote_branches(branch) if repo.remote_names() else ["--branches"]


def _remote_branches_with(repo: Repo, commit: str) -> list[Base]:
    """The one that has moved on least comes first."""
    listing = repo.text(
        "for-each-ref",
        f"--contains={commit}",
        "--sort=committerdate",
        "--format=%(refname:lstrip=2) %(objectname) %(refname:lstrip=3)",
        "refs/remotes/",
    )
    rows = [line.split(" ") for line in listing.splitlines()]
    return [Base(*row) for row in rows]


def is_a_release(branch: str) -> bool:
    return bool(re.fullmatch(_RELEASE, branch))


def has_a_release(repo: Repo) -> bool:
    names = repo.text("for-each-ref", "--format=%(refname:lstrip=3)", "refs/remotes/")
    return any(map(is_a_release, names.split()))


def release_cut_at(repo: Repo, fork: str, default: Base) -> Base | None:
    """A remote release branch that leaves the default branch at this commit."""
    for base in _remote_branches_with(repo, fork):
        is_cut_here = (
            is_a_release(base.branch)
            and history.merge_base(repo, base.commit, default.commit) == fork
        )
        if is_cut_here:
            return base
    return None


def _release_under(repo: Repo, branch: str) -> Base | None:
    """The remote's release branch that `branch` is or tracks."""
    names = list(filter(is_a_release, (branch, tracked_branch(repo, branch))))
    return _first_known(repo, my_remote(repo), names) if names else None


@functools.lru_cache(maxsize=1)
def forked_from(
    repo: Repo, tip: str, branch: str | None, default: Base | None
) -> Base | None:
    """The remote branch that `branch` builds on, such as a release branch."""
    if default and tip == default.commit:
        return default
    if branch and (release := _release_under(repo, branch)):
        return release
    published = other_remote_branches(branch)
    listing = repo.text("rev-list", "--boundary", tip, "--not", *published, "--")
    forks = [line[1:] for line in listing.split() if line.startswith("-")]
    if not listing:  # Another remote branch has all of it.
        forks = [tip]
    for fork in forks:
        if default and history.is_ancestor(repo, fork, default.commit):
            continue
        for base in _remote_branches_with(repo, fork):
            if base.branch not in (branch, "HEAD"):
                return base
    return default


def base_of_head(repo: Repo) -> Base | None:
    """Where the current branch will land, as far as this clone can tell offline."""
    default, branch = default_base(repo), current_branch(repo)
    head = read_commit(repo, "HEAD")
    if not (default and head) or branch == default.branch:
        return default
    if default.name == default.branch:  # With no remote, it forks from no other.
        return default
    return forked_from(repo, head.id, branch, default)


def latest_of(repo: Repo, name: str) -> str:
    """A local `main` often lags the one that CI judges by."""
    named = known_commit(repo, name).id
    upstream = repo.text(
        "for-each-ref", "--count=1", "--format=%(upstream)", f"refs/heads/{name}"
    )
    fetched = read_commit(repo, upstream) if upstream.endswith(f"/{name}") else None
    if fetched and history.is_ancestor(repo, named, fetched.id):
        return fetched.id
    return named


def named_range(repo: Repo, text: str) -> tuple[Base | None, str]:
    """The base and the tip's name in `BASE..TIP`."""
    base, dots, tip = text.replace("...", "..").partition("..")
    if text and not dots:
        known_commit(repo, text)
        example = quote(f"{text}..HEAD")
        raise UsageError(f"Give the range as BASE..TIP, as in: {example}")
    if not base.strip() or not tip.strip():
        raise UsageError(
            f"The range {quote(text)} lacks its {'TIP' if base.strip() else 'BASE'}. "
            "Give both, as in origin/main..HEAD. In CI, look for an unset variable."
        )
    if is_zeros(base):  # That is how code hosts say that a branch is new.
        return None, tip
    return Base(base, known_commit(repo, base).id, base), tip


def is_zeros(name: str) -> bool:
    return len(name) >= 40 and not name.strip("0")


def is_published(repo: Repo, commit: str) -> bool:
    return not repo.run("rev-list", "-1", commit, "--not", "--remotes")
