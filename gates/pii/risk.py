"""How much a value matters where it stands, and the ways to exempt one."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from gates.change.kinds import TEST, path_kind
from gates.pii import numbers
from gates.pii.keywords import DOB, spaced
from gates.pii.spans import line_at
from gates.pii.values import Value
from gates.system.globs import matcher
from gates.trust.policy import Policy

HIGH, MED, LOW = RISKS = "HIGH", "MED", "LOW"

_SAMPLE_DATA = (
    r"\b(?:seed(?:s|ers?|data)?|fixtures?|mocks?|mockdata)\b"
    r"|src/main/resources/.*\b(?:data|import)\.sql$"
)
_MANUALS = r"\b(?:docs?|documentation|readme|examples?)\b"
_AN_EXAMPLE = (
    r"(?i)placeholder|example(?!\.\w)|e\.g\.|\bformat\b(?![(!])|\blike\b|such as|hint"
)
_STRING = r""""(?:[^"\\]++|\\.)*+"|(?<!\w)'(?:[^'\\]++|\\.)*+'|\\.|://\S*+"""
_COMMENT = (
    r"(?<![\w/])#(?!\d|(?:define|undef|if|ifn?def|include|pragma)\b)|//|/\*|<!--|\(\*"
    r"|(?<!\S)--(?![a-z])|^\s*+(?:[*;%!']|REM )"
)
# After code, these open a comment in files of a few types, and are operators in most.
_RARE_COMMENTS = {
    ";": r"ini|cfg|conf|reg|asm|s|ahk|el|lisp|scm|rkt|clj[sc]?|edn",
    "%": r"tex|erl|hrl|m|pl",
    "!": r"f|f\d\d|for",
    "'": r"vb[as]?|bas|cls",
}


class Detection(NamedTuple):
    """A value at its place. It holds no full value, so it is safe to print."""

    path: str
    line: int
    kind: str
    masked: str
    risk: str

    @property
    def blocks(self) -> bool:
        return self.risk == HIGH


def _comment_in(path: str, line: str) -> str:
    openers = _COMMENT
    for mark, file_types in _RARE_COMMENTS.items():
        if re.search(rf"(?i)\.(?:{file_types})$", path):
            openers += f"|{mark}"
    for token in re.finditer(f"{_STRING}|(?P<comment>{openers})", line):
        if token["comment"]:
            return line[token.end() :]
    return ""


def _comment_says(path: str, line: str, words: str) -> bool:
    pattern = rf"\b(?:{words})\b"
    if not re.search(pattern, line):  # Spares looking for the comment.
        return False
    return re.search(pattern, _comment_in(path, line)) is not None


def _is_exempt_file(path: str, text: str, policy: Policy) -> bool:
    _, end = line_at(text, 0)
    if matcher(policy.pii_allow)(path):
        return True
    return _comment_says(path, text[:end], "MOCK DATA")


def _is_exempt_line(path: str, line: str) -> bool:
    return "gates: allow-pii" in line or _comment_says(path, line, "TEST|FIXTURE|MOCK")


def _holds_samples(path: str, policy: Policy) -> bool:
    if path_kind(path, policy.kinds) == TEST:
        return True
    return re.search(_SAMPLE_DATA, spaced(path)) is not None


def _is_called_an_example(value: Value, text: str) -> bool:
    before = text[max(0, value.start - 60) : value.start].rpartition("\n")[2]
    return re.search(_AN_EXAMPLE, before) is not None


def _risk(value: Value, text: str, in_samples: bool, in_manual: bool) -> str:
    if value.fake:
        return LOW
    # In source a textbook number stands where a real one will, so it is HIGH there.
    is_textbook = numbers.is_textbook(value.digits)
    if is_textbook and (in_samples or _is_called_an_example(value, text)):
        return LOW
    if in_samples or value.called_other:
        return MED
    if in_manual and value.kind == DOB:  # No date looks made up, so manuals use any.
        return MED
    return HIGH


def assess(
    path: str, text: str, values: list[Value], policy: Policy
) -> Iterator[tuple[Value, Detection]]:
    """The values that are not exempt, each with its line and risk."""
    if _is_exempt_file(path, text, policy):
        return
    in_samples = _holds_samples(path, policy)
    in_manual = re.search(_MANUALS, spaced(path)) is not None
    number, start, end, exempt = 1, 0, -1, False
    for value in values:
        if value.start > end:
            number += text.count("\n", start, value.start)
            start, end = line_at(text, value.start)
            exempt = _is_exempt_line(path, text[start:end])
        if not exempt:
            risk = _risk(value, text, in_samples, in_manual)
            yield value, Detection(path, number, value.kind, value.masked, risk)
