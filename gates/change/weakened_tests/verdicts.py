"""The weakenings among the tests, helpers and groups that differ."""

from collections.abc import Iterator, Sequence

from gates.change.weakened_tests import places, skips
from gates.change.weakened_tests.body import Bodies, Body
from gates.change.weakened_tests.comparison import Gains, added_skips, lives_on, losses
from gates.change.weakened_tests.outline import (
    FUNCTION,
    GROUP,
    STATEMENT,
    TEST,
    VALUE,
    ChangedFile,
    TooDeep,
)
from gates.change.weakened_tests.pairing import successors
from gates.change.weakened_tests.places import Weakening
from gates.change.weakened_tests.words import name_parts

# What runs before each test without being called.
_SET_UP = ("setup", "before", "testmain", "init", "autouse", "pytestmark", "__test__")


class _File:
    def __init__(self, file: ChangedFile) -> None:
        """Raises TooDeep."""
        self.changed = file
        old, new = Bodies(file.old), Bodies(file.new)
        self.gone = [old.of(item) for item in file.gone]
        self.come = [new.of(item) for item in file.come]
        for body in (*self.gone, *self.come):
            _ = body.assertions, body.rows, body.skips


def _with_role(bodies: Sequence[Body], *roles: str) -> list[Body]:
    return [body for body in bodies if body.item.role in roles]


def _applies_to_all(body: Body) -> bool:
    """Whether a skip in it holds for every test beside it."""
    item = body.item
    if item.role == STATEMENT:
        return True
    if item.role not in (FUNCTION, VALUE):
        return False
    about = "".join(name_parts(item.name)) + item.name + item.attributes.lower()
    return any(word in about for word in _SET_UP)


def _shared_skips(
    gone: Sequence[Body], come: Sequence[Body], new_tests: set[object]
) -> Iterator[Weakening]:
    before = [skip for body in gone if _applies_to_all(body) for skip in body.skips]
    for body in filter(_applies_to_all, come):
        group = body.item.group
        covered = [t for t in body.file.outline.tests if not group or group in t.groups]
        if all(test in new_tests for test in covered):
            continue
        for skip in added_skips(before, body.skips):
            text = body.item.source.line_text(skip.line)
            yield Weakening(body.item.path, skip.line, places.ADDED_SKIP, text)


def _is_focused(body: Body) -> bool:
    return skips.is_focused(body.item.source.line_text(body.item.line).strip())


def _of_whole_file(file: _File) -> Iterator[Weakening]:
    old, new = file.changed.old, file.changed.new
    if not old.tests or not new.tests:
        return
    focused = list(filter(_is_focused, _with_role(file.come, TEST, GROUP)))
    were = list(filter(_is_focused, _with_role(file.gone, TEST, GROUP)))
    lines = [body.item.line for body in focused[len(were) :]]
    was, now = (skips.build_constraint(side.source.text) for side in (old, new))
    if now and not set(now.condition) <= set(was.condition if was else ()):
        lines.append(now.line)
    for line in lines:
        yield Weakening(
            new.source.path, line, places.ADDED_SKIP, new.source.line_text(line)
        )


def _by_name(gone: Sequence[Body], come: Sequence[Body]) -> dict[Body, Body]:
    named = {(body.item.path, body.item.full_name): body for body in come}
    pairs = {body: named.get((body.item.path, body.item.full_name)) for body in gone}
    return {old: new for old, new in pairs.items() if new}


def _in_change(files: Sequence[_File]) -> Iterator[Weakening]:
    gone = [body for file in files for body in file.gone]
    come = [body for file in files for body in file.come]
    old_tests, new_tests = _with_role(gone, TEST), _with_role(come, TEST)
    tests = successors(old_tests, new_tests)
    others = _by_name(
        _with_role(gone, FUNCTION, GROUP), _with_role(come, FUNCTION, GROUP)
    )
    predecessors = {new: old for old, new in (tests | others).items()}
    called = {name for body in (*new_tests, *others.values()) for name in body.names}
    helpers = [body for body in _with_role(come, FUNCTION) if body.item.name in called]
    gains = Gains([*new_tests, *helpers], predecessors)
    for old, new in (tests | others).items():
        yield from losses(old, new, gains)
    for old in old_tests:
        if old not in tests and not lives_on(old, gains):
            item = old.item
            yield Weakening(item.path, item.line, places.DELETED_TEST, item.name)
    added = [body for body in new_tests if body not in predecessors]
    yield from _shared_skips(gone, come, {body.item for body in added})
    for body in added:
        if not body.assertions:
            item = body.item
            yield Weakening(item.path, item.line, places.NO_ASSERTION, item.name)


def judge(changed: Sequence[ChangedFile]) -> list[Weakening]:
    found, files = [], []
    for file in changed:
        try:
            files.append(_File(file))
        except (TooDeep, RecursionError):
            found.append(Weakening(file.new.source.path, 1, places.UNREADABLE))
    found += _in_change(files)
    return found + [place for file in files for place in _of_whole_file(file)]
