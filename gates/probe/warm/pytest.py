"""pytest, collected once for each workspace. inside/pytest_plugin.py is its other half.

Each version runs only the tests that reach it, the likeliest to catch it first. A test
may need those before it, so a failure counts once the same tests, in the same order,
have passed on the change as it is.
"""

import contextlib
import json
import os
import shutil
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from gates.probe.hunks import Version
from gates.probe.python_file import lines_of
from gates.probe.reach import Place, Reach
from gates.probe.result import Outcome
from gates.probe.warm.runner import INSIDE, Assignment, Failures, WarmRunner
from gates.probe.workspace import Files, Workspace
from gates.system import forks
from gates.system.servers import Server

_PLUGIN = "gates_probe_pytest"
_PLUGIN_FILES = {
    f"{_PLUGIN}.py": os.path.join(INSIDE, "pytest_plugin.py"),
    "gates_probe_observer.py": os.path.join(INSIDE, "observer.py"),
    "gates_probe_preloader.py": os.path.join(INSIDE, "preloader.py"),
    "gates_probe_swapper.py": os.path.join(INSIDE, "swapper.py"),
    "gates_probe_forks.py": forks.__file__,
}
_SAMPLE_SECONDS = 0.03


class _Swap(NamedTuple):
    """A function's edited source, for inside/swapper.py."""

    path: str
    name: str
    line: int
    class_name: str
    source: str


class _Request(NamedTuple):
    fresh: bool = False  # The code is imported again.
    swap: _Swap | None = None
    tests: Sequence[str] = ()  # They run first, in this order.
    only: bool = False  # No others do.
    names: Sequence[str] | None = None
    test_files: Sequence[str] | None = None
    keep_going: bool = False
    observe: bool = False
    cpu_seconds: float | None = None


class _Report(NamedTuple):
    fresh: bool
    ran: list[str]
    passed: int
    failed: list[str]
    unloadable: list[str]
    observed: Any = None


class _Test(NamedTuple):
    """What the first run showed of it."""

    seconds: float
    cpu_seconds: float
    shares: bool  # It uses a port, a lock or a file outside the scratch copy.


def _own_name(test: str) -> str:
    return test.partition("[")[0].rpartition("::")[2]


def _swap_for(version: Version, folder: str) -> _Swap | None:
    """None unless the edit is wholly inside one function's body."""
    python, edit = version.python, version.edit
    function = version.function()
    if python is None or function is None:
        return None
    first = function.node.body[0]
    body_start = python.span_of_lines(lines_of(first))[0]
    if first.lineno == function.node.lineno:
        body_start = python.span(first)[0]
    if not body_start <= edit.start <= edit.end <= function.span[1]:
        return None
    return _Swap(
        path=os.path.join(folder, version.path),
        name=function.node.name,
        line=function.lines.start,
        class_name="".join(function.classes[-1:]),
        source=edit.applied_within(python.text, function.span).decode(errors="replace"),
    )


class WarmPytest(WarmRunner):
    def __init__(self, assignment: Assignment) -> None:
        super().__init__(assignment)
        self._tests: dict[str, _Test] = {}  # in pytest's order
        self._collection_seconds = 0.0
        self._preloaded: set[str] = set()  # by pytest or a plugin, before any fork
        self._imported: set[str] = set()  # by the collector
        self._catchers: list[str] = []
        self._known_to_pass: list[tuple[str, ...]] = []
        self._tests_stand_alone = True
        self._fresh_forks_work: bool | None = None

    def _environment(self, workspace: Workspace) -> dict[str, str]:
        folder = os.path.join(workspace.beside, "plugin")
        os.makedirs(folder, exist_ok=True)
        for name, source in _PLUGIN_FILES.items():
            shutil.copyfile(source, os.path.join(folder, name))
        env = workspace.env
        usual = {name: env.get(name, "") for name in ("PYTHONPATH", "PYTEST_PLUGINS")}
        return env | {
            "GATES_PROBE_RESTORE": json.dumps(usual),
            "PYTHONPATH": os.pathsep.join(filter(None, [usual["PYTHONPATH"], folder])),
            "PYTEST_PLUGINS": f"{usual['PYTEST_PLUGINS']},{_PLUGIN}".lstrip(","),
        }

    def _changed_functions(self, folder: str) -> dict[str, list[int]]:
        lines: dict[str, set[int]] = {
            path: set() for path in self.assignment.code_paths
        }
        for hunk in self.assignment.hunks:
            for function in hunk.functions():
                lines[hunk.undone.path].add(function.node.lineno)
        return {os.path.join(folder, path): [*found] for path, found in lines.items()}

    def _start(
        self, workspace: Workspace, timeout: float, watched: dict[str, list[int]]
    ) -> Any:
        """What the server says of itself. Raises EOFError if it is of no use."""
        argv = workspace.command(self.assignment.argv)
        try:
            server = Server(argv, workspace.folder, self._environment(workspace))
        except (OSError, ValueError) as error:
            raise EOFError from error
        request = {
            "scratch": workspace.scratch + os.sep,
            "watched": watched,
            "offered": self.assignment.test_files,
            "test_files": self.assignment.test_files,
        }
        greeting = server.ask(request, timeout)
        if not greeting["collected"]:
            server.close()
            raise EOFError
        self._servers[workspace] = server
        return greeting

    def start(self, workspace: Workspace, timeout: float) -> None:
        with contextlib.suppress(EOFError, TimeoutError):
            self._start(workspace, timeout, watched={})

    def _ask(
        self, workspace: Workspace, files: Files, request: _Request, timeout: float
    ) -> _Report | None:
        """None if the fork ended without a report."""
        if request.fresh and self._fresh_forks_work is False:
            return None
        if workspace not in self._servers:
            self.start(workspace, max(timeout, 10 * self._collection_seconds))
        server = self._servers.pop(workspace, None)
        if server is None:
            return None
        with workspace.holding(files) as held:
            report = os.path.join(held.folder, "report.json")
            message = request._asdict() | {
                "swap": request.swap and request.swap._asdict(),
                "offered": self.assignment.test_files,
                "test_files": request.test_files or self.assignment.test_files,
                "env": held.env | {"PYTEST_DEBUG_TEMPROOT": held.folder},
                "hider": held.hider,
                "report": report,
            }
            try:
                ending = server.ask(message, timeout)
            except EOFError:
                return None
            self._servers[workspace] = server
            if ending == "spun":
                raise TimeoutError
            try:
                with open(report, "rb") as file:
                    return _Report(request.fresh, **json.load(file))
            except (OSError, ValueError):
                return None

    def first_run(self, workspace: Workspace, timeout: float) -> bool:
        watched = self._changed_functions(workspace.folder)
        try:
            greeting = self._start(workspace, timeout, watched)
        except EOFError:
            return False
        collected = greeting["collected"]
        if self.assignment.test_files:
            self.test_files = collected["test_files"]
        if not (collected["usable"] and collected["tests"]):
            return False
        report = self._ask(workspace, {}, _Request(observe=True), timeout)
        if report is None or report.failed or not report.passed:
            return False
        self._learn(workspace.folder, greeting, report.observed)
        return True

    def _learn(self, folder: str, greeting: Any, observed: Any) -> None:
        def inner(paths: Iterable[str]) -> set[str]:
            return {path.removeprefix(folder + os.sep) for path in paths}

        def places(notes: Any) -> set[Place]:
            top = folder + os.sep
            return {(path.removeprefix(top), line) for path, line in notes["reached"]}

        collected, tests = greeting["collected"], observed["tests"]
        self._collection_seconds = collected["cpu_seconds"]
        self._preloaded = inner(greeting["preloaded"])
        self._imported = inner(collected["modules"].values())
        self._tests = {
            name: _Test(notes["wall"], notes["cpu"], "shares" in notes["events"])
            for name, notes in tests.items()
        }
        self.reach = Reach(
            used=inner(observed["used"]),
            observed=inner(observed["marked"]),
            at_import=places(collected),
            by_test={name: places(notes) for name, notes in tests.items()},
            spawning={name for name in tests if "spawns" in tests[name]["events"]},
            spawns_at_import="spawns" in collected["events"],
        )

    def _is_changed(self, test: str) -> bool:
        return _own_name(test) in self.assignment.changed_tests

    def _likeliest_first(self, tests: Sequence[str]) -> list[str]:
        among = set(tests)
        catchers = [test for test in self._catchers if test in among]
        return list(
            dict.fromkeys([*catchers, *filter(self._is_changed, tests), *tests])
        )

    def _request_for(self, workspace: Workspace, version: Version | None) -> _Request:
        """With the tests that reach the version, in pytest's order."""
        assert self.reach
        tests = self.reach.tests_reaching(version) if version else None
        if version is None or tests is None:
            return _Request(fresh=True, tests=list(self._tests))
        swap = _swap_for(version, workspace.folder)
        if version.path not in self._imported:
            return _Request(tests=tests, only=True)  # It is read from the disk.
        return _Request(fresh=swap is None, swap=swap, tests=tests, only=True)

    def _try(
        self, workspace: Workspace, files: Files, request: _Request, timeout: float
    ) -> _Report | None:
        # Unlike the clock, CPU time shows an endless loop on a busy machine too.
        usual = sum(self._tests[test].cpu_seconds for test in request.tests)
        if request.fresh:
            usual += self._collection_seconds
        limited = request._replace(cpu_seconds=4 * max(usual, 0) + 0.5)
        report = self._ask(workspace, files, limited, timeout)
        if report is None and request.swap:
            again = request._replace(fresh=True, swap=None)
            return self._try(workspace, files, again, timeout)
        return report

    def _pass_unedited(
        self,
        workspace: Workspace,
        tests: Sequence[str],
        timeout: float,
        fresh: bool = False,
    ) -> bool:
        request = _Request(fresh, tests=tests, only=True)
        try:
            report = self._ask(workspace, {}, request, timeout)
        except TimeoutError:
            return False
        return report is not None and not (report.failed or report.unloadable)

    def _failure_counts(
        self, workspace: Workspace, report: _Report, timeout: float
    ) -> bool:
        ran = tuple(test for test in report.ran if test in self._tests)
        passed = [tuple(self._tests), *self._known_to_pass]
        if not any(ran == tests[: len(ran)] for tests in passed):
            if not self._pass_unedited(workspace, ran, timeout):
                return False
            self._known_to_pass.append(ran)
        if ran and ran[-1] not in self._catchers:
            self._catchers.append(ran[-1])
        return True

    def _fresh_failure_counts(
        self, workspace: Workspace, report: _Report, timeout: float
    ) -> bool:
        """In fresh forks, other packages are imported before conftest.py has run."""
        if self._fresh_forks_work is None:
            ran = [] if report.unloadable else report.ran
            self._fresh_forks_work = self._pass_unedited(workspace, ran, timeout, True)
        return self._fresh_forks_work

    def _sample(self) -> list[str]:
        """The tests in which flakiness or a clash would mislead, or would show."""
        sample = {name for name, test in self._tests.items() if test.shares}
        sample.update(self._catchers)
        seconds = 0.0
        for name in self._likeliest_first(list(self._tests)):
            if seconds > _SAMPLE_SECONDS:
                break
            sample.add(name)
            seconds += abs(self._tests[name].seconds)
        return [name for name in self._tests if name in sample]

    def _repeat(self, workspace: Workspace, timeout: float) -> Outcome | None:
        sample = self._sample()
        if self._tests_stand_alone and len(sample) < len(self._tests):
            if self._pass_unedited(workspace, sample, timeout):
                return Outcome.SURVIVED
            self._tests_stand_alone = False
        report = self._ask(workspace, {}, _Request(), timeout)
        if report is None:
            return None
        return Outcome.CAUGHT if report.failed else Outcome.SURVIVED

    def run(
        self,
        workspace: Workspace,
        files: Files,
        version: Version | None,
        timeout: float,
    ) -> Outcome | None:
        if not files:
            return self._repeat(workspace, timeout)
        if not self._preloaded.isdisjoint(files):
            return None
        request = self._request_for(workspace, version)
        ordered = request._replace(tests=self._likeliest_first(request.tests))
        report = self._try(workspace, files, ordered, timeout)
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
        request = _Request(True, names=names, test_files=test_files, keep_going=True)
        report = self._ask(workspace, files, request, timeout)
        if report is None:
            return None
        tests = [(test.partition("::")[0], _own_name(test)) for test in report.failed]
        unloadable = [name for name in report.unloadable if "::" not in name]
        return Failures(list(dict.fromkeys(tests)), list(dict.fromkeys(unloadable)))
