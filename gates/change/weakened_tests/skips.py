"""The marks that keep a test from running, or let it fail."""

from collections.abc import Iterator
from typing import NamedTuple

from gates.change.kind_names import words as word_set
from gates.change.weakened_tests.words import (
    FALSE,
    TRUE,
    Words,
    closing,
    is_name,
    is_string,
    name_parts,
    split,
    values,
)

# As an attribute, these parts of a name mark a skip: `@DisabledOnOs`, `#[ignore]`.
_IN_ATTRIBUTES = word_set("""
    disabled enabled explicit ignore ignored needs pending requires skip skipif skipped
    xfail""")
_CALLS = word_set("""
    GTEST_SKIP Inconclusive SkipNow SkipTest SkipZigTest Skipf XCTExpectFailure XCTSkip
    XCTSkipIf XCTSkipUnless abort assume assumeFalse assumeNotNull assumeThat assumeTrue
    assumingThat expectedFailure importorskip markTestIncomplete markTestSkipped
    skipTest xfail""")
_MODIFIERS = word_set("skip Skip Ignore skipIf runIf todo failing fails fixme fail")
# What a modifier may follow. `items.skip(2)` is none.
_OWNERS = word_set("""
    Assert T b concurrent context ctx describe it mark pytest self serial specify suite
    t tb test this unittest""")
_BEFORE_A_CONDITION = word_set("for if on test unless when without")
_SKIP_OPTIONS = word_set("skip Skip todo pending Ignore")
_FOCUS = word_set("fit fdescribe fcontext FIt FDescribe")
_CROSSED_OUT = word_set("""
    PIt XIt PDescribe XDescribe xcontext xdescribe xexample xit xscenario xspecify xtest
    """)


class Skip(NamedTuple):
    line: int
    # Empty if the skip always applies.
    condition: Words = ()

    def is_wider_than(self, old: Words) -> bool:
        if not old:
            return False
        if not self.condition or _alternatives(self.condition) > _alternatives(old):
            return True
        now = self.condition
        return len(old) == len(now) and values(old) != values(now)


def _alternatives(condition: Words) -> int:
    return len(split(condition, ("or", "||")))


def _condition(words: Words, at: int) -> Words:
    """The first argument of the mark at `at`, unless that is a reason."""
    if words[at + 1 : at + 2] != ("(",):
        return ()
    first, *_ = split(words[at + 2 : closing(words, at + 1)]) or [()]
    is_reason = first[:1] == ("reason",) or (len(first) == 1 and is_string(first[0]))
    return () if is_reason or first in ((TRUE,), (FALSE,)) else first


def in_attribute(words: Words, line: int) -> Iterator[Skip]:
    """`words` is one decorator, annotation or attribute."""
    if words[:4] == ("#", "[", "cfg", "(") and words[4:6] != ("test", ")"):
        yield Skip(line, words[4:-2])
        return
    for at, word in enumerate(words):
        if word == "(" and words[at - 1] != "cfg_attr":
            yield from _options(words[at:], line)
            return
        is_mark = word in _CALLS or not _IN_ATTRIBUTES.isdisjoint(name_parts(word))
        if is_mark and is_name(word):
            yield Skip(line, _condition(words, at))
            return


def _options(words: Words, line: int) -> Iterator[Skip]:
    """`{ skip: true }`, `Skip = "why"`, `enabled = false`."""
    for name, sign, value in zip(words, words[1:], words[2:], strict=False):
        is_on = name in _SKIP_OPTIONS and (value == TRUE or is_string(value))
        is_off = name in ("enabled", "__test__") and value == FALSE
        if sign in ("=", ":") and (is_on or is_off):
            yield Skip(line)


def in_head(words: Words, line: int) -> Iterator[Skip]:
    """The words that open a test or a group, as in `it.skip("adds", ...)`."""
    is_disabled = any(word.startswith("DISABLED_") for word in words)
    if is_disabled or words[0] in _CROSSED_OUT or words[0] in ("skip", "pending"):
        yield Skip(line)
        return
    yield from in_statement(words, line)
    yield from _options(words, line)
    for symbol in ("skip", "pending"):
        if f", : {symbol}" in " ".join(words):
            yield Skip(line)


def _is_skip_call(words: Words, at: int) -> bool:
    word = words[at]
    if word in _CALLS:
        return word not in ("abort", "assume") or words[0] in (word, "Assumptions")
    if at == 0:
        is_assigned = words[1:2] in (("=",), (":=",), (":",), (".",), (",",))
        return name_parts(word)[0] in ("skip", "pending") and not is_assigned
    if words[at - 1] != "." or at < 2:
        return False
    if word == "fail":  # Playwright's marks a test, and everyone else's fails it.
        return words[at - 2] == "test"
    if words[at - 2] in _OWNERS or words[max(0, at - 4) : at - 1] == ("T", "(", ")"):
        return word in _MODIFIERS or word == "skipif"
    parts = name_parts(word)  # `testutil.SkipIfShort(t)`
    if at != 2 or words[3:4] != ("(",) or parts[0] != "skip" or len(parts) < 2:
        return False
    return parts[1] in _BEFORE_A_CONDITION or not _OWNERS.isdisjoint(words[4:6])


def _condition_of_call(words: Words, at: int) -> Words:
    """It is an argument of `skipIf(a)`, and in the name of `skipIfShort()`."""
    if words[at].lower().endswith(("if", "unless", "true", "false")):
        return _condition(words, at)
    is_in_name = not {"if", "unless"}.isdisjoint(name_parts(words[at]))
    return words[at : at + 1] if is_in_name else ()


def in_statement(words: Words, line: int) -> Iterator[Skip]:
    if words[0] in ("import", "from", "use", "using"):
        return
    for at, word in enumerate(words):
        if is_name(word) and _is_skip_call(words, at):
            yield Skip(line, _condition_of_call(words, at))
            return
    if words[0] == "__test__":
        yield from _options(words, line)
    elif words[:5] == ("#", "!", "[", "cfg", "(") and words[5:7] != ("test", ")"):
        yield Skip(line, words[5:-2])
    elif words[:3] in (("#", "if", "0"), ("#", "if", FALSE)):
        yield Skip(line)


def is_focused(head: str) -> bool:
    """Whether a test or a group that begins so leaves out all the others."""
    if head.partition("(")[0].partition(" ")[0] in _FOCUS:
        return True
    return (
        ".only" in head.partition("(")[0] or ", :focus" in head or "focus: true" in head
    )
