"""Whether an assertion holds whatever the code does."""

from gates.change.weakened_tests.assertion_names import (
    ALIKE,
    EITHER,
    EQUAL,
    NEAR,
    OTHER,
    PART,
    STRENGTH,
    TRUTHY,
    TYPE,
)
from gates.change.weakened_tests.assertions import Assertion
from gates.change.weakened_tests.languages import Language
from gates.change.weakened_tests.words import (
    FALSE,
    TRUE,
    Words,
    find,
    is_literal,
    is_name,
    split,
    unwrap,
)

_SIZES = ("len", "length", "size", "count", "Count", "Length")


def _is_constant(words: Words) -> bool:
    return bool(words) and all(is_literal(word) or not is_name(word) for word in words)


def _is_tuple(words: Words) -> bool:
    """As in Python's `assert (a == b, "message")`."""
    return (
        words[:1] == ("(",)
        and words[-1] == ")"
        and find(words[1:-1], (",",)) is not None
    )


def _has_constant_choice(found: Assertion) -> bool:
    operators = ("and", "&&") if found.negated else ("or", "||")
    wanted = (FALSE,) if found.negated else (TRUE, "1")
    return any(
        unwrap(part)[0] in wanted and len(unwrap(part)) == 1
        for part in split(found.expected, operators)
        if unwrap(part)
    )


def is_always_true(
    found: Assertion, subject: Words, expected: Words, language: Language
) -> bool:
    """`subject` and `expected` are its operands, with variables looked up."""
    if found.relation == EITHER:
        return _has_constant_choice(found)
    if found.relation not in STRENGTH and found.relation != OTHER:
        return False
    if found.relation == TRUTHY and found.subject in ((TRUE,), (FALSE,)):
        return found.negated == (found.subject == (FALSE,))
    if found.relation != OTHER and _is_constant(found.subject):
        return not found.expected or _is_constant(found.expected)
    if found.negated or not subject:
        return False
    if found.relation == TRUTHY:
        return language.name == "python" and _is_tuple(subject)
    if found.relation == ">=":
        return expected == ("0",) and any(size in subject for size in _SIZES)
    if found.relation == TYPE:
        return expected in (("object",), ("Object",))
    if found.relation == PART and expected == ('"',):
        return True
    return found.relation in (EQUAL, ALIKE, NEAR, PART) and subject == expected
