"""Runs the plain command on a likely survivor early, on a core that would be idle.

It is a guess, and runs in the company of other tests. So only a pass counts.
"""

import contextlib
import subprocess
from collections.abc import Sequence

from gates.probe.workspace import Files, Workspace
from gates.system import processes


class HeadStart:
    """One run at a time, in a workspace of its own."""

    def __init__(self) -> None:
        self._unentered: contextlib.AbstractContextManager[Workspace] | None = None
        self._workspace: Workspace | None = None
        self._cleanup = contextlib.ExitStack()
        self._running = contextlib.ExitStack()
        self._version: Files | None = None
        self._process: subprocess.Popen[bytes] | None = None

    def allow(self, workspace: contextlib.AbstractContextManager[Workspace]) -> None:
        """The workspace is made once it is needed."""
        self._unentered = workspace

    def close(self) -> None:
        """It allows no more."""
        with self._cleanup:
            self.keep_for([])
        self._unentered = self._workspace = None

    def begin(self, argv: Sequence[str], versions: Sequence[Files]) -> None:
        """On the first of them, unless one has its head start already."""
        self.keep_for(versions)
        if self._process or not (versions and self._unentered):
            return
        if self._workspace is None:
            self._workspace = self._cleanup.enter_context(self._unentered)
        run = self._workspace.running(argv, versions[0])
        self._version, self._process = versions[0], self._running.enter_context(run)

    def keep_for(self, versions: Sequence[Files]) -> None:
        """Any other is stopped."""
        if self._process and self._version not in versions:
            self._running.close()
            self._version = self._process = None

    def wait(self, timeout: float) -> int | None:
        """The exit code, if a run has one in that time."""
        with self._running:
            return processes.wait(self._process, timeout) if self._process else None

    def passes(self, version: Files, timeout: float) -> bool:
        return version == self._version and self.wait(timeout) == 0
