"""Which tests of the changed files differ, and so have to be compared."""

import re
from collections.abc import Iterator, Sequence

from gates.change.kinds import TEST as TEST_KIND
from gates.change.kinds import path_kind
from gates.change.weakened_tests import places
from gates.change.weakened_tests.languages import language_of
from gates.change.weakened_tests.outline import (
    FUNCTION,
    GROUP,
    TEST,
    VALUE,
    ChangedFile,
    Item,
    Outline,
    TooDeep,
)
from gates.change.weakened_tests.places import Versions, Weakening
from gates.change.weakened_tests.source import Source


def _identity(item: Item) -> tuple[object, ...]:
    groups = tuple(group.text for group in item.groups)
    return item.role, groups, item.text


def _only_in(these: Outline, those: Outline) -> list[Item]:
    twins: dict[object, int] = {}
    for identity in map(_identity, those.items):
        twins[identity] = twins.get(identity, 0) + 1
    alone = []
    for item in these.items:
        identity = _identity(item)
        if twins.get(identity):
            twins[identity] -= 1
        else:
            alone.append(item)
    return alone


def _with_users(outline: Outline, items: list[Item], edited: set[str]) -> list[Item]:
    """A test has changed too if a value or a function that it mentions has."""
    if not edited:
        return items
    chosen = set(items)
    return [
        item
        for item in outline.items
        if item in chosen
        or (item.role in (TEST, GROUP) and not edited.isdisjoint(_mentioned(item)))
    ]


def _mentioned(item: Item) -> list[str]:
    return re.findall(r"[\w$]+", item.comments + item.text)


def _compared(file: Versions) -> ChangedFile | None:
    language = language_of(file.path)
    if language is None:
        return None
    old = Outline(Source(file.path, file.old, language))
    new = Outline(Source(file.path, file.new, language))
    gone, come = _only_in(old, new), _only_in(new, old)
    edited = {item.name for item in gone if item.role in (VALUE, FUNCTION)}
    return ChangedFile(
        old, new, _with_users(old, gone, edited), _with_users(new, come, edited)
    )


def _only_gains_plain_tests(file: ChangedFile) -> bool:
    """The commonest change, which needs no test to be read."""
    if file.gone:
        return False
    old, new = file.old.source.text, file.new.source.text
    if "//go:build" in new and not new.startswith(old[: old.find("\npackage ")]):
        return False
    for item in file.come:
        is_mark = item.role != TEST and item.role != GROUP
        text = item.text.lower() if is_mark else item.text.partition("\n")[0]
        suspects = (
            _SKIP_WORDS if is_mark else (".only", "focus", "fit", "fdescribe", "FIt")
        )
        if any(word in text for word in suspects):
            return False
    return True


_SKIP_WORDS = (
    "skip",
    "xfail",
    "__test__",
    "assum",
    "pending",
    "cfg",
    "#if",
    "exit",
    "ignore",
    "func testmain",
)


def _deleted_unknown(files: Sequence[Versions]) -> Iterator[Weakening]:
    """In a language that cannot be read, a file that is named as a test is one."""
    added = [file for file in files if not file.old]
    moved = {file.new for file in added} | {
        file.path.rpartition("/")[2] for file in added
    }
    for file in files:
        name = file.path.rpartition("/")[2]
        if file.new or language_of(file.path) or name in moved or file.old in moved:
            continue
        if path_kind(name) == TEST_KIND:
            yield Weakening(file.path, 1, places.DELETED_TEST, name)


def in_tests(files: Sequence[Versions], hints: bool) -> list[Weakening]:
    found = list(_deleted_unknown(files))
    changed = []
    for file in files:
        try:
            compared = _compared(file)
        except TooDeep:
            found.append(Weakening(file.path, 1, places.UNREADABLE))
            continue
        if compared:
            changed.append(compared)
    if hints or not all(map(_only_gains_plain_tests, changed)):
        from gates.change.weakened_tests.verdicts import judge

        found += judge(changed)
    return found
