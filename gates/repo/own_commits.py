"""Reading a branch's commit messages, and making a commit without the user's index."""

import os
import re

from gates.repo.git import Repo
from gates.repo.remotes import current_branch


def messages(repo: Repo, base: str | None, most: int, skip: str) -> list[str]:
    """Of the newest commits after `base` up to HEAD, oldest first.

    Leaves out merges, and commits that touch only what the pathspec `skip` excludes.
    """
    options = ("--no-merges", "--full-history", "--reverse", f"--max-count={most}")
    form = ("--no-commit-header", "--encoding=UTF-8", "--format=%B%x00")
    commits = f"{base}..HEAD" if base else "HEAD"
    output = repo.run("rev-list", *options, *form, commits, "--", skip)
    found = output.decode(errors="replace").split("\0")
    return [message.strip() for message in found if message.strip()]


def committer(repo: Repo) -> str:
    """`Name <address>`, as `git commit --signoff` writes it."""
    return repo.text("var", "GIT_COMMITTER_IDENT").rpartition(">")[0] + ">"


def _author_of(repo: Repo, commit: str) -> dict[str, str]:
    found = re.search(rb"\nauthor (.*?) ?<(.*?)>", repo.blob(commit))
    name, address = map(os.fsdecode, found.groups()) if found else ("", "")
    # git refuses to write an empty name, though it reads one.
    return {"GIT_AUTHOR_NAME": name or address or "?", "GIT_AUTHOR_EMAIL": address}


def commit_on(repo: Repo, parent: str, tree: str, message: str) -> str:
    """A new commit with its parent's author. No ref moves, and no hook runs."""
    signing = ["-S"] if repo.config_flag("commit.gpgSign") else []
    arguments = ("commit-tree", *signing, "-p", parent, tree)
    text = message.encode(errors="surrogateescape")
    return repo.text(*arguments, stdin=text, env=_author_of(repo, parent))


def move_head(repo: Repo, new: str, old: str, reason: str) -> None:
    """Raises unless HEAD is still at `old`."""
    repo.run("update-ref", "-m", reason, "HEAD", new, old)


def is_in_another_ref(repo: Repo, commit: str) -> bool:
    refs = repo.text("for-each-ref", "--format=%(refname)", f"--contains={commit}")
    return bool(set(refs.split()) - {f"refs/heads/{current_branch(repo)}"})


def pushes_leave_a_ref(repo: Repo) -> bool:
    """They do not in a single-branch clone, or where a branch is pushed to a URL."""
    remotes = repo.remote_names()
    for remote in remotes:
        refspecs = repo.maybe("config", "--get-all", f"remote.{remote}.fetch") or ""
        if "refs/heads/*:" not in refspecs:
            return False
    section = f"branch.{current_branch(repo)}"
    keys = (f"{section}.pushRemote", f"{section}.remote", "remote.pushDefault")
    return {repo.config(key) for key in keys} <= {None, ".", *remotes}
