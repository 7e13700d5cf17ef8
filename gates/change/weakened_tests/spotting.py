"""Where in a statement an assertion begins."""

from collections.abc import Collection, Iterator

from gates.change.kind_names import words as word_set
from gates.change.weakened_tests import assertion_names as known
from gates.change.weakened_tests.assertion_names import (
    EQUAL,
)
from gates.change.weakened_tests.assertions import (
    Assertion,
    from_condition,
    joined,
    lookup_key,
)
from gates.change.weakened_tests.calls import Call, read_calls, receiver
from gates.change.weakened_tests.languages import Language
from gates.change.weakened_tests.matchers import (
    from_calls,
    from_function,
    from_helper,
    from_matchers,
    is_function,
    without_context,
)
from gates.change.weakened_tests.outline import TooComplex
from gates.change.weakened_tests.words import (
    CLOSERS,
    DOTS,
    Words,
    closing,
    is_literal,
    is_name,
    name_parts,
    split,
    values,
)

# Each assertion in a statement may read all of its words.
_MOST_WORDS_READ = 500_000
# What a test's own object for asserting is usually called.
_ASSERTERS = {
    "javascript": ("t", "tt", "plan"),
    "go": ("s", "suite", "is", "asserts", "req"),
}
# From `node:assert`.
_IMPORTED_BY_NAME = word_set("""
    deepEqual deepStrictEqual doesNotMatch doesNotThrow equal match notDeepStrictEqual
    notEqual notStrictEqual ok rejects strictEqual throws""")
_BEFORE_A_STEP = ((), ("await",), ("return",), ("self", "."), ("$this", "->"))


def _after(words: Words, at: int) -> str:
    return words[at + 1] if at + 1 < len(words) else ""


def _is_keyword(words: Words, at: int, language: Language) -> bool:
    """`assert a == b`, as against `assert(a)` and `assert.equal(a, b)`."""
    following = _after(words, at)
    if words[at] != "assert" or following in DOTS:
        return False
    return at == 0 and language.name in ("python", "java", "kotlin")


def _ends_value(word: str) -> bool:
    return word in CLOSERS or is_name(word) or is_literal(word)


def _is_postfix(words: Words, at: int) -> bool:
    """`a.should.equal(b)` and `mock.assert_called()`, as against `self.assertIn()`."""
    parts = name_parts(words[at])
    if parts[0] in ("should", "must", "wont"):
        is_infix = len(parts) > 1 and _after(words, at) not in ("=", ")", ",", "")
        return at > 0 and (
            words[at - 1] in DOTS or (is_infix and _ends_value(words[at - 1]))
        )
    if at < 2 or words[at - 1] not in DOTS:
        return False
    if words[at - 3 : at] == ("(", ")", "->") and not is_name(words[at - 4]):
        return False  # a lambda
    is_of_mock = not {"called", "awaited", "call", "calls"}.isdisjoint(parts)
    return is_of_mock or words[at - 2] == ")"


def _is_on_exception_rule(words: Words, at: int) -> bool:
    """JUnit's `thrown.expect(Type.class)`."""
    owner = words[0].lower()
    return at == 2 and ("exception" in owner or owner == "thrown")


def _starts_assertion(words: Words, at: int, language: Language) -> bool:
    word, following = words[at], _after(words, at)
    before = words[at - 1] if at else ""
    if before in ("def", "func", "fn", "function", "fun", "void", "new"):
        return False
    if word in ("raises", "warns", "deprecated_call", "is_expected"):
        return following in ("(", ".")
    if word in ("Eventually", "Consistently") and at == 0:  # Gomega
        return following == "("
    is_imported = language.name == "javascript" and word in _IMPORTED_BY_NAME
    if is_imported and at < 3 and words[:at] in _BEFORE_A_STEP:
        return following == "("
    if following == "." and word in _ASSERTERS.get(language.name, ()):
        key, _ = lookup_key(words[min(at + 2, len(words) - 1)])
        return not key or key in known.RELATIONS or key in known.FIXED
    parts = name_parts(word)
    first = parts[1] if parts[0] in ("debug", "and", "prop") and parts[1:] else parts[0]
    if first not in known.STARTS:
        return False
    if word.isupper():  # a macro, or else a constant
        return following == "("
    if first in ("assert", "refute"):
        return True
    if first == "expect":
        if following in DOTS:
            return words[at + 2 : at + 3] in (("soft",), ("poll",), ("assertions",))
        return language.name != "rust" or before != "."
    if first == "require":
        return following == "." and language.name == "go"
    if first == "xct":
        return parts[1:2] != ("skip",)
    if first in ("check", "verify"):  # The code under test may have such names too.
        return at < 3 and words[:at] in (*_BEFORE_A_STEP, ("Mockito", "."))
    if word == "should" and following == "(" and at == 0:
        return True
    return language.name not in ("go", "python", "rust") and _is_postfix(words, at)


def _postfix(
    words: Words, at: int, calls: list[Call], language: Language
) -> Iterator[Assertion]:
    subject = receiver(words, at)
    first, *rest = calls
    parts = name_parts(first.name)
    is_on_call = words[at - 2] == ")"  # as in `suite().assertEqual(a, b)`
    if first.name == "andExpect" and first.arguments:
        owner, *matchers = read_calls(first.arguments[0], 0, language) or [first]
        about = (owner.name, *joined(owner.arguments or []))
        yield from from_matchers(matchers, about, language)
    elif "expect" in parts:  # Each `.expect(...)` of a request stands by itself.
        for argument in first.arguments or ():
            if values(argument) and not is_function(argument):
                yield Assertion(EQUAL, ("response",), argument)
    elif parts[0] == "assert" and not lookup_key(first.name)[0] and rest:
        yield from from_calls(calls, language)
    elif parts[0] == "assert" and is_on_call and len(first.arguments or ()) > 1:
        yield from from_function(first, language, False)
    else:
        yield from from_matchers(calls, subject, language)


def in_words(
    words: Words, language: Language, helpers: Collection[str] = ()
) -> Iterator[Assertion]:
    """The assertions in one statement. `helpers` are functions that hold some."""
    taken: set[int] = set()
    for at, word in enumerate(words):
        if at in taken or not is_name(word):
            continue
        if _is_keyword(words, at, language):
            condition, *_ = split(words[1:], (",", ":")) or [()]
            yield from from_condition(condition, language)
            return
        is_own_step = (
            at < 3 and words[:at] in _BEFORE_A_STEP and _after(words, at) == "("
        )
        if word in helpers and is_own_step:
            arguments = split(words[at + 2 : closing(words, at + 1)])
            yield from_helper(Call(word), without_context(arguments, language))
        elif _starts_assertion(words, at, language):
            if len(taken) * len(words) > _MOST_WORDS_READ:
                raise TooComplex
            calls = read_calls(words, at, language)
            taken.add(at)
            if _is_postfix(words, at):
                yield from _postfix(words, at, calls, language)
                if "expect" in name_parts(word):
                    continue
            elif word.startswith("expect") and _is_on_exception_rule(words, at):
                yield from from_function(
                    calls[0]._replace(name="raises"), language, False
                )
            elif word == "is_expected":
                yield from from_matchers(calls[1:], ("subject",), language)
            else:
                yield from from_calls(calls, language)
            taken.update(call.position for call in calls)
