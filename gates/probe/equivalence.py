"""Whether two texts plainly behave alike, so that no test could tell them apart."""

import ast
import re
from collections.abc import Iterator, Sequence

from gates.probe.edit import Edit, all_applied
from gates.probe.messages import carries_a_message, is_prose
from gates.probe.noise import is_cast, is_inert
from gates.probe.python_file import (
    FunctionNode,
    PythonFile,
    Span,
    all_statements,
    blocks,
    lines_of,
    parse_python,
)
from gates.probe.syntax import SCRIPTS, strings, without_strings

_PARAMETERS = rb"(?:function\b[\w$ *]*|func |fn \w+)\([^()]*\)|\([^()]*\)[^()=\n]*=>"
_VARIABLE = rb"(?<![\w$.])[\w$]+"
_WORD = rb"[\w$]+|\S"
_JUMPS = ast.Return | ast.Raise | ast.Continue | ast.Break


def _is_none(node: ast.expr | None) -> bool:
    return node is None or (isinstance(node, ast.Constant) and node.value is None)


def _blank_wording(node: ast.AST) -> None:
    for inner in ast.walk(node):
        if isinstance(inner, ast.Constant) and is_prose(inner):
            inner.value = " "


def _drop_idle_assignments(function: FunctionNode) -> None:
    """Those of a local that is never read."""
    kept = set()
    for node in ast.walk(function):
        if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Store):
            kept.add(node.id)
        elif isinstance(node, ast.Global | ast.Nonlocal):
            kept.update(node.names)

    def is_idle(statement: ast.stmt) -> bool:
        match statement:
            case ast.Assign([ast.Name(name)]):
                return name not in kept
        return False

    for parent in (function, *all_statements(function)):
        for block in blocks(parent):
            block[:] = [statement for statement in block if not is_idle(statement)]


def _number_the_locals(function: FunctionNode) -> None:
    """Their names become numbers, in the order of first mention."""
    nodes = list(ast.walk(function))
    shared = {
        name
        for node in nodes
        if isinstance(node, ast.Global | ast.Nonlocal)
        for name in node.names
    }
    numbers: dict[str, str] = {}
    for node in nodes:
        if isinstance(node, ast.arg):
            node.arg = numbers.setdefault(node.arg, str(len(numbers)))
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            numbers.setdefault(node.id, str(len(numbers)))
    for node in nodes:
        if isinstance(node, ast.Name) and node.id not in shared:
            node.id = numbers.get(node.id, node.id)


def _without_needless_else(block: Sequence[ast.stmt]) -> Iterator[ast.stmt]:
    """After a branch that leaves, the `else` is the same as what follows the `if`."""
    for statement in block:
        yield statement
        match statement:
            case ast.If(body=[*_, last], orelse=rest) if isinstance(last, _JUMPS):
                statement.orelse = []
                yield from _without_needless_else(rest)


def _as_linters_write(call: ast.Call) -> ast.expr:
    """A literal or a comprehension for a call that builds the same."""
    match call:
        case ast.Call(ast.Name("set"), [ast.List(items) | ast.Tuple(items)], []):
            return ast.Set(items)
        case ast.Call(
            ast.Name("set"),
            [ast.GeneratorExp(item, loops) | ast.ListComp(item, loops)],
            [],
        ):
            return ast.SetComp(item, loops)
        case ast.Call(ast.Name("list"), [ast.GeneratorExp(item, loops)], []):
            return ast.ListComp(item, loops)
        case ast.Call(
            ast.Name("dict"), [ast.GeneratorExp(ast.Tuple([key, value]), loops)], []
        ):
            return ast.DictComp(key, value, loops)
        case ast.Call(ast.Name("list"), [], []):
            return ast.List([], ast.Load())
        case ast.Call(ast.Name("dict"), [], named):
            keys: list[ast.expr | None] = [
                ast.Constant(one.arg) if one.arg else None for one in named
            ]
            return ast.Dict(keys, [one.value for one in named])
    return call


class _OnlyBehaviour(ast.NodeTransformer):
    """Takes out what is only for readers and type checkers."""

    def __init__(self, python: PythonFile) -> None:
        self._python = python
        self._in_function = False

    def generic_visit(self, node: ast.AST) -> ast.AST:
        if carries_a_message(node):
            _blank_wording(node)
        if not isinstance(node, ast.expr):
            for block in blocks(node):
                kept = list(filter(self._does_something, block))
                block[:] = _without_needless_else(kept)
        return super().generic_visit(node)

    def _does_something(self, statement: ast.stmt) -> bool:
        return not (
            isinstance(statement, ast.Pass) or is_inert(self._python, statement)
        )

    def visit_FunctionDef(self, node: FunctionNode) -> ast.AST:
        was_in_function, self._in_function = self._in_function, True
        self.generic_visit(node)
        self._in_function = was_in_function
        node.returns = None
        match node.body:
            case [*_, ast.Return(value=value)] if _is_none(value):
                node.body.pop()
        if not was_in_function:
            _drop_idle_assignments(node)
            _number_the_locals(node)
        return node

    def visit_AsyncFunctionDef(self, node: ast.AsyncFunctionDef) -> ast.AST:
        return self.visit_FunctionDef(node)

    def visit_arg(self, node: ast.arg) -> ast.AST:
        return ast.arg(node.arg)

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.AST | None:
        self.generic_visit(node)
        if not self._in_function:
            # Libraries make fields of these, and a call there is meant for them.
            if not any(isinstance(n, ast.Call) for n in ast.walk(node.annotation)):
                node.annotation = ast.Constant(None)
            return node
        if node.value is None:
            return None
        return ast.Assign([node.target], node.value)

    def visit_Raise(self, node: ast.Raise) -> ast.AST:
        node.cause = None
        return self.generic_visit(node)

    def visit_ExceptHandler(self, node: ast.ExceptHandler) -> ast.AST:
        node.name = None  # Where it is used, the use differs too.
        return self.generic_visit(node)

    def visit_ClassDef(self, node: ast.ClassDef) -> ast.AST:
        for place, base in enumerate(node.bases):
            if isinstance(base, ast.Subscript):
                node.bases[place] = base.value
        return self.generic_visit(node)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        return node.args[1] if is_cast(node) else _as_linters_write(node)


def _behaviour(text: bytes) -> str | None:
    python = parse_python(".py", text)
    if python is None:
        return None
    try:
        return ast.dump(_OnlyBehaviour(python).visit(python.tree))
    except RecursionError:
        return None


def _declared_names(code: bytes) -> Iterator[bytes]:
    yield from re.findall(rb"\b(?:const|let|var|mut) +([\w$]+)", code)
    yield from re.findall(rb"([\w$]+) *(?:=>|:=)", code)
    for parameters in re.findall(_PARAMETERS, code):
        yield from re.findall(rb"[(,]\s*([\w$]+)", parameters)


def _words(code: bytes, other: bytes) -> list[bytes]:
    """With numbers for the names that it declares, and that the other lacks."""
    local = set(_declared_names(code)).difference(re.findall(_VARIABLE, other))
    if re.search(rb"\b(export|exports|pub) +(const|let|var|static)\b", code):
        local.clear()
    numbers: dict[bytes, bytes] = {}
    words = [b""]
    for word in re.findall(_WORD, code):
        if word in local and words[-1] != b".":
            word = numbers.setdefault(word, b"#%d" % len(numbers))
        words.append(word)
    return words


def same_behaviour(path: str, one: bytes, other: bytes) -> bool:
    """Whether they differ only in layout, local names, type hints or wording."""
    if path.endswith(".py"):
        behaviour = _behaviour(one)
        return behaviour is not None and behaviour == _behaviour(other)
    if not path.endswith((*SCRIPTS, ".go", ".rs")):
        return False
    if strings(path, one) != strings(path, other):
        return False
    one, other = without_strings(path, one), without_strings(path, other)
    return _words(one, other) == _words(other, one)


def _statements_around(python: PythonFile, edit: Edit) -> Span:
    """The fewest whole statements that hold the edit, and never part of a function."""
    block = python.tree.body
    while True:
        spans = [python.span_of_lines(lines_of(statement)) for statement in block]
        touched = [
            (statement, span)
            for statement, span in zip(block, spans, strict=True)
            if span[0] <= edit.end and edit.start <= span[1]
        ]
        match touched:
            case [(ast.ClassDef() as owner, _)] if _is_in(python, owner, edit):
                block = owner.body
            case _:
                edges = [edge for _, span in touched for edge in span]
                edges += [edit.start, edit.end]
                return min(edges), max(edges)


def _is_in(python: PythonFile, owner: ast.ClassDef, edit: Edit) -> bool:
    """Not for a class that does nothing: only its head shows that."""
    body_start = python.span_of_lines(lines_of(owner.body[0]))[0]
    return body_start <= edit.start and not is_inert(python, owner)


def _only_defines(text: bytes) -> bool:
    python = parse_python(".py", text)
    if python is None:
        return False
    definitions = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
    return all(
        isinstance(statement, definitions) or is_inert(python, statement)
        for statement in python.tree.body
    )


def changes_nothing(
    path: str, text: bytes, python: PythonFile | None, edit: Edit
) -> bool:
    """`same_behaviour`, without reading more of a long file than the edit needs."""
    if python is None:
        return same_behaviour(path, text[edit.start : edit.end], edit.text)
    if edit.start == edit.end and _only_defines(edit.text):
        return True  # It puts back functions that the new code no longer calls.
    start, end = _statements_around(python, edit)
    one, other = text[start:end], all_applied(text, [edit], (start, end))
    head = b""
    if re.match(rb"(?:[ \t]*(?:#.*)?\r?\n)*+[ \t]", one + other):
        head = b"class _:\n"
    one, other = (python.decode(head + text).encode() for text in (one, other))
    return same_behaviour(path, one, other)
