"""The tests that a changed file holds. Each text is read once."""

import functools

from gates.change.weakened_tests import outline
from gates.change.weakened_tests.outline import Item


@functools.lru_cache(maxsize=64)
def tests_in(path: str, text: bytes) -> list[Item]:
    return outline.tests_in(path, text)


def changed_tests(path: str, text: bytes, other: bytes) -> list[Item]:
    """Those in `text` that are not word for word in `other`."""
    same = {(test.full_name, test.text) for test in tests_in(path, other)}
    tests = tests_in(path, text)
    return [test for test in tests if (test.full_name, test.text) not in same]
