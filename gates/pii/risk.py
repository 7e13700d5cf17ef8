"""How much a value matters where it stands, and the ways to exempt one."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from gates.change.kinds import TEST, path_kind
from gates.pii import numbers
from gates.pii.keywords import DOB, spaced
from gates.pii.values import Value
from gates.system.globs import matcher
from gates.trust.policy import Policy

HIGH, MED, LOW = RISKS = "HIGH", "MED", "LOW"
_SAMPLE_DATA = r"\b(?:seed(?:s|ers?|data)?|fixtures?|mocks?|mockdata)\b|src/main/resources/.*\b(?:data|import)\.sql$"
_MANUALS = r"\b(?:docs?|documentation|readme|examples?)\b"
_AN_EXAMPLE = (
    r"(?i)placeholder|example(?!\.\w)|e\.g\.|\bformat\b(?![(!])|\blike\b|such as|hint"
)
_STRING = r""""(?:[^"\\]++|\\.)*+"|(?<!\w)'(?:[^'\\]++|\\.)*+'|\\.|://\S*+"""
_COMMENT = (
    r"(?<![\w/])#(?!\d|(?:define|undef|if|ifn?def|include|pragma)\b)|//|/\*|<!--|\(\*"
    r"|(?<!\S)--(?![a-z])|^\s*+(?:[*;%!']|REM )"
)
# After code, these open a comment in a few languages, and are operators in most.
_RARE_COMMENTS = {
    ";": r"ini|cfg|conf|reg|asm|s|ahk|el|lisp|scm|rkt|clj[sc]?|edn",
    "%": r"tex|erl|hrl|m|pl",
    "!": r"f|f\d\d|for",
    "'": r"vb[as]?|bas|cls",
}


class Finding(NamedTuple):
    """It holds no full value, so it is safe to print."""

    path: str
    line: int
    kind: str
    masked: str
    risk: str

    @property
    def blocks(self) -> bool:
        return self.risk == HIGH


def _comment_says(path: str, line: str, words: str) -> bool:
    pattern = rf"\b(?:{words})\b"
    if not re.search(pattern, line):
        return False
    rare = "".join(
        f"|{mark}"
        for mark, types in _RARE_COMMENTS.items()
        if re.search(rf"(?i)\.(?:{types})$", path)
    )
    tokens = re.finditer(f"{_STRING}|(?P<comment>{_COMMENT}{rare})", line)
    opening = next((token for token in tokens if token["comment"]), None)
    return bool(opening and re.search(pattern, line[opening.end() :]))


def _line_at(text: str, position: int) -> tuple[int, int]:
    end = text.find("\n", position)
    return text.rfind("\n", 0, position) + 1, len(text) if end < 0 else end


def _risk(value: Value, text: str, in_tests: bool, in_manual: bool) -> str:
    if value.fake:
        return LOW
    if numbers.is_textbook(
        value.digits
    ):  # In source it stands where a real one will, unless it is called an example.
        before = text[max(0, value.start - 60) : value.start].rpartition("\n")[2]
        return LOW if in_tests or re.search(_AN_EXAMPLE, before) else HIGH
    return (
        MED if in_tests or (in_manual and value.kind == DOB) else HIGH
    )  # No date looks made up, so manuals use any.


def _holds_samples(path: str, policy: Policy) -> bool:
    return path_kind(path, policy.kinds) == TEST or bool(
        re.search(_SAMPLE_DATA, spaced(path))
    )


def judge(
    path: str, text: str, values: list[Value], policy: Policy
) -> Iterator[Finding]:
    if matcher(policy.pii_allow)(path) or _comment_says(
        path, text[: _line_at(text, 0)[1]], "MOCK DATA"
    ):
        return
    in_tests, in_manual = (
        _holds_samples(path, policy),
        bool(re.search(_MANUALS, spaced(path))),
    )
    number, end, exempt = 0, -1, False
    for value in values:
        if value.start > end:
            number += text.count("\n", max(end, 0), value.start) + (end < 0)
            start, end = _line_at(text, value.start)
            exempt = "gates: allow-pii" in text[start:end] or _comment_says(
                path, text[start:end], "TEST|FIXTURE|MOCK"
            )
        if not exempt:
            yield Finding(
                path,
                number,
                value.kind,
                value.masked,
                _risk(value, text, in_tests, in_manual),
            )
