"""Small ways to break new code: on Python's syntax tree, and elsewhere by pattern."""

import ast
import itertools
import re
from collections.abc import Iterable, Iterator, Sequence

from gates.probe import noise
from gates.probe.edit import Edit
from gates.probe.platforms import depends_on_the_machine
from gates.probe.python_file import (
    Function,
    FunctionNode,
    PythonFile,
    Span,
    blocks,
)
from gates.probe.result import How
from gates.probe.syntax import SCRIPTS, without_strings

_WITH_BRACES = (*SCRIPTS, ".go", ".rs", ".java", ".kt", ".cs", ".cc", ".cpp")
_MOVED = {b"<": b"<=", b"<=": b"<", b">": b">=", b">=": b">"}
_ORDERINGS = (ast.Lt, ast.LtE, ast.Gt, ast.GtE)
_LOOPS = (ast.For, ast.AsyncFor, ast.While)
_DROPPABLE = (
    ast.Expr
    | ast.Assign
    | ast.AnnAssign
    | ast.AugAssign
    | ast.Raise
    | ast.Delete
    | ast.Break
    | ast.Continue
    | ast.Return
)
# A test would not miss a pause, tidying up, a placeholder or a bare annotation.
_NOT_WORTH_DROPPING = (
    rb"(await )?(\w+\.)*(sleep\(|flush\(\)|close\(\))|.* = None$|[\w.]+ *:[^=]*$"
)
_EMPTY = re.compile(rb"""b?(''|"")|0|None|False|\[\]|\{\}|(list|dict|set|tuple)?\(\)""")
# The group is what gets broken.
_BRACKETED_IF = rb"(?m)^[ \t}]*(?:else )?if \(([^\n;]+)\) \{[ \t\r]*$"
_BARE_IF = rb"(?m)^[ \t}]*(?:else )?if (?![^\n]*\blet )([^\n;{]+) \{[ \t\r]*$"
# Without a semicolon, the value must plainly end with its line.
_SCRIPT_RETURN = (
    rb"(?m)(?:^|[){])[ \t]*return ([^\n;]+)"
    rb"(?:;|(?<=[\w)\]'\"`])(?=[ \t\r]*\n\s*[\w}]))"
)


def _wrapped(how: How, text: bytes, span: Span, form: bytes) -> Edit:
    start, end = span
    return Edit(how, start, end, form % text[start:end], start)


def _moved_boundary(text: bytes, operator: Span, comparison: Span) -> Edit:
    start, end = operator
    moved, subject = _MOVED[text[start:end]], text[slice(*comparison)]
    return Edit(How.BOUNDARY_MOVED, start, end, moved, start, subject=subject)


def _dropped_clauses(
    text: bytes, whole: Span, clauses: Sequence[Span], joint: bytes
) -> Iterator[Edit]:
    for dropped in clauses:
        kept = [b"(%s)" % text[slice(*span)] for span in clauses if span != dropped]
        edit = Edit(How.CLAUSE_DROPPED, *whole, joint.join(kept), dropped[0])
        yield edit._replace(subject=text[slice(*dropped)])


def _own_expressions(statement: ast.stmt) -> Iterator[ast.AST]:
    """Not those of the statements inside it, of annotations or of f-strings.

    Nor a loop's condition: a break there tends to run for ever, or to change nothing.
    """
    if isinstance(statement, FunctionNode | ast.Assert | ast.While):
        return
    todo = list(ast.iter_child_nodes(statement))
    while todo:
        node = todo.pop()
        if not isinstance(node, ast.stmt | ast.JoinedStr):
            yield node
            todo.extend(ast.iter_child_nodes(node))


def _is_clamp(statement: ast.stmt, comparison: ast.Compare) -> bool:
    """As in `if a > b: a = b`, where equal values come out the same either way."""
    match statement:
        case ast.If(body=[ast.Assign([target], value)]):
            assigned = {ast.unparse(target), ast.unparse(value)}
            compared = map(ast.unparse, (comparison.left, *comparison.comparators))
            return assigned == set(compared)
    return False


def _is_inexact(comparison: ast.Compare) -> bool:
    """No test can be sure to hit the boundary of a logarithm or a clock."""
    for node in ast.walk(comparison):
        match node:
            case ast.Call(ast.Attribute(ast.Name("math" | "time" | "random"), name)):
                return name not in ("floor", "ceil")
    return False


def _boundaries(python: PythonFile, comparison: ast.Compare) -> Iterator[Edit]:
    pairs = itertools.pairwise((comparison.left, *comparison.comparators))
    for operator, (left, right) in zip(comparison.ops, pairs, strict=True):
        between = python.span(left)[1], python.span(right)[0]
        found = re.compile(rb"[\s)]*([<>]=?)").match(python.text, *between)
        if found and isinstance(operator, _ORDERINGS):
            yield _moved_boundary(python.text, found.span(1), python.span(comparison))


def _is_guard(clause: ast.expr, later: Sequence[ast.expr]) -> bool:
    """As in `a is not None and a.b`, which is often there for a type checker alone."""
    match clause:
        case ast.UnaryOp(ast.Not(), inner):
            return _is_guard(inner, later)
        case ast.Compare(subject, [ast.Is() | ast.IsNot()], [ast.Constant(None)]):
            pass
        case ast.Call(ast.Name("isinstance" | "hasattr"), [subject, _]):
            pass
        case _:
            subject = clause
    guarded = ast.dump(subject)
    for other in later:
        if (
            isinstance(other, ast.Call)
            and getattr(other.func, "id", "") == "isinstance"
        ):
            continue  # an alternative, as in `isinstance(a, A) or isinstance(a, B)`
        if any(ast.dump(node) == guarded for node in ast.walk(other)):
            return True
    return False


def _is_empty(python: PythonFile, clause: ast.expr) -> bool:
    """As the last in `a or ""`, which only puts one false value for another."""
    return bool(_EMPTY.fullmatch(python.source(clause)))


def _expression_breaks(python: PythonFile, statement: ast.stmt) -> Iterator[Edit]:
    for node in _own_expressions(statement):
        if isinstance(node, ast.IfExp):
            test = python.span(node.test)
            yield _wrapped(How.FLIPPED, python.text, test, b"(not (%s))")
        elif isinstance(node, ast.Compare):
            if not (_is_clamp(statement, node) or _is_inexact(node)):
                yield from _boundaries(python, node)
        elif isinstance(node, ast.BoolOp):
            joint = b" and " if isinstance(node.op, ast.And) else b" or "
            clauses = [python.span(value) for value in node.values]
            edits = _dropped_clauses(python.text, python.span(node), clauses, joint)
            for place, edit in enumerate(edits):
                clause, *later = node.values[place:]
                if not (_is_guard(clause, later) or _is_empty(python, clause)):
                    yield edit


def _statement_break(
    python: PythonFile, statement: ast.stmt, may_drop: bool
) -> Edit | None:
    text = python.text
    match statement:
        case ast.If(test):
            return _wrapped(How.FLIPPED, text, python.span(test), b"(not (%s))")
        case ast.Return(ast.Constant(None)):
            return None
        case ast.Return(ast.expr() as value):
            return _wrapped(How.RETURNED, text, python.span(value), b"(not (%s))")
    if not (may_drop and isinstance(statement, _DROPPABLE)):
        return None
    if re.match(_NOT_WORTH_DROPPING, python.source(statement)):
        return None
    start, end = python.span(statement)
    return Edit(How.DROPPED, start, end, b"pass", start)


def _needless_jumps(node: ast.stmt) -> Iterator[ast.stmt]:
    """Each `return` or `continue` where the function or the turn ends anyway."""
    if not isinstance(node, (*_LOOPS, ast.FunctionDef, ast.AsyncFunctionDef)):
        return
    jump = ast.Continue if isinstance(node, _LOOPS) else ast.Return
    todo: list[ast.stmt] = [node]
    while todo:
        for last in (block[-1] for block in blocks(todo.pop()) if block):
            if isinstance(last, jump):
                yield last
            elif not isinstance(last, _LOOPS):
                todo.append(last)


def _function_breaks(python: PythonFile, function: Function) -> Iterator[Edit]:
    """Nothing is dropped from a `while`, which could then fill the memory."""
    if function.node.name == "__hash__":
        return  # Any hash is right that equal objects share.
    needless: set[ast.stmt] = set()
    todo: list[tuple[ast.stmt, bool]] = [(function.node, False)]
    while todo:
        statement, in_while = todo.pop()
        if noise.needs_no_test(python, statement):
            continue
        needless.update(_needless_jumps(statement))
        if not depends_on_the_machine(python, statement):
            may_drop = not in_while and statement not in needless
            whole = _statement_break(python, statement, may_drop)
            for edit in filter(None, [whole, *_expression_breaks(python, statement)]):
                yield edit._replace(statement_line=statement.lineno)
        in_while = in_while or isinstance(statement, ast.While)
        for block in noise.blocks_to_test(python, statement):
            todo.extend((inner, in_while) for inner in block)


def _outside_brackets(code: bytes) -> bytes:
    """With what is inside brackets blanked."""
    depth = 0
    flat = bytearray()
    for byte in code:
        if byte in b")]}":
            depth -= 1
        flat += bytes([byte]) if depth == 0 else b" "
        if byte in b"([{":
            depth += 1
    return bytes(flat)


def _condition_breaks(text: bytes, code: bytes, span: Span) -> Iterator[Edit]:
    start, end = span
    for found in re.compile(rb" ([<>]=?) ").finditer(code, start, end):
        yield _moved_boundary(text, found.span(1), span)
    flat = _outside_brackets(code[start:end])
    joint = b"||" if b"||" in flat else b"&&"
    if joint not in flat or re.search(rb"\?[^.]|=>|,", flat):
        return
    clauses = []
    for clause in flat.split(joint):
        clauses.append((start, start + len(clause)))
        start += len(clause) + len(joint)
    yield from _dropped_clauses(text, span, clauses, b" %s " % joint)


def _pattern_breaks(path: str, text: bytes) -> Iterator[Edit]:
    code = without_strings(path, text)
    returns = []
    if path.endswith(SCRIPTS):
        returns = list(re.finditer(_SCRIPT_RETURN, code))
    for found in returns:
        yield _wrapped(How.RETURNED, text, found.span(1), b"!(%s)")
        yield from _condition_breaks(text, code, found.span(1))
    return_starts = {found.start() for found in returns}
    pattern = _BARE_IF if path.endswith((".go", ".rs")) else _BRACKETED_IF
    for found in re.finditer(pattern, code):
        yield _wrapped(How.FLIPPED, text, found.span(1), b"!(%s)")
        # A broken `return` already shows whether the branch is tested.
        if found.end() + 1 not in return_starts:
            yield _wrapped(How.DISABLED, text, found.span(1), b"false && (%s)")
        yield from _condition_breaks(text, code, found.span(1))


def small_breaks(
    path: str, text: bytes, python: PythonFile | None, lines: Iterable[int]
) -> list[Edit]:
    """Those on `lines`, and maybe others. On a line, the bluntest comes first."""
    if python:
        functions = dict.fromkeys(filter(None, map(python.function_at, lines)))
        return [edit for found in functions for edit in _function_breaks(python, found)]
    if path.endswith(_WITH_BRACES):
        return list(_pattern_breaks(path, text))
    return []
