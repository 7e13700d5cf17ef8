"""Whether some approvals, each used once, lead from the base to exactly the result."""

import functools
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from gates.change.change import Change
from gates.decision.replay.renamed import renamed_files
from gates.decision.replay.resolutions import Resolution, resolutions_in, resolves
from gates.decision.replay.search import Goal, search
from gates.decision.replay.steps import NO_FILE, File, Step, Version, edits_of, version
from gates.decision.replay.texts import Sources, Texts
from gates.decision.replay.undo import Undoer
from gates.decision.rules import Scope
from gates.repo.git import Repo
from gates.repo.history import Logged
from gates.repo.trees import FileChange, entry_at
from gates.trust.policy import Policy
from gates.trust.record import Record

# Once this many files have failed, the rest are told apart by id alone.
_MOST_FAILURES_MERGED = 5


class _Signed(NamedTuple):
    """The edits of one approval, with those that it is paired with."""

    files: tuple[FileChange, ...]
    paired: tuple[FileChange, ...] = ()


class Outcome(NamedTuple):
    used: tuple[int, ...] | None  # None if they do not lead there
    unapproved: tuple[str, ...] = ()  # paths to which no approval leads, even alone


class _NoMerges:
    merges_tried = 0

    def undo(self, *_: object) -> None:
        return None


def _step(approval: _Signed, renamed: Mapping[str, File]) -> Step:
    own, paired = edits_of(approval.files, renamed), edits_of(approval.paired, renamed)
    if own is None or paired is None:
        return Step({})
    return Step(own, paired)


def _only(file: File, step: Step) -> Step:
    paired = step.paired or {}
    return Step(
        {file: step.edits[file]} if file in step.edits else {},
        {file: paired[file]} if file in paired else None,
    )


def _unapproved(goal: Goal, steps: Sequence[Step]) -> list[File]:
    """Takes each file alone, which is quick, and gives the names for a refusal."""
    by_file: dict[File, list[Step]] = {file: [] for file in goal.edits}
    for step in steps:
        for file in by_file.keys() & step.edits.keys():
            by_file[file].append(_only(file, step))
    failed = [file for file, own in by_file.items() if not own]
    for file, own in by_file.items():
        alone = goal._replace(edits={file: goal.edits[file]})
        if len(failed) >= _MOST_FAILURES_MERGED:
            alone = alone._replace(undoer=_NoMerges())
        if own and search(alone, own) is None:
            failed.append(file)
    return failed


class Replayer:
    """Replays approvals onto one change, and keeps what it learns of the files."""

    def __init__(
        self,
        repo: Repo,
        change: Change,
        policy: Policy,
        sources: Sources,
        records: Sequence[Record],
        commits: Sequence[Logged],
    ) -> None:
        self._repo, self._change, self._policy = repo, change, policy
        self._records, self._commits = records, commits
        signed = (file for record in records for file in record.files)
        self._undoer = Undoer(Texts(repo, sources, signed))
        self._unchanged = functools.cache(self._in_base)
        self._outcomes: dict[object, Outcome] = {}

    def replay(
        self,
        approvals: Sequence[Record | Change],
        scope: Scope,
        one_of: Collection[Record] | None,
    ) -> Outcome:
        """Give the newest approvals first. One of those in `one_of` must be used."""
        wanted = tuple(filter(scope, self._change.files))
        signed = tuple(self._signed(approval, scope) for approval in approvals)
        required = None
        if one_of is not None:
            required = tuple(n for n, one in enumerate(approvals) if one in one_of)
        key = (wanted, signed, required)  # A panel mostly approves the same steps.
        if key not in self._outcomes:
            outcome = self._replay(wanted, signed, required, {})
            if outcome.used is None and self._renamed:
                outcome = self._replay(wanted, signed, required, self._renamed)
            self._outcomes[key] = outcome
        return self._outcomes[key]

    @functools.cached_property
    def _resolutions(self) -> list[Resolution]:
        return resolutions_in(self._repo, self._commits)

    @functools.cached_property
    def _renamed(self) -> dict[str, File]:
        signed = [record.files for record in self._records]
        return renamed_files(self._repo, self._change, signed, self._policy)

    def _signed(self, approval: Record | Change, scope: Scope) -> _Signed:
        files = tuple(filter(scope, approval.files))
        if approval.conflicts is None:
            return _Signed(files)
        for merge, theirs_reversed in self._resolutions:
            if resolves(approval, merge):
                return _Signed(files, tuple(filter(scope, theirs_reversed)))
        return _Signed(())  # Its merge is not among the commits.

    def _in_base(self, file: File) -> Version:
        for path in file:
            if entry := entry_at(self._repo, self._change.before, path):
                return version(path, entry)
        return NO_FILE

    def _replay(
        self,
        wanted: Sequence[FileChange],
        approvals: Sequence[_Signed],
        required: Collection[int] | None,
        renamed: Mapping[str, File],
    ) -> Outcome:
        edits = edits_of(wanted, renamed)
        if edits is None:
            return Outcome(None)
        steps = [_step(approval, renamed) for approval in approvals]
        goal = Goal(edits, self._unchanged, self._undoer)
        if used := search(goal._replace(undoer=_NoMerges()), steps, required, tries=1):
            return Outcome(tuple(used))
        if failed := _unapproved(goal, steps):
            paths = {path for file in failed for path in file}
            return Outcome(None, tuple(f.path for f in wanted if f.path in paths))
        used = search(goal, steps, required)
        return Outcome(None if used is None else tuple(used))
