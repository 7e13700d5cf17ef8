"""Which tests run which lines of the changed Python functions."""

import ast
from collections.abc import Sequence
from typing import NamedTuple

from gates.probe import noise
from gates.probe.hunks import Version
from gates.probe.python_file import (
    Function,
    FunctionNode,
    all_statements,
)
from gates.probe.result import How

Place = tuple[str, int]  # a path, and the line on which a statement starts


def code_in(block: Sequence[ast.stmt]) -> list[ast.stmt]:
    return [statement for statement in block if not noise.is_docstring(statement)]


def _statements_around(version: Version, function: Function) -> list[ast.stmt]:
    """Those that must run before the edit can matter, outermost first."""
    assert version.python
    python, edit = version.python, version.edit
    if edit.how == How.UNDONE:
        return code_in(function.node.body)[:1]
    return [
        statement
        for statement in code_in(list(all_statements(function.node)))
        if python.span(statement)[0] <= edit.start < python.span(statement)[1]
    ]


class Reach(NamedTuple):
    """What the first run saw inside the test process. Other processes go unseen."""

    used: set[str]  # the changed files that were imported or read
    observed: set[str]  # those whose changed functions were watched
    at_import: set[Place]
    with_a_value: set[Place]  # each `return` that gave anything but None
    by_test: dict[str, set[Place]]  # in the runner's order
    spawning: set[str]  # the tests that start a process
    sharing: set[str]  # those that use a port, a lock or a file outside the checkout
    spawns_at_import: bool
    skipped: set[str]  # the names of the tests whose every case was skipped

    @property
    def may_clash(self) -> bool:
        """With other tests that run at the same time."""
        return bool(self.sharing or self.spawning)

    def uses(self, path: str) -> bool | None:
        """None if another process may."""
        if path in self.used:
            return True
        if self.spawning or self.spawns_at_import:
            return None
        return False

    def breaks_only_none(self, version: Version) -> bool:
        """Whether it breaks a `return` that only ever hands on None."""
        if version.edit.how != How.RETURNED or self.spawning or self.spawns_at_import:
            return False
        place = (version.path, version.edit.statement_line)
        return version.path in self.observed and place not in self.with_a_value

    def tests_reaching(self, version: Version) -> list[str] | None:
        """None where any test may notice, as when the edit runs on import."""
        function = version.function()
        if version.path not in self.observed or function is None:
            return None
        around = _statements_around(version, function)
        start, end = function.span
        if not (around and start <= version.edit.start <= version.edit.end <= end):
            return None
        closures = [node for node in around if isinstance(node, FunctionNode)]
        for statement in (*closures, around[-1]):
            if (version.path, statement.lineno) in self.at_import:
                return None
        place = (version.path, around[-1].lineno)
        return [
            test
            for test, places in self.by_test.items()
            if place in places or test in self.spawning
        ]
