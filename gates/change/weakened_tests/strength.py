"""Whether a new assertion asks for less than the old one that it replaces."""

from collections import Counter

from gates.change.weakened_tests import places
from gates.change.weakened_tests.assertion_names import (
    ALIKE,
    BOUNDS,
    BROAD_EXCEPTIONS,
    EITHER,
    EQUAL,
    LOSSY,
    OTHER,
    RAISES,
    SNAPSHOT,
    STRENGTH,
    TRUTHY,
    TYPE,
    WEAKEST,
    WILDCARDS,
)
from gates.change.weakened_tests.assertions import Assertion
from gates.change.weakened_tests.reach import DEAD
from gates.change.weakened_tests.words import (
    FALSE,
    NULL,
    TRUE,
    Words,
    is_literal,
    last_bracket,
    names,
    split,
    values,
)

_EMPTY = (("[", "]"), ("{", "}"), ("(", ")"), ('"',), ("vec", "!", "[", "]"))


def is_less_reachable(old: Assertion, new: Assertion) -> bool:
    if DEAD in old.guards:
        return False
    return DEAD in new.guards or len(new.guards) > len(old.guards)


def _strength(assertion: Assertion) -> int | None:
    if assertion.negated and assertion.relation in (EQUAL, ALIKE):
        return WEAKEST
    return STRENGTH.get(assertion.relation)


def expected_values(assertion: Assertion) -> Words:
    return ("0",) if assertion.expected in _EMPTY else values(assertion.expected)


def _entries(words: Words) -> Counter[Words]:
    """Of a mapping or a struct, whose order does not matter."""
    opener = last_bracket(words)
    entries = split(words[opener + 1 : -1] if opener is not None else words)
    if not any(entry[1:2] in ((":",), ("=",), ("=>",)) for entry in entries):
        return Counter()
    return Counter((entry[0], *values(entry[1:])) for entry in entries)


def _has_same_values(old: Assertion, new: Assertion) -> bool:
    was, now = expected_values(old), expected_values(new)
    if was == now:
        return True
    entries = _entries(old.expected)
    return bool(entries) and entries == _entries(new.expected)


def _gains(old: Words, new: Words, wanted: frozenset[str]) -> bool:
    return sum(word in wanted for word in new) > sum(word in wanted for word in old)


def _types(assertion: Assertion) -> set[str]:
    return {word for word in values(assertion.expected) if not is_literal(word)}


def _messages(assertion: Assertion) -> Words:
    return tuple(word for word in values(assertion.expected) if is_literal(word))


def _of_exceptions(old: Assertion, new: Assertion) -> str | None:
    was, now = _types(old), _types(new)
    is_narrowed = bool(was) and was <= BROAD_EXCEPTIONS and not now <= BROAD_EXCEPTIONS
    if was and not is_narrowed and (not now or not now <= was):
        is_broader = not now or was < now or not now.isdisjoint(BROAD_EXCEPTIONS)
        return places.BROADER_EXCEPTION if is_broader else places.CHANGED_EXPECTATION
    if _messages(old) and not _messages(new):
        return places.BROADER_EXCEPTION
    if not set(_messages(old)) <= set(_messages(new)):
        return places.CHANGED_EXPECTATION
    return None


def _is_loosened(old: Assertion, new: Assertion) -> bool:
    if _gains(old.expected, new.expected, WILDCARDS):
        return True
    if _gains(old.subject + old.expected, new.subject + new.expected, LOSSY):
        return True
    if new.relation == EITHER:
        return old.relation != EITHER or _gains(
            old.expected, new.expected, frozenset(["or", "||", "&&", "and"])
        )
    if old.relation in ("<", ">") and new.relation == f"{old.relation}=":
        return True
    is_same_check = (old.relation, old.expected) == (new.relation, new.expected)
    if is_same_check and old.relation == TRUTHY:  # `a.is_valid` became `a`.
        return old.subject[: len(new.subject) + 1] == (*new.subject, ".")
    was, now = _strength(old), _strength(new)
    return was is not None and now is not None and now < was


def _is_flipped(old: Assertion, new: Assertion) -> bool:
    if old.relation in BOUNDS and new.relation in BOUNDS:
        return old.relation[0] != new.relation[0]
    if old.relation == TRUTHY and new.relation in (EQUAL, ALIKE) and not new.negated:
        wrong = [(TRUE,)] if old.negated else [(FALSE,), (NULL,), ("0",)]
        return old.subject == new.subject and new.expected in wrong
    is_same_check = (old.relation, old.name) == (new.relation, new.name)
    is_same_value = expected_values(old) == expected_values(new)
    return is_same_check and is_same_value and old.negated != new.negated


def _expects_another_value(old: Assertion, new: Assertion, in_use: set[str]) -> bool:
    """`in_use` holds the names of the new test, which tell an edit from a rename."""
    was, now = expected_values(old), expected_values(new)
    if not was:
        lost = names(old.expected) - names(new.expected)
        is_same_check = (old.relation, old.subject) == (new.relation, new.subject)
        return is_same_check and not lost.isdisjoint(in_use)
    if _has_same_values(old, new):
        return False
    if OTHER in (old.relation, new.relation):  # Which argument is which is not known.
        return bool(Counter(was) - Counter((*values(new.subject), *now)))
    if old.relation == TYPE:
        return not set(now) <= set(was)
    # A literal that has been given a name, or the reverse, cannot be followed.
    return (
        len(was) != len(now)
        or any(
            before != after and is_literal(before) == is_literal(after)
            for before, after in zip(was, now, strict=True)
        )
        or (now[0] != was[0] and now[0] in (NULL, TRUE, FALSE))
    )


def weakening(old: Assertion, new: Assertion, in_use: set[str]) -> str | None:
    """The kind of weakening, if `new` is one."""
    if new.is_always_true and not old.is_always_true:
        return places.ALWAYS_TRUE
    if is_less_reachable(old, new):
        return places.UNREACHABLE
    if SNAPSHOT in (old.relation, new.relation):
        return None
    if _is_flipped(old, new):
        return places.CHANGED_EXPECTATION
    if old.relation == RAISES and OTHER != new.relation:
        if new.relation != RAISES:
            return (
                places.BROADER_EXCEPTION if new.negated else places.CHANGED_EXPECTATION
            )
        return _of_exceptions(old, new)
    if _is_loosened(old, new):
        return places.LOOSENED_ASSERTION
    was, now = _strength(old), _strength(new)
    if was is not None and (new.relation == RAISES or (now or 0) > was):
        return None
    return (
        places.CHANGED_EXPECTATION if _expects_another_value(old, new, in_use) else None
    )
