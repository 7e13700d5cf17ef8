"""The experiment: the tests as they are, the controls, the old code, the old tests, and
then the search for survivors."""

import contextlib
import functools
import itertools
from collections.abc import Callable, Sequence

from gates.change.change import Change
from gates.probe import runners
from gates.probe.changed import Changed, Source, read_sources
from gates.probe.controls import Controls, require_changed_tests_run
from gates.probe.environment import Environment
from gates.probe.hunks import INLINE_TESTS, Hunk, all_undone, hunks_of
from gates.probe.old_tests import OldTests
from gates.probe.outlines import new_and_edited_tests, shared_code_differs
from gates.probe.pool import FAILED, Attempt, Job, Pool
from gates.probe.result import NoClaim, Outcome, ProbeResult, Status
from gates.probe.second_opinion import SecondOpinion
from gates.probe.survivors import Search
from gates.probe.warm.runner import Assignment
from gates.probe.workers import Workers
from gates.probe.workspace import Files, new_workspace
from gates.repo.git import Repo
from gates.repo.trees import ABSENT, REGULAR, FileChange
from gates.system.terminal import progress
from gates.trust.policy import Policy


def _worth_undoing(code: Sequence[FileChange]) -> list[FileChange]:
    """Not files that were deleted, or only moved."""
    deleted = {file.old.id for file in code if file.new.mode == ABSENT}
    return [
        file
        for file in code
        if file.new.mode in REGULAR
        and not (file.old.mode == ABSENT and file.new.id in deleted)
    ]


def _deleted_python(code: Sequence[FileChange]) -> list[FileChange]:
    return [one for one in code if one.new.mode == ABSENT and one.path.endswith(".py")]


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


def _changes_what_tests_share(source: Source) -> bool:
    if not source.readable or source.is_deleted:
        return True
    return shared_code_differs(source.path, source.new, source.old)


class _Experiment:
    def __init__(
        self,
        repo: Repo,
        change: Change,
        changed: Changed,
        pool: Pool,
        cleanup: contextlib.ExitStack,
    ) -> None:
        self._repo = repo
        self._change = change
        self._changed = changed
        self._pool = pool
        paths = [file.path for file in changed.code]
        self._environment = Environment(repo, change.after, paths, changed.tests)
        make = functools.partial(new_workspace, repo, change, self._environment)
        self._workers = Workers(pool, make, cleanup)  # The runner loads from here on.
        unchanged = set(self._environment.layout.files)
        unchanged.difference_update(source.path for source in changed.tests)
        self._second_opinion = SecondOpinion(pool, unchanged, cleanup)

        self._sources = read_sources(repo, _worth_undoing(changed.code))
        gone = read_sources(repo, _deleted_python(changed.code))
        readable = [source for source in (*self._sources, *gone) if source.readable]
        self._hunks = hunks_of(repo, readable)
        self._old_code = _old_code(repo, changed.code, self._hunks)
        self._on_old_code: list[Attempt] = []
        self._present = [file.path for file in changed.code if file.new.mode in REGULAR]

    def start(self, meanwhile: Job) -> None:
        tests = self._changed.tests
        assignment = Assignment(
            changed_tests=new_and_edited_tests(tests),
            shared_code_changed=any(map(_changes_what_tests_share, tests)),
            code_paths=self._present,
            hunks=self._hunks,
            old_code=self._old_code,
        )
        self._workers.start(assignment, [*tests, *self._sources], meanwhile)

    def _run_on_old_code(self) -> None:
        self._on_old_code.append(self._pool.try_old_code(self._old_code))
        outcomes = {attempt.outcome for attempt in self._on_old_code}
        if Outcome.SURVIVED in outcomes and not FAILED.isdisjoint(outcomes):
            raise NoClaim(Status.FLAKY)

    def _with_old_code(self, result: ProbeResult, controls: Controls) -> ProbeResult:
        """Passing there means nothing while the tests may still read some new code."""
        outcome = self._on_old_code[0].outcome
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

    def _new_search(self, controls: Controls) -> Search:
        on_old_code = self._on_old_code[0]
        hunks = [h for h in self._hunks if h.undone.path not in controls.not_loaded]
        search = Search(self._pool, hunks, on_old_code.outcome == Outcome.SURVIVED)
        if len(hunks) == 1 and hunks[0].undone.files() == self._old_code:
            search.note(hunks[0].undone, on_old_code)
        return search

    def _run_search(self, search: Search, others: list[Job]) -> None:
        """The `others` fill the time that the plain command takes to confirm."""
        pool = self._pool
        while True:
            while tries := search.tries():
                pool.run_jobs("Undoing and breaking hunks", tries)
            search.consult(self._second_opinion)
            if search.tries():
                continue
            pool.head_start.keep_for(search.to_confirm())
            confirmations = search.confirmations()
            if not (confirmations or others):
                return
            if len(pool.workspaces) == 1 and self._workers.grow_to(len(confirmations)):
                pool.run_jobs_side_by_side("Confirming survivors", confirmations)
            else:
                pool.run_jobs("Confirming survivors", [*confirmations, *others])
                others = []

    def run(self) -> ProbeResult:
        pool = self._pool
        require_changed_tests_run(pool, self._changed.tests)
        controls = Controls(pool, self._environment.layout, self._present)
        old_tests = OldTests(self._repo, self._changed, pool, self._old_code)
        first: list[Job] = [self._run_on_old_code, *controls.group_jobs()]
        later: list[Job] = [old_tests.run]
        if not pool.warm:  # A warm runner repeats the very test that failed there.
            later.append(self._run_on_old_code)
        if len(first) < pool.workers:
            first.append(later.pop(0))
        pool.run_jobs("Running the controls", first)
        not_loaded = self._not_loaded(controls)
        if not_loaded and set(not_loaded).issuperset(self._present):
            return ProbeResult(Status.NOT_LOADED, not_loaded=not_loaded)

        search = self._new_search(controls)
        self._run_search(search, later)
        last = list(controls.file_jobs(search.files_with_only_survivors()))
        pool.run_jobs("Running the controls", last)
        search.leave_out(controls.not_loaded)
        pool.require_pass_where_tests_failed()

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
    meanwhile: Job,
) -> ProbeResult:
    """`meanwhile` is other work, which may be done during the first run."""
    test_files = runners.tests_to_run(policy.probe_command, changed.tests)
    if test_files is None:
        return ProbeResult(Status.NO_TESTS)
    pool = Pool(policy.probe_command, test_files, policy.probe_budget)
    with contextlib.ExitStack() as cleanup:
        try:
            with progress("Running the changed tests", 1):
                experiment = _Experiment(repo, change, changed, pool, cleanup)
                experiment.start(meanwhile)
            result = experiment.run()
        except NoClaim as stop:
            result = ProbeResult(stop.status)
            on_failure(stop.output)
    return result._replace(test_milliseconds=round(1000 * sum(pool.test_seconds)))
