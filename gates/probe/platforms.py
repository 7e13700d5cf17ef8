"""Python that differs by machine: by platform, version, or the packages installed.

One run takes only one side of such a branch, so no test could reach the other.
"""

import ast
import functools
import re
from collections.abc import Iterator

from gates.probe.python_file import Function, PythonFile, all_statements, lines_of

_FILES_REMEMBERED = 256
_ASKS_FOR_THE_PLATFORM = re.compile(
    rb"sys\.(platform|version_info|implementation)|os\.name\b|platform\.\w+\("
    rb"|\b_?(IS_)?(WIN|WINDOWS|CYGWIN|MACOS|LINUX|PYPY|PY_?[23]\w*)\b"
)
_COMMENT_ON_A_PLATFORM = re.compile(rb"(?i)#.*\b(py(thon)?\W*[23]|pypy|windows)")
_MODULES_THAT_DIFFER = (b"os", b"sys", b"socket", b"signal", b"ssl")
_FAILED_IMPORT = re.compile(rb"\b(ImportError|ModuleNotFoundError)\b")


def _tests_for_a_feature(python: PythonFile, statement: ast.If) -> bool:
    """`hasattr`, on a standard module or under a comment that names a platform."""
    asked = re.search(rb"\bhasattr\((\w+)", python.source(statement.test))
    if asked is None:
        return False
    above = python.line(max(statement.lineno - 1, 1))
    is_explained = _COMMENT_ON_A_PLATFORM.search(above + python.line(statement.lineno))
    return asked[1] in _MODULES_THAT_DIFFER or bool(is_explained)


def _after_failed_imports(python: PythonFile) -> Iterator[ast.stmt]:
    for statement in python.tree.body:
        for handler in statement.handlers if isinstance(statement, ast.Try) else ():
            if handler.type and _FAILED_IMPORT.search(python.source(handler.type)):
                yield from handler.body


def _names_bound_in(node: ast.AST) -> Iterator[str]:
    for inner in ast.walk(node):
        match inner:
            case ast.Name(name, ast.Store()) | ast.arg(name):
                yield name


@functools.lru_cache(maxsize=_FILES_REMEMBERED)
def _names_set_by_a_failed_import(python: PythonFile) -> set[str]:
    statements = _after_failed_imports(python)
    return {name for statement in statements for name in _names_bound_in(statement)}


def _tests_for_a_package(python: PythonFile, condition: ast.expr) -> bool:
    """As in `if yaml is None`, after `except ImportError: yaml = None`."""
    match condition:
        case ast.UnaryOp(ast.Not(), inner):
            return _tests_for_a_package(python, inner)
        case ast.Name(name) | ast.Compare(ast.Name(name), _, [ast.Constant(None)]):
            if name in _names_set_by_a_failed_import(python):
                function = python.function_at(condition.lineno)
                return not (function and name in _names_bound_in(function.node))
    return False


def depends_on_the_machine(python: PythonFile, statement: ast.stmt) -> bool:
    if not isinstance(statement, ast.If):
        return False
    return (
        bool(_ASKS_FOR_THE_PLATFORM.search(python.source(statement.test)))
        or _tests_for_a_feature(python, statement)
        or _tests_for_a_package(python, statement.test)
    )


@functools.lru_cache(maxsize=_FILES_REMEMBERED)
def _branches_on_the_machine(python: PythonFile) -> list[ast.If]:
    return [
        statement
        for statement in all_statements(python.tree)
        if isinstance(statement, ast.If) and depends_on_the_machine(python, statement)
    ]


def asks_about_the_machine(python: PythonFile, line: int) -> bool:
    """Whether the line is in the condition of such a branch."""
    return any(line in lines_of(one.test) for one in _branches_on_the_machine(python))


def is_for_some_machines(python: PythonFile, function: Function) -> bool:
    """It is defined in such a branch, or in place of an import that failed."""
    around = [*_branches_on_the_machine(python), *_after_failed_imports(python)]
    return any(function.node.lineno in lines_of(statement) for statement in around)
