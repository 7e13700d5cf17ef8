"""Tests that live inside a source file: Rust's `#[cfg(test)]` and `#[test]`, Zig's `test`, D's `unittest`."""

import re
from collections.abc import Iterator

_COMMON = rb"""//[^\n]*+|/\*.*?(?:\*/|\Z)|"(?:[^"\\]++|\\.)*+"?|'(?:\\.[^'\n]{0,8}|[^\\'\x80-\xff]|[\x80-\xff]{2,4})'"""
_RUST_ATTRIBUTE = (
    rb"#!?\[\s*+(?:cfg\(\s*+(?:all\((?:[^()]|\([^()]*+\)){0,200}?)?test\b(?![-\"])"
    rb"|(?:\w++::)*+(?:\w*_test|test|rstest|test_case|proptest|quickcheck)\s*+(?=[\](]))[^\]]{0,1000}+\]"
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


def spans_of_tests(source: bytes, language: str) -> Iterator[tuple[int, int]]:
    """With the attributes and comments above each. `language` is the file's extension."""
    opening, strings = _LANGUAGES[language]
    pattern = rb"(?P<test>%s)|%s|%s|(?P<mark>[][(){};,])" % (opening, strings, _COMMON)
    start, depth, done, has_body = None, 0, 0, False
    for token in re.finditer(pattern, source, re.DOTALL):
        if start is None:
            if token["test"]:
                start, depth, has_body = (
                    _preamble(source, token.start(), done),
                    0,
                    False,
                )
                item = token.end()
                depth += token["test"].startswith(
                    b"#!"
                )  # It covers the rest of its block.
        elif mark := token["mark"]:
            depth += (mark in b"([{") - (mark in b")]}")
            if (
                mark == b"," and not depth and not has_body
            ):  # A field ends at a comma; `fn f<A, B>` does not.
                has_body = bool(re.search(_HAS_BODY, source[item : token.start()]))
            if depth < 0 or (
                not depth and (mark in b";}" or (mark == b"," and not has_body))
            ):
                done = token.start() if depth < 0 else token.end()
                yield start, done
                start = None
    if start is not None:
        yield start, len(source)


def split(source: bytes, language: str) -> tuple[list[bytes], list[bytes]]:
    """The words of the code, and those of the tests."""
    code, tests, done = [], [], 0
    for start, end in spans_of_tests(source, language) if b"test" in source else ():
        code += source[done:start].split()
        tests += source[start:end].split()
        done = end
    return code + source[done:].split(), tests
