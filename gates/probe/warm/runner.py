"""What a warm runner offers. To add one, subclass this and name it in runners.py.

Wherever it has no answer, the probe runs the plain command. Its word that a version
survived is never final: the plain command has to agree.
"""

import contextlib
import os
from collections.abc import Sequence
from typing import NamedTuple

from gates.probe.hunks import Hunk, Version
from gates.probe.reach import Reach
from gates.probe.result import Outcome
from gates.probe.workspace import Files, Workspace
from gates.system.servers import Server

INSIDE = os.path.join(os.path.dirname(__file__), "inside")


class Assignment(NamedTuple):
    """What is to be probed."""

    changed_tests: frozenset[str]  # their names
    shared_code_changed: bool  # as a fixture or a table is, which any test may use
    code_paths: Sequence[str]
    hunks: Sequence[Hunk]
    old_code: Files


class Failures(NamedTuple):
    """Of a run that goes on after the first."""

    tests: list[tuple[str, str]]  # each with its file's path and its own name
    unloadable: list[str]  # paths


class WarmRunner:
    """One for all workspaces. The calls for each workspace come one at a time.

    Those with a `timeout` raise TimeoutError once it is over.
    """

    def __init__(self, argv: Sequence[str], test_files: Sequence[str]) -> None:
        """`test_files` are those that `argv` names."""
        self.argv = argv
        # The first run sets these, if the runner can tell.
        self.test_files = test_files  # those that it would collect itself
        self.reach: Reach | None = None
        self._servers: dict[Workspace, Server] = {}

    def _new_server(self, workspace: Workspace) -> Server:
        """Raises OSError or ValueError if it cannot start."""
        raise NotImplementedError

    def launch(self, workspace: Workspace) -> None:
        """Starts its process there, and does not wait for it."""
        with contextlib.suppress(OSError, ValueError):
            self._servers[workspace] = self._new_server(workspace)

    def get_ready(
        self, workspace: Workspace, assignment: Assignment, timeout: float
    ) -> None:
        """In another workspace, during the first run."""

    def first_run(
        self, workspace: Workspace, assignment: Assignment, timeout: float
    ) -> bool:
        """Whether tests ran on the change as it is, and passed."""
        raise NotImplementedError

    def run(self, workspace: Workspace, files: Files, timeout: float) -> Outcome | None:
        """The methods below are for a runner that can do with fewer tests."""
        raise NotImplementedError

    def repeat(self, workspace: Workspace, timeout: float) -> Outcome | None:
        return self.run(workspace, {}, timeout)

    def run_version(
        self, workspace: Workspace, version: Version, timeout: float
    ) -> Outcome | None:
        return self.run(workspace, version.files(), timeout)

    def run_old_code(
        self, workspace: Workspace, files: Files, timeout: float
    ) -> Outcome | None:
        return self.run(workspace, files, timeout)

    def failures(
        self,
        workspace: Workspace,
        files: Files,
        test_files: Sequence[str],
        names: Sequence[str] | None,
        timeout: float,
    ) -> Failures | None:
        """Among the tests in `test_files` that have one of the `names`, or any."""
        return None

    def close(self) -> None:
        for server in self._servers.values():
            server.let_end()
        while self._servers:
            self._servers.popitem()[1].close()
