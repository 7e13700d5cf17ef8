"""Puts would-be survivors to the project's other tests, which can only excuse them."""

import contextlib
import time
from collections.abc import Collection, Iterator, Sequence

from gates.probe import runners
from gates.probe.hunks import Version
from gates.probe.other_tests import OtherTests, Subject, choose_other_tests
from gates.probe.pool import Pool
from gates.probe.reach import Place
from gates.probe.warm.pytest import WarmPytest
from gates.probe.warm.pytest_samples import OtherPytest

_MOST_SECONDS = 5.0  # in all, and never over a quarter of what is left of the budget


class SecondOpinion:
    """Its tests run one at a time: they may not stand company."""

    def __init__(
        self, pool: Pool, unchanged: Collection[str], cleanup: contextlib.ExitStack
    ) -> None:
        self._pool = pool
        self._unchanged = unchanged
        self._cleanup = cleanup
        self._chosen = OtherTests([], frozenset())
        self._runner: OtherPytest | None = None
        self._seconds_left = 0.0

    def choose(self, subjects: Sequence[Subject]) -> bool:
        """Whether there are other tests to ask."""
        first = self._pool.warm
        # With no files named, the whole suite has run.
        if isinstance(first, WarmPytest) and first.test_files:
            folder = self._pool.workspaces[0].folder
            self._chosen = choose_other_tests(folder, self._unchanged, subjects)
        return bool(self._chosen.files)

    def start(self) -> set[Place]:
        """Gives the lines of the changed functions that the chosen tests reach."""
        pool, first, chosen = self._pool, self._pool.warm, self._chosen
        assert isinstance(first, WarmPytest)
        workspace = pool.workspaces[0]
        runner = OtherPytest(
            runners.with_tests(pool.command, chosen.files), chosen.files
        )
        self._cleanup.callback(runner.close)
        assignment = first.assignment._replace(changed_tests=chosen.likeliest)
        self._seconds_left = min(_MOST_SECONDS, pool.seconds_left() / 4)
        with self._turn():
            if runner.first_run(workspace, assignment, self._seconds_left):
                self._runner = runner
        return set().union(*runner.reach.by_test.values()) if runner.reach else set()

    @contextlib.contextmanager
    def _turn(self) -> Iterator[None]:
        started = time.monotonic()
        with contextlib.suppress(TimeoutError):
            yield
        seconds = time.monotonic() - started
        self._seconds_left -= seconds
        self._pool.test_seconds.append(seconds)

    def notices(self, version: Version) -> bool:
        if self._runner and self._seconds_left > 0:
            with self._turn():
                workspace = self._pool.workspaces[0]
                return self._runner.notices(workspace, version, self._seconds_left)
        return False
