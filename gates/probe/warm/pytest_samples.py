"""Warm pytests that know only some tests: those that pass, and fit in a short time."""

from typing import Any

from gates.probe.hunks import Version
from gates.probe.warm.pytest import WarmPytest
from gates.probe.warm.pytest_server import Report, Request
from gates.probe.workspace import Files, Workspace

_SECONDS_OF_OTHER_TESTS = 1.0
_SECONDS_OF_NEAREST_TESTS = 0.2


class _Sample(WarmPytest):
    def _observe_some(
        self, workspace: Workspace, request: Request, timeout: float
    ) -> Any:
        request = request._replace(keep_going=True, observe=True)
        report = self._ask(workspace, {}, request, timeout)
        if report is None:
            return None
        for test in report.failed:
            report.observed["tests"].pop(test, None)
        return report.observed

    def _try(
        self, workspace: Workspace, files: Files, request: Request, timeout: float
    ) -> Report | None:
        return super()._try(workspace, files, request._replace(only=True), timeout)


class OtherPytest(_Sample):
    """For unchanged test files."""

    def _observe(self, workspace: Workspace, tests: list[str], timeout: float) -> Any:
        likeliest = list(filter(self._is_changed, tests))
        seconds = _SECONDS_OF_OTHER_TESTS
        timeout = min(timeout, 3 * seconds)  # One of them may be slow.
        request = Request(tests=likeliest, seconds=seconds)
        return self._observe_some(workspace, request, timeout)

    def notices(self, workspace: Workspace, version: Version, timeout: float) -> bool:
        """Whether tests fail on it that pass, in the same order, on the change."""
        request = self._request_for_version(workspace, version)
        if not request.tests or version.path in self._preloaded:
            return False
        report = self._try(workspace, version.files(), request, timeout)
        if report is None or not report.failed:
            return False
        return self._pass_unedited(workspace, report.ran, timeout, report.fresh)


class NearestPytest(_Sample):
    """For the changed tests and their neighbours, on the servers of another runner."""

    def __init__(self, other: WarmPytest) -> None:
        super().__init__(other.argv, other._offered)
        self._servers, self._greetings = other._servers, other._greetings

    def _observe(self, workspace: Workspace, tests: list[str], timeout: float) -> Any:
        """None unless it got through the changed tests in its time, sharing nothing."""
        changed = list(filter(self._is_changed, tests))
        if not changed:
            return None
        start = tests.index(changed[0])
        places = sorted(range(len(tests)), key=lambda place: abs(place - start))
        nearest = list(dict.fromkeys([*changed, *(tests[place] for place in places)]))
        seconds = _SECONDS_OF_NEAREST_TESTS
        request = Request(tests=nearest, seconds=seconds, in_company=True)
        observed = self._observe_some(workspace, request, timeout)
        if observed is None:
            return None
        notes = observed["tests"]
        for slow in [test for test in notes if notes[test]["wall"] > seconds]:
            del notes[slow]
        return observed if notes.keys() >= set(changed) else None
