"""The tests that a changed file holds. Each text is read once."""

import functools
from collections import Counter
from collections.abc import Iterable

from gates.change.weakened_tests import outline
from gates.change.weakened_tests.outline import Item
from gates.probe.changed import Source
from gates.probe.syntax import code_only


@functools.lru_cache(maxsize=64)
def tests_in(path: str, text: bytes) -> list[Item]:
    return outline.tests_in(path, text)


def changed_tests(path: str, text: bytes, other: bytes) -> list[Item]:
    """Those in `text` that are not word for word in `other`."""
    same = {(test.full_name, test.text) for test in tests_in(path, other)}
    tests = tests_in(path, text)
    return [test for test in tests if (test.full_name, test.text) not in same]


def new_and_edited_tests(files: Iterable[Source]) -> frozenset[str]:
    """By name."""
    return frozenset(
        test.name
        for file in files
        for test in changed_tests(file.path, file.new, file.old)
    )


@functools.lru_cache(maxsize=64)
def _shared_lines(path: str, text: bytes) -> Counter[bytes]:
    in_tests = {
        line
        for test in tests_in(path, text)
        for line in range(test.source.line_at(test.start), test.end_line + 1)
    }
    lines = enumerate(code_only(path, text, None).split(b"\n"), start=1)
    shared = [line.strip() for number, line in lines if number not in in_tests]
    return Counter(filter(None, shared))


def shared_code_differs(path: str, text: bytes, other: bytes) -> bool:
    """Whether `text` has a line outside its tests that `other` lacks there."""
    return bool(_shared_lines(path, text) - _shared_lines(path, other))
