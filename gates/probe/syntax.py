"""Enough of any language's syntax to tell code from comments, imports and strings.

Blanking keeps every offset and line.
"""

import ast
import re
from collections.abc import Iterable, Iterator

from gates.probe.noise import is_inert
from gates.probe.python_file import PythonFile, Span, lines_of, statements

SCRIPTS = (".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts")
_HASH_COMMENTS = re.compile(r".*\.(pyi?|rb|sh|bash|zsh|p[lm]|r|exs?|jl|nim)")
_DASH_COMMENTS = (".lua", ".sql", ".hs", ".elm")
_TRIPLE = rb'"""(?:\\.|[^\\])*?"""' + rb"|'''(?:\\.|[^\\])*?'''"
_DOUBLE = rb'"(?:\\.|[^"\\\n])*+"'
_SINGLE = rb"'(?:\\.|[^'\\\n])*+'"
_BACKTICK = rb"`(?:\\.|[^`\\])*+`"
_RUST_STRING = rb'r(#+)".*?"\1|"(?:\\.|[^"\\])*+"' + rb"|'(?:\\.|[^'\\])'"
_PYTHON_IMPORT = rb"(?m)^[ \t]*(?:from [\w.]+ )?import (?:\([^()]*\)|[^\n;]*)"
_IMPORT = (
    rb"(?m)^[ \t]*(?:import[ \t]+(?:type )?(?:\w+, *)?\{[^{}]*\}[^\n;]*"
    rb"|import +\([^()]*\)|import[ \t][^\n;]*"
    rb"|(?:pub(?:\(\w+\))? )?use [\w:\\{}*,\s]{1,2000};"
    rb"|using [\w.]+;|#[ \t]*include\b[^\n]*"
    rb"|(?:const|let|var) [\w{}, :]+= *require\([^()\n]*\)[ \t]*(?:;|\r?$)"
    rb"|require(?:_relative)? [^\n;]*);?"
)
_LOGGING = (
    rb"(?mi)^[ \t]*(?:(?:\w+\.)?_?(?:console|s?log|logger)\."
    rb"(?:log|trace|debug|info|warn|warning|error|print)(?:f|ln)?"
    rb"|(?:\w+::)?(?:trace|debug|info|warn|error)!)"
    rb"\((?:[^()]|\([^()]*\)){0,2000}+\);?"
)
# Each pattern's first group that matched is the name.
_FUNCTION_HEAD = re.compile(
    rb"\b(?:function\*?|func(?: \([^)]*\))?|fn|fun|def) +([\w$]+)"
    rb"|([\w$]+) *[=:] *(?:async +)?(?:function\b|\(.*\).*=>|[\w$]+ *=>)"
    rb"|^[\w<>\[\]:*&, \t]*?\b(?!(?:if|for|while|switch|catch)\b)(\w+)\([^;=]*\{\s*$"
)
_LONGEST_HEAD = 300


def _blanked(text: bytes, spans: Iterable[Span]) -> bytes:
    out = bytearray(text)
    for start, end in spans:
        out[start:end] = re.sub(rb"[^\n]", b" ", text[start:end])
    return bytes(out)


def _comment_pattern(name: str, text: bytes) -> bytes:
    if name.endswith(".py"):
        return rb"#[^\n]*"
    if _HASH_COMMENTS.fullmatch(name) or text.startswith(b"#!/bin/"):
        return rb"(?<!\S)#[^\n]*"
    if name.endswith(_DASH_COMMENTS):
        return rb"--[^\n]*"
    return rb"//(?!go:)[^\n]*|/\*.*?(?:\*/|\Z)"


def _string_patterns(name: str) -> list[bytes]:
    if name.endswith(".rs"):
        return [_RUST_STRING]
    if name.endswith((*SCRIPTS, ".go")):
        return [_TRIPLE, _DOUBLE, _SINGLE, _BACKTICK]
    return [_TRIPLE, _DOUBLE, _SINGLE]


def _strings_and_comments(path: str, text: bytes) -> Iterator[re.Match[bytes]]:
    name = path.lower()
    comment = rb"(?P<comment>%s)" % _comment_pattern(name, text)
    return re.finditer(b"|".join([*_string_patterns(name), comment]), text, re.DOTALL)


def strings(path: str, text: bytes) -> list[bytes]:
    tokens = _strings_and_comments(path, text)
    return [token[0] for token in tokens if not token["comment"]]


def without_strings(path: str, text: bytes) -> bytes:
    """Comments go too. A string keeps its first and last byte."""
    spans = [
        token.span() if token["comment"] else (token.start() + 1, token.end() - 1)
        for token in _strings_and_comments(path, text)
    ]
    return _blanked(text, spans)


def _inert_spans(python: PythonFile) -> Iterator[Span]:
    todo = list(python.tree.body)
    while todo:
        statement = todo.pop()
        if not is_inert(python, statement):
            todo.extend(statements(statement))
        elif isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef):
            yield python.span_of_lines(lines_of(statement))
        else:
            yield python.span(statement)


def _matches(pattern: bytes, text: bytes) -> list[Span]:
    return [found.span() for found in re.finditer(pattern, text)]


def code_only(path: str, text: bytes, python: PythonFile | None) -> bytes:
    """Without comments, docstrings, imports and logging."""
    tokens = _strings_and_comments(path, text)
    text = _blanked(text, [token.span() for token in tokens if token["comment"]])
    if python:
        return _blanked(text, _inert_spans(python))
    if path.endswith(".py"):
        return _blanked(text, _matches(_PYTHON_IMPORT, text))
    logging = _matches(_LOGGING, without_strings(path, text))
    return _blanked(text, [*_matches(_IMPORT, text), *logging])


def opens_a_function(line: bytes) -> bool:
    """Its body follows on other lines."""
    is_open = line.rstrip().endswith((b"{", b"("))
    return is_open and bool(_FUNCTION_HEAD.search(line[:_LONGEST_HEAD]))


def function_by_indent(text: bytes, line: int) -> str:
    """The name of the function around a line, for languages that we do not parse."""
    deepest = len(text)
    for above in reversed(text.split(b"\n")[:line]):
        code = above.lstrip()
        indent = len(above) - len(code)
        if not code or indent >= deepest or code.startswith((b")", b"{")):
            continue
        deepest = indent
        head = _FUNCTION_HEAD.search(above[:_LONGEST_HEAD])
        if head:
            return head[head.lastindex or 0].decode()
    return ""
