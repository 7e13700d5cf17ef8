"""Python statements as lists of words, which stay the same when code is only restated.

Type hints, the wording of errors, the way that a string is formatted and the names of
local variables give no word of their own.
"""

import ast
import functools
import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from gates.probe import noise
from gates.probe.messages import carries_a_message, is_prose
from gates.probe.python_file import (
    Function,
    FunctionNode,
    PythonFile,
    lines_of,
    statements,
)

LOCAL = "_"
CALL = "()"
VALUE = "="  # starts the word of a constant or an operator

_Node = ast.stmt | ast.ExceptHandler
_OPERATORS = (ast.operator, ast.unaryop, ast.cmpop, ast.boolop)
_WITHOUT_A_WORD = (ast.Assign, ast.AnnAssign, ast.Expr, ast.Try, ast.Pass)
_FOR_TYPE_CHECKERS = ("annotation", "returns", "type_params", "cause")
_PLACEHOLDER = r"%(?:\(\w+\))?[sdr]|\{\w*(?:![rs])?\}|[{}]"


class Statement(NamedTuple):
    """Without the statements inside it."""

    lines: range
    indent: int
    scope: str  # the function's name, or empty
    kind: type
    words: tuple[str, ...]
    locals: tuple[str, ...]  # the name behind each `LOCAL`
    defines: frozenset[str]  # functions, attributes and globals


def _own_lines(python: PythonFile, node: _Node) -> range:
    first = lines_of(node).start if isinstance(node, ast.stmt) else node.lineno
    inner = next(statements(node), None)
    if inner is None:
        return range(first, (node.end_lineno or first) + 1)
    last = max(lines_of(inner).start - 1, node.lineno)
    while python.is_blank(last):
        last -= 1
    return range(first, last + 1)


def _parts(node: ast.AST) -> Iterator[ast.AST]:
    """Its children that bear on behaviour, and are not statements."""
    if isinstance(node, ast.Call) and noise.is_cast(node):
        yield node.args[1]
        return
    for field, value in ast.iter_fields(node):
        if field not in _FOR_TYPE_CHECKERS:
            for part in value if isinstance(value, list) else [value]:
                if isinstance(part, ast.AST) and not isinstance(part, _Node):
                    yield part


def _formatted(node: ast.AST) -> tuple[str, list[ast.expr]] | None:
    """The text and the values of a string with placeholders, in any of three ways."""
    match node:
        case ast.BinOp(ast.Constant(str(text)), ast.Mod(), right):
            return text, right.elts if isinstance(right, ast.Tuple) else [right]
        case ast.Call(ast.Attribute(ast.Constant(str(text)), "format"), args, named):
            return text, [*args, *(keyword.value for keyword in named)]
        case ast.JoinedStr(parts):
            texts = [str(one.value) for one in parts if isinstance(one, ast.Constant)]
            values = [one.value for one in parts if isinstance(one, ast.FormattedValue)]
            return "".join(texts), values
    return None


class _Scope:
    """The local names of a function."""

    def __init__(self, function: Function | None) -> None:
        self.name = function.name if function else ""
        nodes = list(ast.walk(function.node)) if function else []
        stored = Counter(node.arg for node in nodes if isinstance(node, ast.arg))
        for node in nodes:
            if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
                stored[node.id] += 1
        self.locals = set(stored)
        self.aliases: dict[str, ast.expr] = {}  # as in `db = self._db`
        for node in nodes:
            match node:
                case ast.Assign([ast.Name(name)], ast.Attribute() as value):
                    if stored[name] == 1 and name not in _names_in(value):
                        self.aliases[name] = value


def _names_in(node: ast.AST) -> set[str]:
    return {inner.id for inner in ast.walk(node) if isinstance(inner, ast.Name)}


class _Reader:
    """Collects the words of one statement."""

    def __init__(self, scope: _Scope) -> None:
        self.words: list[str] = []
        self.locals: list[str] = []
        self.defines: set[str] = set()
        self._scope = scope
        self._aliases = dict(scope.aliases)

    def _read_name(self, name: str, is_stored: bool) -> None:
        if name in self._aliases and not is_stored:
            value = self._aliases.pop(name)  # Two may stand for each other.
            self.read(value)
            self._aliases[name] = value
        elif name in self._scope.locals:
            self.words.append(LOCAL)
            self.locals.append(name)
        else:
            self._add_name(name, is_stored)

    def _add_name(self, name: str, is_defined: bool) -> None:
        self.words.append(name)
        if is_defined:
            self.defines.add(name)

    def _read_own_word(self, node: ast.AST) -> None:
        match node:
            case ast.Name(name, context):
                self._read_name(name, isinstance(context, ast.Store))
            case ast.arg(name):
                self._read_name(name, is_stored=True)
            case ast.Attribute(_, name, context):
                self._add_name(name, isinstance(context, ast.Store))
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
                self._add_name(node.name, is_defined=True)
            case ast.keyword(str(name)):
                self.words.append(name)
            case ast.Constant(value):
                self.words.append(f"{VALUE}{value!a}")
            case ast.Call() if not noise.is_cast(node):
                self.words.append(CALL)
            case ast.IfExp():
                self.words.append("<If>")
            case _ if isinstance(node, _OPERATORS):
                self.words.append(VALUE + type(node).__name__)
            case ast.stmt() | ast.ExceptHandler() | ast.Await() | ast.Yield():
                if not isinstance(node, _WITHOUT_A_WORD):
                    self.words.append(f"<{type(node).__name__}>")

    def read(self, node: ast.AST, is_message: bool = False) -> None:
        is_message = is_message or carries_a_message(node)
        formatted = _formatted(node)
        if is_message and (formatted or is_prose(node)):
            return
        if formatted:
            text, values = formatted
            self.words.append(VALUE + ascii(re.sub(_PLACEHOLDER, "", text)))
            for value in values:
                self.read(value)
            return
        self._read_own_word(node)
        for part in _parts(node):
            self.read(part, is_message)


class Statements:
    """Those of one file, read as they are asked for."""

    def __init__(self, python: PythonFile) -> None:
        self._python = python
        self._scopes: dict[Function | None, _Scope] = {}

    @functools.cached_property
    def names(self) -> set[str]:
        return set(re.findall(r"\w+", self._python.decode(self._python.text)))

    def _scope_at(self, line: int) -> _Scope:
        function = self._python.function_at(line)
        if function not in self._scopes:
            self._scopes[function] = _Scope(function)
        return self._scopes[function]

    def locals_at(self, line: int) -> set[str]:
        return self._scope_at(line).locals

    def _read(self, node: _Node, lines: range) -> Statement:
        scope = self._scope_at(lines.start)
        reader = _Reader(scope)
        reader.read(node)
        line = self._python.line(node.lineno)
        return Statement(
            lines=lines,
            indent=len(line) - len(line.lstrip()),
            scope=scope.name,
            kind=ast.Assign if isinstance(node, ast.AnnAssign) else type(node),
            words=tuple(reader.words),
            locals=tuple(reader.locals),
            defines=frozenset(reader.defines),
        )

    def _does_nothing(self, node: _Node) -> bool:
        function = self._python.function_at(node.lineno)
        match node:
            case ast.ExceptHandler():
                return False
            case ast.AnnAssign(value=None) if function:
                return True
            case ast.Return(None | ast.Constant(None)) if function:
                return node is function.node.body[-1]
        return noise.is_inert(self._python, node)

    def on(self, lines: range) -> list[Statement]:
        """In order. An empty range lies between two lines, maybe inside a statement."""
        found = []
        todo: list[_Node] = list(self._python.tree.body)
        while todo:
            node = todo.pop()
            if (node.end_lineno or 0) < lines.start or self._does_nothing(node):
                continue
            own = _own_lines(self._python, node)
            if own.start >= lines.stop:
                continue
            if lines.start < own.stop:
                found.append((node, own))
            if not isinstance(node, ast.ExceptHandler):  # Its `try` gave its body.
                todo += [*statements(node), *getattr(node, "handlers", ())]
        found.sort(key=lambda one: (one[0].lineno, one[0].col_offset))
        return [self._read(node, own) for node, own in found]


def is_definition(statement: Statement) -> bool:
    return issubclass(statement.kind, FunctionNode | ast.ClassDef)
