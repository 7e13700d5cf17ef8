"""Which rounds a change belongs to.

Git has no name for one change through its edits, so it is known by its records and its
lines. Branch names play no part: a rejection follows the change to a new branch or work
tree, and leaves other work alone.
"""

import enum
import os
import re
import time

from gates.change.change import NOT_REVIEWS
from gates.repo import trees
from gates.repo.git import Repo
from gates.review.rounds import (
    CommandLine,
    Latest,
    Rounds,
    all_rounds,
    lock_rounds,
    save_rounds,
    version_of,
)
from gates.review.subject import Subject
from gates.system.invocation import gates_command

_REWORKED = 0.5  # In the same files: this much of the smaller change is in the other.
_MOVED = 0.8  # Anywhere else: this much of what was rejected is there.
_LOST_BY_A_STASH = ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD")
_CHANGED_LINE = rb"(?m)^[+-](?!\+\+|--)[^\w\n]*\w.*"


class _Match(enum.IntEnum):
    """The higher, the surer."""

    NONE = 0
    ALIKE = 1
    ALIKE_AND_CONTESTED = 2
    HOLDS_ITS_RECORD = 3
    REJECTED_THESE_TREES = 4


def _can_stash(repo: Repo) -> bool:
    if trees.read_commit(repo, "HEAD") is None:
        return False
    markers = [os.path.join(repo.git_dir, name) for name in _LOST_BY_A_STASH]
    return not any(map(os.path.exists, markers))


def _as_it_is(repo: Repo, subject: Subject) -> Latest:
    return Latest(
        top=repo.top,
        whole_branch=subject.branch is not None,
        files=subject.change.files,
        before=subject.change.before,
        after=subject.change.after,
        time=time.time(),
        can_stash=_can_stash(repo),
        max_rounds=subject.trust.policy.max_rounds,
        commands=CommandLine(gates_command(), subject.flags),
    )


def _size(lines: set[bytes]) -> int:
    return sum(map(len, lines))


class _Matcher:
    """Compares one change with each of the rounds that are kept."""

    def __init__(self, repo: Repo, subject: Subject, now: Latest) -> None:
        self._repo = repo
        self._now = now
        self._version = version_of(repo, subject.change)
        self._records = {file.path for file in subject.change.records}
        self._old_blobs = {file.path: file.old.id for file in now.files}
        self._lines: dict[tuple[str, str], set[bytes]] = {}

    def _changed_lines(self, before: str, after: str) -> set[bytes]:
        """Each with its sign, and without its spaces."""
        if not (self._repo.read(before) and self._repo.read(after)):
            return set()  # git has collected them.
        if (before, after) not in self._lines:
            options = ("-M", "-U0", "--", NOT_REVIEWS)
            patch = trees.patch(self._repo, before, after, *options)
            found = re.findall(_CHANGED_LINE, patch.translate(None, b" \t\r"))
            self._lines[before, after] = set(found)
        return self._lines[before, after]

    def _shares_lines(self, rounds: Rounds, in_place: bool) -> bool:
        new = self._changed_lines(self._now.before, self._now.after)
        rejected = [answer for answer in rounds.answers if not answer.report.approved]
        versions = [(answer.before, answer.after) for answer in rejected]
        for before, after in [(rounds.latest.before, rounds.latest.after), *versions]:
            old = self._changed_lines(before, after)
            if in_place:
                enough = _REWORKED * min(_size(old), _size(new))
            else:
                enough = _MOVED * _size(old)
            if _size(old & new) >= max(1, enough):
                return True
        return False

    def _holds_its_record(self, rounds: Rounds) -> bool:
        shares_a_file = any(f.path in self._old_blobs for f in rounds.latest.files)
        if self._now.files and not shares_a_file:
            return False
        return any(answer.record_path in self._records for answer in rounds.answers)

    def _is_alike(self, rounds: Rounds, at_home: bool, contested: bool) -> bool:
        files = rounds.latest.files
        if files == self._now.files:
            return True
        same_start = any(self._old_blobs.get(f.path) == f.old.id for f in files)
        in_place = at_home and same_start
        return (in_place or contested) and self._shares_lines(rounds, in_place)

    def match(self, rounds: Rounds) -> _Match:
        if rounds.rejections_of(self._version):
            return _Match.REJECTED_THESE_TREES
        then, now = rounds.latest, self._now
        at_home = (then.top, then.whole_branch) == (now.top, now.whole_branch)
        contested = bool(rounds.rejected_versions())
        if rounds.closed or not (at_home or contested):
            return _Match.NONE
        if self._holds_its_record(rounds):
            return _Match.HOLDS_ITS_RECORD
        if not self._is_alike(rounds, at_home, contested):
            return _Match.NONE
        return _Match.ALIKE_AND_CONTESTED if contested else _Match.ALIKE


def rounds_for(repo: Repo, subject: Subject) -> Rounds:
    """The rounds that the subject belongs to, or new ones. They are not saved."""
    now = _as_it_is(repo, subject)
    matcher = _Matcher(repo, subject, now)
    best, best_match = Rounds(os.urandom(8).hex(), now), _Match.NONE
    for rounds in all_rounds(repo):
        match = matcher.match(rounds)
        if match > best_match:
            best, best_match = rounds, match
    return best._replace(latest=now)


def close_rounds(repo: Repo, subject: Subject) -> None:
    """A person has approved, so what comes after starts afresh."""
    with lock_rounds(repo):
        rounds = rounds_for(repo, subject)
        if rounds.answers:
            save_rounds(repo, rounds._replace(closed=True))
