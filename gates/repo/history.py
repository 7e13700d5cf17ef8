"""Walking commits."""

import os
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from gates.repo.git import Repo


class Logged(NamedTuple):
    id: str
    tree: str
    parents: tuple[str, ...]
    author: str
    time: int
    subject: str


def commits(
    repo: Repo, tip: str, base: str | None, most: int | None = None
) -> list[Logged]:
    """What `tip` has and `base` lacks, parents first."""
    options = ["--topo-order", "--reverse", "--no-commit-header", "--encoding=UTF-8"]
    options += [
        "--format=%H%x00%T%x00%P%x00%ae%x00%ct%x00%s",
        *([f"-n{most}"] if most else []),
    ]
    lines = os.fsdecode(
        repo.run("rev-list", *options, tip, *([f"^{base}"] if base else []), "--")
    ).split("\n")[:-1]
    rows = (line.split("\0", 5) for line in lines)
    return [
        Logged(row[0], row[1], tuple(row[2].split()), row[3], int(row[4] or 0), row[5])
        for row in rows
    ]


def ids(repo: Repo, tip: str, base: str | None) -> list[str]:
    return repo.text("rev-list", tip, *([f"^{base}"] if base else []), "--").split()


def remote_branches(but_branch: str | None = None) -> list[str]:
    """As revisions, leaving those of one name aside."""
    return [
        *([f"--exclude=*/{but_branch}", "--exclude=*/HEAD"] if but_branch else []),
        "--remotes",
    ]


def ever_held(repo: Repo, revisions: Sequence[str], path: str, blob: str) -> bool:
    found = [
        "-n1",
        "--format=%H",
        "--no-show-signature",
        "--no-follow",
        "--full-history",
        "-m",
        f"--find-object={blob}",
    ]
    return bool(repo.run("log", *found, *revisions, "--", f":(top,literal){path}"))


def unpublished(repo: Repo, tip: str, but_branch: str | None = None) -> list[str]:
    """What `tip` has and no remote branch does, leaving those of one name aside."""
    return repo.text(
        "rev-list", tip, "--not", *remote_branches(but_branch), "--"
    ).split()


def touching(repo: Repo, tip: str, path: str, most: int, *options: str) -> list[str]:
    """The latest commits that changed `path`."""
    return repo.text(
        "rev-list", f"-n{most}", *options, tip, "--", f":(top,literal){path}"
    ).split()


def merge_base(repo: Repo, one: str, other: str) -> str | None:
    return repo.maybe("merge-base", one, other)


def merge_bases(repo: Repo, one: str, other: str) -> list[str]:
    return (repo.maybe("merge-base", "--all", one, other) or "").split()


def is_ancestor(repo: Repo, old: str, new: str) -> bool:
    return merge_base(repo, old, new) == old


def shallow_among(repo: Repo, commit_ids: Iterable[str]) -> bool:
    """Whether a shallow clone has cut the parents off any of these."""
    try:
        with open(os.path.join(repo.common_dir, "shallow")) as file:
            cut = set(file.read().split())
    except FileNotFoundError:
        return False
    return any(
        b"\nparent " in repo.blob(commit).partition(b"\n\n")[0]
        for commit in cut.intersection(commit_ids)
    )
