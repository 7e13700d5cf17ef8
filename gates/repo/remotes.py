"""The remotes and their branches: the default one, and one that is named."""

import os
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


def push_remote(repo: Repo, branch: str | None) -> str | None:
    """Where git's settings send its pushes, if not to the remote that it tracks."""
    own = repo.config(f"branch.{branch}.pushRemote")
    return own or repo.config("remote.pushDefault")


def first_known(repo: Repo, remote: str | None, names: Iterable[str]) -> Base | None:
    for branch in names:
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
        if named := first_known(repo, remote, [head.removeprefix(prefix)]):
            return named
    likely = (*USUAL_DEFAULTS, *_ALSO_COMMON)
    guesses = [name for name in likely if first_known(repo, remote, [name])]
    if len(guesses) == 1 and guesses[0] in USUAL_DEFAULTS:
        return first_known(repo, remote, guesses)
    return None


def ask_for_default(repo: Repo, remote: str) -> Base | None:
    """For when the remote is a URL, or its default branch is in doubt or unfetched."""
    words = repo.text("ls-remote", "--symref", "--", remote, "HEAD").split()
    if len(words) < 5:  # Its HEAD names a branch that does not exist.
        return first_known(repo, remote, USUAL_DEFAULTS)
    branch, commit = words[1].removeprefix("refs/heads/"), words[3]
    if base := first_known(repo, remote, [branch]):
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
    return first_known(repo, None, USUAL_DEFAULTS)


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


def branches(repo: Repo, containing: str | None = None) -> list[Base]:
    """Those of every remote, as last fetched. The one that has moved least is first."""
    listing = repo.text(
        "for-each-ref",
        *([f"--contains={containing}"] if containing else []),
        "--sort=committerdate",
        "--format=%(refname:lstrip=2) %(objectname) %(refname:lstrip=3)",
        "refs/remotes/",
    )
    rows = [line.split(" ") for line in listing.splitlines()]
    return [Base(*row) for row in rows]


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
