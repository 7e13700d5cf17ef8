"""Chooses the unchanged pytest files that are likeliest to notice an edit."""

import os
import posixpath
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from gates.probe.changed import LARGEST_READ
from gates.probe.python_file import Function, PythonFile

_MOST_FILES = 4
_TEST_FILE = re.compile(r"(?:^|/)(?:test_(\w[^/]*)|([^/]+)_tests?|tests)\.py$")
_START_OF_A_TEST = re.compile(rb"\bdef (test\w*)")


class Subject(NamedTuple):
    """Where a survivor is."""

    path: str
    python: PythonFile
    function: Function | None


class OtherTests(NamedTuple):
    files: list[str]
    likeliest: frozenset[str]  # the names of the tests that name a subject


def _any_of(names: Iterable[str]) -> re.Pattern[bytes]:
    choices = "|".join(map(re.escape, names)) or "(?!)"
    return re.compile(rf"\b(?:{choices})\b".encode())


def _public_names(python: PythonFile, function: Function) -> Iterator[str]:
    """What a test would write to get there: a helper's callers, or a method's class."""
    found = [function]
    for one in found:
        name = one.node.name
        if name.endswith("__") and one.classes:
            yield one.classes[-1]
            continue
        yield name
        if name.startswith("_"):
            use = _any_of([name])
            found += [
                caller
                for caller in python.functions
                if use.search(python.text, *caller.span) and caller not in found
            ]


def _module_name(path: str) -> str:
    module = path.removesuffix(".py").removesuffix("/__init__")
    return posixpath.basename(module).strip("_")


def _read(path: str) -> bytes:
    if os.path.islink(path) or not os.path.isfile(path):
        return b""
    with open(path, "rb") as file:
        return file.read(LARGEST_READ)


def _tests_naming(names: re.Pattern[bytes], text: bytes) -> Iterator[str]:
    _, *parts = _START_OF_A_TEST.split(text)
    for test, body in zip(parts[::2], parts[1::2], strict=True):
        if names.search(body):
            yield test.decode()


def choose_other_tests(
    folder: str, unchanged: Iterable[str], subjects: Iterable[Subject]
) -> OtherTests:
    """Each module's own test file first, then those that use the most of its names."""
    subjects = set(subjects)
    modules = {_module_name(subject.path) for subject in subjects}
    names = _any_of(
        name
        for _, python, function in subjects
        if function
        for name in _public_names(python, function)
    )
    ranked = []
    for path in unchanged:
        if named := _TEST_FILE.search(path):
            text = _read(os.path.join(folder, path))
            is_own = (named[1] or named[2] or "").strip("_") in modules
            uses = names.findall(text)
            if is_own or uses:
                ranked.append((not is_own, -len(set(uses)), -len(uses), path, text))
    chosen = {path: text for *_, path, text in sorted(ranked)[:_MOST_FILES]}
    likeliest = [
        test for text in chosen.values() for test in _tests_naming(names, text)
    ]
    return OtherTests(list(chosen), frozenset(likeliest))
