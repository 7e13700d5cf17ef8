"""Which tests of the changed files differ, and so have to be compared."""

import functools
import re
from collections.abc import Iterator, Sequence

from gates.change import kinds
from gates.change.weakened_tests import places
from gates.change.weakened_tests.languages import language_of
from gates.change.weakened_tests.outline import (
    FUNCTION,
    GROUP,
    STATEMENT,
    TEST,
    VALUE,
    ChangedFile,
    Item,
    Outline,
    TooComplex,
)
from gates.change.weakened_tests.places import REMEMBERED_FILES, Versions, Weakening
from gates.change.weakened_tests.source import Source

_WITH_CONSTRUCTOR = r"(?m)^class (Test\w*):\n(?:(?:[ \t].*)?\n)*?    def __init__\b"
_PLAIN_ASSERTION = r"[\s.](?:assert|[Ee]xpect\(|require\.|raises\(|t\.(?:Error|Fatal))"
_ANY_CHECK = (
    r"(?im)\b(?:assert|expect|should)|@test"
    r"|^[ \t]*(?:scenario|\(?deftest|test_\w+|ok\b|is\b)"
)
# New text without these, in lower case, cannot keep an old test from running.
_MAY_FOCUS = (".only", "focus", "fit", "fdescribe", "fcontext")
_MAY_SKIP = (
    *("skip", "xfail", "__test__", "assum", "abort", "pending", "ignore"),
    *("cfg", "#if", "testmain", "incomplete", "inconclusive"),
)


def _identity(item: Item) -> tuple[str, ...]:
    around = _identity(item.group) if item.group else ()
    return *around, item.role, item.text


def _differing(old: Outline, new: Outline) -> tuple[list[Item], list[Item]]:
    """The items of each side that are not, one for one, on the other."""
    unmatched: dict[tuple[str, ...], list[Item]] = {}
    for item in reversed(old.items):
        unmatched.setdefault(_identity(item), []).append(item)
    come = []
    for item in new.items:
        twins = unmatched.get(_identity(item))
        if twins:
            twins.pop()
        else:
            come.append(item)
    gone = [item for twins in unmatched.values() for item in twins]
    return sorted(gone, key=lambda item: item.start), come


def _mentions(item: Item, names: set[str]) -> bool:
    return not names.isdisjoint(re.findall(r"[\w$]+", item.comments + item.text))


def _with_users(outline: Outline, items: list[Item], edited: set[str]) -> list[Item]:
    """A test has changed too if a value or a function that it mentions has."""
    if not edited:
        return items
    chosen = set(items)
    return [
        item
        for item in outline.items
        if item in chosen or (item.role in (TEST, GROUP) and _mentions(item, edited))
    ]


def _is_data(item: Item) -> bool:
    """A value, or a function that may give a table of cases."""
    if item.role != FUNCTION:
        return item.role == VALUE
    return "yield" in item.masked or "return" in item.masked


def _is_broken(source: Source) -> bool:
    """By a merge's markers or a missing brace. Then none of its tests can run."""
    code = source.masked
    return "\n<<<<<<< " in code or code.count("{") != code.count("}")


@functools.lru_cache(maxsize=REMEMBERED_FILES)
def _compared(file: Versions) -> ChangedFile | None:
    language = language_of(file.path)
    if language is None:
        return None
    old = Outline(Source(file.path, file.old, language), file.holds_code)
    new = Outline(Source(file.path, file.new, language), file.holds_code)
    if file.new and _is_broken(old.source) and not _is_broken(new.source):
        return None
    gone, come = _differing(old, new)
    edited = {item.name for item in gone if _is_data(item)}
    gone, come = _with_users(old, gone, edited), _with_users(new, come, edited)
    return ChangedFile(old, new, tuple(gone), tuple(come))


def _may_stop_others(item: Item) -> bool:
    if item.role in (TEST, GROUP):
        head = item.first_line.lower()
        return any(word in head for word in _MAY_FOCUS)
    text = item.text.lower()
    return any(word in text for word in _MAY_SKIP)


def _only_adds(file: ChangedFile) -> bool:
    """The commonest change, for which no test needs to be read."""
    if any(item.role not in (STATEMENT, VALUE) for item in file.gone):
        return False
    if file.old.build_constraint != file.new.build_constraint:
        return False
    return not any(map(_may_stop_others, file.come))


def _name(path: str) -> str:
    return path.rpartition("/")[2]


def _deleted_unread(files: Sequence[Versions]) -> Iterator[Weakening]:
    """In a language that cannot be read: a file named as a test, that holds checks."""
    added = [file for file in files if not file.old]
    names, texts = {_name(file.path) for file in added}, {file.new for file in added}
    for file in files:
        name = _name(file.path)
        if file.new or language_of(file.path) or name in names or file.old in texts:
            continue
        if kinds.path_kind(name) == kinds.TEST and re.search(_ANY_CHECK, file.old):
            place = Weakening(file.path, 1, places.DELETED_TEST, name)
            may_be_ported = 2 * sum(map(len, texts)) >= len(file.old)
            yield place.in_doubt() if may_be_ported else place


def _given_a_constructor(files: Sequence[Versions]) -> Iterator[Weakening]:
    """pytest passes over a class of tests that has one, with only a warning."""
    for file in files:
        if not (file.path.endswith(".py") and "def __init__" in file.new):
            continue
        before = {match[1] for match in re.finditer(_WITH_CONSTRUCTOR, file.old)}
        for match in re.finditer(_WITH_CONSTRUCTOR, file.new):
            if match[1] not in before and f"class {match[1]}:" in file.old:
                line = file.new.count("\n", 0, match.start()) + 1
                yield Weakening(file.path, line, places.ADDED_SKIP, match[1])


def _may_assert_nothing(file: ChangedFile) -> bool:
    tests = (item for item in file.come if item.role == TEST)
    return not all(re.search(_PLAIN_ASSERTION, item.masked) for item in tests)


@functools.lru_cache(maxsize=4)
def _in_changed(files: tuple[ChangedFile, ...]) -> list[Weakening]:
    if not files:
        return []
    from gates.change.weakened_tests.whole_change import in_changed_items

    return in_changed_items(files)


def in_tests(files: Sequence[Versions], hints: bool) -> list[Weakening]:
    """Without `hints`, it may leave out the places that do not block."""
    found = [*_deleted_unread(files), *_given_a_constructor(files)]
    edited: list[ChangedFile] = []
    grown: list[ChangedFile] = []
    for file in files:
        try:
            compared = _compared(file)
        except TooComplex:
            found.append(Weakening(file.path, 1, places.UNREADABLE))
            continue
        if compared and _only_adds(compared):
            grown.append(compared)
        elif compared:
            edited.append(compared)
    losses = _in_changed(tuple(edited))
    # Only then is it worth reading every new test, for what may stand in.
    if grown and any(place.kind != places.NO_ASSERTION for place in losses):
        return found + _in_changed((*edited, *grown))
    unsure = tuple(filter(_may_assert_nothing, grown)) if hints else ()
    return found + losses + _in_changed(unsure)
