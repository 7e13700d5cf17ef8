"""What became of each test that is not there word for word, in any file."""

import functools
from collections.abc import Callable, Hashable, Sequence

from gates.change.kinds import TEST, path_kind
from gates.change.weakened_tests.body import Bodies, Body
from gates.change.weakened_tests.outline import Item
from gates.change.weakened_tests.words import likeness, name_parts

_MOST_COMPARED = 40
_LONG = 40
# Their runners find tests by the file's name.
_BY_FILE_NAME = ("python", "go", "ruby", "javascript", "java")


@functools.lru_cache(maxsize=1024)
def _is_named_as_tests(path: str) -> bool:
    name = path.rpartition("/")[2]
    if name.endswith(".java"):
        return "Test" in name or name.endswith("IT.java")
    return path_kind(name) == TEST or "__tests__/" in path


def _is_shared(group: Item) -> bool:
    """Whether other files call it, and so run the tests inside."""
    heads = ("module.exports", "shared_", "RSpec.shared_")
    return group.is_function or group.first_line.startswith(heads)


def still_runs(old: Body, new: Body) -> bool:
    """False where `test_a.py` became `a.py`."""
    if old.language.name not in _BY_FILE_NAME or not _is_named_as_tests(old.item.path):
        return True
    if any(map(_is_shared, new.item.groups)) or _is_named_as_tests(new.item.path):
        return True
    # A class in another folder may be a base class, or a mixin.
    folders = {body.item.path.rpartition("/")[0] for body in (old, new)}
    return len(folders) > 1 and new.item.group is not None


def _lines_inside(test: Item) -> tuple[str, ...]:
    """Without the line that names it."""
    after_head = test.source.text[test.head : test.start + len(test.text)]
    return tuple(filter(None, map(str.strip, after_head.split("\n")[1:])))


def _setting(test: Item) -> tuple[str, ...]:
    """What, beside its own lines, decides what a test does."""
    arguments = test.first_line.partition("(")[2] if test.is_function else ""
    return test.attributes.strip(), arguments, *(one.name for one in test.groups[-1:])


class Twins:
    """The tests that stay. To delete a copy of one of them loses nothing."""

    def __init__(self, files: Sequence[Bodies]) -> None:
        self._files = files

    @functools.cached_property
    def _by_text(self) -> dict[Hashable, tuple[Bodies, Item]]:
        return {
            (_setting(test), _lines_inside(test)): (file, test)
            for file in self._files
            for test in file.outline.tests
        }

    def has(self, old: Body) -> bool:
        lines = _lines_inside(old.item)
        twin = self._by_text.get((_setting(old.item), lines))
        if twin is None or not any(line.strip("});") for line in lines):
            return False
        file, test = twin
        return still_runs(old, file.of(test)) and not file.of(test).skips


def _if_long(body: Body) -> Hashable:
    """Long tests do not share many of their words by chance."""
    return "long" if len(body.meaning) >= _LONG else body


# What two must share, and how alike they must be.
_Step = tuple[Callable[[Body], Hashable], float]
# From the surest to the least sure.
_STEPS: list[_Step] = [
    (lambda body: (body.item.path, body.item.full_name), 0),
    (lambda body: body.words, 0),
    (lambda body: (body.item.path, body.item.name), 0),
    (lambda body: body.item.name, 0.3),
    (lambda body: (body.item.path, name_parts(body.item.name)), 0.3),
    (lambda body: body.item.path, 0.45),
    (lambda body: None, 0.6),
    (_if_long, 0.3),
]


def successors(gone: Sequence[Body], come: Sequence[Body]) -> dict[Body, Body]:
    """A test that keeps its name, its body or most of its words was not deleted."""
    return _pairs(gone, come, _STEPS)


def namesakes(gone: Sequence[Body], come: Sequence[Body]) -> dict[Body, Body]:
    """Of several with one name, as overloads are, those that are most alike."""
    return _pairs(gone, come, _STEPS[:1])


def _pairs(
    gone: Sequence[Body], come: Sequence[Body], steps: Sequence[_Step]
) -> dict[Body, Body]:
    found: dict[Body, Body] = {}
    free = dict.fromkeys(come)
    for key, least in steps:
        left = [old for old in gone if old not in found]
        if not left or not free:
            break
        sharing: dict[Hashable, list[Body]] = {}
        for new in free:
            sharing.setdefault(key(new), []).append(new)
        scored = [
            (likeness(old.meaning, new.meaning), old, new)
            for old in left
            for new in sharing.get(key(old), [])[:_MOST_COMPARED]
            if still_runs(old, new)
        ]
        for score, old, new in sorted(scored, key=lambda one: -one[0]):
            if score >= least and old not in found and new in free:
                found[old] = new
                del free[new]
    return found
