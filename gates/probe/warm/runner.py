"""What a warm runner offers. To add one, subclass this and name it in runners.py.

Wherever it has no answer, the probe runs the plain command. Its word that a version
survived is never final: the plain command has to agree.
"""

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

    argv: Sequence[str]
    test_files: Sequence[str]  # as `argv` names them
    changed_tests: frozenset[str]  # their names
    code_paths: Sequence[str]
    hunks: Sequence[Hunk]


class Failures(NamedTuple):
    """Of a run that goes on after the first."""

    tests: list[tuple[str, str]]  # each with its file's path and its own name
    unloadable: list[str]  # paths


class WarmRunner:
    """One for all workspaces. The calls for each workspace come one at a time.

    Those with a `timeout` raise TimeoutError once it is over.
    """

    def __init__(self, assignment: Assignment) -> None:
        self.assignment = assignment
        # After the first run, if the runner can tell:
        self.test_files = assignment.test_files  # those that it would collect itself
        self.reach: Reach | None = None
        self._servers: dict[Workspace, Server] = {}

    def start(self, workspace: Workspace, timeout: float) -> None:
        """Gets ready in a second workspace, during the first run in the first."""

    def first_run(self, workspace: Workspace, timeout: float) -> bool:
        """Whether tests ran on the change as it is, and passed."""
        raise NotImplementedError

    def run(
        self,
        workspace: Workspace,
        files: Files,
        version: Version | None,
        timeout: float,
    ) -> Outcome | None:
        """With no `files` it is a repeat, which may keep to a telling few tests."""
        raise NotImplementedError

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
