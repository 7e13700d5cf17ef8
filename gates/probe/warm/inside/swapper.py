"""Gives an imported function other code. It runs in the project's Python."""

from __future__ import annotations

import ast
import gc
import os
from types import CodeType, FunctionType

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


def index_functions(folder: str) -> dict[str, list[FunctionType]]:
    """Every function from a file in `folder`, by that file."""
    by_name: dict[str, list[FunctionType]] = {}
    for thing in gc.get_objects():
        if type(thing) is FunctionType:
            by_name.setdefault(thing.__code__.co_filename, []).append(thing)
    by_path: dict[str, list[FunctionType]] = {}
    for name, functions in by_name.items():
        path = os.path.abspath(name)
        if path.startswith(folder):
            by_path.setdefault(path, []).extend(functions)
    return by_path


def _find(code: CodeType, name: str, line: int) -> CodeType | None:
    """The outermost: a generic function lies inside the code for its type names."""
    for inner in code.co_consts:
        if not isinstance(inner, CodeType):
            continue
        if (inner.co_name, inner.co_firstlineno) == (name, line):
            return inner
        found = _find(inner, name, line)
        if found:
            return found
    return None


def _compiled(old: CodeType, source: str, class_name: str) -> CodeType | None:
    """None unless `source` is one function. Its class shapes `super()` and `__x`."""
    head = ""
    if source[:1].isspace():
        head = f"class {class_name}:" if class_name else "if True:"
    padded = head + "\n" * (old.co_firstlineno - 1) + source
    try:
        tree = ast.parse(padded, old.co_filename)
        flags = old.co_flags & annotations.compiler_flag
        code = compile(tree, old.co_filename, "exec", flags, dont_inherit=True)
    except (SyntaxError, ValueError):
        return None
    block = tree.body
    if head and len(block) == 1:
        block = getattr(block[0], "body", [])
    if len(block) != 1 or not isinstance(block[0], _FUNCTIONS):
        return None
    return _find(code, old.co_name, old.co_firstlineno)


def swap(
    index: dict[str, list[FunctionType]],
    path: str,
    name: str,
    line: int,
    class_name: str,
    source: str,
) -> bool:
    """False if only importing the file again would give the new behaviour."""
    functions = [
        function
        for function in index.get(path, [])
        if (function.__code__.co_name, function.__code__.co_firstlineno) == (name, line)
    ]
    if not functions:
        return False
    old = functions[0].__code__
    new = _compiled(old, source, class_name)
    if new is None or new.co_freevars != old.co_freevars:
        return False
    for function in functions:
        function.__code__ = new
    return True
