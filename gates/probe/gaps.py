"""The statements of the changed Python functions that no test reaches."""

import ast
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from gates.probe import noise
from gates.probe.edit import Edit
from gates.probe.hunks import Hunk
from gates.probe.novelty import Kind
from gates.probe.platforms import depends_on_the_machine, is_for_some_machines
from gates.probe.python_file import (
    Function,
    PythonFile,
    all_statements,
    blocks,
    lines_of,
)
from gates.probe.reach import Place, Reach, code_in
from gates.probe.result import How

_ROUTINE_METHODS = ("__repr__", "__hash__", "__ne__")
# Fixtures are still torn down, and the process fails even if an `except` swallows this.
_TRIPWIRE = (
    b"__import__('atexit').register(__import__('os')._exit, 70); raise SystemExit(70)"
)


class Gap(NamedTuple):
    """Statements in a row that no test runs."""

    path: str
    python: PythonFile
    function: Function
    parent: ast.stmt
    first: ast.stmt
    lines: range
    needs_a_test: frozenset[int]  # those of the lines that do

    @property
    def is_the_branch_of_an_if(self) -> bool:
        return isinstance(self.parent, ast.If) and self.parent.body[0] is self.first

    def tripwire(self) -> Edit:
        """It fails the tests' process if that ever enters the gap."""
        lines = lines_of(self.first)
        line = self.python.line(lines.start)
        indent = line[: len(line) - len(line.lstrip())]
        if len(indent) == self.first.col_offset:
            at, text = self.python.span_of_lines(lines)[0], indent + _TRIPWIRE + b"\n"
        else:
            at, text = self.python.span(self.first)[0], _TRIPWIRE + b"; "
        return Edit(How.UNREACHED, at, at, text, at)


def _is_elif(python: PythonFile, statement: ast.stmt) -> bool:
    return python.line(statement.lineno).lstrip().startswith(b"elif")


def _lines_needing_a_test(python: PythonFile, function: Function) -> set[int]:
    lines = set(function.lines)
    for statement in (function.node, *all_statements(function.node)):
        if noise.needs_no_test(python, statement):
            lines.difference_update(lines_of(statement))
            continue
        tested = noise.blocks_to_test(python, statement)
        if depends_on_the_machine(python, statement):
            tested = []
        for block in blocks(statement):
            if block and block not in tested:
                lines.difference_update(_lines_of_block(block))
    return lines


def _lines_of_block(block: Sequence[ast.stmt]) -> range:
    return range(lines_of(block[0]).start, lines_of(block[-1]).stop)


def _unreached_blocks(
    python: PythonFile, function: Function, reached: set[int]
) -> Iterator[tuple[ast.stmt, list[ast.stmt]]]:
    """The outermost, each after the statement that holds it."""
    todo: list[ast.stmt] = [function.node]
    while todo:
        parent = todo.pop()
        for block in map(code_in, blocks(parent)):
            for place, statement in enumerate(block):
                if statement.lineno not in reached and not _is_elif(python, statement):
                    yield parent, block[place:]
                    break
                todo.append(statement)


def _needs_no_call(python: PythonFile, function: Function) -> bool:
    is_routine = function.node.name in _ROUTINE_METHODS
    return is_routine or is_for_some_machines(python, function)


def _gaps_in(
    path: str, python: PythonFile, function: Function, reached: set[int]
) -> Iterator[Gap]:
    needing_a_test = _lines_needing_a_test(python, function)
    for parent, block in _unreached_blocks(python, function, reached):
        lines = _lines_of_block(block)
        needed = {line for one in block for line in lines_of(one)} & needing_a_test
        if block == code_in(function.node.body):  # It is never called.
            lines = function.lines
            if _needs_no_call(python, function):
                needed.clear()
            if needed:
                needed.add(function.node.lineno)
        yield Gap(path, python, function, parent, block[0], lines, frozenset(needed))


def _all_gaps(
    reach: Reach, hunks: Sequence[Hunk], elsewhere: Collection[Place] = ()
) -> Iterator[Gap]:
    reached = reach.at_import.union(elsewhere, *reach.by_test.values())
    functions = dict.fromkeys(
        (hunk.undone.path, hunk.undone.python, function)
        for hunk in hunks
        for function in hunk.functions()
    )
    for path, python, function in functions:
        if python and path in reach.observed:
            lines = {line for where, line in reached if where == path}
            yield from _gaps_in(path, python, function, lines)


def _lines_in(gaps: Sequence[Gap]) -> set[Place]:
    return {(gap.path, line) for gap in gaps for line in gap.lines}


class Gaps:
    """Those in the functions that the hunks change. With no `reach`, none is known."""

    def __init__(self, reach: Reach | None, hunks: Sequence[Hunk]) -> None:
        self._reach, self._hunks = reach, hunks
        gaps = list(_all_gaps(reach, hunks)) if reach else []
        self._kinds = {
            (hunk.undone.path, line): hunk.kind for hunk in hunks for line in hunk.news
        }
        self.with_news = list(filter(self._has_news, gaps))
        self._lines = _lines_in(gaps)

    def narrow(self, elsewhere: Collection[Place]) -> None:
        """Lines with news that other tests reach can be broken like any other."""
        if not (self._reach and elsewhere):
            return
        before = _lines_in(self.with_news)
        left = [
            gap
            for gap in _all_gaps(self._reach, self._hunks, elsewhere)
            if (gap.path, gap.lines.start) in before
        ]
        self.with_news = list(filter(self._has_news, left))
        self._lines = (self._lines - before) | _lines_in(left)

    def _has_news(self, gap: Gap) -> bool:
        """A rewrite in a function that these tests never call is left to its own."""
        kinds = {self._kinds.get((gap.path, line)) for line in gap.needs_a_test}
        is_new = (gap.path, gap.function.node.lineno) in self._kinds
        if gap.lines == gap.function.lines and not is_new:
            kinds.discard(Kind.REWRITE)
        return any(kinds)

    def hold(self, path: str, lines: Sequence[int]) -> bool:
        return all((path, line) in self._lines for line in lines)

    def conditions_in(self, path: str) -> set[int]:
        """An `if` whose branch is reported as never reached has no more to tell."""
        return {
            gap.parent.lineno
            for gap in self.with_news
            if gap.path == path and gap.is_the_branch_of_an_if
        }
