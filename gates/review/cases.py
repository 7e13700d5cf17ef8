"""A case is one change through all its rounds. Git has no name for that, so it is known by the files it changes."""

import os
import time
from collections.abc import Iterator
from typing import TYPE_CHECKING

from gates.repo import trees
from gates.repo.git import Repo
from gates.review import state
from gates.review.state import Json

if TYPE_CHECKING:
    from io import BufferedWriter

    from gates.review.subject import Subject

_MOST_KEPT = 12
Files = dict[str, list[str]]  # path: [old id, new id]


def lock(repo: Repo) -> "BufferedWriter":
    return state.lock(state.of_worktree(repo.common_dir, repo.top))


def _file(repo: Repo) -> str:
    return state.of_worktree(repo.common_dir, repo.top, "rounds.json")


def load(repo: Repo) -> dict[str, Json]:
    """This work tree's, by id, oldest first."""
    return state.load(_file(repo))


def save(repo: Repo, case: Json) -> None:
    """Call it under `lock`."""
    others = [(name, other) for name, other in load(repo).items() if name != case["id"]]
    state.save(_file(repo), dict([*others, (case["id"], case)][-_MOST_KEPT:]))


def head_of(repo: Repo) -> str | None:
    head = trees.read_commit(repo, "HEAD")
    return head.id if head else None


def _files(subject: "Subject") -> Files:
    return {file.path: [file.old.id, file.new.id] for file in subject.change.files}


def _ids_at(repo: Repo, commit: str, files: Files) -> Iterator[tuple[str, str, str]]:
    """For each file: what `commit` holds, and the old and new ids."""
    differing = {file.path: file.new.id for file in trees.diff(repo, trees.empty_tree(repo), commit)}
    return ((differing.get(path, "0" * len(old)), old, new) for path, (old, new) in files.items())


def _is_parked(repo: Repo, case: Json) -> bool:
    """Whether a stash or another branch has taken the change since it was last reviewed."""
    when = ("--format=%ct %H", "--ignore-missing")
    stashes = repo.text("rev-list", "--walk-reflogs", "--no-commit-header", *when, "refs/stash", "--")
    tips = repo.text("for-each-ref", "--format=%(committerdate:unix) %(objectname)", "refs/heads/")

    def newer(listing: str) -> list[str]:
        return [commit for moment, commit in map(str.split, listing.splitlines()) if int(moment) >= int(case["time"])]

    return any(held != old for stash in newer(stashes) for held, old, _ in _ids_at(repo, stash, case["files"])) or any(
        held == new for tip in newer(tips) for held, _, new in _ids_at(repo, tip, case["files"])
    )


def _continues(repo: Repo, case: Json, files: Files, head: str | None) -> bool:
    shared = [path for path, ids in case["files"].items() if path in files and files[path][0] == ids[0]]
    if not shared and (files or case["files"]):
        return False
    if case["whole_branch"]:
        return True
    landed = (
        [held == new for held, _, new in _ids_at(repo, head, case["files"])] if head and head != case["head"] else []
    )
    if landed and all(landed):
        return False
    empty = trees.object_id(repo, "blob", b"")  # Unrelated changes add the same empty file.
    if any(files[path] == case["files"][path] and files[path][1] != empty for path in shared):
        return True
    return not any(landed) and not _is_parked(repo, case)


def current(repo: Repo, subject: "Subject") -> Json:
    """The case that the subject belongs to, or a new one. It is not saved."""
    files, head = _files(subject), head_of(repo)
    where = {"branch": repo.maybe("symbolic-ref", "-q", "HEAD"), "whole_branch": subject.branch is not None}
    candidates = [case for case in load(repo).values() if where.items() <= case.items() and not case.get("closed")]
    # One that was parked and is back comes before one that only touches the same files.
    candidates.sort(key=lambda case: sum(files.get(path) == ids for path, ids in case["files"].items()))
    found = next((case for case in reversed(candidates) if _continues(repo, case, files, head)), None)
    case = found or {"id": os.urandom(8).hex(), **where, "answers": []}
    return case | {"files": files, "head": head, "time": time.time()}


def close(repo: Repo, subject: "Subject") -> None:
    """A person has approved, so what comes after starts afresh."""
    if load(repo):
        with lock(repo):
            if (case := current(repo, subject))["answers"]:
                save(repo, case | {"closed": True})
