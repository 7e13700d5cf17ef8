"""Runs the checks that reviewers attach to their findings, in a scratch checkout."""

import posixpath
from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from gates.change.change import Change
from gates.change.kinds import CODE, TEST, path_kind
from gates.probe import output, runners
from gates.probe.changed import LARGEST_READ, Changed, read_changed
from gates.probe.environment import Environment
from gates.probe.equivalence import same_behaviour
from gates.probe.result import NoClaim
from gates.probe.workspace import UNREADABLE, Files, Workspace, new_workspace
from gates.repo.git import Repo
from gates.system.processes import Finished
from gates.trust.policy import Policy
from gates.trust.record import NOT_REPRODUCED, REPRODUCED, UNCHECKED

LARGEST_CHECK = 100_000  # characters
_LINES_KEPT = 40


class NewTest(NamedTuple):
    """A test file that should fail on the change."""

    path: str
    content: str


class CodeEdit(NamedTuple):
    """An edit of the code that no test should notice. `old` must occur once."""

    path: str
    old: str
    new: str


class CheckStatus(StrEnum):
    REPRODUCED = REPRODUCED
    NOT_REPRODUCED = NOT_REPRODUCED
    UNCHECKED = UNCHECKED


class CheckResult(NamedTuple):
    status: CheckStatus
    reason: str  # our own words, fit for a record
    output: str = ""  # the end of what the tests printed, never for a record
    broken: bool = False  # The check itself is at fault, and its author could mend it.


class _Unchecked(Exception):
    """The check says nothing either way."""

    def __init__(self, reason: str, run: Finished | None = None) -> None:
        self.result = CheckResult(CheckStatus.UNCHECKED, reason, _tail(run))


class _Broken(_Unchecked):
    def __init__(self, reason: str, run: Finished | None = None) -> None:
        self.result = CheckResult(CheckStatus.UNCHECKED, reason, _tail(run), True)


def _tail(run: Finished | None) -> str:
    if run is None:
        return ""
    lines = output.output_of(run).decode(errors="replace").splitlines()
    return "\n".join(line[:300] for line in lines[-_LINES_KEPT:])


def _encoded(text: str) -> bytes:
    if len(text) > LARGEST_CHECK:
        raise _Broken(f"The check is over {LARGEST_CHECK} characters long.")
    try:
        return text.encode()
    except UnicodeEncodeError:
        raise _Broken("The check is not valid text.") from None


def _is_plain(path: str) -> bool:
    if not path.isprintable() or len(path.encode()) > 250:
        return False
    return {"", ".", "..", ".git"}.isdisjoint(path.lower().split("/"))


def _edits_code(check: NewTest | CodeEdit) -> bool:
    return isinstance(check, CodeEdit) and _is_plain(check.path)


def _require_kind(path: str, kind: str, policy: Policy) -> None:
    if not _is_plain(path):
        raise _Broken("The check's path is not a plain path inside the project.")
    if path_kind(path, policy.kinds) != kind:
        raise _Broken(f"The check's path is not that of a {kind} file.")


def _edited(source: bytes, edit: CodeEdit) -> bytes:
    old, new = _encoded(edit.old), _encoded(edit.new)
    if b"\r\n" in source and b"\r" not in old + new:
        old, new = old.replace(b"\n", b"\r\n"), new.replace(b"\n", b"\r\n")
    if not old or source.count(old) != 1:
        raise _Broken("The text to replace is not in the file exactly once.")
    edited = source.replace(old, new)
    if edited == source or same_behaviour(edit.path, source, edited):
        raise _Broken("The edit changes only layout, names, wording or logging.")
    return edited


class _Checker:
    def __init__(
        self,
        repo: Repo,
        change: Change,
        policy: Policy,
        changed: Changed,
        workspace: Workspace,
    ) -> None:
        self._repo = repo
        self._tree = change.after
        self._policy = policy
        self._workspace = workspace
        self._whole_suite = runners.with_tests(policy.probe_command, [])
        changed_tests = runners.tests_to_run(policy.probe_command, changed.tests)
        self._usual_tests = runners.with_tests(
            policy.probe_command, changed_tests or []
        )
        self._unedited: dict[tuple[str, ...], Finished] = {}

    def _run(self, argv: Sequence[str], files: Files) -> Finished:
        try:
            return self._workspace.run(argv, files, self._policy.probe_budget)
        except NoClaim:
            raise _Unchecked("The [probe] command could not start.") from None

    def _run_unedited(self, argv: Sequence[str]) -> Finished:
        if tuple(argv) not in self._unedited:
            self._unedited[tuple(argv)] = self._run(argv, {})
        return self._unedited[tuple(argv)]

    def _require_passing(self, argv: Sequence[str]) -> None:
        run = self._run_unedited(argv)
        if run.code is None:
            raise _Unchecked("The tests need more than the [probe] budget.")
        if run.code:
            raise _Unchecked("The tests fail even without the check.", run)

    def _judged(self, argv: Sequence[str], files: Files) -> Finished:
        """A run in which the tests had their say: they passed, or failed twice."""
        run = self._run(argv, files)
        if run.code is None:
            raise _Unchecked("With the check in place the tests ran out of time.", run)
        if output.found_no_tests(run):
            raise _Broken("The runner found no test to run.", run)
        counts_tests = runners.runner_of(argv).counts_tests
        if run.code == 0 and counts_tests and output.skipped_everything(run):
            raise _Broken("Every test was skipped.", run)
        if run.code and output.did_not_load(run):
            raise _Broken("The check does not compile or load.", run)
        if run.code > 1 and runners.runner_of(argv).program == "pytest":
            raise _Broken("pytest stopped before a test could fail.", run)
        if run.code and self._run(argv, files).code == 0:
            raise _Unchecked("With the check in place the tests are flaky.", run)
        return run

    def _is_loaded(self, argv: Sequence[str], path: str, head: bytes = b"") -> bool:
        return self._run(argv, {path: head + UNREADABLE}).code != 0

    def new_test(self, check: NewTest) -> CheckResult:
        _require_kind(check.path, TEST, self._policy)
        content = _encoded(check.content)
        command = self._policy.probe_command
        if not check.path.endswith(runners.runner_of(command).endings):
            raise _Broken("The [probe] command does not run tests of this language.")
        argv = runners.with_tests(command, [check.path])
        names_it = any(posixpath.basename(check.path) in word for word in argv)
        self._require_passing(self._usual_tests if names_it else argv)
        run = self._judged(argv, {check.path: content})
        if run.code == 0:
            if not self._is_loaded(argv, check.path, content + b"\n"):
                raise _Broken("The [probe] command does not run this test file.")
            reason = "The test passes on the change."
            return CheckResult(CheckStatus.NOT_REPRODUCED, reason, _tail(run))
        if output.stops_on_own_mistake(run, check.path):
            raise _Broken("The test stops on a mistake of its own.", run)
        reason = "The test fails on the change."
        return CheckResult(CheckStatus.REPRODUCED, reason, _tail(run))

    def code_edit(self, check: CodeEdit) -> CheckResult:
        _require_kind(check.path, CODE, self._policy)
        found = self._repo.read(f"{self._tree}:{check.path}", LARGEST_READ)
        if found is None or found.type != "blob" or len(found.data) > LARGEST_READ:
            raise _Broken("The file to edit is not there, or is too large.")
        files = {check.path: _edited(found.data, check)}
        argv = self._usual_tests
        self._require_passing(argv)
        run = self._judged(argv, files)
        reason = "Every test still passes with the edit."
        if run.code == 0 and argv != self._whole_suite:
            unedited = self._run_unedited(self._whole_suite)
            if unedited.code == 0 and not output.found_no_tests(unedited):
                argv = self._whole_suite
                run = self._judged(argv, files)
            else:
                reason = (
                    "The changed tests still pass with the edit. The whole suite "
                    "could not be tried: it fails, finds no test or needs more time."
                )
        if run.code:
            reason = "A test notices the edit."
            return CheckResult(CheckStatus.NOT_REPRODUCED, reason, _tail(run))
        tried = dict.fromkeys(map(tuple, (self._usual_tests, argv)))
        if not any(self._is_loaded(one, check.path) for one in tried):
            raise _Unchecked("The tests do not load the scratch copy of this file.")
        return CheckResult(CheckStatus.REPRODUCED, reason, _tail(run))

    def result(self, check: NewTest | CodeEdit) -> CheckResult:
        try:
            if isinstance(check, NewTest):
                return self.new_test(check)
            return self.code_edit(check)
        except _Unchecked as stop:
            return stop.result


def run_checks(
    repo: Repo, change: Change, policy: Policy, checks: Sequence[NewTest | CodeEdit]
) -> list[CheckResult]:
    """One result for each check. Each test run may take the policy's whole budget."""
    if not (checks and policy.probe_command):
        reason = "The base's policy has no [probe] command."
        return [CheckResult(CheckStatus.UNCHECKED, reason) for _ in checks]
    changed = read_changed(repo, change, policy)
    code_paths = [file.path for file in changed.code]
    code_paths += [check.path for check in checks if _edits_code(check)]
    environment = Environment(repo, change.after, code_paths, changed.tests)
    with new_workspace(repo, change, environment) as workspace:
        checker = _Checker(repo, change, policy, changed, workspace)
        return [checker.result(check) for check in checks]
