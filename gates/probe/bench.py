"""Running one test command on many versions of the code, in parallel and within a time budget."""

import queue
import time
from collections.abc import Sequence

from gates.probe import runners
from gates.probe.results import CAUGHT, NOT_REACHED, SURVIVED, UNKNOWN, NoClaim
from gates.probe.workspace import Files, Workspace
from gates.system.processes import in_parallel

FAILED = {CAUGHT, UNKNOWN}


class Bench:
    def __init__(self, argv: Sequence[str], budget: int) -> None:
        self.workers = 1
        self.durations: list[float] = []
        self.argv = argv
        self._deadline = time.monotonic() + budget
        self._slowest_pass = 0.0
        self._last_output = b""
        self._idle: queue.SimpleQueue[Workspace] = queue.SimpleQueue()

    def add(self, workspace: Workspace) -> None:
        self._idle.put(workspace)

    def seconds_left(self) -> float:
        return self._deadline - time.monotonic()

    def attempt(self, files: Files) -> str:
        """How the tests end with these files. A version on which they hang is caught: they no longer pass."""
        left = self.seconds_left()
        if left <= 0:
            return NOT_REACHED
        patience = 4 * self._slowest_pass + 3 if files else left
        workspace = self._idle.get()
        try:
            done = workspace.run(self.argv, files, min(left, patience))
        finally:
            self._idle.put(workspace)
        self.durations.append(done.seconds)
        if done.code is None:
            return CAUGHT if patience < left else NOT_REACHED
        self._last_output = output = done.stdout + done.stderr
        if done.code == 0:
            self._slowest_pass = max(self._slowest_pass, done.seconds)
            return SURVIVED
        return UNKNOWN if runners.did_not_load(output) else CAUGHT

    def must_pass(self) -> None:
        """The first run, of the change as it is."""
        end = self.attempt({})
        if end == NOT_REACHED:
            raise NoClaim("timeout")
        if end in FAILED:
            passed_later = any(self.attempt({}) == SURVIVED for _ in range(2))
            raise (
                NoClaim("flaky")
                if passed_later
                else NoClaim("failing", self._last_output)
            )
        if runners.ran_nothing(self.argv, self._last_output):
            raise NoClaim("skipped", self._last_output)

    def passes_everywhere(self, at_once: int, extra: int = 0) -> bool:
        """The change as it is, in each workspace: they take turns."""
        return FAILED.isdisjoint(
            in_parallel(self.attempt, [{}] * (self._idle.qsize() + extra), at_once)
        )

    def choose_workers(self) -> None:
        """Tests that share a port or a file pass one at a time, and fail side by side, every time."""
        most = self._idle.qsize()
        if self.passes_everywhere(most):
            self.workers = most
        elif (
            most == 1
            or not self.passes_everywhere(1, extra=1)
            or self.passes_everywhere(most)
        ):
            raise NoClaim("flaky")
