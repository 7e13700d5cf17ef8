"""Tests inside a source file: Rust's `#[test]`, Zig's `test` and D's `unittest`."""

import re
from collections.abc import Iterator

_COMMENT_OR_STRING = (
    rb"//[^\n]*+|/\*.*?(?:\*/|\Z)"
    rb'|"(?:[^"\\]++|\\.)*+"?'
    rb"|'(?:\\.[^'\n]{0,8}|[^\\'\x80-\xff]|[\x80-\xff]{2,4})'"
)
_RUST_ATTRIBUTE = (
    rb"#!?\[\s*+(?:cfg\(\s*+(?:all\((?:[^()]|\([^()]*+\)){0,200}?)?test\b(?![-\"])"
    rb"|(?:\w++::)*+(?:\w*_test|test|rstest|test_case|proptest|quickcheck)"
    rb"\s*+(?=[\](]))[^\]]{0,1000}+\]"
)
# For each language: what starts a test, and its own kinds of string.
_LANGUAGES = {
    "rs": (_RUST_ATTRIBUTE, rb'\b[bc]?r(?P<hashes>#*+)".*?(?:"(?P=hashes)|\Z)'),
    "zig": (rb'\btest\b(?=\s*+["{]|\s++\w++\s*+\{)', rb"\\\\[^\n]*+"),
    "d": (rb"\bversion\s*+\(unittest\)|\bunittest\b", rb"`[^`]*+`|/\+.*?(?:\+/|\Z)"),
}
_HAS_BODY = rb"\b(?:fn|impl|struct|enum|trait|type|const|static|let)\b"


def _preamble(source: bytes, start: int, floor: int) -> int:
    """Where the attributes and comments above a test begin."""
    while start > floor:
        above = max(floor, source.rfind(b"\n", floor, start - 1) + 1)
        line = source[above:start].strip()
        if line and not line.startswith((b"#[", b"//", b"@")):
            break
        start = above
    return start


def _end_of_item(opening: re.Match[bytes], tokens: Iterator[re.Match[bytes]]) -> int:
    """Reads `tokens` up to the end of what `opening` marks as a test."""
    source = opening.string
    # An inner attribute covers the rest of its block.
    depth = 1 if opening["test"].startswith(b"#!") else 0
    has_body = False
    for token in tokens:
        mark = token["mark"]
        if not mark:
            continue
        if mark in b"([{":
            depth += 1
        elif mark in b")]}":
            depth -= 1
        if depth < 0:
            return token.start()
        if depth == 0 and mark in b";}":
            return token.end()
        # A field ends at a comma, but `fn f<A, B>` does not.
        if depth == 0 and mark == b"," and not has_body:
            has_body = bool(re.search(_HAS_BODY, source[opening.end() : token.start()]))
            if not has_body:
                return token.end()
    return len(source)


def spans_of_tests(source: bytes, language: str) -> Iterator[tuple[int, int]]:
    """With the attributes and comments above each. `language` is a file extension."""
    if b"test" not in source:
        return
    opening, strings = _LANGUAGES[language]
    choices = (rb"(?P<test>%s)" % opening, strings, _COMMENT_OR_STRING)
    pattern = b"|".join([*choices, rb"(?P<mark>[][(){};,])"])
    tokens = re.finditer(pattern, source, re.DOTALL)
    end = 0
    for token in tokens:
        if token["test"]:
            start = _preamble(source, token.start(), end)
            end = _end_of_item(token, tokens)
            yield start, end


def split(source: bytes, language: str) -> tuple[list[bytes], list[bytes]]:
    """The words of the code, and those of the tests."""
    code, tests, done = [], [], 0
    for start, end in spans_of_tests(source, language):
        code += source[done:start].split()
        tests += source[start:end].split()
        done = end
    return code + source[done:].split(), tests
