"""Which tests run which lines of the changed Python functions, and which none does."""

import ast
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gates.probe import noise
from gates.probe.edit import Edit
from gates.probe.hunks import Hunk, Version
from gates.probe.python_file import (
    Function,
    FunctionNode,
    PythonFile,
    all_statements,
    blocks,
    lines_of,
)
from gates.probe.result import How

Place = tuple[str, int]  # a path, and the line on which a statement starts

# No `except` can swallow it.
_TRIPWIRE = b"__import__('os')._exit(70)"


class Gap(NamedTuple):
    """Statements in a row that no test runs."""

    path: str
    python: PythonFile
    function: Function
    parent: ast.stmt
    first: ast.stmt
    lines: range
    needs_a_test: frozenset[int]  # those of the lines that do

    def tripwire(self) -> Edit:
        """It ends the tests' process if that ever enters the gap."""
        lines = lines_of(self.first)
        line = self.python.line(lines.start)
        indent = line[: len(line) - len(line.lstrip())]
        if len(indent) == self.first.col_offset:
            at, text = self.python.span_of_lines(lines)[0], indent + _TRIPWIRE + b"\n"
        else:
            at, text = self.python.span(self.first)[0], _TRIPWIRE + b"; "
        return Edit(How.UNREACHED, at, at, text, at)


def _code(block: Sequence[ast.stmt]) -> list[ast.stmt]:
    return [statement for statement in block if not noise.is_docstring(statement)]


def _is_elif(python: PythonFile, statement: ast.stmt) -> bool:
    return python.line(statement.lineno).lstrip().startswith(b"elif")


def _lines_needing_a_test(python: PythonFile, block: Sequence[ast.stmt]) -> set[int]:
    lines = {line for statement in block for line in lines_of(statement)}
    for outer in block:
        for statement in (outer, *all_statements(outer)):
            if noise.needs_no_test(python, statement):
                lines.difference_update(lines_of(statement))
    return lines


def _statements_around(version: Version, function: Function) -> list[ast.stmt]:
    """Those that must run before the edit can matter, outermost first."""
    assert version.python
    python, edit = version.python, version.edit
    if edit.how == How.UNDONE:
        return _code(function.node.body)[:1]
    return [
        statement
        for statement in _code(list(all_statements(function.node)))
        if python.span(statement)[0] <= edit.start < python.span(statement)[1]
    ]


class Reach(NamedTuple):
    """What the first run saw inside the test process. Other processes go unseen."""

    used: set[str]  # the changed files that were imported or read
    observed: set[str]  # those whose changed functions were watched
    at_import: set[Place]
    by_test: dict[str, set[Place]]  # in the runner's order
    spawning: set[str]  # the tests that start a process
    spawns_at_import: bool

    def uses(self, path: str) -> bool | None:
        """None if another process may."""
        if path in self.used:
            return True
        if self.spawning or self.spawns_at_import:
            return None
        return False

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

    def gaps(self, hunks: Sequence[Hunk]) -> list[Gap]:
        """Those in the functions that the hunks change."""
        reached = self.at_import.union(*self.by_test.values())
        functions = {
            (hunk.undone.path, hunk.undone.python, function): None
            for hunk in hunks
            for function in hunk.functions()
        }
        gaps: list[Gap] = []
        for path, python, function in functions:
            if python and path in self.observed:
                lines = {line for where, line in reached if where == path}
                gaps += _gaps_in(path, python, function, lines)
        return gaps


def _gaps_in(
    path: str, python: PythonFile, function: Function, reached: set[int]
) -> Iterator[Gap]:
    todo: list[tuple[ast.stmt, bool]] = [(function.node, False)]
    while todo:
        parent, excused = todo.pop()
        excused = excused or noise.needs_no_test(python, parent)
        excused = excused or noise.depends_on_the_machine(python, parent)
        for block in map(_code, blocks(parent)):
            for place, statement in enumerate(block):
                if statement.lineno in reached or _is_elif(python, statement):
                    todo.append((statement, excused))
                    continue
                rest = block[place:]
                lines = range(lines_of(statement).start, lines_of(rest[-1]).stop)
                needed = set() if excused else _lines_needing_a_test(python, rest)
                if parent is function.node and place == 0:
                    lines = function.lines
                    if needed:
                        needed.add(function.node.lineno)
                yield Gap(
                    path, python, function, parent, statement, lines, frozenset(needed)
                )
                break
