"""The weakenings among all the tests, helpers and groups that differ."""

import functools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gates.change.weakened_tests import places, skips
from gates.change.weakened_tests.body import Bodies, Body
from gates.change.weakened_tests.comparison import (
    added_skips,
    losses,
)
from gates.change.weakened_tests.conditions import Conditions
from gates.change.weakened_tests.languages import RUST
from gates.change.weakened_tests.outline import (
    ASSERTION,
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
from gates.change.weakened_tests.pairing import Twins, namesakes, successors
from gates.change.weakened_tests.places import REMEMBERED_FILES, Weakening
from gates.change.weakened_tests.stand_ins import StandIns

# In the name or attributes of what runs before each test without being called.
_SET_UP = ("setup", "before", "testmain", "init", "autouse", "pytestmark", "__test__")


class _Sides(NamedTuple):
    gone: list[Body]
    come: list[Body]


@functools.lru_cache(maxsize=REMEMBERED_FILES)
def _bodies(outline: Outline) -> Bodies:
    return Bodies(outline)


def _read(file: ChangedFile) -> _Sides:
    """Raises TooComplex."""
    old, new = _bodies(file.old), _bodies(file.new)
    sides = _Sides(list(map(old.of, file.gone)), list(map(new.of, file.come)))
    for body in (*sides.gone, *sides.come):
        body.read()
    return sides


def _with_role(bodies: Sequence[Body], *roles: str) -> list[Body]:
    return [body for body in bodies if body.item.role in roles]


def _named(item: Item, kind: str) -> Weakening:
    return Weakening(item.path, item.line, kind, item.name)


def _applies_to_all(body: Body) -> bool:
    """Whether a skip in it holds for every test beside it."""
    item = body.item
    if item.role not in (FUNCTION, VALUE):
        return item.role == STATEMENT
    about = f"{item.name} {item.attributes}".lower()
    return any(word in about for word in _SET_UP)


def _reaches_old_test(body: Body, added: set[Item]) -> bool:
    if body.item.path.endswith("conftest.py"):
        return True
    group = body.item.group
    return any(
        test not in added and (group is None or group in test.groups)
        for test in body.file.outline.tests
    )


def _came_along(body: Body, sides: _Sides) -> bool:
    """Whether tests have moved to its file, from one that had it too."""
    if body.item.source.path in {old.item.path for old in sides.gone}:
        return False
    sources = {old.item.source for old in _with_role(sides.gone, TEST)}
    return any(f"\n{body.item.text}" in f"\n{source.text}" for source in sources)


def _shared_skips(
    sides: _Sides, added: set[Item], conditions: Conditions
) -> Iterator[Weakening]:
    shared = [*filter(_applies_to_all, sides.gone), *_with_role(sides.gone, GROUP)]
    before = [skip for body in shared for skip in body.skips]
    for body in filter(_applies_to_all, sides.come):
        new = added_skips(before, body.skips)
        if new and _reaches_old_test(body, added) and not _came_along(body, sides):
            for skip in new:
                place = body.place(skip.line, places.ADDED_SKIP)
                yield (
                    place.in_doubt() if conditions.has_moved(skip.condition) else place
                )


def _focused_lines(items: Sequence[Item]) -> list[int]:
    return [
        item.line
        for item in items
        if item.role in (TEST, GROUP) and skips.is_focused(item.first_line)
    ]


def _of_whole_file(file: ChangedFile) -> Iterator[Weakening]:
    """A focus on one test, or a build constraint, leaves out all the others."""
    if not file.old.tests or not file.new.tests:
        return
    source = file.new.source
    lines = _focused_lines(file.come)[len(_focused_lines(file.gone)) :]
    if file.new.build_constraint - file.old.build_constraint:
        lines.append(source.line_at(source.text.index("//go:build")))
    for line in lines:
        yield Weakening(source.path, line, places.ADDED_SKIP, source.line_text(line))


def _dropped_modules(files: Sequence[ChangedFile]) -> Iterator[Weakening]:
    """Without its `mod tests;`, Rust does not build a file that is still there."""
    kept = {item.name for file in files for item in file.come if item.role == GROUP}
    for file in files:
        kept.update(
            file.new.source.path.removesuffix(".rs")
            .removesuffix("/mod")
            .split("/")[-1:]
        )
    for item in (item for file in files for item in file.gone):
        is_declared = item.masked.split()[-2:] == ["mod", item.name]
        if is_declared and item.source.language is RUST and item.name not in kept:
            yield _named(item, places.DELETED_TEST)


def _namesakes(sides: _Sides) -> dict[Body, Body]:
    """The helpers and groups that are there on both sides."""
    helpers = _with_role(sides.gone, FUNCTION)
    gone = [one for one in helpers if not one.item.name.startswith("Benchmark")]
    for group in _with_role(sides.gone, GROUP):
        if group.item in group.file.outline.groups_with_tests:
            gone.append(group)
    return namesakes(gone, _with_role(sides.come, FUNCTION, GROUP))


def _runs(new: Body, called: set[str]) -> bool:
    """A function that nothing calls by name may still be a fixture with a table."""
    if not all(skip.condition for skip in new.skips):
        return False
    is_fixture = "fixture" in new.item.attributes and bool(new.rows)
    return not new.is_helper or new.item.name in called or is_fixture


def _of_bodies(sides: _Sides, twins: Twins) -> Iterator[Weakening]:
    old_tests = _with_role(sides.gone, TEST, ASSERTION)
    new_tests = _with_role(sides.come, TEST, ASSERTION)
    became = successors(old_tests, new_tests) | _namesakes(sides)
    predecessors = {new: old for old, new in became.items()}
    called = {name for body in (*new_tests, *predecessors) for name in body.names}
    running = [one for one in sides.come if one in predecessors or _runs(one, called)]
    stand_ins = StandIns(sides.gone, running, predecessors)
    for old, new in became.items():
        yield from losses(old, new, stand_ins)
    for old in old_tests:
        if old not in became and not twins.has(old):
            place = _named(old.item, places.DELETED_TEST)
            yield place.in_doubt() if stand_ins.for_test(old) else place
    added = [body for body in new_tests if body not in predecessors]
    yield from _shared_skips(sides, {body.item for body in added}, stand_ins.conditions)
    for body in added:
        if not body.assertions:
            yield _named(body.item, places.NO_ASSERTION)


def in_changed_items(files: Sequence[ChangedFile]) -> list[Weakening]:
    found = list(_dropped_modules(files))
    every = _Sides([], [])
    for file in files:
        try:
            sides = _read(file)
        except (TooComplex, RecursionError, IndexError):  # The last: broken syntax.
            found.append(Weakening(file.new.source.path, 1, places.UNREADABLE))
            continue
        every.gone.extend(sides.gone)
        every.come.extend(sides.come)
        found += _of_whole_file(file)
    twins = Twins([_bodies(file.new) for file in files])
    return [*found, *_of_bodies(every, twins)]
