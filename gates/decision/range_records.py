"""The records of a landing: those that its commits add, less those used before."""

import contextlib
from collections.abc import Sequence

from gates.decision.evidence import (
    Cause,
    Evidence,
    Ignored,
    Review,
    added_by,
    contents,
    open_records,
    record_id,
    sorted_out,
    verify_record,
    without_answered,
)
from gates.decision.landing import Landing
from gates.repo import history
from gates.repo.git import Repo
from gates.repo.history import Written
from gates.repo.trees import ABSENT, REVIEWS, Entry, read_commit
from gates.trust.lookup import has_policy
from gates.trust.record import parse_record

_MOST_PATHS_NAMED = 100  # Past this, git is quicker at the whole folder.


def before_adoption(repo: Repo, tip: str) -> str | None:
    """An ancestor without a policy. Most of a long history is older than any record."""
    commit, step = read_commit(repo, tip), 1
    while commit and has_policy(repo, commit.id):
        commit, step = read_commit(repo, f"{commit.id}~{step}"), step * 2
    return commit.id if commit else None


def _older_than_all(
    repo: Repo, landing: Landing, base: str, approvals: Sequence[Review]
) -> str | None:
    """A commit whose history cannot hold any of them, as they name its descendants."""
    named = {review.record.base_commit for review in approvals}
    for commit in landing.commits:
        named.update(commit.parents or [None])
    starts = named - {commit.id for commit in landing.commits}
    if starts == {base}:
        return base
    if all(start and read_commit(repo, start) for start in starts):
        return history.merge_base(repo, base, *filter(None, starts))
    return before_adoption(repo, base)


def _held_by_base(
    repo: Repo, landing: Landing, approvals: Sequence[Review]
) -> set[str]:
    """The ids of those that the base's history has held, as after a revert."""
    base = landing.base
    if base is None or not approvals:
        return set()
    floor = _older_than_all(repo, landing, base, approvals)
    if floor == base:
        return set()
    commits = history.ids(repo, base, floor)
    history.require_whole(repo, commits)
    paths = {review.record.path for review in approvals}
    searched = paths if len(paths) <= _MOST_PATHS_NAMED else [REVIEWS]
    written = history.written(repo, commits, searched)
    files = [file for file in written if file.path in paths]
    held = set()
    for file, data in zip(files, contents(repo, files), strict=True):
        with contextlib.suppress(ValueError):
            held.add(record_id(parse_record(file.path, data)))
    return held


def _files_added(repo: Repo, landing: Landing) -> list[Written]:
    """Each once, oldest first. What only the merge writes comes last."""
    commits = (commit.id for commit in landing.commits)
    written = history.written(repo, commits, [REVIEWS])
    first: dict[tuple[str, Entry], Written] = {}
    for file in (*written, *added_by(landing.change, landing.tip)):
        if file.entry.mode != ABSENT:
            first.setdefault((file.path, file.entry), file)
    return list(first.values())


def evidence_in(repo: Repo, landing: Landing, now: str) -> Evidence:
    landed = {(file.path, file.new) for file in landing.change.records}
    verified: list[Review | Ignored] = []
    for opened in open_records(repo, _files_added(repo, landing)):
        found = verify_record(opened, landing.trust.signers, now)
        is_stray = isinstance(found, Ignored) and found.cause is Cause.STRAY
        if not is_stray or (opened.file.path, opened.file.entry) in landed:
            verified.append(found)
    reviews, ignored = sorted_out(verified)
    approvals = [review for review in reviews if review.record.approved]
    held = _held_by_base(repo, landing, approvals)
    landed_before = [review for review in approvals if review.id in held]
    used = [
        Ignored(review.record.path, Cause.LANDED_BEFORE, review.record.reviewer.name)
        for review in landed_before
    ]
    fresh = [review for review in reviews if review.id not in held]
    # In a branch on top of a squashed one, a request may have ended with the squash.
    fresh = without_answered(fresh, landed_before)
    return Evidence(tuple(fresh), (*ignored, *used))
