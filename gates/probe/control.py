"""The controls: a command that loads a file of the scratch copy must fail when that file is unreadable."""

import posixpath
import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from gates.change.kinds import CODE, Overrides, path_kind
from gates.probe.bench import Bench
from gates.probe.changed import Source
from gates.probe.layout import Layout
from gates.probe.results import NOT_REACHED, SURVIVED, NoClaim
from gates.probe.signs import tests_in
from gates.probe.syntax import SCRIPTS

_UNREADABLE = b")]} gates made this file unreadable\nexit 1\n"
_READ_BY_TOOLS = r"\..*|.*\.(config|conf|setup)\.\w+|build\.rs|setup\.py"


class Group(NamedTuple):
    """Files that the tests take from one place: all from the scratch copy, or none."""

    project: str
    language: str
    folder: str
    installable: bool


def language_of(path: str) -> str:
    return ".js" if path.endswith(SCRIPTS) else posixpath.splitext(path)[1]


def group_of(layout: Layout, path: str) -> Group:
    package = layout.package(path)
    return Group(
        layout.project(path),
        language_of(path),
        package or posixpath.dirname(path),
        package is not None,
    )


def must_run_tests(bench: Bench, tests: Sequence[Source]) -> None:
    """A command that does not name the changed tests may leave them out. Their head stays: it can hold build tags."""
    spoilt = {
        test.path: test.new + b"\n" + _UNREADABLE
        for test in tests
        if tests_in(test.path, test.new)
    }
    if (
        spoilt
        and spoilt.keys().isdisjoint(bench.argv)
        and bench.attempt(spoilt) == SURVIVED
    ):
        raise NoClaim("no-tests")


def run_control(
    bench: Bench, layout: Layout, kinds: Overrides, changed: Sequence[str]
) -> str:
    """For the changed files of one group. Tests that load only their neighbours do use the scratch copy."""
    end = bench.attempt(dict.fromkeys(changed, _UNREADABLE))
    if end != SURVIVED:
        return end
    group = group_of(layout, changed[0])
    near = (
        path
        for path in layout.files
        if path.startswith(group.folder) and language_of(path) == group.language
    )
    neighbours = {
        path
        for path in near
        if group_of(layout, path) == group
        and path_kind(path, kinds) == CODE
        and not re.fullmatch(_READ_BY_TOOLS, posixpath.basename(path))
    }.difference(changed)
    return bench.attempt(dict.fromkeys(neighbours, _UNREADABLE)) if neighbours else end


def not_loaded(ends: Mapping[Group, str]) -> set[Group]:
    """No installation stands in for a loose folder of a project that is loaded: the tests just do not use it."""
    loaded = {
        (group.project, group.language)
        for group, end in ends.items()
        if end != SURVIVED
    }
    return {
        group
        for group, end in ends.items()
        if end == SURVIVED
        and (group.installable or (group.project, group.language) not in loaded)
    }


def leaves_doubt(ends: Mapping[Group, str]) -> bool:
    """Whether the tests may be taking some changed code, in a language that they do load, from elsewhere."""
    unused = not_loaded(ends)
    languages = {group.language for group in ends.keys() - unused}
    return NOT_REACHED in ends.values() or any(
        group.language in languages for group in unused
    )
