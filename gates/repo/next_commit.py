"""What git would commit next: its parents and its author."""

import functools
import os
import re

from gates.repo.git import Repo
from gates.repo.trees import address, known_commit, read_commit
from gates.system.errors import UsageError

_MOVING = (
    "CHERRY_PICK_HEAD",
    "MERGE_MSG",
    "SQUASH_MSG",
    "rebase-merge",
    "rebase-apply",
)


def parents(repo: Repo, amend: bool) -> tuple[str, ...]:
    head = read_commit(repo, "HEAD")
    if head is None:
        if amend:
            raise UsageError("There is no commit to amend yet. Leave out --amend.")
        return ()
    if amend:
        return head.parents
    try:
        with open(os.path.join(repo.git_dir, "MERGE_HEAD")) as file:
            return (head.id, *file.read().split())
    except FileNotFoundError:
        return (head.id,)


def _usual_author(repo: Repo) -> str:
    configured = repo.config("author.email") or repo.config("user.email") or ""
    if re.fullmatch(r"\w[\w.+-]*@[\w.-]*\w", configured):  # git would tidy any other.
        return configured
    return address(os.fsdecode(repo.run("var", "GIT_AUTHOR_IDENT", ok=(0, 128))))


def author(repo: Repo, amend: bool) -> str:
    """The address."""
    if "GIT_AUTHOR_EMAIL" in repo.env:  # git sets it for hooks.
        return repo.env["GIT_AUTHOR_EMAIL"]
    if amend:
        return known_commit(repo, "HEAD").author
    return _usual_author(repo)


def moves_a_commit(repo: Repo) -> bool:
    """Whether a rebase, a cherry-pick or a merge is under way."""
    return any(os.path.exists(os.path.join(repo.git_dir, name)) for name in _MOVING)


@functools.lru_cache(maxsize=1)
def _stored_commit(repo: Repo, text: str) -> str:
    return repo.text(
        "hash-object", "-w", "-tcommit", "--stdin", stdin=os.fsencode(text)
    )


def rehearse(repo: Repo, tree: str, amend: bool) -> str:
    """A commit like the next one, which no branch holds."""
    identity = f"gates <{author(repo, amend)}> 0 +0000"
    headers = [f"tree {tree}", *(f"parent {parent}" for parent in parents(repo, amend))]
    headers += [f"author {identity}", f"committer {identity}"]
    return _stored_commit(repo, "\n".join(headers) + "\n\nThe staged change\n")
