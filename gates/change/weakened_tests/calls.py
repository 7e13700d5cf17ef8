"""A chain of calls, such as `expect(a).not.toBe(b)`."""

from typing import NamedTuple

from gates.change.weakened_tests.languages import Language
from gates.change.weakened_tests.words import (
    CLOSERS,
    DOTS,
    OPENERS,
    Words,
    closing,
    is_name,
    split,
)

_LONGEST_CHAIN = 40
_LONGEST_TYPE = 12
_LONGEST_RECEIVER = 200
_ENDS_BARE_CALL = ("do", "if", "unless")


class Call(NamedTuple):
    name: str
    arguments: list[Words] | None = None  # None for a property
    types: Words = ()  # as in `Throws<Type>()`
    position: int = 0  # of its name


def _type_arguments(words: Words, at: int) -> Words:
    ahead = words[at : at + _LONGEST_TYPE]
    if ahead[:1] != ("<",) or ">" not in ahead:
        return ()
    end = ahead.index(">")
    return ahead[1:end] if ahead[end + 1 : end + 2] in (("(",), ("{",)) else ()


def _bare_arguments(words: Words, start: int) -> Words:
    at = start
    while at < len(words) and words[at] not in CLOSERS:
        if words[at] in _ENDS_BARE_CALL:
            break
        at = closing(words, at) + 1 if words[at] in OPENERS else at + 1
    return words[start:at]


def _read_call(words: Words, index: int, language: Language) -> tuple[Call, int]:
    """Also gives the index after it."""
    name, at = words[index], index + 1
    if words[at : at + 1] in (("!",), ("?",)):  # a macro, or a predicate of Ruby's
        at += 1
    if words[at : at + 2] == ("::", "<"):
        at += 1
    types = _type_arguments(words, at)
    if types:
        at += len(types) + 2
    following = words[at] if at < len(words) else "."
    if following in ("(", "{"):
        end = closing(words, at)
        inside = words[at + 1 : end] if following == "(" else words[at : end + 1]
        return Call(name, split(inside), types, index), end + 1
    if following == "do":
        return Call(name, [("{", "}")], types, index), at + 1
    is_infix = language.trailing_blocks and name.startswith("should")
    if (language.bare_calls or is_infix) and following not in DOTS:
        inside = _bare_arguments(words, at)
        if inside:
            return Call(name, split(inside), types, index), at + len(inside)
    return Call(name, None, types, index), at


def read_calls(words: Words, start: int, language: Language) -> list[Call]:
    calls: list[Call] = []
    at = start
    while at < len(words) and is_name(words[at]) and len(calls) < _LONGEST_CHAIN:
        call, at = _read_call(words, at, language)
        calls.append(call)
        if at >= len(words) or words[at] not in DOTS:
            break
        at += 1
    return calls


def receiver(words: Words, at: int) -> Words:
    """What the method at `at` is called on."""
    end = at - 1 if words[at - 1] in DOTS else at
    start, depth = end, 0
    while start > max(0, end - _LONGEST_RECEIVER):
        word = words[start - 1]
        if word in CLOSERS:
            depth += 1
        elif word in OPENERS:
            depth -= 1
        if depth < 0 or (depth == 0 and word in (",", "=", "=>", "return", "await")):
            break
        start -= 1
    return words[start:end]
