"""A parsed Python file, with byte offsets for its statements and functions."""

import ast
import bisect
import io
import re
import tokenize
import warnings
from collections.abc import Iterator
from typing import NamedTuple

Span = tuple[int, int]
FunctionNode = ast.FunctionDef | ast.AsyncFunctionDef

_BYTE_ORDER_MARK = b"\xef\xbb\xbf"


class Function(NamedTuple):
    """A function or a method that is not inside another function."""

    node: FunctionNode
    classes: tuple[str, ...]  # those around it, outermost first
    lines: range  # from its first decorator
    span: Span  # of those whole lines

    @property
    def name(self) -> str:
        return ".".join((*self.classes, self.node.name))


def line_starts(text: bytes) -> list[int]:
    """The offset of each line, and then that of the end."""
    starts = [0, *(found.end() for found in re.finditer(rb"\n", text))]
    if starts[-1] != len(text):
        starts.append(len(text))
    return starts


def blocks(node: ast.AST) -> Iterator[list[ast.stmt]]:
    """The lists of statements directly inside `node`."""
    yield getattr(node, "body", [])
    for clause in (*getattr(node, "handlers", ()), *getattr(node, "cases", ())):
        yield clause.body
    yield getattr(node, "orelse", [])
    yield getattr(node, "finalbody", [])


def statements(node: ast.AST) -> Iterator[ast.stmt]:
    """Those directly inside `node`."""
    for block in blocks(node):
        yield from block


def all_statements(node: ast.AST) -> Iterator[ast.stmt]:
    """Those inside `node` at any depth. Much quicker than `ast.walk`."""
    todo = list(statements(node))
    while todo:
        statement = todo.pop()
        yield statement
        todo.extend(statements(statement))


def lines_of(statement: ast.stmt | ast.expr) -> range:
    """Its decorators included."""
    decorators = getattr(statement, "decorator_list", [])
    first = min(part.lineno for part in (statement, *decorators))
    return range(first, (statement.end_lineno or first) + 1)


class PythonFile:
    """Raises SyntaxError, also for syntax newer than the Python that runs gates."""

    def __init__(self, text: bytes) -> None:
        if re.search(rb"\r(?!\n)", text):
            raise SyntaxError("git and Python count these lines differently")
        try:
            with warnings.catch_warnings(action="ignore"):
                self.tree = ast.parse(text)
        except (ValueError, RecursionError, MemoryError) as error:
            raise SyntaxError from error
        self.text = text
        encoding = tokenize.detect_encoding(io.BytesIO(text).readline)[0]
        self._encoding = encoding.removesuffix("-sig")
        self._starts = line_starts(text)
        if text.startswith(_BYTE_ORDER_MARK):
            self._starts[0] = len(_BYTE_ORDER_MARK)
        self.functions = sorted(self._functions(), key=lambda found: found.span)
        self._function_by_line = {
            line: function for function in self.functions for line in function.lines
        }

    def _functions(self) -> Iterator[Function]:
        todo: list[tuple[ast.AST, tuple[str, ...]]] = [(self.tree, ())]
        while todo:
            node, classes = todo.pop()
            if isinstance(node, FunctionNode):
                lines = lines_of(node)
                yield Function(node, classes, lines, self.span_of_lines(lines))
                continue
            if isinstance(node, ast.ClassDef):
                classes = (*classes, node.name)
            todo.extend((inner, classes) for inner in statements(node))

    def function_at(self, line: int) -> Function | None:
        return self._function_by_line.get(line)

    def line_at(self, offset: int) -> int:
        return bisect.bisect_right(self._starts, offset)

    def decode(self, part: bytes) -> str:
        """A part may hold old lines, which were in another encoding."""
        return part.decode(self._encoding, errors="replace")

    def _offset(self, line: int, column: int) -> int:
        """The tree's columns count UTF-8, whatever the file's encoding."""
        if self._encoding != "utf-8":
            before = self.decode(self.line(line)).encode()[:column]
            column = len(before.decode().encode(self._encoding))
        return self._starts[line - 1] + column

    def span(self, node: ast.stmt | ast.expr) -> Span:
        assert node.end_lineno and node.end_col_offset is not None
        start = self._offset(node.lineno, node.col_offset)
        return start, self._offset(node.end_lineno, node.end_col_offset)

    def span_of_lines(self, lines: range) -> Span:
        return self._starts[lines.start - 1], self._starts[lines.stop - 1]

    def source(self, node: ast.stmt | ast.expr) -> bytes:
        return self.text[slice(*self.span(node))]

    def line(self, number: int) -> bytes:
        return self.text[self._starts[number - 1] : self._starts[number]]

    def is_blank(self, number: int) -> bool:
        """Or holds only a comment."""
        return self.line(number).strip()[:1] in (b"", b"#")


def parse_python(path: str, text: bytes) -> PythonFile | None:
    if not path.endswith(".py"):
        return None
    try:
        return PythonFile(text)
    except SyntaxError:
        return None
