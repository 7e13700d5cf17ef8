"""Where a range comes from: what was typed, a push under way, or the remote's default branch."""

import os
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from gates.repo import history
from gates.repo.git import Repo
from gates.repo.trees import known_commit, read_commit
from gates.system.errors import Undecided, UsageError
from gates.system.text import quote

_USUAL = ("main", "master", "trunk")
_ALSO_COMMON = ("develop", "development", "dev")


class Base(NamedTuple):
    name: str  # as a person would type it
    commit: str
    branch: str


class Push(NamedTuple):
    source: str  # the local ref
    tip: str
    base: Base | None  # None: the remote has no default branch yet
    target: str = ""  # the remote's branch or tag
    to_default: bool = False


def _first_known(
    repo: Repo, remote: str | None, branches: Iterable[str]
) -> Base | None:
    for branch in branches:
        name = f"{remote}/{branch}" if remote else branch
        if commit := read_commit(
            repo, f"refs/{'remotes' if remote else 'heads'}/{name}"
        ):
            return Base(name, commit.id, branch)
    return None


def _default_of(repo: Repo, remote: str) -> Base | None:
    head = os.fsdecode(
        repo.run("symbolic-ref", "-q", f"refs/remotes/{remote}/HEAD", ok=(0, 1, 128))
    ).strip()
    if named := _first_known(
        repo, remote, [head.removeprefix(f"refs/remotes/{remote}/")]
    ):
        return named
    guesses = [
        base
        for name in (*_USUAL, *_ALSO_COMMON)
        if (base := _first_known(repo, remote, [name]))
    ]
    return guesses[0] if len(guesses) == 1 and guesses[0].branch in _USUAL else None


def _or_upstream(repo: Repo, base: Base | None) -> Base | None:
    """A fork's default branch lags, and what its upstream has merged is not this branch's work."""
    upstream = _default_of(repo, "upstream") or _default_of(repo, "origin")
    ahead = (
        upstream
        and upstream != base
        and (not base or history.is_ancestor(repo, base.commit, upstream.commit))
    )
    return upstream if ahead else base


def current_branch(repo: Repo) -> str | None:
    return repo.maybe("symbolic-ref", "-q", "--short", "HEAD")


def my_remote(repo: Repo) -> str | None:
    remotes = repo.text("remote").split("\n")
    branch = current_branch(repo)
    chosen = repo.config(f"branch.{branch}.remote") if branch else None
    return next(
        (name for name in (chosen, "origin", remotes[0]) if name and name in remotes),
        None,
    )


def default_base(repo: Repo) -> Base | None:
    """The remote's default branch, as last fetched; with no remote at all, the local one."""
    if remote := my_remote(repo):
        return _or_upstream(repo, _default_of(repo, remote))
    current = current_branch(repo)
    return None if current in _USUAL else _first_known(repo, None, _USUAL)


def known_base(repo: Repo) -> Base | None:
    """Like `default_base`, but None only when nothing has been pushed yet."""
    base, remote = default_base(repo), my_remote(repo)
    if (
        base is None
        and remote
        and repo.run("for-each-ref", "--count=1", f"refs/remotes/{remote}/")
    ):
        return _ask_for_default(repo, remote)
    return base


def _ask_for_default(repo: Repo, remote: str) -> Base | None:
    """For a clone that cannot tell: the remote is a URL, or its default branch is in doubt or not fetched."""
    words = repo.text("ls-remote", "--symref", "--", remote, "HEAD").split()
    if len(words) < 5:  # Its HEAD names a branch that does not exist.
        return _first_known(repo, remote, _USUAL)
    branch = words[1].removeprefix("refs/heads/")
    if base := _first_known(repo, remote, [branch]):
        return base
    if read_commit(repo, words[3]):
        return Base(words[3], words[3], branch)
    unshallow = " --unshallow" * os.path.exists(
        os.path.join(repo.common_dir, "shallow")
    )
    raise Undecided(
        f"This clone lacks the default branch. Get it with: git fetch{unshallow} {quote(remote)} {quote(branch)}"
    )


def _short(ref: str) -> str:
    return ref.removeprefix("refs/").removeprefix("heads/")


def _other_refs(repo: Repo, remote: str) -> Iterator[tuple[str, str]]:
    """pre-commit and prek report only the first ref of a push, so other branches are read from git's command line."""
    from gates.repo.argv import is_on
    from gates.repo.caller import calling_git

    push = calling_git("push")
    if push is None or is_on(push, "delete"):
        return
    specs = [spec.removeprefix("+") for spec in push.operands[1:]]
    every = any(is_on(push, flag) for flag in ("all", "branches", "mirror")) or any(
        "heads/*" in spec for spec in specs
    )
    if every or ":" in specs:
        branches = repo.text(
            "for-each-ref", "--format=%(refname)", "refs/heads/"
        ).split()
        specs += [
            ref
            for ref in branches
            if every or repo.read(f"refs/remotes/{remote}/{_short(ref)}")
        ]
    for source, _, target in (spec.partition(":") for spec in specs):
        if source and (commit := read_commit(repo, source)):
            target = _short(
                target
                or repo.maybe(
                    "rev-parse", "--verify", "-q", "--symbolic-full-name", source
                )
                or ""
            )
            if not target.startswith("tags/") and commit != read_commit(
                repo, f"refs/remotes/{remote}/{target}"
            ):
                yield source, target


def pushes(repo: Repo) -> list[Push]:
    """What the push under way sends, from the variables that pre-commit and prek set."""
    remote, source = (
        repo.env["PRE_COMMIT_REMOTE_NAME"],
        repo.env.get("PRE_COMMIT_LOCAL_BRANCH", "HEAD"),
    )
    own = _default_of(repo, remote) or _ask_for_default(repo, remote)
    base = _or_upstream(repo, own)
    refs = [
        (
            source,
            repo.env.get("PRE_COMMIT_TO_REF") or source,
            _short(repo.env.get("PRE_COMMIT_REMOTE_BRANCH", "")),
        )
    ]
    found: dict[str, Push] = {}
    for name, tip, target in refs + [
        (name, name, target) for name, target in _other_refs(repo, remote)
    ]:
        if commit := read_commit(repo, tip):  # A tag may point at something else.
            to_default = target in ((own.branch,) if own else _USUAL)
            if commit.id not in found or to_default:
                found[commit.id] = Push(name, commit.id, base, target, to_default)
    return list(found.values())


def named_range(repo: Repo, text: str) -> tuple[Base | None, str]:
    """The base and the tip's name in `BASE..TIP`. A BASE of zeros is how code hosts say that a branch is new."""
    base, dots, tip = text.replace("...", "..").partition("..")
    if not dots:
        known_commit(repo, text)
        raise UsageError(
            f"Give the range as BASE..TIP, as in: {quote(f'{text}..HEAD')}"
        )
    if len(base) >= 40 and not base.strip("0"):
        return None, tip or "HEAD"
    return Base(
        base or "HEAD", known_commit(repo, base or "HEAD").id, base
    ), tip or "HEAD"
