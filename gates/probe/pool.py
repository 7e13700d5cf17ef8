"""Runs the tests on versions of the code, in several workspaces and within a budget."""

import contextlib
import functools
import queue
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from gates.probe import output, runners
from gates.probe.hunks import Version
from gates.probe.result import NoClaim, Outcome, Status
from gates.probe.warm.runner import Failures, WarmRunner
from gates.probe.workspace import Files, Workspace
from gates.system.processes import Finished, in_parallel
from gates.system.terminal import progress

FAILED = {Outcome.CAUGHT, Outcome.UNKNOWN}
# A version hangs once its tests take four times as long as usual, and this much more.
GRACE_SECONDS = 3.0

Job = Callable[[], object]


class Attempt(NamedTuple):
    outcome: Outcome
    is_final: bool = True  # False for a survivor that the plain command has yet to see


def _outcome_of(run: Finished) -> Outcome:
    if run.code == 0:
        return Outcome.SURVIVED
    return Outcome.UNKNOWN if output.did_not_load(run) else Outcome.CAUGHT


class Pool:
    def __init__(
        self, command: Sequence[str], test_files: Sequence[str], budget: int
    ) -> None:
        self.command = command
        self.test_files = test_files
        self.warm: WarmRunner | None = None
        self.workers = 1
        self.test_seconds: list[float] = []
        self.slowest_pass = 0.0
        self._deadline = time.monotonic() + budget
        self._idle: queue.SimpleQueue[Workspace] = queue.SimpleQueue()
        self._plain_has_passed = False
        self._first_plain_run = threading.Lock()

    @property
    def argv(self) -> list[str]:
        return runners.with_tests(self.command, self.test_files)

    def add(self, workspace: Workspace) -> None:
        self._idle.put(workspace)

    def seconds_left(self) -> float:
        return self._deadline - time.monotonic()

    def run_jobs(self, label: str, jobs: Sequence[Job]) -> None:
        with progress(label, len(jobs), worth_showing=bool(jobs)) as advance:

            def work(job: Job) -> None:
                job()
                advance()

            in_parallel(work, jobs, self.workers)

    @contextlib.contextmanager
    def _workspace(self) -> Iterator[Workspace]:
        workspace = self._idle.get()
        started = time.monotonic()
        try:
            yield workspace
        finally:
            self.test_seconds.append(time.monotonic() - started)
            self._idle.put(workspace)

    def _timeout(self, files: Files) -> float:
        if not files:
            return self.seconds_left()
        return min(self.seconds_left(), 4 * self.slowest_pass + GRACE_SECONDS)

    def _after_timeout(self) -> Outcome:
        """A version on which the tests hang is caught: they no longer pass."""
        return Outcome.CAUGHT if self.seconds_left() > 0 else Outcome.OUT_OF_TIME

    def _run(self, argv: Sequence[str], files: Files) -> Finished | None:
        """None if it ran out of time."""
        if self.seconds_left() <= 0:
            return None
        with self._workspace() as workspace:
            run = workspace.run(argv, files, self._timeout(files))
        if run.code == 0:
            self._plain_has_passed = True
            self.slowest_pass = max(self.slowest_pass, run.seconds)
        return None if run.code is None else run

    def require_plain_pass(self) -> None:
        """Of the change as it is."""
        run = self._run(self.argv, {})
        if run is None:
            raise NoClaim(Status.TIMEOUT)
        if run.code and output.found_no_tests(run):
            raise NoClaim(Status.NO_TESTS, output.output_of(run))
        if run.code:
            if any(self.plain({}) == Outcome.SURVIVED for _ in range(2)):
                raise NoClaim(Status.FLAKY)
            raise NoClaim(Status.FAILING, output.output_of(run))
        counts_tests = runners.runner_of(self.command).counts_tests
        if counts_tests and output.skipped_everything(run):
            raise NoClaim(Status.SKIPPED, output.output_of(run))

    def _failure_means_something(self) -> bool:
        """The plain command may always fail though warm runs pass, say on coverage."""
        with self._first_plain_run:
            try:
                if not self._plain_has_passed:
                    self.require_plain_pass()
            except NoClaim as stop:
                if stop.status != Status.TIMEOUT:
                    raise
        return self._plain_has_passed

    def plain(self, files: Files, argv: Sequence[str] | None = None) -> Outcome:
        """By the policy's command itself."""
        run = self._run(argv or self.argv, files)
        outcome = _outcome_of(run) if run else self._after_timeout()
        if files and outcome in FAILED and not self._failure_means_something():
            return Outcome.OUT_OF_TIME
        return outcome

    def quickly(self, files: Files, version: Version | None = None) -> Attempt:
        """By the warm runner, if it can."""
        if self.seconds_left() <= 0:
            return Attempt(Outcome.OUT_OF_TIME)
        if self.warm:
            try:
                with self._workspace() as workspace:
                    timeout = self._timeout(files)
                    outcome = self.warm.run(workspace, files, version, timeout)
            except TimeoutError:
                return Attempt(self._after_timeout())
            if outcome:
                return Attempt(outcome, is_final=outcome != Outcome.SURVIVED)
        return Attempt(self.plain(files))

    def surely(self, files: Files) -> Outcome:
        attempt = self.quickly(files)
        return attempt.outcome if attempt.is_final else self.plain(files)

    def failures(
        self, files: Files, test_files: Sequence[str], names: Sequence[str] | None
    ) -> Failures | None:
        """None unless the warm runner can name them in time."""
        if self.warm is None or self.seconds_left() <= 0:
            return None
        with contextlib.suppress(TimeoutError), self._workspace() as workspace:
            timeout = self._timeout(files)
            return self.warm.failures(workspace, files, test_files, names, timeout)
        return None

    def warm_up(self, warm: WarmRunner, workspaces: Sequence[Workspace]) -> None:
        """The first run. Unless the tests pass in it, the plain command takes over."""
        first, *others = workspaces
        started, timeout = time.monotonic(), self.seconds_left()
        jobs: list[Job] = [functools.partial(warm.first_run, first, timeout)]
        jobs += [functools.partial(warm.start, other, timeout) for other in others]
        try:
            passed = in_parallel(lambda job: job(), jobs, len(jobs))[0]
        except TimeoutError:
            raise NoClaim(Status.TIMEOUT) from None
        finally:
            self.test_seconds.append(time.monotonic() - started)
        if warm.test_files != warm.assignment.test_files:
            self.test_files = warm.test_files
            if not self.test_files:
                raise NoClaim(Status.NO_TESTS)
        if passed:
            self.warm = warm
            self.slowest_pass = self.test_seconds[-1]
        else:
            warm.close()

    def passes_everywhere(self, at_once: int, extra: int = 0) -> bool:
        """The change as it is, in each workspace: they take turns."""
        unedited: list[Files] = [{}] * (self._idle.qsize() + extra)
        attempts = in_parallel(self.quickly, unedited, at_once)
        return not any(attempt.outcome in FAILED for attempt in attempts)

    def choose_workers(self) -> None:
        """Tests that share a port or a file pass in turn, and never side by side."""
        most = self._idle.qsize()
        if self.passes_everywhere(most):
            self.workers = most
            return
        pass_in_turn = most > 1 and self.passes_everywhere(1, extra=1)
        if not pass_in_turn or self.passes_everywhere(most):
            raise NoClaim(Status.FLAKY)
