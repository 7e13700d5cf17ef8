"""Python statements that only put together the words of an error or a warning."""

import ast
import functools
from collections import defaultdict

from gates.probe.python_file import Function, all_statements, statements

_HELP_ARGUMENTS = ("help", "description", "doc", "epilog")
_WARNING = ("warn", "warn_explicit")


def carries_a_message(node: ast.AST) -> bool:
    """An error, a warning or help, whose wording no test should have to pin."""
    match node:
        case ast.Call(ast.Name(name) | ast.Attribute(_, name)):
            return name in _WARNING
        case ast.keyword(name):
            return name in _HELP_ARGUMENTS
    return isinstance(node, ast.Raise)


def is_prose(node: ast.AST) -> bool:
    match node:
        case ast.Constant(str(text)):
            return " " in text
    return False


def _is_text(node: ast.AST) -> bool:
    """Prose as it is, formatted, in a list, assigned or appended."""
    match node:
        case ast.Assign(value=inner) | ast.AugAssign(value=inner) | ast.BinOp(inner):
            return _is_text(inner)
        case ast.Call(ast.Attribute(inner)) | ast.IfExp(body=inner):
            return _is_text(inner)
        case ast.JoinedStr(parts) | ast.List(parts) | ast.Expr(ast.Call(args=parts)):
            return any(map(_is_text, parts))
    return is_prose(node)


def _variable_built_by(statement: ast.stmt) -> str | None:
    match statement:
        case ast.Assign([ast.Name(name)]) | ast.AugAssign(ast.Name(name)):
            return name
        case ast.Expr(ast.Call(ast.Attribute(ast.Name(name), "append" | "extend"))):
            return name
    return None


def _message_in(statement: ast.stmt) -> list[ast.expr]:
    match statement:
        case ast.Raise(ast.Call(args=args)):
            return args[:1]
        case ast.Expr(ast.Call(args=args) as call) if carries_a_message(call):
            return args[:1]
    return []


def _walk(roots: list[ast.stmt] | list[ast.expr]) -> set[ast.AST]:
    return {node for root in roots for node in ast.walk(root)}


@functools.lru_cache(maxsize=64)
def _wording_in(function: Function) -> set[ast.stmt]:
    """What builds a local variable that holds prose, and ends up only in messages."""
    body = list(all_statements(function.node))
    harmless = _walk([part for one in body for part in _message_in(one)])
    if not any(isinstance(node, ast.Name) for node in harmless):
        return set()
    builders = defaultdict(list)
    for statement in body:
        builders[_variable_built_by(statement)].append(statement)
    uses: dict[str | None, set[ast.AST]] = defaultdict(set)
    for node in ast.walk(function.node):
        if isinstance(node, ast.Name):
            uses[node.id].add(node)
    parts = {
        name: _walk(own)
        for name, own in builders.items()
        if name and any(isinstance(one, ast.Assign) for one in own)
    }
    wording: set[ast.stmt] = set()
    while found := [
        name
        for name, own in parts.items()
        if uses[name] - own and uses[name] - own <= harmless
    ]:
        for name in found:
            if any(map(_is_text, builders[name])):
                wording.update(builders[name])
            harmless |= parts.pop(name)
    return wording


def only_words_a_message(function: Function | None, statement: ast.stmt) -> bool:
    """Also an `if` that does nothing but choose the words."""
    if isinstance(statement, ast.If):
        return all(only_words_a_message(function, one) for one in statements(statement))
    if function is None or not _variable_built_by(statement):
        return False
    return statement in _wording_in(function)
