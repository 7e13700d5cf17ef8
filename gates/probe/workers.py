"""Gives the pool its workspaces and warm runners: as many as the work will repay."""

import bisect
import contextlib
import threading
import time
from collections.abc import Callable, Sequence

from gates.probe import runners
from gates.probe.changed import Source
from gates.probe.novelty import Kind
from gates.probe.pool import Job, Pool
from gates.probe.scout import guess_survivors
from gates.probe.sharing import share_something
from gates.probe.warm.runner import Assignment, WarmRunner
from gates.probe.workspace import Workspace
from gates.system.cores import usable_cores

MOST_WORKERS = 4
# Each warm runner has to start and to collect, which only so many versions repay,
_VERSIONS_FOR_ANOTHER_WORKER = (16, 40, 80)
SECONDS_OF_SLOW_TESTS = 0.6  # or a first run that takes this long.
# Plain runs that take less, all told, do not repay another checkout and its trial.
_SECONDS_WORTH_SHARING = 0.4
_RUNS_BESIDES_VERSIONS = 4  # a control, the old code twice, and the old tests


def _count_versions(assignment: Assignment) -> int:
    live = [hunk for hunk in assignment.hunks if hunk.kind != Kind.RESTATED]
    return sum(1 + len(hunk.breaks) for hunk in live)


class Workers:
    """Making this starts a warm runner, which can load while the change is read."""

    def __init__(
        self,
        pool: Pool,
        new_workspace: Callable[[], contextlib.AbstractContextManager[Workspace]],
        cleanup: contextlib.ExitStack,
    ) -> None:
        self._pool = pool
        self._new_workspace = new_workspace
        self._cleanup = cleanup
        runner = runners.runner_of(pool.command)
        self._most = 1 if runner.uses_every_core else min(usable_cores(), MOST_WORKERS)
        self._warm: WarmRunner | None = None
        if self._most > 1:
            pool.head_start.allow(new_workspace())
            cleanup.callback(pool.head_start.close)
        if runner.warm:
            named = [path for path in pool.test_files if path in pool.argv]
            self._warm = runner.warm(pool.argv, named)
            self._launch(self._warm, 1)

    def grow_to(self, wanted: int) -> list[Workspace]:
        """Gives the workspaces that it added. There is at most one for each core."""
        added = []
        while len(self._pool.workspaces) < min(wanted, self._most):
            added.append(self._cleanup.enter_context(self._new_workspace()))
            self._pool.add(added[-1])
            if self._warm:  # It must end before its workspaces go.
                self._cleanup.callback(self._warm.close)
        return added

    def _launch(self, warm: WarmRunner, wanted: int) -> list[Workspace]:
        added = self.grow_to(wanted)
        for workspace in added:
            warm.launch(workspace)
        return added

    def _warm_up(self, warm: WarmRunner, assignment: Assignment, other: Job) -> None:
        versions = _count_versions(assignment)
        pool = self._pool

        def during_first_run(is_over: threading.Event) -> bool:
            slow_after = time.monotonic() + SECONDS_OF_SLOW_TESTS

            def tests_are_slow() -> bool:
                return not is_over.wait(slow_after - time.monotonic())

            more = bisect.bisect_right(_VERSIONS_FOR_ANOTHER_WORKER, versions)
            added = self._launch(warm, 1 + more)
            other()
            if versions and not added and tests_are_slow():
                added = self._launch(warm, 2)
            for workspace in added:
                warm.get_ready(workspace, assignment, pool.seconds_left())
            if not (added and tests_are_slow()):
                return False
            pool.start_early(guess_survivors(pool, warm, added[0], assignment, is_over))
            return True

        pool.warm_up(warm, assignment, during_first_run)

    def start(
        self, assignment: Assignment, sources: Sequence[Source], meanwhile: Job
    ) -> None:
        """Sees the tests pass as they are, and finds how many can run at once."""
        pool = self._pool
        if self._warm:
            self._warm_up(self._warm, assignment, meanwhile)
        if share_something(pool.reach, sources):
            self._most = 1
            pool.run_one_at_a_time()
        if pool.warm is None:
            self.grow_to(1)
            pool.require_plain_pass()
            runs = _count_versions(assignment) + _RUNS_BESIDES_VERSIONS
            if runs * pool.slowest_pass > _SECONDS_WORTH_SHARING:
                self.grow_to(MOST_WORKERS)
        pool.choose_workers()
