"""Which hunks to put to the test, and how, so that a survivor tells something."""

import ast
import functools
import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from gates.probe.hunks import Hunk, Version
from gates.probe.novelty import Kind
from gates.probe.platforms import asks_about_the_machine
from gates.probe.python_file import PythonFile, all_statements, lines_of
from gates.probe.result import How

_ADDING = (Kind.ADDITION, Kind.DEFINITION)
_HUNKS_IN_A_LARGE_CHANGE = 10
_HUNKS_IN_A_SWEEP = 20
_ENTRIES_IN_A_LONG_TABLE = 30
_FILES_REMEMBERED = 256
_PRIVATE_NAME = re.compile(rb"\b_\w*[^\W_]\b")
_QUOTED_NAME = re.compile(rb"[\"'](\w+)[\"'],?")

FunctionKey = tuple[str, str]  # a path, and the name of a function in it


class Use(NamedTuple):
    hunk: Hunk
    line: int


def is_a_refactoring(hunks: Sequence[Hunk], passes_on_old_code: bool) -> bool:
    """The tests of a sweep can fail on the old code just for the names that it changes.

    A lone edit that the tests do not notice is more often a fix than a refactoring.
    """
    kinds = [hunk.kind for hunk in hunks if not hunk.inert]
    if passes_on_old_code:
        return [kind for kind in kinds if kind != Kind.RESTATED] != [Kind.EDIT]
    adding = sum(kind in _ADDING for kind in kinds)
    return len(kinds) - adding >= max(_HUNKS_IN_A_SWEEP, 2 * adding)


def has_incidental_edits(hunks: Sequence[Hunk], passes_on_old_code: bool) -> bool:
    """A large change, or several hunks that no test notices, as after a linter.

    Most code that is replaced there does what it did before.
    """
    with_news = [one for one in hunks if not one.inert and one.kind != Kind.RESTATED]
    return len(with_news) >= (2 if passes_on_old_code else _HUNKS_IN_A_LARGE_CHANGE)


def _replaces_code(hunk: Hunk) -> bool:
    return bool(hunk.undone.edit.text.strip())


def _only_lists_more_names(hunk: Hunk) -> bool:
    """In a table outside any Python function, which is kept in step with other code."""
    version, edit = hunk.undone, hunk.undone.edit
    if version.python is None or hunk.functions():
        return False
    old, new = edit.text, version.source.new[edit.start : edit.end]
    keeps_all = set(_QUOTED_NAME.findall(old)) <= set(_QUOTED_NAME.findall(new))
    old_rest, new_rest = (_QUOTED_NAME.sub(b"", text).split() for text in (old, new))
    return keeps_all and b"".join(old_rest) == b"".join(new_rest)


@functools.lru_cache(maxsize=_FILES_REMEMBERED)
def _insides_of_long_tables(python: PythonFile) -> set[int]:
    """The lines of data, which tests take samples of and do not repeat."""
    lines: set[int] = set()
    for statement in all_statements(python.tree):
        table = getattr(statement, "value", None)
        if isinstance(table, ast.Call) and table.args:  # as in `frozenset([...])`
            table = table.args[0]
        match table:
            case (
                ast.Dict(values=entries)
                | ast.List(entries)
                | ast.Set(entries)
                | ast.Tuple(entries)
            ):
                if len(entries) >= _ENTRIES_IN_A_LONG_TABLE:
                    lines.update(lines_of(statement)[1:])
    return lines


def _makes_no_fields(definition: ast.ClassDef) -> bool:
    """A decorator or a base, as of a dataclass, can give annotations a meaning."""
    bases = [ast.unparse(base).rpartition(".")[2] for base in definition.bases]
    is_plain = not (bases or definition.decorator_list or definition.keywords)
    return is_plain or bases == ["TypedDict"]


@functools.lru_cache(maxsize=_FILES_REMEMBERED)
def _lines_that_only_declare(python: PythonFile) -> set[int]:
    lines: set[int] = set()
    for owner in all_statements(python.tree):
        if isinstance(owner, ast.ClassDef) and _makes_no_fields(owner):
            for statement in owner.body:
                if isinstance(statement, ast.AnnAssign) and statement.value is None:
                    lines.update(lines_of(statement))
    return lines


def _only_edits_data(hunk: Hunk) -> bool:
    python, lines = hunk.undone.python, hunk.lines or [hunk.undone.line]
    return python is not None and _insides_of_long_tables(python).issuperset(lines)


def _only_adds_declarations(hunk: Hunk) -> bool:
    python = hunk.undone.python
    if python is None or _replaces_code(hunk):
        return False
    return _lines_that_only_declare(python).issuperset(hunk.lines)


def worth_probing(hunks: Sequence[Hunk], is_refactoring: bool) -> list[Hunk]:
    hunks = [
        hunk
        for hunk in hunks
        if not (_only_edits_data(hunk) or _only_adds_declarations(hunk))
    ]
    if is_refactoring:
        adding = [hunk for hunk in hunks if hunk.kind in _ADDING]
        return [hunk for hunk in adding if not _only_lists_more_names(hunk)]
    return [hunk for hunk in hunks if hunk.kind != Kind.RESTATED]


def is_worth_undoing(hunk: Hunk, may_be_incidental: bool = False) -> bool:
    """Not where that may change nothing, or would only take a definition away."""
    python = hunk.undone.python
    if python and asks_about_the_machine(python, hunk.undone.line):
        return False
    if python and may_be_incidental and _replaces_code(hunk):
        return False
    if hunk.kind == Kind.DEFINITION:
        return not hunk.breaks
    return hunk.kind != Kind.REWRITE


def added_returns(hunk: Hunk) -> list[Version]:
    """The breaks of the values that it adds a way to return."""
    if hunk.kind != Kind.ADDITION or _replaces_code(hunk):
        return []
    return [version for version in hunk.breaks if version.edit.how == How.RETURNED]


def _uses_of_private_names(hunks: Sequence[Hunk]) -> dict[bytes, list[Use]]:
    uses = defaultdict(list)
    for hunk in hunks:
        python = hunk.undone.python
        if python is None:
            continue
        for line in hunk.lines:
            for name in _PRIVATE_NAME.findall(python.line(line)):
                uses[name].append(Use(hunk, line))
    return uses


def uses_of_new_helpers(hunks: Sequence[Hunk]) -> dict[FunctionKey, list[Use]]:
    """For each new private function, the lines outside it that name it."""
    uses = _uses_of_private_names(hunks)
    new_functions = [
        (hunk.undone.path, function)
        for hunk in hunks
        if hunk.kind == Kind.DEFINITION
        for function in hunk.functions()
        if function.node.lineno in hunk.news
    ]
    helpers = {}
    for path, function in new_functions:
        helpers[path, function.name] = [
            use
            for use in uses.get(function.node.name.encode(), ())
            if use.hunk.undone.path != path or use.line not in function.lines
        ]
    return helpers
