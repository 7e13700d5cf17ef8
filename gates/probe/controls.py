"""The controls, which show that the tests use the scratch copy at all.

A command that loads a file must fail when that file is unreadable.
"""

import functools
import posixpath
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gates.probe.changed import Source
from gates.probe.layout import Layout
from gates.probe.outlines import new_and_edited_tests, tests_in
from gates.probe.pool import Job, Pool
from gates.probe.result import NoClaim, Outcome, Status
from gates.probe.syntax import SCRIPTS
from gates.probe.workspace import UNREADABLE


class _Group(NamedTuple):
    """Files that the tests take from one place: all from the scratch copy, or none."""

    project: str
    language: str
    folder: str
    installable: bool


def _group_of(layout: Layout, path: str) -> _Group:
    package = layout.package(path)
    return _Group(
        project=layout.project(path),
        language=".js" if path.endswith(SCRIPTS) else posixpath.splitext(path)[1],
        folder=package or posixpath.dirname(path),
        installable=package is not None,
    )


def _only_adds_skipped_tests(tests: Sequence[Source], skipped: set[str]) -> bool:
    """A skip on an older test does not count: its old version has more to tell."""
    if not skipped:
        return False
    changed = new_and_edited_tests(tests)
    older = {test.name for file in tests for test in tests_in(file.path, file.old)}
    return bool(changed) and changed <= skipped - older


def require_changed_tests_run(pool: Pool, tests: Sequence[Source]) -> None:
    """They may be skipped, or left out by a command that does not name them."""
    if pool.reach and _only_adds_skipped_tests(tests, pool.reach.skipped):
        raise NoClaim(Status.SKIPPED)
    # Their head stays: it can hold build tags.
    spoilt = {
        test.path: test.new + b"\n" + UNREADABLE
        for test in tests
        if tests_in(test.path, test.new)
    }
    is_named = not spoilt.keys().isdisjoint(pool.argv)
    if spoilt and not is_named and pool.surely(spoilt) == Outcome.SURVIVED:
        raise NoClaim(Status.NO_TESTS)


class Controls:
    """Finds out which of the changed code files the tests load."""

    def __init__(self, pool: Pool, layout: Layout, paths: Sequence[str]) -> None:
        self.not_loaded: set[str] = set()
        self._pool = pool
        self._groups = {path: _group_of(layout, path) for path in paths}
        self._surely_loaded: set[str] = set()
        self._ran_out_of_time = False
        for path in paths:
            is_used = pool.reach.uses(path) if pool.reach else None
            if is_used:
                self._surely_loaded.add(path)
            elif is_used is not None:
                self.not_loaded.add(path)

    def _run(self, paths: Sequence[str]) -> None:
        outcome = self._pool.surely(dict.fromkeys(paths, UNREADABLE))
        if outcome == Outcome.SURVIVED:
            self.not_loaded.update(paths)
        elif outcome == Outcome.OUT_OF_TIME:
            self._ran_out_of_time = True
        elif len(paths) == 1:
            self._surely_loaded.update(paths)

    def _is_open(self, path: str) -> bool:
        return path not in self._surely_loaded and path not in self.not_loaded

    def group_jobs(self) -> Iterator[Job]:
        """One run for each group."""
        members = defaultdict(list)
        for path in filter(self._is_open, self._groups):
            members[self._groups[path]].append(path)
        return (functools.partial(self._run, paths) for paths in members.values())

    def file_jobs(self, paths: Sequence[str]) -> Iterator[Job]:
        """For files in which nothing was caught: only a neighbour may be loaded."""
        open_paths = filter(self._is_open, paths)
        return (functools.partial(self._run, [path]) for path in open_paths)

    def leave_doubt(self) -> bool:
        """Whether the tests may be taking some of the changed code from elsewhere."""
        loaded = {self._groups[path] for path in self._groups.keys() - self.not_loaded}
        languages = {group.language for group in loaded}
        projects = {(group.project, group.language) for group in loaded}
        for group in set(self._groups.values()) - loaded:
            # No installed copy stands in for a loose folder of a loaded project.
            in_loaded_project = (group.project, group.language) in projects
            may_be_installed = group.installable or not in_loaded_project
            if may_be_installed and group.language in languages:
                return True
        return self._ran_out_of_time or not loaded
