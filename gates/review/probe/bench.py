"""Running one test command on many versions of the code, in parallel and within a time budget."""

import queue
import time
from collections.abc import Sequence

from gates.review.probe import runners
from gates.review.probe.results import CAUGHT, NOT_REACHED, SURVIVED, UNKNOWN
from gates.review.probe.workspace import Files, Workspace


class Bench:
    def __init__(self, argv: Sequence[str], budget: int) -> None:
        self.argv = argv
        self.size = 0
        self.durations: list[float] = []
        self.last_failure = b""
        self._deadline = time.monotonic() + budget
        self._slowest_pass = 0.0
        self._idle: queue.SimpleQueue[Workspace] = queue.SimpleQueue()

    def add(self, workspace: Workspace) -> None:
        self.size += 1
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
        if done.code == 0:
            self._slowest_pass = max(self._slowest_pass, done.seconds)
            return SURVIVED
        self.last_failure = output = done.stdout + done.stderr
        return UNKNOWN if runners.did_not_load(output) else CAUGHT
