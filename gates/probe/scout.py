"""Guesses the survivors while slow tests have their first run, for a head start.

It asks only the tests nearest to the changed ones. Nothing that it finds is reported.
"""

import contextlib
import threading
from collections.abc import Sequence

from gates.probe.pool import Pool
from gates.probe.result import Outcome
from gates.probe.survivors import Search
from gates.probe.warm.pytest import WarmPytest
from gates.probe.warm.pytest_samples import NearestPytest
from gates.probe.warm.runner import Assignment, WarmRunner
from gates.probe.workspace import Files, Workspace


class _ScoutsPool(Pool):
    """It never runs the plain command, and its time is up when the first run ends."""

    def __init__(self, pool: Pool, is_over: threading.Event) -> None:
        super().__init__(pool.command, pool.test_files, pool.seconds_left())
        self._is_over = is_over

    def seconds_left(self) -> float:
        return 0 if self._is_over.is_set() else super().seconds_left()

    def plain(self, files: Files, argv: Sequence[str] | None = None) -> Outcome:
        return Outcome.SKIPPED


def _likely_survivors(pool: Pool, assignment: Assignment) -> list[Files]:
    assert pool.reach
    hunks = [hunk for hunk in assignment.hunks if pool.reach.uses(hunk.undone.path)]
    on_old_code = pool.try_old_code(assignment.old_code)
    search = Search(pool, hunks, on_old_code.outcome == Outcome.SURVIVED)
    while tries := search.tries():
        for try_it in tries:
            try_it()
    return search.to_confirm()


def guess_survivors(
    pool: Pool,
    warm: WarmRunner,
    workspace: Workspace,
    assignment: Assignment,
    is_over: threading.Event,
) -> list[Files]:
    """`warm` is ready in `workspace`, and has its first run elsewhere."""
    if not isinstance(warm, WarmPytest) or is_over.is_set():
        return []
    own = _ScoutsPool(pool, is_over)
    own.add(workspace)
    own.warm = NearestPytest(warm)
    with contextlib.suppress(TimeoutError):
        if own.warm.first_run(workspace, assignment, own.seconds_left()):
            return _likely_survivors(own, assignment)
    return []
