"""Runs the tests on versions of the code, in several workspaces and within a budget."""

import contextlib
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from gates.probe import output, runners
from gates.probe.head_start import HeadStart
from gates.probe.hunks import Version
from gates.probe.reach import Reach
from gates.probe.result import NoClaim, Outcome, Status
from gates.probe.warm.runner import Assignment, Failures, WarmRunner
from gates.probe.workspace import Files, Workspace
from gates.system.processes import Finished, in_parallel
from gates.system.terminal import progress

FAILED = {Outcome.CAUGHT, Outcome.UNKNOWN}
# A version hangs once its tests take four times as long as usual, and this much more.
GRACE_SECONDS = 3.0

Job = Callable[[], object]
_WarmRun = Callable[[WarmRunner, Workspace, float], Outcome | None]


class Attempt(NamedTuple):
    outcome: Outcome
    is_final: bool = True  # False for a survivor that the plain command has yet to see


def _outcome_of(run: Finished) -> Outcome:
    if run.code == 0:
        return Outcome.SURVIVED
    return Outcome.UNKNOWN if output.did_not_load(run) else Outcome.CAUGHT


class Pool:
    def __init__(
        self, command: Sequence[str], test_files: Sequence[str], budget: float
    ) -> None:
        self.command = command
        self.test_files = test_files
        self.warm: WarmRunner | None = None
        self.head_start = HeadStart()
        self.workers = 1
        self.runs_may_clash = False
        self.test_seconds: list[float] = []
        self.slowest_pass = 0.0
        self._deadline = time.monotonic() + budget
        self.workspaces: list[Workspace] = []
        self._busy: set[Workspace] = set()
        self._one_is_free = threading.Condition()
        self._suspect: set[Workspace] = set()  # A failed run may have spoilt them.
        self._running_plainly: set[Workspace] = set()
        self._plain_has_passed = False
        self._first_plain_run = threading.Lock()

    @property
    def argv(self) -> list[str]:
        return runners.with_tests(self.command, self.test_files)

    @property
    def reach(self) -> Reach | None:
        return self.warm.reach if self.warm else None

    def add(self, workspace: Workspace) -> None:
        self.workspaces.append(workspace)

    def seconds_left(self) -> float:
        return self._deadline - time.monotonic()

    def run_jobs(self, label: str, jobs: Sequence[Job]) -> None:
        with progress(label, len(jobs), worth_showing=bool(jobs)) as advance:

            def work(job: Job) -> None:
                job()
                advance()

            in_parallel(work, jobs, self.workers)

    def run_jobs_side_by_side(self, label: str, jobs: Sequence[Job]) -> None:
        """Also with no trial of whether the tests can. Only a pass then counts."""
        usual, self.workers = self.workers, len(self.workspaces)
        self.runs_may_clash = self.workers > usual
        try:
            self.run_jobs(label, jobs)
        finally:
            self.workers, self.runs_may_clash = usual, False

    @contextlib.contextmanager
    def _workspace(self, wanted: Workspace | None = None) -> Iterator[Workspace]:
        """By default the first that is free, which is the likeliest to be warm."""
        among = [wanted] if wanted else self.workspaces
        with self._one_is_free:
            self._one_is_free.wait_for(lambda: not self._busy.issuperset(among))
            workspace = next(one for one in among if one not in self._busy)
            self._busy.add(workspace)
        started = time.monotonic()
        try:
            yield workspace
        finally:
            self.test_seconds.append(time.monotonic() - started)
            with self._one_is_free:
                self._busy.remove(workspace)
                self._running_plainly.discard(workspace)
                self._one_is_free.notify_all()

    def _patience(self) -> float:
        return min(self.seconds_left(), 4 * self.slowest_pass + GRACE_SECONDS)

    def _timeout(self, files: Files) -> float:
        return self._patience() if files else self.seconds_left()

    def _after_timeout(self) -> Outcome:
        """A version on which the tests hang is caught: they no longer pass."""
        return Outcome.CAUGHT if self.seconds_left() > 0 else Outcome.OUT_OF_TIME

    def _run(
        self, argv: Sequence[str], files: Files, where: Workspace | None = None
    ) -> Finished | None:
        """None if it ran out of time."""
        if self.seconds_left() <= 0:
            return None
        with self._workspace(where) as workspace:
            self._running_plainly.add(workspace)
            run = workspace.run(argv, files, self._timeout(files))
            if run.code != 0:
                self._suspect.add(workspace)
            else:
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
        counts_tests = runners.runner_of(self.command).counts_tests
        if counts_tests and output.skipped_everything(run):
            raise NoClaim(Status.SKIPPED, output.output_of(run))
        if run.code == 0:
            return
        if self.reach and self.reach.sharing:
            # They passed at first, so a later run has left something behind.
            raise NoClaim(Status.FLAKY, output.output_of(run))
        if any(self.plain({}) == Outcome.SURVIVED for _ in range(2)):
            raise NoClaim(Status.FLAKY)
        raise NoClaim(Status.FAILING, output.output_of(run))

    def _failure_means_something(self) -> bool:
        """The plain command may always fail though warm runs pass, say on coverage."""
        with self._one_is_free:  # A run that is under way may settle it.
            self._one_is_free.wait_for(
                lambda: self._plain_has_passed or not self._running_plainly
            )
        with self._first_plain_run:
            try:
                if not self._plain_has_passed:
                    self.require_plain_pass()
            except NoClaim as stop:
                if stop.status != Status.TIMEOUT:
                    raise
        return self._plain_has_passed

    def start_early(self, likely_survivors: Sequence[Files]) -> None:
        if not (self.reach and self.reach.may_clash):
            self.head_start.begin(self.argv, likely_survivors)

    def plain(self, files: Files, argv: Sequence[str] | None = None) -> Outcome:
        """By the policy's command itself."""
        if argv is None and self.head_start.passes(files, self._timeout(files)):
            self._plain_has_passed = True
            return Outcome.SURVIVED
        run = self._run(argv or self.argv, files)
        outcome = _outcome_of(run) if run else self._after_timeout()
        if self.runs_may_clash or not files or outcome not in FAILED:
            return outcome
        if not self._failure_means_something():
            return Outcome.OUT_OF_TIME
        return outcome

    def _quickly(self, files: Files, run: _WarmRun) -> Attempt:
        """By the warm runner, if it can."""
        if self.seconds_left() <= 0:
            return Attempt(Outcome.OUT_OF_TIME)
        if self.warm is None:
            return Attempt(self.plain(files))
        with self._workspace() as workspace:
            try:
                outcome = run(self.warm, workspace, self._timeout(files))
            except TimeoutError:
                outcome = self._after_timeout()
        if outcome == Outcome.SURVIVED:
            return Attempt(outcome, is_final=False)
        self._suspect.add(workspace)
        return Attempt(outcome or self.plain(files))

    def try_version(self, version: Version) -> Attempt:
        return self._quickly(
            version.files(),
            lambda warm, where, timeout: warm.run_version(where, version, timeout),
        )

    def try_old_code(self, files: Files) -> Attempt:
        return self._quickly(
            files, lambda warm, where, timeout: warm.run_old_code(where, files, timeout)
        )

    def surely(self, files: Files) -> Outcome:
        attempt = self._quickly(
            files, lambda warm, where, timeout: warm.run(where, files, timeout)
        )
        return attempt.outcome if attempt.is_final else self.plain(files)

    def failures(
        self, files: Files, test_files: Sequence[str], names: Sequence[str] | None
    ) -> Failures | None:
        """None unless the warm runner can name them in time."""
        if self.warm is None or self.seconds_left() <= 0:
            return None
        with contextlib.suppress(TimeoutError), self._workspace() as workspace:
            self._suspect.add(workspace)
            timeout = self._timeout(files)
            return self.warm.failures(workspace, files, test_files, names, timeout)
        return None

    def _first_run(self, warm: WarmRunner, assignment: Assignment) -> bool:
        started = time.monotonic()
        try:
            return warm.first_run(self.workspaces[0], assignment, self.seconds_left())
        except TimeoutError:
            raise NoClaim(Status.TIMEOUT) from None
        finally:
            self.test_seconds.append(time.monotonic() - started)

    def warm_up(
        self,
        warm: WarmRunner,
        assignment: Assignment,
        meanwhile: Callable[[threading.Event], bool],
    ) -> None:
        """The first run. Unless the tests pass in it, the plain command takes over.

        `meanwhile` is given an event that is set once that run is over. It says whether
        it ran tests too.
        """
        offered, is_over = warm.test_files, threading.Event()

        def first_run() -> bool:
            try:
                return self._first_run(warm, assignment)
            finally:
                is_over.set()

        jobs: list[Callable[[], bool]] = [first_run, lambda: meanwhile(is_over)]
        passed, had_company = in_parallel(lambda job: job(), jobs, len(jobs))
        if had_company and not passed:
            self.head_start.close()
            passed = self._first_run(warm, assignment)
        if warm.test_files != offered:
            self.test_files = warm.test_files
            if not self.test_files:
                raise NoClaim(Status.NO_TESTS)
        if passed:
            self.warm = warm
            self.slowest_pass = self.test_seconds[-1]
        else:
            warm.close()

    def _repeat_fails(self, workspace: Workspace) -> bool:
        """The change as it is. A run that the budget ends has not failed."""
        if self.warm and self.seconds_left() > 0:
            with contextlib.suppress(TimeoutError), self._workspace(workspace):
                outcome = self.warm.repeat(workspace, self.seconds_left())
                if outcome:
                    return outcome in FAILED
        run = self._run(self.argv, {}, workspace)
        return run is not None and run.code != 0

    def _pass_in(self, workspaces: Sequence[Workspace], at_once: int) -> bool:
        return not any(in_parallel(self._repeat_fails, workspaces, at_once))

    def require_pass_where_tests_failed(self) -> None:
        """Otherwise those failures may have been luck, or what an earlier one left."""
        if not self._pass_in(list(self._suspect), self.workers):
            raise NoClaim(Status.FLAKY)

    def run_one_at_a_time(self) -> None:
        """A run that started early may have read another's output, so it is void."""
        self.head_start.wait(self._patience())
        self.head_start.close()
        del self.workspaces[1:]

    def choose_workers(self) -> None:
        """Tests that share a port or a file pass in turn, and never side by side."""
        if self.reach and self.reach.may_clash:
            self.head_start.wait(self._patience())
        everywhere, most = self.workspaces, len(self.workspaces)
        if self._pass_in(everywhere, most):
            self.workers = most
            return
        self.head_start.close()
        pass_in_turn = most > 1 and self._pass_in([*everywhere, everywhere[0]], 1)
        if not pass_in_turn or self._pass_in(everywhere, most):
            raise NoClaim(Status.FLAKY)
