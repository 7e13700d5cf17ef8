"""The experiment: the tests as they are, the controls, the old code, the old tests, and
then the search for survivors."""

import bisect
import contextlib
import itertools
from collections.abc import Callable, Sequence

from gates.change.change import Change
from gates.probe import runners
from gates.probe.changed import Changed, Source, read_sources
from gates.probe.controls import Controls, require_changed_tests_run
from gates.probe.environment import Environment
from gates.probe.hunks import INLINE_TESTS, Hunk, all_undone, hunks_of
from gates.probe.old_tests import OldTests
from gates.probe.outlines import changed_tests
from gates.probe.pool import FAILED, Job, Pool
from gates.probe.result import NoClaim, Outcome, ProbeResult, Status
from gates.probe.survivors import Search
from gates.probe.warm.runner import Assignment
from gates.probe.workspace import Files, Workspace, new_workspace
from gates.repo.git import Repo
from gates.repo.trees import ABSENT, REGULAR, FileChange
from gates.system.cores import usable_cores
from gates.system.terminal import progress
from gates.trust.policy import Policy

MOST_WORKERS = 4
# Each warm runner has to start and to collect, which only so many versions repay.
_VERSIONS_FOR_ANOTHER_WORKER = (8, 40, 80)


def _worth_undoing(code: Sequence[FileChange]) -> list[FileChange]:
    """Not files that were deleted, or only moved."""
    deleted = {file.old.id for file in code if file.new.mode == ABSENT}
    return [
        file
        for file in code
        if file.new.mode in REGULAR
        and not (file.old.mode == ABSENT and file.new.id in deleted)
    ]


def _can_be_put_back(file: FileChange) -> bool:
    """Not a link, a submodule or a change of mode."""
    modes = {file.old.mode, file.new.mode} - {ABSENT}
    return len(modes) == 1 and modes.issubset(REGULAR)


def _old_code(repo: Repo, code: Sequence[FileChange], hunks: Sequence[Hunk]) -> Files:
    files: dict[str, bytes | None] = {}
    for file in code:  # Removals first: a file may take a folder's place.
        if file.old.mode == ABSENT:
            files[file.path] = None
    for file in code:
        if file.old.mode in REGULAR:
            files[file.path] = repo.blob(file.old.id)
    for path, own in itertools.groupby(hunks, lambda hunk: hunk.undone.path):
        if path.endswith(INLINE_TESTS):
            files[path] = all_undone(list(own)) or files.get(path)
    return files


def _new_and_edited_tests(tests: Sequence[Source]) -> frozenset[str]:
    return frozenset(
        test.name
        for source in tests
        for test in changed_tests(source.path, source.new, source.old)
    )


class _Experiment:
    def __init__(
        self, repo: Repo, change: Change, changed: Changed, pool: Pool
    ) -> None:
        self._repo = repo
        self._change = change
        self._changed = changed
        self._pool = pool
        self._sources = read_sources(repo, _worth_undoing(changed.code))
        self._hunks = hunks_of(repo, [one for one in self._sources if one.readable])
        self._old_code = _old_code(repo, changed.code, self._hunks)
        self._on_old_code: list[Outcome] = []
        paths = [file.path for file in changed.code]
        self._environment = Environment(repo, change.after, paths, changed.tests)
        self._present = [file.path for file in changed.code if file.new.mode in REGULAR]

    def _workspaces(self, count: int, cleanup: contextlib.ExitStack) -> list[Workspace]:
        workspaces = []
        for _ in range(count):
            made = new_workspace(self._repo, self._change, self._environment)
            workspaces.append(cleanup.enter_context(made))
            self._pool.add(workspaces[-1])
        return workspaces

    def _assignment(self) -> Assignment:
        argv = self._pool.argv
        return Assignment(
            argv=argv,
            test_files=[path for path in self._pool.test_files if path in argv],
            changed_tests=_new_and_edited_tests(self._changed.tests),
            code_paths=self._present,
            hunks=self._hunks,
        )

    def start(self, cleanup: contextlib.ExitStack) -> None:
        """Makes the workspaces, and sees the tests pass in them as they are."""
        pool = self._pool
        runner = runners.runner_of(pool.command)
        workers = 1 if runner.uses_every_core else min(usable_cores(), MOST_WORKERS)
        if runner.warm:
            hunks = [hunk for hunk in self._hunks if not hunk.inert]
            versions = sum(1 + len(hunk.breaks) for hunk in hunks)
            more = bisect.bisect_right(_VERSIONS_FOR_ANOTHER_WORKER, versions)
            workers = min(workers, 1 + more)
            workspaces = self._workspaces(workers, cleanup)
            warm = runner.warm(self._assignment())
            cleanup.callback(warm.close)
            pool.warm_up(warm, workspaces)
            if pool.warm is None:
                pool.require_plain_pass()
        else:
            self._workspaces(1, cleanup)
            pool.require_plain_pass()
            self._workspaces(workers - 1, cleanup)
        pool.choose_workers()

    def _run_on_old_code(self) -> None:
        outcomes = self._on_old_code
        outcomes.append(self._pool.quickly(self._old_code).outcome)
        if Outcome.SURVIVED in outcomes and not FAILED.isdisjoint(outcomes):
            raise NoClaim(Status.FLAKY)

    def _with_old_code(self, result: ProbeResult, controls: Controls) -> ProbeResult:
        """Passing there means nothing while the tests may still read some new code."""
        outcome = self._on_old_code[0]
        if outcome in FAILED:
            loads = outcome == Outcome.CAUGHT
            return result._replace(fails_on_base=True, base_loads=loads)
        all_put_back = all(map(_can_be_put_back, self._changed.code))
        if outcome == Outcome.SURVIVED and all_put_back and not controls.leave_doubt():
            return result._replace(fails_on_base=False, base_loads=True)
        return result

    def _not_loaded(self, controls: Controls) -> tuple[str, ...]:
        """Links and submodules too."""
        return tuple(
            file.path
            for file in self._changed.code
            if file.path in controls.not_loaded
            or file.new.mode not in (ABSENT, *REGULAR)
        )

    def run(self) -> ProbeResult:
        pool = self._pool
        require_changed_tests_run(pool, self._changed.tests)
        controls = Controls(pool, self._environment.layout, self._present)
        search = Search(pool, self._hunks)
        old_tests = OldTests(self._repo, self._changed, pool, self._old_code)
        jobs: list[Job] = [self._run_on_old_code]
        control_jobs = list(controls.group_jobs())
        if control_jobs:
            pool.run_jobs("Running the controls", [jobs.pop(), *control_jobs])
        not_loaded = self._not_loaded(controls)
        if not_loaded and set(not_loaded).issuperset(self._present):
            return ProbeResult(Status.NOT_LOADED, not_loaded=not_loaded)

        search.leave_out(controls.not_loaded)
        jobs += [search.confirm_gaps, old_tests.run, *search.jobs()]
        if not pool.warm:  # A warm runner repeats the very test that failed there.
            jobs.append(self._run_on_old_code)
        while jobs:
            pool.run_jobs("Undoing and breaking hunks", jobs)
            search.is_refactoring = self._on_old_code[0] == Outcome.SURVIVED
            jobs = search.jobs()
        last = list(controls.file_jobs(search.files_with_only_survivors()))
        pool.run_jobs("Running the controls", last)
        search.leave_out(controls.not_loaded)
        if not pool.passes_everywhere(pool.workers):
            raise NoClaim(Status.FLAKY)

        hunks, breaks = search.tallies()
        unreadable = [source for source in self._sources if not source.readable]
        result = ProbeResult(
            Status.RAN,
            survivors=search.survivors(),
            bent_tests=tuple(old_tests.bent),
            not_loaded=self._not_loaded(controls),
            hunks=hunks._replace(unknown=hunks.unknown + len(unreadable)),
            breaks=breaks,
        )
        return self._with_old_code(result, controls)


def run_experiment(
    repo: Repo,
    change: Change,
    changed: Changed,
    policy: Policy,
    on_failure: Callable[[bytes], None],
) -> ProbeResult:
    test_files = runners.tests_to_run(policy.probe_command, changed.tests)
    if test_files is None:
        return ProbeResult(Status.NO_TESTS)
    pool = Pool(policy.probe_command, test_files, policy.probe_budget)
    experiment = _Experiment(repo, change, changed, pool)
    with contextlib.ExitStack() as cleanup:
        try:
            with progress("Running the changed tests", 1):
                experiment.start(cleanup)
            result = experiment.run()
        except NoClaim as stop:
            result = ProbeResult(stop.status)
            on_failure(stop.output)
    return result._replace(test_milliseconds=round(1000 * sum(pool.test_seconds)))
