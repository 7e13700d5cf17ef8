"""pytest, collected once for each workspace: which tests to run, and what counts.

Each version runs only the tests that reach it, the likeliest to catch it first. A test
may need those before it, so a failure counts once the same tests, in the same order,
have passed on the change as it is.
"""

import contextlib
import os
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from gates.probe.hunks import Version
from gates.probe.reach import Place, Reach
from gates.probe.result import Outcome
from gates.probe.warm import pytest_server
from gates.probe.warm.pytest_server import Report, Request, Spun, swaps_for
from gates.probe.warm.runner import Assignment, Failures, WarmRunner
from gates.probe.workspace import Files, Workspace
from gates.system.servers import Server

_SAMPLE_SECONDS = 0.01
# A fork is in an endless loop after four times its tests' usual CPU time, and this.
SPARE_CPU_SECONDS = 0.5


class _Test(NamedTuple):
    """What the first run showed of it."""

    seconds: float
    cpu_seconds: float


def _own_name(test: str) -> str:
    return test.partition("[")[0].rpartition("::")[2]


def _changed_functions(assignment: Assignment, folder: str) -> dict[str, list[int]]:
    lines: dict[str, set[int]] = {path: set() for path in assignment.code_paths}
    for hunk in assignment.hunks:
        for function in hunk.functions():
            lines[hunk.undone.path].add(function.node.lineno)
    return {os.path.join(folder, path): [*found] for path, found in lines.items()}


class WarmPytest(WarmRunner):
    def __init__(self, argv: Sequence[str], test_files: Sequence[str]) -> None:
        super().__init__(argv, test_files)
        self._offered = test_files
        self.assignment = Assignment(frozenset(), False, (), (), {})
        self._greetings: dict[Server, Any] = {}
        self._tests: dict[str, _Test] = {}  # in pytest's order
        self._collection_seconds = 0.0
        self._start_seconds = 0.0  # of pytest itself, and of collecting
        self._preloaded: set[str] = set()  # by pytest or a plugin, before any fork
        self._imported: set[str] = set()  # by the collector
        self._catchers: list[str] = []
        self._known_to_pass: list[tuple[str, ...]] = []
        self._tests_stand_alone = True
        self._fresh_forks_work: bool | None = None

    def _new_server(self, workspace: Workspace) -> Server:
        return pytest_server.start_server(self.argv, workspace)

    def _collect(
        self, workspace: Workspace, assignment: Assignment, timeout: float
    ) -> Any:
        """What the server says of itself. Raises EOFError if it is of no use."""
        if workspace not in self._servers:
            self.launch(workspace)
        server = self._servers.pop(workspace, None)
        if server is None:
            raise EOFError
        if server not in self._greetings:
            watched = _changed_functions(assignment, workspace.folder)
            self._greetings[server] = pytest_server.collect(
                server, workspace, self._offered, watched, timeout
            )
        self._servers[workspace] = server
        return self._greetings[server]

    def get_ready(
        self, workspace: Workspace, assignment: Assignment, timeout: float
    ) -> None:
        with contextlib.suppress(EOFError, TimeoutError):
            self._collect(workspace, assignment, timeout)

    def _ask(
        self, workspace: Workspace, files: Files, request: Request, timeout: float
    ) -> Report | None:
        """None if there is no report."""
        if request.fresh and self._fresh_forks_work is False:
            return None
        if workspace not in self._servers:
            patience = max(timeout, 10 * self._start_seconds)
            self.get_ready(workspace, self.assignment, patience)
        if workspace not in self._servers:
            return None
        server = self._servers[workspace]
        try:
            return pytest_server.run_in_a_fork(
                server, workspace, self._offered, files, request, timeout
            )
        except Spun:
            raise
        except TimeoutError:
            del self._servers[workspace]
            raise
        except EOFError:
            del self._servers[workspace]
            return None

    def first_run(
        self, workspace: Workspace, assignment: Assignment, timeout: float
    ) -> bool:
        self.assignment = assignment
        try:
            greeting = self._collect(workspace, assignment, timeout)
        except EOFError:
            return False
        collected = greeting["collected"]
        if self._offered:
            self.test_files = collected["test_files"]
        if not (collected["usable"] and collected["tests"]):
            return False
        observed = self._observe(workspace, collected["tests"], timeout)
        if observed:
            self._learn(workspace.folder, greeting, observed)
        return bool(observed)

    def _observe(self, workspace: Workspace, tests: list[str], timeout: float) -> Any:
        """What the tests do on the change as it is. None unless they pass."""
        report = self._ask(workspace, {}, Request(observe=True), timeout)
        if report is None or report.failed or not report.passed:
            return None
        return report.observed

    def _learn(self, folder: str, greeting: Any, observed: Any) -> None:
        def inner(paths: Iterable[str]) -> set[str]:
            return {path.removeprefix(folder + os.sep) for path in paths}

        def places(pairs: Iterable[Place]) -> set[Place]:
            return {(path.removeprefix(folder + os.sep), line) for path, line in pairs}

        def tests_with(event: str) -> set[str]:
            return {name for name in tests if event in tests[name]["events"]}

        collected, tests = greeting["collected"], observed["tests"]
        self._collection_seconds = collected["cpu_seconds"]
        self._start_seconds = greeting["cpu_seconds"] + collected["cpu_seconds"]
        self._preloaded = inner(greeting["preloaded"])
        self._imported = inner(collected["modules"].values())
        self._tests = {
            name: _Test(max(notes["wall"], 0), max(notes["cpu"], 0))
            for name, notes in tests.items()
        }
        ran = set(map(_own_name, tests.keys() - tests_with("skips")))
        self.reach = Reach(
            used=inner(observed["used"]),
            observed=inner(observed["marked"]),
            at_import=places(collected["reached"]),
            with_a_value=places(observed["with_a_value"]),
            by_test={name: places(tests[name]["reached"]) for name in tests},
            spawning=tests_with("spawns"),
            sharing=tests_with("shares"),
            spawns_at_import="spawns" in collected["events"],
            skipped=set(map(_own_name, tests)) - ran,
        )

    def _is_changed(self, test: str) -> bool:
        return _own_name(test) in self.assignment.changed_tests

    def _is_likely_to_fail(self, test: str) -> bool:
        return test in self._catchers or self._is_changed(test)

    def _likeliest_first(self, tests: Sequence[str]) -> list[str]:
        among = set(tests)
        catchers = [test for test in self._catchers if test in among]
        changed = filter(self._is_changed, tests)
        return list(dict.fromkeys([*catchers, *changed, *tests]))

    def _as_many_as_fit(self, tests: Sequence[str], seconds: float) -> list[str]:
        """From the front, and at least one."""
        fitting = []
        for test in tests:
            fitting.append(test)
            seconds -= self._tests[test].seconds
            if seconds < 0:
                break
        return fitting

    def _request_for(
        self, workspace: Workspace, versions: Sequence[Version], tests: Sequence[str]
    ) -> Request:
        """For edits that do not run on import."""
        imported = [one for one in versions if one.path in self._imported]
        swaps = swaps_for(imported, workspace.folder)  # The rest are read from disk.
        return Request(fresh=swaps is None, swaps=swaps or (), tests=tests, only=True)

    def _try(
        self, workspace: Workspace, files: Files, request: Request, timeout: float
    ) -> Report | None:
        # Unlike the clock, CPU time shows an endless loop on a busy machine too.
        usual = sum(self._tests[test].cpu_seconds for test in request.tests)
        if request.fresh:
            usual += self._collection_seconds
        limited = request._replace(cpu_seconds=4 * usual + SPARE_CPU_SECONDS)
        report = self._ask(workspace, files, limited, timeout)
        if report is None and request.swaps:
            again = request._replace(fresh=True, swaps=())
            return self._try(workspace, files, again, timeout)
        return report

    def _pass_unedited(
        self,
        workspace: Workspace,
        tests: Sequence[str],
        timeout: float,
        fresh: bool = False,
    ) -> bool:
        request = Request(fresh, tests=tests, only=True)
        try:
            report = self._ask(workspace, {}, request, timeout)
        except TimeoutError:
            return False
        if report is None or report.failed or report.unloadable:
            return False
        self._known_to_pass.append(tuple(tests))
        return True

    def _failure_counts(
        self, workspace: Workspace, report: Report, timeout: float
    ) -> bool:
        ran = tuple(test for test in report.ran if test in self._tests)
        is_first_fresh = report.fresh and self._fresh_forks_work is None
        if is_first_fresh and self._pass_unedited(workspace, ran, timeout, fresh=True):
            self._fresh_forks_work = True  # One run has answered both questions.
        passed = [tuple(self._tests), *self._known_to_pass]
        is_known = any(ran == tests[: len(ran)] for tests in passed)
        if not (is_known or self._pass_unedited(workspace, ran, timeout)):
            return False
        if ran and ran[-1] not in self._catchers:
            self._catchers.append(ran[-1])
        return True

    def _fresh_failure_counts(
        self, workspace: Workspace, report: Report, timeout: float
    ) -> bool:
        """In fresh forks, other packages are imported before conftest.py has run."""
        if self._fresh_forks_work is None:
            ran = [] if report.unloadable else report.ran
            self._fresh_forks_work = self._pass_unedited(workspace, ran, timeout, True)
        return self._fresh_forks_work

    def _outcome(
        self, workspace: Workspace, files: Files, request: Request, timeout: float
    ) -> Outcome | None:
        if not self._preloaded.isdisjoint(files):
            return None
        report = self._try(workspace, files, request, timeout)
        failed = report and report.failed and not report.unloadable
        if report and failed and not self._failure_counts(workspace, report, timeout):
            self._tests_stand_alone = False
            everything = request._replace(tests=list(self._tests), only=False)
            report = self._try(workspace, files, everything, timeout)
        if report is None:
            return None
        if not (report.failed or report.unloadable):
            return Outcome.SURVIVED
        if report.fresh and not self._fresh_failure_counts(workspace, report, timeout):
            return None
        return Outcome.UNKNOWN if report.unloadable else Outcome.CAUGHT

    def run(self, workspace: Workspace, files: Files, timeout: float) -> Outcome | None:
        request = Request(fresh=True, tests=self._likeliest_first(list(self._tests)))
        return self._outcome(workspace, files, request, timeout)

    def _request_for_version(self, workspace: Workspace, version: Version) -> Request:
        """Slow tests that are unlikely to fail are left to the plain command."""
        assert self.reach
        reaching = self.reach.tests_reaching(version)
        tests = self._likeliest_first([*self._tests] if reaching is None else reaching)
        likely = [test for test in tests if self._is_likely_to_fail(test)]
        others = tests[len(likely) :]
        chosen = likely + self._as_many_as_fit(others, self._start_seconds)
        if reaching is None:
            return Request(fresh=True, tests=chosen, only=len(chosen) < len(tests))
        return self._request_for(workspace, [version], chosen)

    def run_version(
        self, workspace: Workspace, version: Version, timeout: float
    ) -> Outcome | None:
        request = self._request_for_version(workspace, version)
        return self._outcome(workspace, version.files(), request, timeout)

    def _tests_for_old_code(self) -> list[str] | None:
        """The changed ones, and those that reach the change. None if any may notice."""
        assert self.reach
        chosen = set(filter(self._is_changed, self._tests))
        if self.assignment.shared_code_changed or not chosen:
            chosen.update(self._tests)
        for hunk in self.assignment.hunks:
            reaching = [] if hunk.inert else self.reach.tests_reaching(hunk.undone)
            if reaching is None:
                return None
            chosen.update(reaching)
        return self._likeliest_first([test for test in self._tests if test in chosen])

    def run_old_code(
        self, workspace: Workspace, files: Files, timeout: float
    ) -> Outcome | None:
        undone = [hunk.undone for hunk in self.assignment.hunks]
        tests = self._tests_for_old_code()
        if tests is None or {version.path for version in undone} != set(files):
            return self.run(workspace, files, timeout)
        request = self._request_for(workspace, undone, tests)
        watched = {one for hunk in self.assignment.hunks for one in hunk.functions()}
        if not watched.issuperset(version.function() for version in undone):
            request = request._replace(fresh=True, swaps=())
        return self._outcome(workspace, files, request, timeout)

    def _sample(self) -> list[str]:
        """The tests in which flakiness or a clash would mislead, or would show."""
        assert self.reach
        likeliest = self._likeliest_first(list(self._tests))
        sample = set(self.reach.sharing)
        sample.update(self._catchers, self._as_many_as_fit(likeliest, _SAMPLE_SECONDS))
        return [name for name in self._tests if name in sample]

    def repeat(self, workspace: Workspace, timeout: float) -> Outcome | None:
        sample = self._sample()
        if self._tests_stand_alone and len(sample) < len(self._tests):
            if self._pass_unedited(workspace, sample, timeout):
                return Outcome.SURVIVED
            self._tests_stand_alone = False
        report = self._ask(workspace, {}, Request(), timeout)
        if report is None:
            return None
        return Outcome.CAUGHT if report.failed else Outcome.SURVIVED

    def failures(
        self,
        workspace: Workspace,
        files: Files,
        test_files: Sequence[str],
        names: Sequence[str] | None,
        timeout: float,
    ) -> Failures | None:
        if not self._preloaded.isdisjoint(files):
            return None
        request = Request(True, names=names, test_files=test_files, keep_going=True)
        report = self._ask(workspace, files, request, timeout)
        if report is None:
            return None
        tests = [(test.partition("::")[0], _own_name(test)) for test in report.failed]
        unloadable = [name for name in report.unloadable if "::" not in name]
        return Failures(list(dict.fromkeys(tests)), list(dict.fromkeys(unloadable)))
