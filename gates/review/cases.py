"""A case is one change through all its rounds. Git has no name for that, so it is known by its records and its lines.

Branch names play no part: a rejection follows the change to a new branch or work tree, and leaves other work alone.
"""

import contextlib
import os
import re
import time
from collections.abc import Callable
from functools import cache, partial
from typing import TYPE_CHECKING

from gates.change.change import NOT_REVIEWS, signed_trees
from gates.repo import trees
from gates.repo.git import Repo
from gates.review import state
from gates.review.state import Json

if TYPE_CHECKING:
    from io import BufferedWriter

    from gates.review.subject import Subject

_MOST_KEPT = 20  # with a rejection standing, and as many without
_REWORKED = (
    0.5  # In the same files: this much of the smaller of two changes is in the other.
)
_MOVED = 0.8  # Anywhere else: this much of what was rejected is there.
_UNDER_WAY = (
    "MERGE_HEAD",
    "CHERRY_PICK_HEAD",
    "REVERT_HEAD",
)  # A stash would lose these.
Lines = Callable[[str, str], set[bytes]]


def lock(repo: Repo) -> "BufferedWriter":
    return state.lock(state.path(repo.common_dir, "cases"))


def _file(repo: Repo, name: str) -> str:
    return state.path(repo.common_dir, "cases", f"{name}.json")


def load(repo: Repo, name: str) -> Json:
    return state.load(_file(repo, name))


def save(repo: Repo, case: Json) -> None:
    """Call it under `lock`."""
    state.save(_file(repo, case["id"]), case)


def _newest_first(repo: Repo) -> list[Json]:
    folder = state.path(repo.common_dir, "cases")
    names = os.listdir(folder) if os.path.isdir(folder) else []
    found = (
        load(repo, name.removesuffix(".json"))
        for name in names
        if name.endswith(".json")
    )
    return sorted(filter(None, found), key=lambda case: -case["time"])


def prune(repo: Repo) -> None:
    """However much else is reviewed meanwhile, a parked change keeps its rounds."""
    known = _newest_first(repo)
    for contested in (True, False):
        for case in [
            case for case in known if bool(rejected_versions(case)) == contested
        ][_MOST_KEPT:]:
            with contextlib.suppress(FileNotFoundError):
                os.unlink(_file(repo, case["id"]))


def rejections_of(case: Json, version: tuple[str, str]) -> list[Json]:
    """The answers that rejected these very trees."""
    return [
        answer
        for answer in case["answers"]
        if not answer["approved"] and tuple(answer["trees"]) == version
    ]


def rejected_versions(case: Json) -> set[tuple[str, ...]]:
    """Those since the last one that the whole panel approved."""
    panel = {answer["reviewer"] for answer in case["answers"]}
    rejected: set[tuple[str, ...]] = set()
    approvers: dict[tuple[str, ...], set[str]] = {}
    for answer in case["answers"]:
        version = tuple(answer["trees"])
        if not answer["approved"]:
            rejected.add(version)
        elif version not in rejected:
            approvers.setdefault(version, set()).add(answer["reviewer"])
            if approvers[version] == panel:
                rejected.clear()
    return rejected


def _changed_lines(repo: Repo, before: str, after: str) -> set[bytes]:
    """Each with its sign, and without its spaces."""
    if not (repo.read(before) and repo.read(after)):  # git has collected them.
        return set()
    patch = trees.patch(repo, before, after, "-M", "-U0", "--", NOT_REVIEWS)
    return set(
        re.findall(
            rb"(?m)^[+-](?!\+\+|--)[^\w\n]*\w.*", patch.translate(None, b" \t\r")
        )
    )


def _shares_lines(case: Json, now: Json, lines: Lines, in_place: bool) -> bool:
    new = lines(now["before"], now["after"])
    for version in [
        case,
        *(answer for answer in case["answers"] if not answer["approved"]),
    ]:
        old = lines(version["before"], version["after"])
        old_size, new_size, shared = (
            sum(map(len, each)) for each in (old, new, old & new)
        )
        if shared and shared >= (
            _REWORKED * min(old_size, new_size) if in_place else _MOVED * old_size
        ):
            return True
    return False


def _claim(
    case: Json, now: Json, version: tuple[str, str], records: set[str], lines: Lines
) -> int:
    """How surely the change that is `now` belongs to the case. 0 if it does not."""
    if rejections_of(case, version):
        return 4
    at_home = (case["top"], case["whole_branch"]) == (now["top"], now["whole_branch"])
    contested = bool(rejected_versions(case))
    if case.get("closed") or not (at_home or contested):
        return 0
    paths = case["files"].keys() & now["files"].keys()
    if (paths or not now["files"]) and any(
        answer.get("path") in records for answer in case["answers"]
    ):
        return 3
    if case["files"] == now["files"]:
        return 1 + contested
    in_place = at_home and any(
        case["files"][path][0] == now["files"][path][0] for path in paths
    )
    return (1 + contested) * (
        (in_place or contested) and _shares_lines(case, now, lines, in_place)
    )


def _as_it_is(repo: Repo, subject: "Subject") -> Json:
    from gates.system.invocation import gates_command

    change, head = subject.change, trees.read_commit(repo, "HEAD")
    return {
        "top": repo.top,
        "whole_branch": subject.branch is not None,
        "files": {file.path: [file.old.id, file.new.id] for file in change.files},
        "before": change.before,
        "after": change.after,
        "head": head.id if head else None,
        "time": time.time(),
        # For messages, which the bridge has to word too.
        "can_stash": bool(head)
        and not any(
            os.path.exists(os.path.join(repo.git_dir, name)) for name in _UNDER_WAY
        ),
        "max_rounds": subject.trust.policy.max_rounds,
        "gates": gates_command(),
        "flags": subject.flags,
    }


def current(repo: Repo, subject: "Subject") -> Json:
    """The case that the subject belongs to, or a new one. It is not saved."""
    now, version = _as_it_is(repo, subject), signed_trees(repo, subject.change)
    records, lines = (
        {file.path for file in subject.change.records},
        cache(partial(_changed_lines, repo)),
    )
    best: Json = {"id": os.urandom(8).hex(), "answers": []}
    surest = 0
    for case in _newest_first(repo):
        if (claim := _claim(case, now, version, records, lines)) > surest:
            best, surest = case, claim
    return best | now


def close(repo: Repo, subject: "Subject") -> None:
    """A person has approved, so what comes after starts afresh."""
    if (case := current(repo, subject))["answers"]:
        with lock(repo):
            save(repo, case | {"closed": True})
