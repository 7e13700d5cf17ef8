"""Assertions in one form, whatever the framework: a subject, a relation, a value."""

from typing import NamedTuple

from gates.change.kind_names import words as word_set
from gates.change.weakened_tests import assertion_names as known
from gates.change.weakened_tests.assertion_names import (
    ALIKE,
    EITHER,
    EQUAL,
    MATCHER,
    NEAR,
    OTHER,
    PART,
    RAISES,
    TRUTHY,
    TYPE,
)
from gates.change.weakened_tests.languages import Language
from gates.change.weakened_tests.words import (
    FALSE,
    NULL,
    TRUE,
    Words,
    find,
    is_literal,
    is_name,
    is_string,
    last_bracket,
    name_parts,
    outermost,
    split,
    unwrap,
    values,
)

_OPPOSITE = {"<": ">=", "<=": ">", ">": "<=", ">=": "<"}
_BOOLEANS = ((TRUE,), (FALSE,))
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}
EXPECTED_NAMES = ("expect", "expected", "exp", "want", "wanted")
_TYPES = word_set(
    "int8 int16 int32 int64 uint uint8 uint16 uint32 uint64 float32 float64"
)
_MODULES = (
    "strings",
    "bytes",
    "reflect",
    "cmp",
    "slices",
    "maps",
    "math",
    "re",
    "Objects",
)


class Assertion(NamedTuple):
    relation: str
    subject: Words = ()
    expected: Words = ()
    negated: bool = False
    name: str = ""  # of the helper or matcher, where the relation does not say it all
    line: int = 0
    # What may keep it from running or from failing: `reach` names them.
    guards: Words = ()
    is_always_true: bool = False
    written: Words = ()  # `expected`, before its variables were looked up

    @property
    def operands(self) -> tuple[Words, Words]:
        return self.subject, self.written

    @property
    def own_name(self) -> str:
        """Only where the relation says nothing."""
        return self.name if self.relation in (OTHER, MATCHER) else ""

    @property
    def claim(self) -> tuple[object, ...]:
        """What it says, wherever it stands."""
        said = self.relation, self.subject, self.expected, self.negated, self.own_name
        return *said, self.is_always_true

    @property
    def only_passes_on_error(self) -> bool:
        """`err == nil` after a step, which other languages leave to an exception."""
        is_null = self.expected == (NULL,) and not self.negated
        is_error = any(word.lower().endswith(("err", "error")) for word in self.subject)
        return is_null and (is_error or self.name == "error")

    def opposite(self) -> "Assertion":
        if self.relation in _OPPOSITE:
            return self._replace(relation=_OPPOSITE[self.relation])
        return self._replace(negated=not self.negated)


def _expectedness(operand: Words) -> int:
    """How much an operand looks like the expected value, and not like the subject."""
    if all(is_literal(word) or not is_name(word) for word in operand):
        return 3
    parts = {part for word in operand if is_name(word) for part in name_parts(word)}
    if not parts.isdisjoint(EXPECTED_NAMES):
        return 2
    if not parts.isdisjoint(("actual", "got", "result")):
        return -1
    if operand[0] in ("[", "{", "vec", "new", "Some", "Ok", "Err", "map"):
        return 1 if find(operand[2:], (".",)) is None else 0
    is_converted = len(operand) < 6 and operand[1:2] == ("(",) and operand[0] in _TYPES
    is_member = len(operand) < 4 and operand[0][0].isupper()
    is_constant = is_member or operand[-1].isupper()
    return 1 if is_converted or is_constant or is_string(operand[0]) else 0


def comparison(relation: str, subject: Words, expected: Words) -> Assertion:
    subject, expected = unwrap(subject), unwrap(expected)
    if _expectedness(subject) > _expectedness(expected):
        return Assertion(_MIRRORED.get(relation, relation), expected, subject)
    return Assertion(relation, subject, expected)


def of_size(subject: Words, size: Words) -> Assertion:
    return Assertion(EQUAL, (*subject, ".", "length"), size)


def measured(subject: Words) -> Words:
    """The `a` of `len(a)`, `a.length` or `a.size()`. Empty if it is no size."""
    if last_bracket(subject) == 1 and subject[0] in known.SIZES:
        return subject[2:-1]
    if subject[-2:] == ("(", ")"):
        subject = subject[:-2]
    is_member = len(subject) > 2 and subject[-2] == "."
    is_size = is_member and "".join(name_parts(subject[-1])) in known.SIZES
    return subject[:-2] if is_size else ()


def _from_member(owner: Words, name: str) -> Assertion | None:
    """`mock.called`, `spy.calledOnce`."""
    if name == "called":
        return Assertion(known.CALLED, owner)
    count = known.CALL_COUNTS.get(name.lower())
    return of_size(owner, (count,)) if count else None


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
    is_diff = right == ('"',) and "Diff" in left[:3]  # Go's `cmp.Diff(a, b) == ""`
    if is_diff:
        found = _from_predicate(left) or Assertion(EQUAL, left, right)
    elif operator == "in":
        found = comparison(PART, right, left)
    elif operator == "instanceof":
        found = Assertion(TYPE, left, right)
    elif operator in known.BOUNDS:
        found = comparison(operator, left, right)
        if not {"abs", "Abs"}.isdisjoint(left):  # The expected value is in there too.
            found = found._replace(expected=(*values(left), ",", *found.expected))
    else:
        is_loose = language.name in ("javascript", "php") and len(operator) == 2
        found = comparison(ALIKE if is_loose else EQUAL, left, right)
    return found.opposite() if negated else found


def _from_predicate(words: Words) -> Assertion | None:
    """`a.contains(b)`, `isinstance(a, B)`, `reflect.DeepEqual(a, b)`."""
    if words[-3:] == (".", NULL, "?"):  # Ruby's `a.nil?`
        return Assertion(EQUAL, words[:-3], (NULL,))
    if words[-2:-1] == (".",):
        return _from_member(words[:-2], words[-1])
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
    key, _ = lookup_key(callee[-1])
    if owner == ("errors",):
        key = "erroris"
    if key == "test":  # of a regular expression
        key = "match"
    if key in ("empty", "none", "some", "present") and len(arguments) == 1:
        relation, negated, value = known.FIXED[key]
        return Assertion(relation, arguments[0], value, negated)
    relation = known.RELATIONS.get(key, OTHER)
    if len(arguments) < 2 or relation not in (EQUAL, ALIKE, NEAR, PART, TYPE, RAISES):
        return None
    found = Assertion(relation, arguments[0], arguments[1])
    if relation in (EQUAL, ALIKE, PART):
        found = comparison(relation, *arguments[:2])
    return found._replace(expected=joined([found.expected, *arguments[2:]]))


def _links(words: Words) -> list[Words]:
    """`a < b <= c` is `a < b` and `b <= c`."""
    at = [index for index, word in outermost(words) if word in ("<", "<=")]
    return [words[: at[1]], words[at[0] + 1 :]] if len(at) == 2 else []


def from_condition(
    words: Words, language: Language, holds: bool = True
) -> list[Assertion]:
    """What it claims, that `words` holds or that it does not."""
    words = unwrap(words)
    if not words:
        return []
    connectives = {("or", "||"): not holds, ("and", "&&"): holds}
    for operators, each_must_hold in connectives.items():
        parts = split(words, operators)
        if len(parts) < 2:
            continue
        if each_must_hold:
            return [
                one for part in parts for one in from_condition(part, language, holds)
            ]
        first, *_ = from_condition(parts[0], language, holds) or [Assertion(TRUTHY)]
        return [Assertion(EITHER, first.subject, words, negated=not holds)]
    links = _links(words) if holds and language.name == "python" else []
    if links:
        return [one for link in links for one in from_condition(link, language)]
    found = None if words[0] == "not" else _from_operator(words, language)
    if found is None and words[0] in ("not", "!"):
        return from_condition(words[1:], language, not holds)
    found = found or _from_predicate(words) or Assertion(TRUTHY, words)
    return [found if holds else found.opposite()]


def joined(arguments: list[Words]) -> Words:
    return tuple(word for argument in arguments for word in (",", *argument))[1:]


def lookup_key(name: str) -> tuple[str, bool]:
    """The name to look up, and whether it is negated."""
    parts = name_parts(name)
    if parts[:2] == ("error", "is"):
        return "erroris", False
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


def simplified(found: Assertion, language: Language) -> list[Assertion]:
    """`expect(a > b).toBe(true)` says what `assert a > b` says."""
    is_boolean = found.relation in (EQUAL, ALIKE) and found.expected in _BOOLEANS
    if not is_boolean and found.relation != TRUTHY:
        return [found]
    holds = found.negated == (found.expected == (FALSE,))
    parts = from_condition(found.subject, language, holds)
    is_plain = all(part.relation == TRUTHY for part in parts)
    if not parts or (is_boolean and is_plain and not language.typed):
        return [found]
    return [part._replace(line=found.line, guards=found.guards) for part in parts]
