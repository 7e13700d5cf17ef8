"""Small ways to break new code. Each changes what the line does whenever it runs, so it is rarely equivalent."""

import ast
import re
from collections.abc import Iterator
from typing import NamedTuple

from gates.probe.syntax import SCRIPTS, Python, Span, statements, without_strings

FLIPPED, DISABLED, DROPPED, RETURNED = "flipped", "disabled", "dropped", "returned"
_NEEDS_NO_TEST = rb"(\w+\.)*_*(log|logger|logging|LOG|LOGGER)\.|raise (NotImplementedError|AssertionError)|.* = None$"
_DROPPABLE = (
    ast.Expr,
    ast.Assign,
    ast.AugAssign,
    ast.Raise,
    ast.Delete,
    ast.Break,
    ast.Continue,
    ast.Return,
)
_LOOPS, _FUNCTIONS = (
    (ast.For, ast.AsyncFor, ast.While),
    (ast.FunctionDef, ast.AsyncFunctionDef),
)
# The group is what gets wrapped.
_BRACKETED_IF = rb"(?m)^[ \t}]*(?:else )?if \(([^\n;]+)\) \{[ \t\r]*$"
_BARE_IF = rb"(?m)^[ \t}]*(?:else )?if (?![^\n]*\blet )([^\n;{]+) \{[ \t\r]*$"
# Without a semicolon, the value must plainly end with its line.
_SCRIPT_RETURN = (
    rb"(?m)(?:^|[){])[ \t]*return ([^\n;]+)(?:;|(?<=[\w)\]'\"`])(?=[ \t\r]*\n\s*[\w}]))"
)


class Edit(NamedTuple):
    how: str
    start: int
    end: int
    text: bytes

    def applied(self, source: bytes) -> bytes:
        return source[: self.start] + self.text + source[self.end :]


def _wrapped(how: str, text: bytes, span: Span, form: bytes) -> Edit:
    return Edit(how, *span, form % text[slice(*span)])


def _returns_value(node: ast.Return) -> bool:
    return not (isinstance(node.value, ast.Constant) and node.value.value is None)


def _python_break(
    python: Python, text: bytes, node: ast.AST, may_drop: bool
) -> Edit | None:
    if isinstance(node, ast.If):
        return _wrapped(FLIPPED, text, python.span(node.test), b"(not (%s))")
    if isinstance(node, ast.Return) and node.value:
        return (
            _wrapped(RETURNED, text, python.span(node.value), b"(not (%s))")
            if _returns_value(node)
            else None
        )
    if not (
        may_drop
        and (
            isinstance(node, _DROPPABLE)
            or (isinstance(node, ast.AnnAssign) and node.value)
        )
    ):
        return None
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
        return None
    start, end = python.span(node)
    return (
        None
        if re.match(_NEEDS_NO_TEST, text[start:end])
        else Edit(DROPPED, start, end, b"pass")
    )


def _endings(node: ast.AST) -> Iterator[ast.AST]:
    """The statements after which the node's own blocks are over."""
    todo = [node]
    while todo:
        node = todo.pop()
        lasts = [
            block[-1]
            for field in ("body", "orelse")
            if (block := getattr(node, field, None))
        ]
        yield from lasts
        todo += [last for last in lasts if not isinstance(last, _LOOPS + _FUNCTIONS)]
        todo += [*getattr(node, "handlers", ()), *getattr(node, "cases", ())]


def _in_python(python: Python, text: bytes) -> Iterator[Edit]:
    """Inside functions only. Nothing is dropped from a `while`, which could then fill the memory."""
    todo: list[tuple[ast.AST, bool, bool]] = [(python.tree, False, False)]
    needless: set[ast.AST] = (
        set()
    )  # a `return` or `continue` where the function or the turn ends anyway
    while todo:
        node, in_function, in_while = todo.pop()
        if isinstance(node, _LOOPS + _FUNCTIONS):
            jump = ast.Continue if isinstance(node, _LOOPS) else ast.Return
            needless.update(last for last in _endings(node) if isinstance(last, jump))
        if in_function and (
            edit := _python_break(
                python, text, node, not in_while and node not in needless
            )
        ):
            yield edit
        in_function = in_function or isinstance(node, _FUNCTIONS)
        todo.extend(
            (inner, in_function, in_while or isinstance(node, ast.While))
            for inner in statements(node)
        )


def _by_pattern(path: str, text: bytes) -> Iterator[Edit]:
    bare = without_strings(path, text)
    returns = {
        found.start(): found
        for found in re.finditer(_SCRIPT_RETURN, bare)
        if path.endswith(SCRIPTS)
    }
    for found in returns.values():
        yield _wrapped(RETURNED, text, found.span(1), b"!(%s)")
    for found in re.finditer(
        _BARE_IF if path.endswith((".go", ".rs")) else _BRACKETED_IF, bare
    ):
        yield _wrapped(FLIPPED, text, found.span(1), b"!(%s)")
        if (
            found.end() + 1 not in returns
        ):  # A broken `return` already shows whether the branch is tested.
            yield _wrapped(DISABLED, text, found.span(1), b"false && (%s)")


def small_breaks(path: str, text: bytes, python: Python | None) -> list[Edit]:
    """In the order of the file."""
    if python:
        return sorted(_in_python(python, text), key=lambda edit: edit.start)
    if path.endswith((*SCRIPTS, ".go", ".rs", ".java", ".kt", ".cs", ".cc", ".cpp")):
        return sorted(_by_pattern(path, text), key=lambda edit: edit.start)
    return []
