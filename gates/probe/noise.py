"""Python that nobody would write a test for, so that a survivor in it says nothing."""

import ast
import re

from gates.probe.messages import only_words_a_message
from gates.probe.python_file import (
    FunctionNode,
    PythonFile,
    all_statements,
    blocks,
    statements,
)

_LOGGER = re.compile(r"(?i)_*(\w+_)?(log|logger|logging|structlog)")
_LOG_METHODS = {"debug", "info", "warning", "warn", "error", "exception", "critical"}
_NEVER_MEANT_TO_RUN = re.compile(
    rb"raise (NotImplementedError|AssertionError)"
    rb"|return NotImplemented\b"
    rb"|(\w+\.)?assert_never\("
)
_NAME_OF_A_TYPE = r"_?[A-Z]+[a-z][A-Za-z]*"
_NOT_BEHAVIOUR = re.compile(
    rb"__(all|version|version_info|author|credits|copyright|license)__\b"
    rb"|\w+ *(: *(\w+\.)?TypeAlias\b|= *(\w+\.)?(TypeVar|ParamSpec)\()"
)
_NOT_MEANT_TO_BE_COVERED = re.compile(rb"(?i)#\s*pragma:? *no ?cover")
_CLAUSE_NOT_TO_BE_COVERED = re.compile(
    rb"(?i)\s*(except|else)\b.*#\s*pragma:? *no ?cover"
)


def _names(node: ast.expr) -> list[str]:
    """Those along `a.b().c`, last first."""
    names = []
    while isinstance(node, ast.Attribute | ast.Call):
        if isinstance(node, ast.Call):
            node = node.func
        else:
            names.append(node.attr)
            node = node.value
    if isinstance(node, ast.Name):
        names.append(node.id)
    return names


def _is_logging(statement: ast.stmt) -> bool:
    if not (isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Call)):
        return False
    method, *owners = _names(statement.value) or [""]
    return method in (*_LOG_METHODS, "log") and any(map(_LOGGER.fullmatch, owners))


def is_cast(call: ast.Call) -> bool:
    return _names(call.func)[:1] == ["cast"] and len(call.args) == 2


def is_docstring(statement: ast.stmt) -> bool:
    """Or a lone `...`."""
    return isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)


def _is_type_alias(statement: ast.stmt) -> bool:
    match statement:
        case ast.Assign([ast.Name(name)], ast.Subscript() | ast.BinOp(op=ast.BitOr())):
            return bool(re.fullmatch(_NAME_OF_A_TYPE, name))
    return False


def _only_describes_a_type(python: PythonFile, definition: ast.ClassDef) -> bool:
    """A protocol in which no method does anything."""
    if not any(
        re.search(rb"\bProtocol\b", python.source(base)) for base in definition.bases
    ):
        return False
    return all(
        isinstance(one, FunctionNode | ast.AnnAssign | ast.Pass) or is_docstring(one)
        for one in all_statements(definition)
    )


def is_inert(python: PythonFile, statement: ast.stmt) -> bool:
    """Documentation, imports, logging, wording, assertions and what is for types."""
    if only_words_a_message(python.function_at(statement.lineno), statement):
        return True
    match statement:
        case ast.Import() | ast.ImportFrom() | ast.Assert():
            return True
        case ast.Expr():
            return is_docstring(statement) or _is_logging(statement)
        case ast.Assign() | ast.AugAssign() | ast.AnnAssign():
            is_about_the_module = _NOT_BEHAVIOUR.match(python.source(statement))
            return bool(is_about_the_module) or _is_type_alias(statement)
        case ast.FunctionDef() | ast.AsyncFunctionDef():
            return any(_names(d)[:1] == ["overload"] for d in statement.decorator_list)
        case ast.ClassDef():
            return _only_describes_a_type(python, statement)
        case ast.If(orelse=[]):
            for_types = _names(statement.test)[:1] == ["TYPE_CHECKING"]
            return for_types or all(map(_is_logging, statements(statement)))
        case ast.Try(body=[ast.Import() | ast.ImportFrom(), *_]):
            return all(needs_no_test(python, one) for one in statements(statement))
    return False


def needs_no_test(python: PythonFile, statement: ast.stmt) -> bool:
    if isinstance(statement, ast.Pass | ast.Global | ast.Nonlocal):
        return True
    if is_inert(python, statement):
        return True
    return bool(
        _NEVER_MEANT_TO_RUN.match(python.line(statement.lineno), statement.col_offset)
        or _NOT_MEANT_TO_BE_COVERED.search(python.line(statement.lineno))
    )


def blocks_to_test(python: PythonFile, statement: ast.stmt) -> list[list[ast.stmt]]:
    """Not those under an `except` or an `else` that is excused from coverage."""
    kept = []
    for block in filter(None, blocks(statement)):
        head = block[0].lineno - 1
        while head > statement.lineno and python.is_blank(head):
            head -= 1
        if not _CLAUSE_NOT_TO_BE_COVERED.match(python.line(max(head, 1))):
            kept.append(block)
    return kept
