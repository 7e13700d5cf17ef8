"""Enough syntax to tell code from comments, imports and strings. Blanking keeps every offset and line."""

import ast
import re
import warnings
from collections.abc import Iterable, Iterator

Span = tuple[int, int]

SCRIPTS = (".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts")
_HASH_COMMENTS = (
    ".py",
    ".pyi",
    ".rb",
    ".sh",
    ".bash",
    ".zsh",
    ".pl",
    ".pm",
    ".r",
    ".ex",
    ".exs",
    ".jl",
    ".nim",
)
_DASH_COMMENTS = (".lua", ".sql", ".hs", ".elm")
_TRIPLE = rb'"""(?:\\.|[^\\])*?"""' + rb"|'''(?:\\.|[^\\])*?'''"
_DOUBLE, _SINGLE, _BACKTICK = (
    rb'"(?:\\.|[^"\\\n])*+"',
    rb"'(?:\\.|[^'\\\n])*+'",
    rb"`(?:\\.|[^`\\])*+`",
)
_RUST_STRING = rb'r(#+)".*?"\1|"(?:\\.|[^"\\])*+"' + rb"|'(?:\\.|[^'\\])'"
_IMPORT = (
    rb"(?m)^[ \t]*(?:import[ \t]+(?:type )?(?:\w+, *)?\{[^{}]*\}[^\n;]*|import +\([^()]*\)|import[ \t][^\n;]*"
    rb"|(?:pub(?:\(\w+\))? )?use [\w:\\{}*,\s]{1,2000};|using [\w.]+;|#[ \t]*include\b[^\n]*"
    rb"|(?:const|let|var) [\w{}, :]+= *require\([^()\n]*\)[ \t]*(?:;|\r?$)|require(?:_relative)? [^\n;]*);?"
)


def blanked(text: bytes, spans: Iterable[Span]) -> bytes:
    out = bytearray(text)
    for start, end in spans:
        out[start:end] = re.sub(rb"[^\n]", b" ", text[start:end])
    return bytes(out)


def line_starts(text: bytes) -> list[int]:
    """The offset of each line, and then that of the end."""
    starts = [0, *(found.end() for found in re.finditer(rb"\n", text))]
    return starts if starts[-1] == len(text) else [*starts, len(text)]


def _tokens(path: str, text: bytes) -> Iterator[re.Match[bytes]]:
    """Strings and comments."""
    name = path.lower()
    if name.endswith(_HASH_COMMENTS) or text.startswith(b"#!/bin/"):
        comment = rb"#[^\n]*" if name.endswith(".py") else rb"(?<!\S)#[^\n]*"
    elif name.endswith(_DASH_COMMENTS):
        comment = rb"--[^\n]*"
    else:
        comment = rb"//(?!go:)[^\n]*|/\*.*?(?:\*/|\Z)"
    strings = [_RUST_STRING] if name.endswith(".rs") else [_TRIPLE, _DOUBLE, _SINGLE]
    strings += [_BACKTICK] if name.endswith((*SCRIPTS, ".go")) else []
    return re.finditer(
        b"|".join([*strings, rb"(?P<comment>%s)" % comment]), text, re.DOTALL
    )


def without_strings(path: str, text: bytes) -> bytes:
    """Comments go too. A string keeps its first and last byte."""
    spans = (
        token.span() if token["comment"] else (token.start() + 1, token.end() - 1)
        for token in _tokens(path, text)
    )
    return blanked(text, spans)


class Python:
    """A parsed file. Raises SyntaxError, also for syntax newer than the Python that runs gates."""

    def __init__(self, text: bytes) -> None:
        if re.search(rb"\r(?!\n)", text):
            raise SyntaxError("git and Python count these lines differently")
        try:
            with warnings.catch_warnings(action="ignore"):
                self.tree = ast.parse(text)
        except (ValueError, RecursionError, MemoryError) as error:
            raise SyntaxError from error
        self._starts = line_starts(text)
        self._starts[0] = 3 if text.startswith(b"\xef\xbb\xbf") else 0

    def span(self, node: ast.stmt | ast.expr) -> Span:
        assert node.end_lineno and node.end_col_offset is not None
        return self._starts[node.lineno - 1] + node.col_offset, self._starts[
            node.end_lineno - 1
        ] + node.end_col_offset


def statements(node: ast.AST) -> Iterator[ast.AST]:
    """Those directly inside `node`, with its `except` and `case` clauses."""
    for field in ("body", "handlers", "cases", "orelse", "finalbody"):
        yield from getattr(node, field, ())


def _is_inert(node: ast.AST) -> bool:
    is_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    condition = node.test if isinstance(node, ast.If) and not node.orelse else None
    for_types = "TYPE_CHECKING" in (
        getattr(condition, "id", None),
        getattr(condition, "attr", None),
    )
    return is_docstring or for_types or isinstance(node, ast.Import | ast.ImportFrom)


def _inert_statements(tree: ast.AST) -> Iterator[ast.stmt]:
    todo = [tree]
    while todo:
        node = todo.pop()
        if isinstance(node, ast.stmt) and _is_inert(node):
            yield node
        else:
            todo.extend(statements(node))


def parsed(path: str, text: bytes) -> Python | None:
    try:
        return Python(text) if path.endswith(".py") else None
    except SyntaxError:
        return None


def code_only(path: str, text: bytes, python: Python | None) -> bytes:
    """Without comments, docstrings and imports."""
    text = blanked(
        text, (token.span() for token in _tokens(path, text) if token["comment"])
    )
    if python:
        return blanked(text, map(python.span, _inert_statements(python.tree)))
    imports = (
        rb"(?m)^[ \t]*(?:from [\w.]+ )?import (?:\([^()]*\)|[^\n;]*)"
        if path.endswith(".py")
        else _IMPORT
    )
    return blanked(text, (found.span() for found in re.finditer(imports, text)))


def _behaviour(python: Python) -> str:
    for node in ast.walk(python.tree):
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            node.returns = None
        elif isinstance(node, ast.arg):
            node.annotation = None
        if isinstance(body := getattr(node, "body", None), list):
            body[:] = [inner for inner in body if not _is_inert(inner)]
    return ast.dump(python.tree)


def same_behaviour(path: str, one: bytes, other: bytes) -> bool:
    """Whether two texts differ only in layout or, in Python, in the type hints of functions."""
    if path.endswith(".py"):
        first, second = parsed(path, one), parsed(path, other)
        try:
            return bool(first and second and _behaviour(first) == _behaviour(second))
        except RecursionError:
            return False
    if not path.endswith((*SCRIPTS, ".go", ".rs")):
        return False
    strings = [
        [token[0] for token in _tokens(path, text) if not token["comment"]]
        for text in (one, other)
    ]
    words = [
        re.findall(rb"\w+|\S", without_strings(path, text)) for text in (one, other)
    ]
    return strings[0] == strings[1] and words[0] == words[1]
