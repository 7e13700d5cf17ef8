"""Whether a new assertion asks for less than the old one that it replaces."""

import itertools
from collections import Counter

from gates.change.weakened_tests import places
from gates.change.weakened_tests.assertion_names import (
    ALIKE,
    BOUNDS,
    BROAD_EXCEPTIONS,
    CALLED,
    DEFAULTING,
    EITHER,
    EQUAL,
    FILTERING,
    LOSSY,
    MATCHER,
    NEAR,
    OTHER,
    RAISES,
    SNAPSHOT,
    STRENGTH,
    TRUTHY,
    TYPE,
    WEAKEST,
    WILDCARDS,
)
from gates.change.weakened_tests.assertions import Assertion, measured
from gates.change.weakened_tests.reach import DEAD
from gates.change.weakened_tests.words import (
    FALSE,
    NULL,
    PLACEHOLDER,
    TRUE,
    Words,
    is_literal,
    is_string,
    last_bracket,
    names,
    split,
    values,
)

_EMPTY = (("[", "]"), ("{", "}"), ("(", ")"), ('"',), ("vec", "!", "[", "]"))
_DIGITS = frozenset(["places", "decimal", "digits"])
_CONNECTIVES = frozenset(["or", "||", "and", "&&"])


def is_less_reachable(old: Assertion, new: Assertion) -> bool:
    if DEAD in old.guards:
        return False
    return DEAD in new.guards or len(new.guards) > len(old.guards)


def rank(assertion: Assertion) -> int | None:
    """How much it pins down, if that is known."""
    if assertion.negated and assertion.relation in (EQUAL, ALIKE):
        return WEAKEST
    if assertion.negated and assertion.relation == CALLED:  # exactly no calls
        return STRENGTH[EQUAL]
    if assertion.relation == MATCHER:
        return STRENGTH[ALIKE if assertion.expected else TRUTHY]
    return STRENGTH.get(assertion.relation)


def is_trivial(assertion: Assertion) -> bool:
    """It says little more than that there is a result."""
    is_weak = rank(assertion) == WEAKEST or assertion.relation == TYPE
    return is_weak or assertion.only_passes_on_error


def expected_values(assertion: Assertion) -> Words:
    is_about_none = assertion.expected in _EMPTY or assertion.relation == CALLED
    return ("0",) if is_about_none else values(assertion.expected)


def _gains(old: Words, new: Words, wanted: frozenset[str]) -> bool:
    return sum(word in wanted for word in new) > sum(word in wanted for word in old)


def is_lossier(old: Assertion, new: Assertion) -> bool:
    """Whether `new` throws away part of an operand, as `sorted` or `round` does."""
    if old.relation in (OTHER, TYPE):
        return False
    is_of_each = not {"all", "allMatch", "every"}.isdisjoint(old.subject)
    if is_of_each and _gains(old.subject, new.subject, FILTERING):
        return True
    has_default = _gains(old.subject, new.subject, DEFAULTING)
    if has_default and _gains(old.subject, new.subject, frozenset(new.expected[:1])):
        return True
    return _gains(old.subject + old.written, new.subject + new.written, LOSSY)


def _is_only_size(part: Assertion, whole: Assertion) -> bool:
    """`len(a) == 2` beside `a == [1, 2]`. Of an empty value, the size says it all."""
    if whole.relation not in (EQUAL, ALIKE) or whole.negated or not whole.subject:
        return False
    is_empty = part.expected == ("0",) or whole.expected in _EMPTY
    return not is_empty and measured(part.subject) == whole.subject


def _types(assertion: Assertion) -> set[str]:
    arguments = [one for one in split(assertion.expected) if one[0] != "match"]
    named = {word for one in arguments for word in values(one) if not is_literal(word)}
    return named or _classes(assertion.expected)


def _messages(assertion: Assertion) -> set[str]:
    return {word for word in values(assertion.expected) if is_literal(word)} - {NULL}


def _of_exceptions(old: Assertion, new: Assertion) -> str | None:
    if new.relation != RAISES:
        return places.BROADER_EXCEPTION if new.negated else places.CHANGED_EXPECTATION
    if new.negated and not new.expected:  # It now rules out every exception.
        return None
    was, now = _types(old), _types(new)
    is_narrowed = was <= BROAD_EXCEPTIONS and not now <= BROAD_EXCEPTIONS
    is_kept = bool(now) and now <= was
    if was and not is_narrowed and not is_kept:
        is_broader = not now or was < now or not now.isdisjoint(BROAD_EXCEPTIONS)
        return places.BROADER_EXCEPTION if is_broader else places.CHANGED_EXPECTATION
    if _messages(old) <= _messages(new):
        return None
    return places.CHANGED_EXPECTATION if _messages(new) else places.BROADER_EXCEPTION


def _is_loosened(old: Assertion, new: Assertion) -> bool:
    if _gains(old.written, new.written, WILDCARDS):
        return True
    if _gains(old.expected, new.expected, WILDCARDS - {"_", "any"}):
        return True
    if is_lossier(old, new) or _is_only_size(new, old):
        return True
    if old.relation == TRUTHY and old.negated and new.relation in BOUNDS:
        return True
    if new.relation == EITHER:
        return old.relation != EITHER or _gains(old.written, new.written, _CONNECTIVES)
    if old.relation in ("<", ">") and new.relation == f"{old.relation}=":
        return names(old.expected) == names(new.expected)
    if old.relation == new.relation == TRUTHY:  # `a.is_valid` became `a`.
        return old.subject[: len(new.subject) + 1] == (*new.subject, ".")
    was, now = rank(old), rank(new)
    return was is not None and now is not None and now < was


def _is_flipped(old: Assertion, new: Assertion) -> bool:
    if old.relation in BOUNDS and new.relation in BOUNDS:
        return old.relation[0] != new.relation[0]
    if old.relation == TRUTHY and new.relation in (EQUAL, ALIKE) and not new.negated:
        wrong = [(TRUE,)] if old.negated else [(FALSE,), (NULL,), ("0",)]
        return old.subject == new.subject and new.expected in wrong
    if old.relation == new.relation == RAISES:
        return old.negated != new.negated
    is_same_check = old.relation == new.relation
    if is_same_check and old.relation == MATCHER and old.name != new.name:
        return old.subject == new.subject and not old.expected and not new.expected
    if old.relation == OTHER and old.name != new.name:
        return False
    is_same_value = expected_values(old) == expected_values(new)
    return is_same_check and is_same_value and old.negated != new.negated


def _entries(words: Words) -> Counter[Words]:
    """Of a mapping or a struct, whose order does not matter."""
    opener = last_bracket(words)
    entries = split(words[opener + 1 : -1] if opener is not None else words)
    if not any(entry[1:2] in ((":",), ("=",), ("=>",)) for entry in entries):
        return Counter()
    return Counter((entry[0], *values(entry[1:])) for entry in entries)


def _variables(words: Words) -> set[str]:
    """The names that stand for something computed."""
    found = set()
    symbols = set(values(words))
    for word, following in zip(words, (*words[1:], ""), strict=False):
        is_key = following in (":", "=", "!") or f'"{word}' in symbols
        if word[0].islower() and not is_literal(word) and not is_key:
            found.add(word)
        elif is_string(word) and PLACEHOLDER in word:
            found.add(PLACEHOLDER)
    return found - {"new", "undefined"}


def _classes(words: Words) -> set[str]:
    """Those that a value is built with, as `Point` is in `Point(1, 2)`."""
    built = {word for word, after in itertools.pairwise(words) if after in ("(", "{")}
    return {word for word in built if word[0].isupper()} - set(values(words))


def _slots(assertion: Assertion) -> int:
    """How many parts of an expected text are filled in."""
    words = assertion.expected
    joins = sum(
        is_string(word) and after == "+" for word, after in itertools.pairwise(words)
    )
    return joins + sum(word.count(PLACEHOLDER) for word in words)


def _is_named(literal: str, constant: str) -> bool:
    """Whether `200` may have become `Status.OK`, or the reverse."""
    if {literal, constant} & {NULL, TRUE, FALSE}:
        return False
    return is_literal(literal) != is_literal(constant)


def _has_other_values(old: Assertion, new: Assertion) -> bool:
    was, now = expected_values(old), expected_values(new)
    if old.relation == TYPE:
        return not set(now) <= set(was) and not set(was) <= BROAD_EXCEPTIONS
    if len(was) == len(now):
        pairs = zip(was, now, strict=True)
        if all(one == other or _is_named(one, other) for one, other in pairs):
            return False
    entries = _entries(old.expected)
    return not entries or entries != _entries(new.expected)


def _is_built_otherwise(old: Assertion, new: Assertion) -> bool:
    """Whether the value is now computed in another way, and so cannot be followed."""
    was, now = _variables(old.expected), _variables(new.expected)
    calls = {word for word, after in itertools.pairwise(old.expected) if after == "("}
    if now - was or calls & (was - now) or _slots(new) > _slots(old):
        return True
    before, after = _classes(old.expected), _classes(new.expected)
    return bool(before - after and after - before)


def _expects_another_value(old: Assertion, new: Assertion, in_use: set[str]) -> bool:
    if (old.subject, old.written) == (new.written, new.subject):
        return False
    if not expected_values(old):
        lost = names(old.written) - names(new.written)
        is_same_check = (old.relation, old.subject) == (new.relation, new.subject)
        return is_same_check and old.relation != OTHER and not lost.isdisjoint(in_use)
    if OTHER in (old.relation, new.relation):  # Which argument is which is not known.
        if set(expected_values(old)) <= set(values(new.subject + new.expected)):
            return False
        if old.name != new.name:
            literals = set(filter(is_literal, expected_values(old)))
            return not literals <= in_use
    return not _is_built_otherwise(old, new) and _has_other_values(old, new)


def _margin(assertion: Assertion) -> float | None:
    """The number that a bound or a tolerance ends with."""
    try:
        return float(values(assertion.expected)[-1])
    except (IndexError, ValueError):
        return None


def _is_tolerant(assertion: Assertion) -> bool:
    has_tolerance = assertion.relation == NEAR or "approx" in assertion.expected
    return has_tolerance and len(values(assertion.expected)) > 1


def _has_other_margin(old: Assertion, new: Assertion) -> bool:
    """Whether a bound or a tolerance is all that differs."""
    if old.relation != new.relation or None in (_margin(old), _margin(new)):
        return False
    if old.relation not in BOUNDS and not _is_tolerant(old):
        return False
    is_rest_same = values(old.expected)[:-1] == values(new.expected)[:-1]
    is_subtracted = "-" in new.expected[1:] or "/" in new.expected
    return is_rest_same and not is_subtracted and _margin(old) != _margin(new)


def _is_wider(old: Assertion, new: Assertion) -> bool:
    was, now = _margin(old) or 0, _margin(new) or 0
    counts_digits = old.name == "toBeCloseTo" or not _DIGITS.isdisjoint(old.expected)
    return now < was if old.relation[0] == ">" or counts_digits else now > was


def weakening(old: Assertion, new: Assertion, in_use: set[str]) -> str | None:
    """The kind of weakening, if `new` is one.

    `in_use` holds the words of the new test, which tell an edit from a rename.
    """
    if new.is_always_true and not old.is_always_true:
        return places.ALWAYS_TRUE
    if is_less_reachable(old, new):
        return places.UNREACHABLE
    if SNAPSHOT in (old.relation, new.relation):
        return None
    if _is_flipped(old, new):
        return places.CHANGED_EXPECTATION
    if old.relation == RAISES and new.relation != OTHER:
        return _of_exceptions(old, new)
    if _is_only_size(old, new) and new.expected != ("0",):
        return None
    if _is_loosened(old, new):
        return places.LOOSENED_ASSERTION
    if _has_other_margin(old, new):
        return places.LOOSENED_ASSERTION if _is_wider(old, new) else None
    was, now = rank(old), rank(new)
    if was is not None and (now or 0) > was:
        return None
    if _gains(new.expected, old.expected, WILDCARDS - {"_", "approx"}):
        return None
    if _expects_another_value(old, new, in_use):
        return places.CHANGED_EXPECTATION
    return None
