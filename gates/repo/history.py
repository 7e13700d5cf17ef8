"""Walking commits. Name them by id, since answers are kept."""

import functools
import os
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from gates.repo.git import Repo
from gates.repo.shallow import cut_commits
from gates.repo.trees import ABSENT, Entry
from gates.system.errors import Undecided

# For each commit on standard input. A merge shows what differs from all its parents.
_WRITTEN = "diff-tree --stdin -r -c -z --raw --root --no-renames"


class Logged(NamedTuple):
    id: str
    tree: str
    parents: tuple[str, ...]
    author: str
    time: int
    subject: str


class Written(NamedTuple):
    """A file as one commit left it."""

    commit: str
    path: str
    entry: Entry


@functools.lru_cache(maxsize=32)
def _ask(repo: Repo, command: str, *args: str, stdin: str = "") -> str:
    ok = (0, 1) if command == "merge-base" else (0,)  # Its 1 means "there is none".
    return os.fsdecode(repo.run(command, *args, stdin=stdin.encode(), ok=ok))


def _range(tip: str, base: str | None) -> list[str]:
    return [tip, f"^{base}"] if base else [tip]


def _pathspecs(paths: Iterable[str]) -> list[str]:
    return [f":(top,literal){path}" for path in paths]


def _logged(line: str) -> Logged:
    commit, tree, parents, author, time, subject = line.split("\0", 5)
    return Logged(commit, tree, tuple(parents.split()), author, int(time or 0), subject)


def commits(
    repo: Repo, tip: str, base: str | None, most: int | None = None
) -> list[Logged]:
    """What `tip` has and `base` lacks, parents first."""
    options = ["--topo-order", "--reverse", "--no-commit-header", "--encoding=UTF-8"]
    options.append("--format=%H%x00%T%x00%P%x00%ae%x00%ct%x00%s")
    if most:
        options.append(f"--max-count={most}")
    listing = _ask(repo, "rev-list", *options, *_range(tip, base), "--")
    return [_logged(line) for line in listing.split("\n")[:-1]]


def ids(repo: Repo, tip: str, base: str | None) -> list[str]:
    return _ask(repo, "rev-list", *_range(tip, base), "--").split()


def descendants(ancestor: str, parents_first: Iterable[Logged]) -> set[str]:
    """Those of the commits that build on `ancestor`, which is not one of them."""
    found = {ancestor}
    for commit in parents_first:
        if not found.isdisjoint(commit.parents):
            found.add(commit.id)
    return found - {ancestor}


def touching(repo: Repo, tip: str, path: str, most: int, *options: str) -> list[str]:
    """The latest commits that changed `path`."""
    arguments = [f"--max-count={most}", *options, tip, "--", *_pathspecs([path])]
    return _ask(repo, "rev-list", *arguments).split()


def _written(output: str) -> Iterator[Written]:
    fields = iter(output.split("\0"))
    commit = ""
    for field in fields:
        if not field.startswith(":"):
            commit = field
            continue
        # Each parent's mode and then the result's, their ids likewise, and a status.
        *modes_and_ids, _status = field.split(" ")
        last_mode = modes_and_ids[len(modes_and_ids) // 2 - 1]
        entry = Entry(last_mode, modes_and_ids[-1])
        yield Written(commit, next(fields), entry)


def written(
    repo: Repo, commit_ids: Iterable[str], paths: Iterable[str], *options: str
) -> list[Written]:
    """What these commits add, edit or delete at or below `paths`, in their order."""
    asked = "".join(f"{commit}\n" for commit in commit_ids)
    arguments = [*_WRITTEN.split(), *options, "--", *_pathspecs(paths)]
    return list(_written(_ask(repo, *arguments, stdin=asked))) if asked else []


def versions(
    repo: Repo, revisions: Sequence[str], paths: Sequence[str], most: int
) -> list[str]:
    """The blobs that the latest commits to these paths wrote, newest first."""
    options = [f"--max-count={most}", "--topo-order", "--full-history"]
    listing = repo.text("rev-list", *options, *revisions, "--", *_pathspecs(paths))
    entries = [file.entry for file in written(repo, listing.split(), paths)]
    return list(dict.fromkeys(entry.id for entry in entries if entry.mode != ABSENT))


def tip_at(repo: Repo, branch: str, time: str) -> str | None:
    """Where a branch stood then, by the dates of its own commits."""
    listing = ("rev-list", "-1", "--first-parent", f"--before={time}", branch, "--")
    return repo.maybe(*listing) or None


def merge_base(repo: Repo, *commit_ids: str) -> str | None:
    """The newest ancestor of them all."""
    if len(set(commit_ids)) == 1:
        return commit_ids[0]
    return _ask(repo, "merge-base", "--octopus", *commit_ids).strip() or None


def merge_bases(repo: Repo, one: str, other: str) -> list[str]:
    return _ask(repo, "merge-base", "--all", one, other).split()


def is_ancestor(repo: Repo, old: str, new: str) -> bool:
    return merge_base(repo, old, new) == old


def require_whole(repo: Repo, commit_ids: Iterable[str]) -> None:
    """Raises if a shallow clone has cut the parents off any of these."""
    if not cut_commits(repo).isdisjoint(commit_ids):
        raise Undecided(
            "This clone is shallow, and its history is cut inside the range. "
            "Get the rest with: git fetch --unshallow\n"
            "In CI, set fetch-depth: 0 (GitHub) or GIT_DEPTH: 0 (GitLab)."
        )


def fork_points(repo: Repo, tip: str, others: Sequence[str]) -> list[str]:
    """Where the history of `tip` leaves that of `others`. Empty if they have it all."""
    listing = repo.text("rev-list", "--boundary", tip, "--not", *others, "--")
    return [line[1:] for line in listing.split() if line.startswith("-")]


def start_of_own_line(repo: Repo, tip: str, others: Sequence[str]) -> str | None:
    """Where the first parents of `tip` leave `others`. None if they never do."""
    walk = ("rev-list", "--first-parent", "--parents", tip, "--not", *others, "--")
    oldest_and_its_parents = repo.text(*walk).rpartition("\n")[2].split()
    return oldest_and_its_parents[1] if len(oldest_and_its_parents) > 1 else None
