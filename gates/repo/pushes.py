"""What a push sends, and the command that would send the current branch."""

import sys
from collections.abc import Iterator
from typing import NamedTuple

from gates.repo import remotes
from gates.repo.argv import Parsed, is_on
from gates.repo.caller import calling_git
from gates.repo.git import Repo
from gates.repo.trees import read_commit
from gates.system.errors import UsageError
from gates.system.text import quote


class PushedRef(NamedTuple):
    source: str  # the local ref, as it was named
    tip: str  # the object that is sent
    target: str  # the remote's ref
    remote_tip: str | None = None  # None where git did not say, or the ref is new

    @property
    def branch(self) -> str:
        """The remote's branch, or `tags/NAME`."""
        return _short(self.target)


class Push(NamedTuple):
    remote: str
    refs: list[PushedRef]


def _short(ref: str) -> str:
    return ref.removeprefix("refs/").removeprefix("heads/")


def _refspecs(repo: Repo, remote: str, command: Parsed) -> list[str]:
    specs = [spec.removeprefix("+") for spec in command.operands[1:]]
    by_flag = any(is_on(command, flag) for flag in ("all", "branches", "mirror"))
    sends_all = by_flag or any("heads/*" in spec for spec in specs)
    if sends_all or ":" in specs:
        for ref in repo.text(
            "for-each-ref", "--format=%(refname)", "refs/heads/"
        ).split():
            if sends_all or repo.read(f"refs/remotes/{remote}/{_short(ref)}"):
                specs.append(ref)
    return specs


def _new_refs(repo: Repo, remote: str, specs: list[str]) -> Iterator[PushedRef]:
    """The branches that these refspecs would change."""
    for spec in specs:
        source, _, target = spec.partition(":")
        commit = read_commit(repo, source) if source else None
        if commit is None:
            continue
        full_name = ("rev-parse", "--verify", "-q", "--symbolic-full-name", source)
        ref = PushedRef(source, commit.id, target or repo.maybe(*full_name) or "")
        sent_before = read_commit(repo, f"refs/remotes/{remote}/{ref.branch}")
        if commit != sent_before and not ref.branch.startswith("tags/"):
            yield ref


def _from_pre_commit(repo: Repo) -> Push:
    """It reports only the first ref, so the others are read from git's command line."""
    env, remote = repo.env, repo.env["PRE_COMMIT_REMOTE_NAME"]
    source = env.get("PRE_COMMIT_LOCAL_BRANCH", "HEAD")
    tip = env.get("PRE_COMMIT_TO_REF") or source
    first = PushedRef(source, tip, env.get("PRE_COMMIT_REMOTE_BRANCH", ""))
    command = calling_git("push")
    if command is None or is_on(command, "delete"):
        return Push(remote, [first])
    others = _new_refs(repo, remote, _refspecs(repo, remote, command))
    return Push(remote, [first, *(ref for ref in others if ref.branch != first.branch)])


def _from_lines(lines: list[str]) -> Iterator[PushedRef]:
    """What git writes to a pre-push hook. A deletion sends nothing."""
    for line in lines:
        fields = line.rsplit(" ", 3)  # A source such as `HEAD@{1 day ago}` has spaces.
        if len(fields) == 4 and not remotes.is_zeros(fields[1]):
            source, tip, target, remote_tip = fields
            is_new = remotes.is_zeros(remote_tip)
            yield PushedRef(source, tip, target, None if is_new else remote_tip)


def _from_command(repo: Repo, remote: str, command: Parsed) -> list[PushedRef]:
    if is_on(command, "delete"):
        return []
    specs = _refspecs(repo, remote, command)
    if not specs and not is_on(command, "tags"):
        destination = repo.run(
            "rev-parse", "--symbolic-full-name", "@{push}", ok=(0, 128)
        )
        target = destination.decode(errors="replace").strip()
        specs = [f"HEAD:{target.removeprefix(f'refs/remotes/{remote}/')}"]
    return list(_new_refs(repo, remote, specs))


def push_under_way(repo: Repo, remote: str | None) -> Push | None:
    """None outside a pre-push hook. `remote` is git's argument, if it was passed on."""
    if "PRE_COMMIT_REMOTE_NAME" in repo.env:
        return _from_pre_commit(repo)
    command = calling_git("push")
    if command is None and remote is None:
        return None
    typed = command.operands[0] if command and command.operands else None
    remote = remote or typed or remotes.my_remote(repo) or "origin"
    given = b"" if sys.stdin.isatty() else sys.stdin.buffer.read()
    if given:
        lines = given.decode(errors="surrogateescape").splitlines()
        return Push(remote, list(_from_lines(lines)))
    if command is None:
        raise UsageError("Give one range, as BASE..TIP.")
    # An earlier line of the hook has used up git's input.
    return Push(remote, _from_command(repo, remote, command))


def _branch_under_review(repo: Repo, remote: str, reviewed: str) -> str | None:
    """The remote branch that was checked out, by another name or by none."""
    listing = repo.text(
        "for-each-ref",
        f"--points-at={reviewed}",
        "--format=%(refname:lstrip=3)",
        f"refs/remotes/{remote}/",
    )
    names = [name for name in listing.split() if name != "HEAD"]
    return names[0] if names else None


def _own_remote(repo: Repo, tracked: str, branch: str) -> str:
    """In a fork, a branch starts from `upstream` and is pushed to `origin`."""
    is_a_fork = tracked == "upstream" and "origin" in repo.remote_names()
    return remotes.push_remote(repo, branch) or ("origin" if is_a_fork else tracked)


def push_command(repo: Repo, reviewed: str) -> str | None:
    """What sends a record that was committed on top of `reviewed`."""
    remote, branch = remotes.my_remote(repo), remotes.current_branch(repo)
    if remote is None:
        return None
    if branch is None:
        theirs = _branch_under_review(repo, remote, reviewed)
        return f"git push {quote(remote)} {quote(f'HEAD:{theirs}')}" if theirs else None
    tracked = remotes.tracked_branch(repo, branch)
    if tracked == branch:
        return "git push"
    # What it tracks is the branch under review if that is where it is, else its base.
    upstream = read_commit(repo, f"refs/remotes/{remote}/{tracked}")
    if upstream and upstream == read_commit(repo, reviewed):
        return f"git push {quote(remote)} {quote(f'HEAD:{tracked}')}"
    return f"git push -u {quote(_own_remote(repo, remote, branch))} {quote(branch)}"
