"""What a call of an assertion function, or a chain of matchers, claims."""

from collections.abc import Iterator

from gates.change.kind_names import words as word_set
from gates.change.weakened_tests import assertion_names as known
from gates.change.weakened_tests.assertion_names import (
    ALIKE,
    EQUAL,
    MATCHER,
    NEAR,
    OTHER,
    RAISES,
    SNAPSHOT,
    TYPE,
)
from gates.change.weakened_tests.assertions import (
    Assertion,
    comparison,
    from_condition,
    joined,
    lookup_key,
    of_size,
)
from gates.change.weakened_tests.calls import Call, read_calls
from gates.change.weakened_tests.languages import Language
from gates.change.weakened_tests.words import (
    Words,
    find,
    is_literal,
    is_name,
    is_string,
    name_parts,
    unwrap,
    values,
)

_TOLERANCES = ("delta", "places", "accuracy", "rel", "abs", "rtol", "atol", "epsilon")
_NAME_THE_SUBJECT = word_set("consistently eventually expect should soft that verify")


def is_function(argument: Words) -> bool:
    marks = ("=>", "->", "lambda", "function", "func", "||")
    return find(argument, marks) is not None or argument[-2:] == ("{", "}")


def _raises(call: Call, subject: Words) -> Assertion:
    """Its value is the type and the message, without the call that is to fail."""
    wanted = [call.types] if call.types else []
    for argument in call.arguments or ():
        is_pattern = argument[:2] == ("match", "=")
        if is_function(argument) or not (values(argument) or is_pattern):
            if wanted and not call.types:
                break
        else:
            wanted.append(argument)
    return Assertion(RAISES, subject, joined(wanted), name=call.name)


def _equality(relation: str, name: str, language: Language) -> str:
    """Only where a language has a stricter equality is its plain one looser."""
    key, _ = lookup_key(name)
    if language.name == "php" and key == "equals":
        return ALIKE
    return ALIKE if language.name == "javascript" and name == "toEqual" else relation


def _from_matcher(
    call: Call, subject: Words, language: Language, negated: bool
) -> Iterator[Assertion]:
    """One link of `expect(subject).a(b).c(d)`."""
    key, is_negative = lookup_key(call.name)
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
        found = of_size(subject, joined(arguments))
    elif key in known.CALL_COUNTS:
        found = of_size(subject, (known.CALL_COUNTS[key],))
    elif known.RELATIONS.get(key) == RAISES:
        found = _raises(call, subject)
    elif key in known.RELATIONS:
        relation = _equality(known.RELATIONS[key], call.name, language)
        expected = joined([call.types, *arguments] if call.types else arguments)
        found = Assertion(relation, subject, expected, name=call.name)
    else:
        meanings = (one for part, one in known.BY_FRAGMENT.items() if part in key)
        found = Assertion(next(meanings, MATCHER), subject, joined(arguments), name=key)
    yield found.opposite() if negated else found


def _from_nested(
    call: Call, subject: Words, language: Language, negated: bool
) -> Iterator[Assertion]:
    """`.to eq(1)`, `is(not(empty()))` and `.to be > 1`, or a plain `.toBe(1)`."""
    argument = (call.arguments or [()])[0]
    inner = read_calls(argument, 0, language) if is_name(argument[0]) else []
    takes_matcher = call.name.lower() in ("to", "not_to", "to_not", "notto", "tonot")
    should_takes_matcher = language.bare_calls or language.name == "go"
    if should_takes_matcher and call.name.lower().startswith("should"):
        takes_matcher = True
    elif inner and call.name in ("is", "not", "that", "should"):
        key, _ = lookup_key(inner[-1].name)
        is_known = not key or key in known.RELATIONS or key in known.FIXED
        is_call = inner[-1].arguments is not None or inner[0].name == "Is"
        takes_matcher = is_call and is_known
    if inner and takes_matcher and not is_literal(argument[0]):
        yield from from_matchers(inner, subject, language, negated)
        return
    if argument[0] in (*known.BOUNDS, "=="):
        found = Assertion(argument[0].replace("==", EQUAL), subject, argument[1:])
    elif call.name in ("a", "an", "be_a", "be_an"):
        found = Assertion(TYPE, subject, argument)
    else:
        found = Assertion(EQUAL, subject, argument)
    yield found.opposite() if negated else found


def from_matchers(
    calls: list[Call], subject: Words, language: Language, negated: bool = False
) -> Iterator[Assertion]:
    for call in calls:
        key, is_negative = lookup_key(call.name)
        if key == "message" and not call.arguments:
            continue
        if key in known.IGNORED or call.name == "of":  # `be_within(1).of(2)`
            continue
        if key == "rejects" and lookup_key(calls[-1].name)[0].startswith("throw"):
            continue
        is_bare = call.arguments is None or not (key or call.arguments)
        if is_bare and call is not calls[-1] and key not in ("rejects",):
            negated = negated != is_negative
        elif key or call.arguments:
            is_uncalled = call.arguments is None and name_parts(call.name)[0] == "to"
            if not is_uncalled:
                yield from _from_matcher(call, subject, language, negated)


def without_context(arguments: list[Words], language: Language) -> list[Words]:
    """Drops Go's `t`."""
    if language.name == "go" and arguments:
        first = arguments[0]
        if first in (("t",), ("b",), ("tb",)) or "T" in first[-3:]:
            return arguments[1:]
    return arguments


def _is_message(argument: Words) -> bool:
    return is_string(argument[0])


def _is_one_operand(arguments: list[Words]) -> bool:
    """Beside a message, if there is one."""
    return len(arguments) == 1 or any(map(_is_message, arguments[:2]))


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
        found = comparison(NEAR, first, second)
        margin = [argument for argument in rest if not _is_message(argument)]
        if "Almost" in call.name and margin and len(margin[0]) == 1:  # unittest's
            margin[0] = ("places", "=", *margin[0])
        return found._replace(expected=joined([found.expected, *margin]))
    if language.name == "javascript" and call.name in ("equal", "deepEqual"):
        relation = ALIKE
    expected_first = language.name in ("java", "kotlin", "csharp", "php", "ruby", "go")
    if relation in (EQUAL, ALIKE) and expected_first:
        return comparison(relation, second, first)
    if key in known.NEEDLE_FIRST and (expected_first or key == "in"):
        return comparison(relation, second, first)
    return comparison(relation, first, second)


def from_function(call: Call, language: Language, negated: bool) -> list[Assertion]:
    """`assertEquals(a, b)`, `assert.ok(a)`, `check_total(a, 3)`."""
    key, is_negative = lookup_key(call.name)
    negated = negated != is_negative
    arguments = without_context(call.arguments or [], language)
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
    elif key in known.FIXED and _is_one_operand(arguments):
        fixed, is_opposite, value = known.FIXED[key]
        subject = next((a for a in arguments if not _is_message(a)), arguments[0])
        found = Assertion(fixed, subject, value, is_opposite)
        if key == "error":  # `NoError(step())`. tap's `t.error` means the same.
            is_negated = language.name != "javascript"
            found = found._replace(negated=is_negated, name=key)
    elif relation == RAISES:
        is_of_value = language.name == "go" and "error" in key and bool(arguments)
        if language.name == "javascript":  # What is to fail comes first.
            call = call._replace(arguments=arguments[1:])
        elif call.name == "assertRaises":  # The rest is a function and its arguments.
            call = call._replace(arguments=arguments[:1])
        found = _raises(call, arguments[0] if is_of_value else ())
    elif relation == known.FAIL:
        found = Assertion(known.FAIL)
    elif key in known.SIZES and len(arguments) > 1:
        found = comparison(EQUAL, arguments[0], arguments[1])
        found = of_size(found.subject, found.expected)
    elif key in known.CALL_COUNTS and arguments:
        found = of_size(arguments[0], (known.CALL_COUNTS[key],))
    elif relation and len(arguments) > 1:
        found = _from_two_operands(call, key, arguments, language)
    else:
        found = from_helper(call, arguments)
    return [found.opposite() if negated else found]


def from_helper(call: Call, arguments: list[Words]) -> Assertion:
    """The first of several arguments is taken for the input."""
    if len(arguments) < 2:
        return Assertion(OTHER, (), joined(arguments), name=call.name)
    return Assertion(OTHER, arguments[0], joined(arguments[1:]), name=call.name)


def from_calls(calls: list[Call], language: Language) -> list[Assertion]:
    negated = False
    for index, call in enumerate(calls):
        key, is_negative = lookup_key(call.name)
        rest = calls[index + 1 :]
        is_lead = key in (*known.IGNORED, "withmessage") or not (key or call.arguments)
        if call.arguments is None or (rest and is_lead):
            negated = negated != is_negative
            continue
        arguments = call.arguments
        names_subject = name_parts(call.name)[-1] in _NAME_THE_SUBJECT
        if key or not names_subject or not arguments:
            found = from_function(call, language, negated)
            if found and found[0].relation == RAISES:
                found += from_matchers(rest, (), language)
            return found
        if call.name == "verify" and rest:  # Mockito
            wanted = [*arguments[1:], *(rest[0].arguments or ())]
            subject = (*arguments[0], ".", rest[0].name)
            return [Assertion(OTHER, subject, joined(wanted), name="verify")]
        if rest:
            return list(from_matchers(rest, unwrap(arguments[0]), language))
        if len(arguments) > 1:  # `assertThat(a, is(b))`
            matcher = Call("that", arguments[-1:])
            return list(_from_nested(matcher, arguments[-2], language, False))
        needs_matcher = language.name in ("javascript", "ruby") or "That" in call.name
        if not needs_matcher:
            return from_condition(arguments[0], language)
        return []
    return []
