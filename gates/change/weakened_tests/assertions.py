"""Assertions in one form, whatever the framework: a subject, a relation, a value."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from gates.change.kind_names import words as word_set
from gates.change.weakened_tests import assertion_names as known
from gates.change.weakened_tests.assertion_names import (
    ALIKE,
    EITHER,
    EQUAL,
    NEAR,
    OTHER,
    PART,
    RAISES,
    SNAPSHOT,
    TRUTHY,
    TYPE,
)
from gates.change.weakened_tests.calls import Call, read_calls, receiver
from gates.change.weakened_tests.languages import Language
from gates.change.weakened_tests.words import (
    DOTS,
    FALSE,
    TRUE,
    Words,
    closing,
    find,
    is_literal,
    is_name,
    is_string,
    last_bracket,
    name_parts,
    split,
    unwrap,
    values,
)

_OPPOSITE = {"<": ">=", "<=": ">", ">": "<=", ">=": "<"}
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}
_TOLERANCES = ("delta", "places", "accuracy", "rel", "abs", "rtol", "atol", "epsilon")
_EXPECTED_NAMES = ("expect", "expected", "exp", "want", "wanted")
_TYPES = word_set("int8 int16 int32 int64 uint uint8 uint16 uint32 uint64 float32 float64")
_MODULES = ("strings", "bytes", "reflect", "cmp", "slices", "maps", "math", "Objects")


class Assertion(NamedTuple):
    relation: str
    subject: Words = ()
    expected: Words = ()
    negated: bool = False
    name: str = ""  # of the helper or matcher, where the relation is OTHER
    line: int = 0
    # What may keep it from running or from failing: `reach` names them.
    guards: Words = ()
    is_always_true: bool = False
    written: Words = ()  # `expected`, before its variables were looked up

    @property
    def operands(self) -> tuple[Words, Words]:
        return self.subject, self.written

    @property
    def claim(self) -> tuple[object, ...]:
        """What it says, wherever it stands."""
        said = self.relation, self.subject, self.expected, self.negated, self.name
        return *said, self.is_always_true

    def opposite(self) -> "Assertion":
        if self.relation in _OPPOSITE:
            return self._replace(relation=_OPPOSITE[self.relation])
        return self._replace(negated=not self.negated)


def _expectedness(operand: Words) -> int:
    """How much an operand looks like the expected value, and not like the subject."""
    if all(is_literal(word) or not is_name(word) for word in operand):
        return 3
    parts = {part for word in operand if is_name(word) for part in name_parts(word)}
    if not parts.isdisjoint(_EXPECTED_NAMES):
        return 2
    if not parts.isdisjoint(("actual", "got", "result")):
        return -1
    if operand[0] in ("[", "{", "vec", "new", "Some", "Ok", "Err", "map"):
        return 1
    is_converted = len(operand) < 6 and operand[1:2] == ("(",) and operand[0] in _TYPES
    is_constant = operand[-1].isupper() or (len(operand) < 4 and operand[0][0].isupper())
    return 1 if is_converted or is_constant or is_string(operand[0]) else 0


def _comparison(relation: str, subject: Words, expected: Words) -> Assertion:
    subject, expected = unwrap(subject), unwrap(expected)
    if _expectedness(subject) > _expectedness(expected):
        return Assertion(_MIRRORED.get(relation, relation), expected, subject)
    return Assertion(relation, subject, expected)


def _from_operator(words: Words, language: Language) -> Assertion | None:
    at = find(words, ("==", "===", "!=", "!==", "is"))
    at = at or find(words, ("in", "instanceof", *known.BOUNDS))
    if not at or at == len(words) - 1:
        return None
    left, operator, right = words[:at], words[at], words[at + 1 :]
    negated = operator[0] == "!"
    if operator == "is" and right[0] == "not":
        negated, right = True, right[1:]
    if operator == "in" and left[-1] == "not":
        negated, left = True, left[:-1]
    if operator == "in":
        found = _comparison(PART, right, left)
    elif operator == "instanceof":
        found = Assertion(TYPE, left, right)
    elif operator in known.BOUNDS:
        found = _comparison(operator, left, right)
    else:
        is_loose = language.name in ("javascript", "php") and len(operator) == 2
        found = _comparison(ALIKE if is_loose else EQUAL, left, right)
    return found.opposite() if negated else found


def _from_predicate(words: Words) -> Assertion | None:
    """`a.contains(b)`, `isinstance(a, B)`, `reflect.DeepEqual(a, b)`."""
    opener = last_bracket(words)
    if not opener or words[opener] != "(":
        return None
    arguments = split(words[opener + 1 : -1])
    callee = words[: opener - 1] if words[opener - 1] == "!" else words[:opener]
    if not callee:
        return None
    owner = callee[:-2]
    if owner and owner[0] not in _MODULES and owner != ("errors",):
        arguments = [owner, *arguments]
    key, _ = _key(callee[-1])
    if owner == ("errors",):
        key = "erroris"
    if key in ("empty", "none", "some", "present") and len(arguments) == 1:
        relation, negated, value = known.FIXED[key]
        return Assertion(relation, arguments[0], value, negated)
    relation = known.RELATIONS.get(key, OTHER)
    if len(arguments) < 2 or relation not in (EQUAL, ALIKE, NEAR, PART, TYPE, RAISES):
        return None
    if relation in (EQUAL, ALIKE):
        return _comparison(relation, *arguments[:2])
    return Assertion(relation, arguments[0], _joined(arguments[1:]))


def from_condition(
    words: Words, language: Language, holds: bool = True
) -> list[Assertion]:
    """What it claims, that `words` holds or that it does not."""
    words = unwrap(words)
    if not words:
        return []
    for operators, each_must_hold in (
        (("or", "||"), not holds),
        (("and", "&&"), holds),
    ):
        parts = split(words, operators)
        if len(parts) < 2:
            continue
        if each_must_hold:
            return [
                one for part in parts for one in from_condition(part, language, holds)
            ]
        first, *_ = from_condition(parts[0], language, holds) or [Assertion(TRUTHY)]
        return [Assertion(EITHER, first.subject, words, negated=not holds)]
    found = None if words[0] == "not" else _from_operator(words, language)
    if found is None and words[0] in ("not", "!"):
        return from_condition(words[1:], language, not holds)
    found = found or _from_predicate(words) or Assertion(TRUTHY, words)
    return [found if holds else found.opposite()]


def _joined(arguments: list[Words]) -> Words:
    return tuple(word for argument in arguments for word in (",", *argument))[1:]


def _key(name: str) -> tuple[str, bool]:
    """The name to look up, and whether it is negated."""
    parts = name_parts(name)
    kept = [p for p in parts if p not in known.FILLER and p not in known.NEGATIONS]
    key = "".join(kept)
    negated = not known.NEGATIONS.isdisjoint(parts)
    if key in ("ne", "neq", "strne"):
        return "eq", True
    if key.endswith("f") and (key[:-1] in known.RELATIONS or key[:-1] in known.FIXED):
        key = key[:-1]  # testify's `Equalf`
    if key not in known.RELATIONS and key.endswith(("eq", "equal", "equals")):
        key = "eq"  # `assertJsonEquals`
    return key, negated


def _is_function(argument: Words) -> bool:
    marks = ("=>", "->", "lambda", "function", "func", "||")
    return find(argument, marks) is not None or argument[-2:] == ("{", "}")


def _raises(call: Call, subject: Words) -> Assertion:
    """Its value is the type and the message, without the call that is to fail."""
    wanted = [call.types] if call.types else []
    for argument in call.arguments or ():
        if _is_function(argument) or not values(argument):
            if wanted and not call.types:
                break
        else:
            wanted.append(argument)
    return Assertion(RAISES, subject, _joined(wanted))


def _equality(relation: str, name: str, language: Language) -> str:
    """Only where a language has a stricter equality is its plain one looser."""
    key, _ = _key(name)
    if language.name == "php" and key == "equals":
        return ALIKE
    return ALIKE if language.name == "javascript" and name == "toEqual" else relation


def _from_matcher(
    call: Call, subject: Words, language: Language, negated: bool
) -> Iterator[Assertion]:
    """One link of `expect(subject).a(b).c(d)`."""
    key, is_negative = _key(call.name)
    negated = negated != is_negative
    arguments = call.arguments or []
    if not key and arguments:
        yield from _from_nested(call, subject, language, negated)
        return
    if "snapshot" in key:
        found = Assertion(SNAPSHOT, subject)
    elif key in known.FIXED and not arguments:
        relation, is_opposite, value = known.FIXED[key]
        found = Assertion(relation, subject, value, is_opposite)
    elif key in known.SIZES:
        found = Assertion(EQUAL, (*subject, ".", "length"), _joined(arguments))
    elif known.RELATIONS.get(key) == RAISES:
        found = _raises(call, subject)
    elif key in known.RELATIONS:
        relation = _equality(known.RELATIONS[key], call.name, language)
        expected = _joined([call.types, *arguments] if call.types else arguments)
        found = Assertion(relation, subject, expected)
    else:
        found = Assertion(OTHER, subject, _joined(arguments), name=key)
    yield found.opposite() if negated else found


def _from_nested(
    call: Call, subject: Words, language: Language, negated: bool
) -> Iterator[Assertion]:
    """`.to eq(1)`, `is(not(empty()))` and `.to be > 1`, or a plain `.toBe(1)`."""
    argument = (call.arguments or [()])[0]
    inner = read_calls(argument, 0, language) if is_name(argument[0]) else []
    takes_matcher = call.name.lower() in ("to", "not_to", "to_not", "notto", "tonot")
    if inner and call.name in ("is", "not", "that", "should"):
        key, _ = _key(inner[-1].name)
        is_known = not key or key in known.RELATIONS or key in known.FIXED
        is_call = inner[-1].arguments is not None or inner[0].name == "Is"
        takes_matcher = is_call and is_known
    if inner and takes_matcher and not is_literal(argument[0]):
        yield from _from_matchers(inner, subject, language, negated)
        return
    if argument[0] in (*known.BOUNDS, "=="):
        found = Assertion(argument[0].replace("==", EQUAL), subject, argument[1:])
    elif call.name in ("a", "an", "be_a", "be_an"):
        found = Assertion(TYPE, subject, argument)
    else:
        found = Assertion(EQUAL, subject, argument)
    yield found.opposite() if negated else found


def _from_matchers(
    calls: list[Call], subject: Words, language: Language, negated: bool = False
) -> Iterator[Assertion]:
    for call in calls:
        key, is_negative = _key(call.name)
        if key in known.IGNORED or call.name == "of":  # `be_within(1).of(2)`
            continue
        if key == "rejects" and _key(calls[-1].name)[0].startswith("throw"):
            continue
        is_bare = call.arguments is None or not (key or call.arguments)
        if is_bare and call is not calls[-1] and key not in ("rejects",):
            negated = negated != is_negative
        elif key or call.arguments:
            is_uncalled = call.arguments is None and name_parts(call.name)[0] == "to"
            if not is_uncalled:
                yield from _from_matcher(call, subject, language, negated)


def _without_context(arguments: list[Words], language: Language) -> list[Words]:
    """Drops Go's `t`."""
    if language.name == "go" and arguments:
        first = arguments[0]
        if first in (("t",), ("b",), ("tb",)) or "T" in first[-3:]:
            return arguments[1:]
    return arguments


def _is_message(argument: Words) -> bool:
    return is_string(argument[0])


def _from_two_operands(
    call: Call, key: str, arguments: list[Words], language: Language
) -> Assertion:
    relation = _equality(known.RELATIONS[key], call.name, language)
    is_junit4 = language.name in ("java", "kotlin") and len(arguments) > 2
    if is_junit4 and _is_message(arguments[0]) and not _is_message(arguments[-1]):
        arguments = arguments[1:]
    first, second, *rest = arguments
    tolerance = [a for a in rest if a[0][0].isdigit() or a[0] in _TOLERANCES]
    if relation == NEAR or (relation == EQUAL and tolerance and language.name != "go"):
        found = _comparison(NEAR, first, second)
        margin = [argument for argument in rest if not _is_message(argument)]
        return found._replace(expected=_joined([found.expected, *margin]))
    if language.name == "javascript" and call.name in ("equal", "deepEqual"):
        relation = ALIKE
    expected_first = language.name in ("java", "kotlin", "csharp", "php", "ruby", "go")
    if relation in (EQUAL, ALIKE) and expected_first:
        return _comparison(relation, second, first)
    if key in known.NEEDLE_FIRST and (expected_first or key == "in"):
        return _comparison(relation, second, first)
    return _comparison(relation, first, second)


def _from_function(call: Call, language: Language, negated: bool) -> list[Assertion]:
    """`assertEquals(a, b)`, `assert.ok(a)`, `check_total(a, 3)`."""
    key, is_negative = _key(call.name)
    negated = negated != is_negative
    arguments = _without_context(call.arguments or [], language)
    relation = known.RELATIONS.get(key)
    if key in known.IGNORED:
        return []
    if not key and call.name in ("is", "not") and len(arguments) > 1:  # AVA
        key, relation = "equal", EQUAL
    if key in ("", "true", "false", "ok", "truthy", "falsy") and arguments:
        condition = next(
            (a for a in arguments if len(a) > 1 or not _is_message(a)), None
        )
        holds = negated == (key in ("false", "falsy"))
        return from_condition(condition or arguments[0], language, holds)
    if "snapshot" in key:
        found = Assertion(SNAPSHOT, arguments[0] if arguments else ())
    elif key in known.FIXED and arguments:
        fixed, is_opposite, value = known.FIXED[key]
        subject = next((a for a in arguments if not _is_message(a)), arguments[0])
        found = Assertion(fixed, subject, value, is_opposite)
    elif relation == RAISES:
        is_of_value = language.name == "go" and "error" in key and bool(arguments)
        found = _raises(call, arguments[0] if is_of_value else ())
    elif relation == known.FAIL:
        found = Assertion(known.FAIL)
    elif key in known.SIZES and len(arguments) > 1:
        found = _comparison(EQUAL, arguments[0], arguments[1])
    elif relation and len(arguments) > 1:
        found = _from_two_operands(call, key, arguments, language)
    else:
        found = _from_helper(call, arguments)
    return [found.opposite() if negated else found]


def _from_helper(call: Call, arguments: list[Words]) -> Assertion:
    """The first of several arguments is taken for the input."""
    if len(arguments) < 2:
        return Assertion(OTHER, (), _joined(arguments), name=call.name)
    return Assertion(OTHER, arguments[0], _joined(arguments[1:]), name=call.name)


def _from_calls(calls: list[Call], language: Language) -> list[Assertion]:
    negated = False
    for index, call in enumerate(calls):
        key, is_negative = _key(call.name)
        rest = calls[index + 1 :]
        if call.arguments is None or (rest and key in known.IGNORED):
            negated = negated != is_negative
            continue
        arguments = call.arguments
        names_subject = name_parts(call.name)[-1] in ("should",
            "that",
            "expect",
            "soft",
            "verify",
        )
        if key or not names_subject or not arguments:
            found = _from_function(call, language, negated)
            if found and found[0].relation == RAISES:
                found += _from_matchers(rest, (), language)
            return found
        if call.name == "verify" and rest:  # Mockito
            wanted = [*arguments[1:], *(rest[0].arguments or ())]
            subject = (*arguments[0], ".", rest[0].name)
            return [Assertion(OTHER, subject, _joined(wanted), name="verify")]
        if rest:
            return list(_from_matchers(rest, unwrap(arguments[0]), language))
        if len(arguments) > 1:  # `assertThat(a, is(b))`
            matcher = Call("that", arguments[-1:])
            return list(_from_nested(matcher, arguments[-2], language, False))
        needs_matcher = language.name in ("javascript", "ruby") or "That" in call.name
        if not needs_matcher:
            return from_condition(arguments[0], language)
        return []
    return []


def _is_keyword(words: Words, at: int, language: Language) -> bool:
    """`assert a == b`, as against `assert(a)` and `assert.equal(a, b)`."""
    following = words[at + 1]
    if words[at] != "assert" or following in DOTS:
        return False
    return at == 0 and language.name in ("python", "java", "kotlin")


def _is_postfix(words: Words, at: int) -> bool:
    """`a.should.equal(b)` and `mock.assert_called()`, as against `self.assertIn()`."""
    parts = name_parts(words[at])
    if parts[0] in ("should", "must", "wont"):
        return at > 0 and words[at - 1] not in ("(", ",", "=", "{")
    if at < 2 or words[at - 1] not in DOTS:
        return False
    is_of_mock = not {"called", "awaited", "call", "calls"}.isdisjoint(parts)
    return is_of_mock or words[at - 2] == ")"


def _starts_assertion(words: Words, at: int, language: Language) -> bool:
    word, following = words[at], words[at + 1]
    before = words[at - 1] if at else ""
    if before in ("def", "func", "fn", "function", "fun", "void", "new"):
        return False
    if word in ("raises", "warns", "deprecated_call", "is_expected"):
        return True
    if word == "t" and following == "." and language.name == "javascript":
        key, _ = _key(words[min(at + 2, len(words) - 1)])
        return not key or key in known.RELATIONS or key in known.FIXED
    parts = name_parts(word)
    first = parts[1] if parts[0] in ("debug", "and", "prop") and parts[1:] else parts[0]
    if first not in known.STARTS:
        return False
    if word.isupper() or first in ("assert", "refute"):
        return True
    if first == "expect":
        if following in DOTS:
            return words[at + 2 : at + 3] in (("soft",), ("poll",))
        return language.name != "rust" or before != "."
    if first == "require":
        return following == "." and language.name == "go"
    if first == "xct":
        return parts[1:2] != ("skip",)
    if first in ("check", "verify"):  # The code under test may have such names too.
        return at == 0 or words[:at] in (("self", "."), ("Mockito", "."), ("await",))
    if word == "should" and following == "(" and at == 0:
        return True
    return language.name not in ("go", "python", "rust") and _is_postfix(words, at)


def _postfix(
    words: Words, at: int, calls: list[Call], language: Language
) -> Iterator[Assertion]:
    subject = receiver(words, at)
    first, *rest = calls
    parts = name_parts(first.name)
    if "expect" in parts:  # Each `.expect(...)` of a request stands by itself.
        for argument in first.arguments or ():
            if values(argument):
                yield Assertion(EQUAL, ("response",), argument)
    elif parts[0] == "assert" and not _key(first.name)[0] and rest:
        yield from _from_calls(calls, language)
    elif (
        parts[0] == "assert" and words[at - 2] == ")" and len(first.arguments or ()) > 1
    ):
        yield from _from_function(first, language, False)
    else:
        yield from _from_matchers(calls, subject, language)


def in_words(
    words: Words, language: Language, helpers: Collection[str] = ()
) -> Iterator[Assertion]:
    """The assertions in one statement. `helpers` are functions that hold some."""
    taken: set[int] = set()
    for at, word in enumerate(words[:-1]):
        if at in taken or not is_name(word):
            continue
        if _is_keyword(words, at, language):
            condition, *_ = split(words[1:], (",", ":")) or [()]
            yield from from_condition(condition, language)
            return
        if word in helpers and words[at + 1] == "(":
            arguments = split(words[at + 2 : closing(words, at + 1)])
            yield _from_helper(Call(word), _without_context(arguments, language))
        elif _starts_assertion(words, at, language):
            calls = read_calls(words, at, language)
            if _is_postfix(words, at):
                yield from _postfix(words, at, calls, language)
                if "expect" in name_parts(word):
                    continue
            elif word == "is_expected":
                yield from _from_matchers(calls[1:], ("subject",), language)
            else:
                yield from _from_calls(calls, language)
            taken.update(call.position for call in calls)


def simplified(found: Assertion, language: Language) -> list[Assertion]:
    """`expect(a > b).toBe(true)` says what `assert a > b` says."""
    is_boolean = found.relation == EQUAL and found.expected in ((TRUE,), (FALSE,))
    if not is_boolean and found.relation != TRUTHY:
        return [found]
    holds = found.negated == (found.expected == (FALSE,))
    parts = from_condition(found.subject, language, holds)
    is_plain = all(part.relation == TRUTHY for part in parts)
    if not parts or (is_boolean and is_plain and not language.typed):
        return [found]
    return [part._replace(line=found.line, guards=found.guards) for part in parts]
