"""The assertions of a test, each with what may keep it from running or failing."""

import itertools
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence

from gates.change.kind_names import words as word_set
from gates.change.weakened_tests import spotting
from gates.change.weakened_tests.assertion_names import FAIL, PART, RAISES
from gates.change.weakened_tests.assertions import Assertion, from_condition
from gates.change.weakened_tests.languages import Language
from gates.change.weakened_tests.statements import Statement
from gates.change.weakened_tests.words import (
    FALSE,
    NULL,
    TRUE,
    Words,
    find,
    is_literal,
    is_name,
    last_bracket,
    split,
    unwrap,
    values,
)

# The guards.
CONDITION = "condition"
SWALLOWED = "swallowed"  # its failure is caught
RAISING = "raising"  # in a block that is expected to raise
DEAD = "dead"

BRANCHES = word_set("if elif elsif else unless guard")
_HANDLERS = word_set("except catch rescue")
_EXITS = word_set("return continue break next")
_FAILS = word_set("throw raise fail flunk panic unreachable Fail FAIL XCTFail")
_FAIL_METHODS = _FAILS - {"throw", "raise"}
_GO_FAILS = word_set("Error Errorf Fatal Fatalf Fail FailNow")
_SWALLOWERS = word_set("suppress catch_unwind runCatching")
_CALLBACKS = word_set("callback cb done reject testDone")
_KEEPS_PROMISE = word_set("await return")
_DEFERRED = word_set("setTimeout setImmediate")
_NOT_FAILURES = word_set("""
    KeyError ValueError TypeError OSError ImportError IOException InterruptedException
    """)
_EMPTY = (("[", "]"), ("(", ")"), ("range", "(", "0", ")"), ("0", ".", ".", "0"))


def is_failure(words: Words, language: Language) -> bool:
    """Whether the statement fails the test outright."""
    if language.name == "go":
        is_reported = words[1:2] == (".",) and not _GO_FAILS.isdisjoint(words[2:3])
        return is_reported and words[0] not in ("assert", "require", "fmt", "log")
    if words[:5] == ("expect", "(", ")", ".", "fail"):
        return True
    if words[1:2] == (".",):
        return not _FAIL_METHODS.isdisjoint(words[2 : find(words[:6], ("(",)) or 3])
    if words[0] in ("raise", "throw") and language.name == "python":
        return len(words) == 1 or words[1] == "AssertionError"
    return words[0] in _FAILS or words[:2] == ("assert", FALSE)


def _throws_other(words: Words) -> bool:
    """On its own, such a statement is more often a stub's than a failure."""
    return words[0] in ("throw", "raise") and "AssertionError" not in words[:3]


def _sends_error(words: Words) -> bool:
    """As a goroutine does, for the test to fail with."""
    is_sent = words[1:3] == ("<", "-") and words[3:] != (NULL,)
    return is_sent and "err" in " ".join(words).lower()


def _passes_on_error(words: Words) -> bool:
    """`done(error)`, which fails a test that takes a callback."""
    call = words[1:] if words[0] == "return" else words
    return len(call) > 3 and call[0] in _CALLBACKS and call[1] == "("


def _is_unheard(words: Words) -> bool:
    """A promise that nobody waits for, or whose rejection is dropped."""
    if words[0] in ("expect", "assert"):
        return find(words, ("rejects", "resolves")) is not None
    opener = last_bracket(words)
    is_caught = opener is not None and words[opener - 2 : opener] == (".", "catch")
    return is_caught and words[-3:-1] == ("{", "}")


def is_exit(words: Words) -> bool:
    return words[0] in _EXITS or words[:3] in (
        ("sys", ".", "exit"),
        ("os", ".", "Exit"),
    )


def _leaves_midway(statement: Statement) -> bool:
    """`let A = a else { return }`, an arm `B => return`, or Kotlin's `?: return`."""
    words = statement.words
    if "else" in words and words[0] == "let":
        return any(is_exit(one.words) for one in statement.inner)
    rows = [one.words for one in statement.inner] if "match" in words else [words]
    pairs = {pair for row in rows for pair in itertools.pairwise(row)}
    return not pairs.isdisjoint([("=>", "return"), (":", "return")])


def _condition(branch: Statement) -> Words:
    words = branch.words[:-2] if branch.words[-2:] == ("{", "}") else branch.words
    while words and words[0] in BRANCHES:
        words = words[1:]
    *before, condition = split(words, (";",)) or [()]
    return unwrap(_filled_in(condition, before[0]) if before else condition)


def _filled_in(condition: Words, assignment: Words) -> Words:
    """Go's `if got := a(); got != b` is `if a() != b`."""
    targets, *rest = [split(side) for side in split(assignment, (":=",))]
    if len(rest) != 1 or len(targets) != len(rest[0]):
        return condition
    known = dict(zip(targets, rest[0], strict=True))
    known.pop(("err",), None)
    return tuple(part for word in condition for part in known.get((word,), (word,)))


def _accepted_arms(match: Statement) -> Words | None:
    """The patterns of a `match` whose other arms panic."""
    arms = [arm for one in match.inner for arm in split(one.words) if "=>" in arm]
    accepted = [arm for arm in arms if _FAILS.isdisjoint(arm)]
    if len(accepted) == len(arms):
        return None
    return tuple(word for arm in accepted for word in arm[: arm.index("=>") + 1])


def _is_never(condition: Words) -> bool:
    ends_false = condition[-2:] in (("and", FALSE), ("&&", FALSE))
    return ends_false or condition[:1] == (FALSE,) or condition == ("0",)


def _never_runs(words: Words) -> bool:
    """A loop over nothing."""
    if words[0] not in ("for", "while"):
        return words[:3] == ("[", "]", ".")
    head = unwrap((words[:-2] if words[-2:] == ("{", "}") else words)[1:])
    at = find(head, ("in", "of", "range"))
    return head == (FALSE,) or (at is not None and head[at + 1 :] in _EMPTY)


class _Walk:
    def __init__(
        self, top: Sequence[Statement], language: Language, helpers: Collection[str]
    ) -> None:
        self.language = language
        self.helpers = helpers
        every = [one for statement in top for one in statement.walk()]
        self.mentions = Counter(word for one in every for word in one.words)

    def block(self, block: Sequence[Statement], around: Words) -> Iterator[Assertion]:
        guards = around
        for index, statement in enumerate(block):
            if statement.is_first:  # A `return` ends only its own callback.
                guards = around
            handlers = _handlers(block, index)
            for found in self._statement(statement, handlers, guards):
                yield found if found.line else found._replace(line=statement.line)
            guards += self._guards_after(statement)

    def _statement(
        self, statement: Statement, handlers: list[Statement], guards: Words
    ) -> Iterator[Assertion]:
        words, inner = statement.words, statement.inner
        if words[0] in BRANCHES and self._fails(inner) and _condition(statement):
            holds = words[0] in ("unless", "guard")
            own = from_condition(_condition(statement), self.language, holds)
            inner = [one for one in inner if not is_failure(one.words, self.language)]
        elif words[0] == "match" and _accepted_arms(statement):
            own = [Assertion(PART, words[1:-2], _accepted_arms(statement) or ())]
        elif handlers and self._fails(
            [*inner, *_otherwise(handlers)]
        ):  # `try { a(); fail() } catch (B b) {}`
            caught = tuple(word for one in handlers for word in one.words[1:])
            own = [Assertion(RAISES, (), _exception_types(caught))]
            inner = [one for one in inner if not is_failure(one.words, self.language)]
        elif is_failure(words, self.language) and not _throws_other(words):
            own = [Assertion(FAIL)]
        else:
            own = list(spotting.in_words(words, self.language, self.helpers))
        around = guards + self._guards_of_words(words)
        yield from (found._replace(guards=around) for found in own)
        inside = self._guards_inside(statement, handlers, own)
        yield from self.block(inner, around + inside)

    def _fails(self, block: Sequence[Statement]) -> bool:
        return any(
            is_failure(one.words, self.language) or _sends_error(one.words)
            for one in block
        )

    def _guards_of_words(self, words: Words) -> Words:
        is_awaited = not _CALLBACKS.isdisjoint(self.mentions)
        if _never_runs(words) or (words[0] in _DEFERRED and not is_awaited):
            return (DEAD,)
        if self._is_unused_function(words):
            return (DEAD,)
        if _is_unheard(words) or not _SWALLOWERS.isdisjoint(words[:8]):
            return (SWALLOWED,)
        is_floating = words[0] not in _KEEPS_PROMISE and find(words, ("then",))
        if is_floating and not is_awaited and find(words, ("=",)) is None:
            return (SWALLOWED,) if self.language.name == "javascript" else ()
        at = find(words, ("&&", "and", "||", "or"))
        is_short_circuit = at and words[at + 1 : at + 2] in (("expect",), ("assert",))
        return (CONDITION,) if is_short_circuit else ()

    def _guards_inside(
        self, statement: Statement, handlers: list[Statement], own: list[Assertion]
    ) -> Words:
        if statement.words[0] in BRANCHES:
            condition = _condition(statement)
            is_asserted = condition[:2] == ("assert", ".")  # testify's give a result.
            if (condition == (TRUE,) or is_asserted) and statement.words[0] == "if":
                return ()
            return (DEAD,) if _is_never(condition) else (CONDITION,)
        if any(found.relation == RAISES for found in own):
            is_warning = re.search("(?i)warn|deprecat", " ".join(statement.words[:6]))
            return () if is_warning or self._fails(statement.inner) else (RAISING,)
        return (SWALLOWED,) if any(map(self._swallows, handlers)) else ()

    def _swallows(self, handler: Statement) -> bool:
        caught = _exception_types(handler.words[1:])
        if handler.words[0] == "else":
            return False
        if caught and _NOT_FAILURES.issuperset(caught):
            return False
        for statement in handler.walk():
            words = statement.words
            if words[0] in ("throw", "raise") or is_failure(words, self.language):
                return False
            if _passes_on_error(words):
                return False
        return True

    def _guards_after(self, statement: Statement) -> Words:
        if is_exit(statement.words):
            return (DEAD,)
        if statement.words[:3] == ("#", "[", "cfg"):
            return (CONDITION,)
        if _leaves_midway(statement):
            return (CONDITION,)
        leaves = any(is_exit(one.words) for one in statement.inner)
        if statement.words[0] not in BRANCHES or not leaves:
            return ()
        reports = any(_passes_on_error(one.words) for one in statement.inner)
        checks = spotting.in_words(statement.words, self.language)
        if reports or self._fails(statement.inner) or any(checks):
            return ()
        return (DEAD,) if _condition(statement) == (TRUE,) else (CONDITION,)

    def _is_unused_function(self, words: Words) -> bool:
        """A function inside the test, which nothing there calls."""
        if words[0] in ("def", "function", "fn") and len(words) > 1:
            name = words[1]
        else:
            at = find(words[:5], ("=", ":="))
            if not at or words[-2:] != ("{", "}"):
                return False
            if find(words[at:], ("=>", "->", "func", "function", "||")) is None:
                return False
            name = words[at - 1]
            if at > 1 and words[at - 2] == ".":
                return False
        if "@" in self.mentions:  # A decorator may register it.
            return False
        return name == "_" or self.mentions[name] == 1


def _exception_types(words: Words) -> Words:
    return tuple(
        word for word in values(words) if is_name(word) and not is_literal(word)
    )


def _otherwise(handlers: list[Statement]) -> list[Statement]:
    return handlers[-1].inner if handlers[-1].words[0] == "else" else []


def _handlers(block: Sequence[Statement], index: int) -> list[Statement]:
    """Those that follow a `try`, and its `else`."""
    if block[index].words[0] not in ("try", "begin", "do"):
        return []
    found = []
    for following in range(index + 1, len(block)):
        if block[following].words[0] not in (*_HANDLERS, "else"):
            break
        found.append(block[following])
    return found


def assertions_in(
    block: Sequence[Statement], language: Language, helpers: Collection[str]
) -> list[Assertion]:
    """`helpers` names the functions of the file that hold assertions."""
    return list(_Walk(block, language, helpers).block(block, ()))
