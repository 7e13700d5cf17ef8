"""Runs the base's version of the changed tests on the new code.

One that passed on the old code and fails on the new had its expectation bent. That is
right where the behaviour was meant to change, and a reviewer should see that it was.
"""

from collections.abc import Sequence
from typing import NamedTuple

from gates.probe import runners
from gates.probe.changed import Changed, Source
from gates.probe.outlines import changed_tests, shared_code_differs, tests_in
from gates.probe.pool import FAILED, Pool
from gates.probe.result import BentTest, Outcome
from gates.probe.workspace import Files
from gates.repo.git import Repo
from gates.repo.trees import REGULAR


class _OldFile(NamedTuple):
    source: Source
    names: list[str] | None  # of its changed tests; None if what they share changed

    def line_of(self, name: str) -> int:
        tests = tests_in(self.source.path, self.source.old)
        return next((test.line for test in tests if test.name == name), 1)


def _changed_names(source: Source) -> list[str] | None:
    """None if a line outside the tests was changed or lost."""
    if not source.readable or shared_code_differs(source.path, source.old, source.new):
        return None
    return [test.name for test in changed_tests(source.path, source.old, source.new)]


class OldTests:
    def __init__(
        self, repo: Repo, changed: Changed, pool: Pool, old_code: Files
    ) -> None:
        self.bent: list[BentTest] = []
        self._pool = pool
        self._old_code = old_code
        self._files: list[_OldFile] = []
        self._helpers: dict[str, bytes] = {}
        endings = runners.runner_of(pool.command).endings
        for source in changed.tests:
            if source.file.old.mode not in REGULAR or source.path in old_code:
                continue
            names = _changed_names(source)
            if names == []:
                continue
            if not runners.is_test_file(source.path, source.old):
                self._helpers[source.path] = repo.blob(source.file.old.id)
            elif source.readable and source.path.endswith(endings):
                self._files.append(_OldFile(source, names))

    def _run_plainly(self, files: Files, test_files: Sequence[str]) -> Outcome | None:
        """How they fail on the new code, if they do and they pass on the old."""
        argv = runners.with_tests(self._pool.command, test_files)
        outcome = self._pool.plain(files, argv)
        if outcome not in FAILED:
            return None
        on_old_code = self._pool.plain({**files, **self._old_code}, argv)
        return outcome if on_old_code == Outcome.SURVIVED else None

    def _run_file_plainly(self, file: _OldFile) -> None:
        source = file.source
        files = self._helpers | {source.path: source.old}
        outcome = self._run_plainly(files, [source.path])
        if outcome == Outcome.UNKNOWN:
            self._note_unloadable(file)
        elif outcome and file.names and len(file.names) == 1:
            self._note(file, file.names[0])
        elif outcome:
            first = file.line_of(file.names[0]) if file.names else 1
            self.bent.append(BentTest(source.path, first))

    def _note(self, file: _OldFile, name: str) -> None:
        self.bent.append(BentTest(file.source.path, file.line_of(name), name))

    def _note_unloadable(self, file: _OldFile) -> None:
        if not file.source.is_deleted:  # Those of deleted code are bound not to.
            self.bent.append(BentTest(file.source.path, 1, loads=False))

    def _run_by_name(self) -> bool:
        """False if the runner cannot name the tests that fail."""
        by_path = {file.source.path: file for file in self._files}
        files = self._helpers | {path: f.source.old for path, f in by_path.items()}
        names = None
        if not self._helpers and all(file.names for file in self._files):
            names = [name for file in self._files for name in file.names or ()]
        now = self._pool.failures(files, list(by_path), names)
        if now is None or not by_path.keys() >= set(now.unloadable):
            return False
        if not (now.tests or now.unloadable):
            return True
        names = [name for _, name in now.tests]
        before = self._pool.failures({**files, **self._old_code}, list(by_path), names)
        if before is None:
            return False
        for path, name in now.tests:
            passed = (path, name) not in before.tests and not before.unloadable
            if passed and path in by_path:
                self._note(by_path[path], name)
        for path in set(now.unloadable).difference(before.unloadable):
            self._note_unloadable(by_path[path])
        return True

    def run(self) -> None:
        if not self._files:
            self._run_old_helpers()
        elif not self._run_by_name():
            for file in self._files:
                self._run_file_plainly(file)
        self.bent.sort()

    def _run_old_helpers(self) -> None:
        """Where only a snapshot or a fixture changed, that holds the expectation."""
        if self._helpers and not self._pool.test_files:
            outcome = self._run_plainly(self._helpers, [])
            if outcome == Outcome.CAUGHT:
                self.bent += [BentTest(path, 1) for path in self._helpers]
