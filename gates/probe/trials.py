"""The experiment: the tests as they are, the control, the old code, each hunk undone, then small breaks."""

import contextlib
import functools
import itertools
import os
from collections import Counter
from collections.abc import Callable, Sequence

from gates.change.change import Change
from gates.probe import control, runners
from gates.probe.bench import FAILED, Bench
from gates.probe.changed import Changed, read_sources
from gates.probe.hunks import INLINE_TESTS, UNDONE, Hunk, Version, all_undone, hunks_of
from gates.probe.layout import Layout
from gates.probe.results import NOT_REACHED, SKIPPED, SURVIVED, UNKNOWN, NoClaim, Result
from gates.probe.syntax import same_behaviour
from gates.probe.tools import Tools
from gates.probe.workspace import Files, Workspace
from gates.repo.git import Repo
from gates.repo.scratch import scratch_checkout
from gates.repo.trees import ABSENT, REGULAR, FileChange
from gates.system.processes import in_parallel
from gates.system.terminal import progress
from gates.trust.policy import Policy

MOST_WORKERS = 4


def _workers(command: Sequence[str]) -> int:
    if runners.runner_of(command) == "cargo":
        return 1  # It uses every core, and each checkout would build all dependencies again.
    cores = (
        len(os.sched_getaffinity(0))
        if hasattr(os, "sched_getaffinity")
        else os.cpu_count()
    )
    return min(cores or 1, MOST_WORKERS)


def _worth_undoing(code: Sequence[FileChange]) -> list[FileChange]:
    """Not files that were deleted, or only moved."""
    deleted = {file.old.id for file in code if file.new.mode == ABSENT}
    moved = {
        file.path for file in code if file.old.mode == ABSENT and file.new.id in deleted
    }
    return [
        file for file in code if file.new.mode in REGULAR and file.path not in moved
    ]


def _old_code(repo: Repo, changed: Changed, hunks: Sequence[Hunk]) -> Files:
    files: dict[str, bytes | None] = {
        file.path: None for file in changed.code if file.old.mode == ABSENT
    }
    files |= {
        file.path: repo.blob(file.old.id)
        for file in changed.code
        if file.old.mode in REGULAR
    }
    for path, own in itertools.groupby(hunks, lambda hunk: hunk.undone.source.path):
        if path.endswith(INLINE_TESTS) and (text := all_undone(list(own))):
            files[path] = text
    return files


class _Trials:
    """The runs after the tests have passed as they are, and how each ended."""

    def __init__(self, bench: Bench, old_code: Files) -> None:
        self.bench, self.old_code = bench, old_code
        self.on_base: list[str] = []
        self.ends: dict[Version, str] = {}

    def _run(self, label: str, jobs: Sequence[Callable[[], None]]) -> None:
        with progress(label, len(jobs)) as advance:

            def work(job: Callable[[], None]) -> None:
                job()
                advance()

            in_parallel(work, jobs, self.bench.workers)

    def _on_old_code(self) -> None:
        self.on_base.append(self.bench.attempt(self.old_code))
        if SURVIVED in self.on_base and not FAILED.isdisjoint(self.on_base):
            raise NoClaim("flaky")

    def _try(self, hunk: Hunk, version: Version) -> None:
        if (
            self.ends.get(hunk.undone) in (SURVIVED, SKIPPED)
            or self.bench.seconds_left() <= 0
        ):
            return
        path, text = version.source.path, version.text()
        end = self.bench.attempt({path: text})
        if (
            end == SURVIVED
            and version.edit.how == UNDONE
            and same_behaviour(path, version.source.new, text or b"")
        ):
            end = SKIPPED
        self.ends[version] = end

    def run_controls(
        self, layout: Layout, policy: Policy, paths: Sequence[str]
    ) -> dict[control.Group, str]:
        groups: dict[control.Group, list[str]] = {}
        for path in paths:
            groups.setdefault(control.group_of(layout, path), []).append(path)
        ends = {}

        def one(group: control.Group) -> None:
            ends[group] = control.run_control(
                self.bench, layout, policy.kinds, groups[group]
            )

        self._run(
            "Running the control",
            [self._on_old_code, *(functools.partial(one, group) for group in groups)],
        )
        return ends

    def run_hunks(self, hunks: Sequence[Hunk]) -> None:
        """Each hunk has its turn before any has a second. The repeats, which look for flakiness, come last."""
        turns = [
            (turn, hunk, version)
            for hunk in hunks
            for turn, version in enumerate((hunk.undone, *hunk.breaks))
        ]
        jobs = [
            functools.partial(self._try, hunk, version)
            for _, hunk, version in sorted(turns, key=lambda t: t[0])
        ]
        self._run("Undoing and breaking hunks", [*jobs, self._on_old_code])
        if not self.bench.passes_everywhere(self.bench.workers):
            raise NoClaim("flaky")

    def findings(self, hunks: Sequence[Hunk]) -> Result:
        undone = {
            hunk.undone: SKIPPED
            if hunk.inert
            else self.ends.get(hunk.undone, NOT_REACHED)
            for hunk in hunks
        }
        standing = [
            hunk for hunk in hunks if undone[hunk.undone] not in (SURVIVED, SKIPPED)
        ]
        broken = {
            version: self.ends.get(version, NOT_REACHED)
            for hunk in standing
            for version in hunk.breaks
        }
        survived = {
            (v.source.path, v.line): v.edit.how
            for v, end in (broken | undone).items()
            if end == SURVIVED
        }
        return {
            "survivors": [
                {"path": path, "line": line, "how": how}
                for (path, line), how in sorted(survived.items())
            ],
            "hunks": Counter(undone.values()),
            "breaks": Counter(broken.values()),
        }


def _on_base(end: str, in_doubt: bool) -> Result:
    """Passing on the old code means nothing while the tests may be reading some new code from elsewhere."""
    if end == NOT_REACHED or (end == SURVIVED and in_doubt):
        return {}
    return {"fails_on_base": end != SURVIVED, "base_loads": end != UNKNOWN}


def _experiment(
    repo: Repo, changed: Changed, policy: Policy, layout: Layout, bench: Bench
) -> Result:
    control.must_run_tests(bench, changed.tests)
    sources = read_sources(repo, _worth_undoing(changed.code))
    hunks = hunks_of(repo, [source for source in sources if source.readable])
    trials = _Trials(bench, _old_code(repo, changed, hunks))
    plain = [
        file.path
        for file in changed.code
        if {file.old.mode, file.new.mode} <= {ABSENT, *REGULAR}
    ]
    controls = trials.run_controls(layout, policy, plain)
    unused = control.not_loaded(controls)
    loaded = {path for path in plain if control.group_of(layout, path) not in unused}
    not_loaded = [file.path for file in changed.code if file.path not in loaded]
    if not loaded:
        return {"status": "not-loaded", "not_loaded": not_loaded}
    hunks = [hunk for hunk in hunks if hunk.undone.source.path in loaded]
    trials.run_hunks([hunk for hunk in hunks if not hunk.inert])
    found = trials.findings(hunks)
    found["hunks"][UNKNOWN] += sum(not source.readable for source in sources)
    new_mode = any(
        ABSENT != file.old.mode != file.new.mode != ABSENT for file in changed.code
    )  # It is not put back.
    in_doubt = (
        new_mode or len(plain) < len(changed.code) or control.leaves_doubt(controls)
    )
    return {
        "status": "ran",
        "not_loaded": not_loaded,
        **_on_base(trials.on_base[0], in_doubt),
        **found,
    }


def measure(
    repo: Repo,
    change: Change,
    changed: Changed,
    policy: Policy,
    on_failure: Callable[[bytes], None],
) -> Result:
    argv = runners.command_for(policy.probe_command, changed.tests)
    if not argv:
        return {"status": "no-tests"}
    bench, tools = (
        Bench(argv, policy.probe_budget),
        Tools(repo, Layout(repo, change.after), changed),
    )
    with contextlib.ExitStack() as checkouts:

        def add_workspaces(count: int) -> None:
            for _ in range(count):
                bench.add(
                    Workspace(
                        tools,
                        checkouts.enter_context(scratch_checkout(repo, change.after)),
                    )
                )

        try:
            with progress("Running the changed tests", 1):
                add_workspaces(1)
                bench.must_pass()
                add_workspaces(_workers(argv) - 1)
                bench.choose_workers()
            found = _experiment(repo, changed, policy, tools.layout, bench)
        except NoClaim as stop:
            found = {"status": stop.status}
            on_failure(stop.output)
    return {**found, "test_milliseconds": round(1000 * sum(bench.durations))}
