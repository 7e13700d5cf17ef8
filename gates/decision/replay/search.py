"""Finding steps that lead from the base to the result, by undoing them from the result.

A step is undone by id where it can be, and else by a merge. If that ends anywhere but
at the base, the search starts again without a step that it took.
"""

import heapq
from collections import Counter, deque
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import NamedTuple, Protocol

from gates.decision.replay.steps import Edit, Edits, File, Step, Version

# What starting again may cost. Past it, the steps count as not leading there.
_MOST_RETRIED_STEPS = 20_000
_MOST_RETRIED_MERGES = 60


class Merging(Protocol):
    @property
    def merges_tried(self) -> int: ...

    def undo(self, file: File, now: Version, edit: Edit) -> Version | None: ...


class Goal(NamedTuple):
    edits: Edits
    unchanged: Callable[[File], Version]  # what the base has, for any other file
    undoer: Merging


class _Progress(NamedTuple):
    """How far back one file is: at `version`, less `pending`.

    An edit that needs a merge stays pending, so that those before it can join it by id.
    That saves merges, and the blobs in between, which a squash may have lost.
    """

    version: Version
    pending: Edit | None = None

    @property
    def next_by_id(self) -> Version:
        return self.pending.old if self.pending else self.version


class _Attempt:
    """One walk back from the result. Steps go by number, and the lowest is preferred.

    The edits that are paired with step `n` have the number `~n`, and so come first.
    """

    def __init__(
        self, goal: Goal, steps: Sequence[Step], left_out: Collection[int]
    ) -> None:
        self._goal = goal
        self._steps = steps
        self._files = {file: _Progress(edit.new) for file, edit in goal.edits.items()}
        self._unused = {
            number: step.edits
            for number, step in enumerate(steps)
            if step.edits and number not in left_out
        }
        self._ready = list(self._unused)  # a heap
        self._waiting: dict[tuple[File, Version], list[int]] = {}
        self._owed: set[int] = set()
        self._results: Counter[tuple[File, Version]] | None = None
        self.unfinished = set(goal.edits)
        self.taken: list[int] = []

    def reaches_the_base(self) -> bool:
        while True:
            self._undo_by_id()
            if not self._owed and all(map(self._merges_to_base, self.unfinished)):
                return True
            if not self._undo_one_by_merge():
                return False

    def _base(self, file: File) -> Version:
        edit = self._goal.edits.get(file)
        return edit.old if edit else self._goal.unchanged(file)

    def _progress(self, file: File) -> _Progress:
        return self._files.get(file) or _Progress(self._base(file))

    def _settled(self, file: File) -> Version | None:
        version, pending = self._progress(file)
        return self._goal.undoer.undo(file, version, pending) if pending else version

    def _merges_to_base(self, file: File) -> bool:
        return self._settled(file) == self._base(file)

    def _by_id(self, file: File, edit: Edit) -> _Progress | None:
        progress = self._progress(file)
        if progress.next_by_id != edit.new:
            return None
        if progress.pending:
            return _Progress(progress.version, Edit(edit.old, progress.pending.new))
        return _Progress(edit.old)

    def _by_merge(self, file: File, edit: Edit) -> _Progress | None:
        version = self._settled(file)
        if version is None:
            return None
        if version == edit.new:
            return _Progress(edit.old)
        undone = self._goal.undoer.undo(file, version, edit)
        if undone or self._is_result_of_a_step(file, edit.old):
            return _Progress(version, edit)
        return None

    def _is_result_of_a_step(self, file: File, version: Version) -> bool:
        if self._results is None:
            self._results = Counter(
                (file, edit.new)
                for edits in self._unused.values()
                for file, edit in edits.items()
            )
        return self._results[file, version] > 0

    def _take(self, number: int, moved: dict[File, _Progress]) -> None:
        edits = self._unused.pop(number)
        if self._results is not None:
            self._results.subtract((file, edit.new) for file, edit in edits.items())
        for file, progress in moved.items():
            self._files[file] = progress
            if progress == (self._base(file), None):
                self.unfinished.discard(file)
            else:
                self.unfinished.add(file)
            for woken in self._waiting.pop((file, progress.next_by_id), ()):
                heapq.heappush(self._ready, woken)
        if number < 0:
            self._owed.remove(number)
            return
        self.taken.append(number)
        if paired := self._steps[number].paired:
            self._unused[~number] = paired
            self._owed.add(~number)
            heapq.heappush(self._ready, ~number)

    def _undo_by_id(self) -> None:
        while self._ready and (self.unfinished or self._owed):
            number = heapq.heappop(self._ready)
            if number not in self._unused:
                continue
            moved = {}
            for file, edit in self._unused[number].items():
                progress = self._by_id(file, edit)
                if progress is None:
                    self._waiting.setdefault((file, edit.new), []).append(number)
                    break
                moved[file] = progress
            else:
                self._take(number, moved)

    def _undo_one_by_merge(self) -> bool:
        for number in sorted(self._unused):
            edits = self._unused[number]
            if number >= 0 and self.unfinished.isdisjoint(edits):
                continue
            moved = {}
            for file, edit in edits.items():
                progress = self._by_id(file, edit) or self._by_merge(file, edit)
                if progress is None:
                    break
                moved[file] = progress
            else:
                self._take(number, moved)
                return True
        return False


def _suspects(attempt: _Attempt, steps: Sequence[Step]) -> Iterable[int]:
    """The steps that it took, those in the files that went wrong first."""
    latest_first = reversed(attempt.taken)
    return sorted(
        latest_first, key=lambda n: attempt.unfinished.isdisjoint(steps[n].edits)
    )


def search(
    goal: Goal,
    steps: Sequence[Step],
    one_of: Collection[int] | None = None,
    tries: int | None = None,
) -> list[int] | None:
    """The numbers of steps that lead there, each used once; None if none are found.

    Give the likeliest steps, which are the newest, first. With `one_of`, the answer
    must use one of those.
    """
    if one_of is not None and not one_of:
        return None
    queue = deque([frozenset[int]()])
    seen = set(queue)
    merges_allowed = None
    for _ in range(tries or 1 + _MOST_RETRIED_STEPS // max(1, len(steps))):
        left_out = queue.popleft()
        attempt = _Attempt(goal, steps, left_out)
        arrived = attempt.reaches_the_base()
        if arrived and (one_of is None or not set(one_of).isdisjoint(attempt.taken)):
            return attempt.taken
        if merges_allowed is None:
            merges_allowed = goal.undoer.merges_tried + _MOST_RETRIED_MERGES
        for number in _suspects(attempt, steps):
            fewer = left_out | {number}
            if fewer not in seen:
                seen.add(fewer)
                queue.append(fewer)
        if not queue or goal.undoer.merges_tried > merges_allowed:
            break
    return None
