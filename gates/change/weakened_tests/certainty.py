"""Whether an edit to an assertion can be read in one way only.

Any other edit may be a new spelling of the same check, and is left to reviewers.
"""

import itertools
import re

from gates.change.weakened_tests.additions import terms_in
from gates.change.weakened_tests.assertion_names import (
    BOUNDS,
    BROAD_EXCEPTIONS,
    MATCHER,
    OTHER,
    PART,
    RAISES,
    STARTS,
    TYPE,
)
from gates.change.weakened_tests.assertions import EXPECTED_NAMES, Assertion
from gates.change.weakened_tests.body import Body
from gates.change.weakened_tests.words import (
    Words,
    is_literal,
    is_name,
    is_string,
    name_parts,
    names,
    split,
    values,
)

_NUMBER = r"[0-9]+(?:\.[0-9]+)?"


def is_respelled(old: Assertion, new: Assertion) -> bool:
    """Whether it only lost a cast or a wrapper, or got a matcher that is not known."""
    before, after = old.subject + old.written, new.subject + new.written
    if new.relation in (MATCHER, TYPE):
        return old.relation != new.relation and before == after
    if old.relation != new.relation or not set(after) < set(before):
        return False
    has_same_values = bool(values(before)) and values(before) == values(after)
    return old.subject == new.subject and has_same_values


def _frame(value: Words) -> set[str]:
    """The names around the literals of a value, without its keys."""
    keys = {word for word, after in itertools.pairwise(value) if after in (":", "=")}
    return names(value) - keys - terms_in([values(value)])


def _is_computed(one: Assertion) -> bool:
    """Whether its value is a variable that holds a result, as a subject does."""
    if len(one.written) != 1 or one.written == one.expected:
        return False
    name = one.written[0]
    if name.isupper() or not set(name_parts(name)).isdisjoint(EXPECTED_NAMES):
        return False
    pairs = itertools.pairwise(one.expected)
    return any(
        is_name(word) and word.islower() and after == "(" for word, after in pairs
    )


def _has_same_subject(old: Assertion, new: Assertion) -> bool:
    """But for a rename, or for further arguments."""
    if old.written == new.written:
        return old.subject == new.subject
    lost = set(values(old.expected)) - set(values(new.expected))
    is_input_too = not lost.isdisjoint(set(old.subject) - set(new.subject))
    return not is_input_too and not names(new.subject) < names(old.subject)


def _has_plain_arguments(old: Assertion, new: Assertion) -> bool:
    """Of a helper. Unless its name says that it asserts, only its last is a result."""
    before, after = split(old.written), split(new.written)
    if name_parts(old.name)[0] in STARTS:
        return len(before) == len(after) or old.name == "verify"
    has_input = bool(values(old.subject)) or len(before) > 1
    return has_input and (old.subject, before[:-1]) == (new.subject, after[:-1])


def _is_laid_out_anew(old: Assertion, new: Assertion) -> bool:
    """As when the lines of a text become one block."""
    before, after = "".join(old.expected), "".join(new.expected)
    return "\n" in before and "".join(before.split()) == "".join(after.split())


def _has_other_literals(old: Assertion, new: Assertion) -> bool:
    """In the same frame, or in what is left of it without some entries."""
    before, after = _frame(old.expected), _frame(new.expected)
    left = set(values(new.expected))
    if left and left < set(values(old.expected)):
        has_lost_entry = new.expected.count(",") < old.expected.count(",")
        is_shortened = len(new.expected) < len(old.expected)
        return after <= before and (has_lost_entry or not is_shortened)
    return before == after and not _is_laid_out_anew(old, new)


def _numbers(one: Assertion) -> list[float]:
    return [float(word) for word in one.expected if re.fullmatch(_NUMBER, word)]


def _is_tighter_bound(old: Assertion, new: Assertion) -> bool:
    """Of one number with a unit, as in `500 * time.Millisecond`."""
    before, after = _numbers(old), _numbers(new)
    if len(before) != 1 or len(after) != 1 or not {"-", "/"}.isdisjoint(new.expected):
        return False
    return after < before if old.relation[0] == "<" else after > before


def _is_narrower_name(old: str, new: str) -> bool:
    """`ParseError` for `Error`, `TemplateParseError` for `TemplateError`."""
    if old in BROAD_EXCEPTIONS and new not in BROAD_EXCEPTIONS:
        return True
    return set(name_parts(old)) < set(name_parts(new))


def _is_longer_text(old: str, new: str) -> bool:
    """Whether the old text or pattern is still in it, and was not made optional."""
    before, found, after = new[1:].partition(old[1:] or new)
    is_optional = after.lstrip(")]").startswith(("?", "*", "{0"))
    return bool(found) and not is_optional and "|" not in before + after


def _is_narrower(old: str, new: str) -> bool:
    """Of a text to look for, or of a type."""
    if is_string(old) and is_string(new):
        return _is_longer_text(old, new)
    return not is_literal(old) and not is_literal(new) and _is_narrower_name(old, new)


def may_be_stricter(old: Assertion, new: Assertion) -> bool:
    """A tighter bound, a longer text to find, or what is named like a subclass."""
    before, after = values(old.expected), values(new.expected)
    if old.relation != new.relation or old.negated or new.negated:
        return False
    if old.relation in BOUNDS:
        return _is_tighter_bound(old, new)
    if before == after or not 0 < len(before) <= len(after):
        return False
    if old.relation == PART:
        is_one_text = len(after) == 1 and is_string(before[0])
        return is_one_text and _is_narrower(before[0], after[0])
    is_whole_message = "equal" in name_parts(old.name)  # testify's `EqualError`
    if old.relation not in (RAISES, TYPE) or is_whole_message:
        return False
    pairs = zip(before, after, strict=False)
    return all(was == now or _is_narrower(was, now) for was, now in pairs)


def is_plain_change(old: Assertion, new: Assertion) -> bool:
    """A check that is turned round, or that has one literal in place of another."""
    if old.negated != new.negated or old.relation != new.relation:
        return names(old.subject) >= names(new.subject)
    if not values(old.expected):
        is_other_name = len(old.written) == len(new.written) and not values(
            new.expected
        )
        return not names(old.expected) or (old.subject == new.subject and is_other_name)
    if _is_computed(old) or not _has_same_subject(old, new):
        return False
    if old.relation == OTHER and not _has_plain_arguments(old, new):
        return False
    return _has_other_literals(old, new)


def _literals_at(line: int, test: Body) -> Words:
    statements = (one for one in test.every_statement if one.line == line)
    return tuple(value for one in statements for value in values(one.words))


def keeps_its_literals(old: Assertion, was: Body, new: Assertion, now: Body) -> bool:
    """Whether the statement has them all still, and they were only read otherwise."""
    is_written_out = old.written == old.expected and new.written == new.expected
    if not is_written_out or values(old.expected) == values(new.expected):
        return False
    literals = _literals_at(old.line, was)
    return bool(literals) and literals == _literals_at(new.line, now)


def _is_fed(name: str, test: Body) -> bool:
    """Whether a step or a helper uses a variable, beside the one that sets it."""
    outline = test.file.outline
    if name not in outline.values:
        return sum(name in step for step in test.steps) > 1
    helpers = (one for one in outline.functions.values() if name in one.masked)
    users = (test, *map(test.file.of, helpers))
    return any(name in step for body in users for step in body.steps)


def follows_input(old: Assertion, new: Assertion, now: Body) -> bool:
    """Whether what is expected is imported, or is also fed to the code."""
    if "require" in old.expected and "require" in new.expected:
        return True
    if old.written == new.written:
        variables = names(old.written) - names(old.expected)
        return any(_is_fed(name, now) for name in variables)
    classes = names(values(new.written)) - names(old.written)
    return new.relation == TYPE and any(classes & set(step) for step in now.steps)
