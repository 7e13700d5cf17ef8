"""Signs of weakened tests, from the two texts alone. Patterns, not parsers: they lean to silence."""

import bisect
import functools
import itertools
import json
import posixpath
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from operator import attrgetter
from typing import Any, NamedTuple

from gates.change.kinds import CODE, path_kind
from gates.probe.changed import Changed, Source, is_runner_file

Result = dict[str, Any]

# Each pattern's first group that matched is the test's name.
_PYTHON_TEST = rb"(?m)^[ \t]*(?:async )?def (test\w*)"
_OTHER_TEST = (
    rb"(?m)^[ \t]*(?:"
    rb"[xf]?(?:it|test|specify)(?:\.\w+){0,3}(?:\(\s*| )[\"'`]([^\n]{1,200}?)[\"'`]\s*(?:,|do\b|\{|\))"
    rb"|(?:public )?(?:def|func|function) (?:\([^)\n]*\) )?(?!TestMain\b)([Tt]est\w*)"
    rb"|(?:#\[(?:\w+::)?test|@(?:Parameterized)?Test|\[(?:Fact|Theory|Test|TestMethod))\b"
    rb"[\s\S]{0,300}?\b(?:fn|fun|void|Task) (\w+)"
    rb"|TEST(?:_[FP])?\(([^)\n]{1,200})\))"
)
_PYTHON_NEXT = rb"\n[ \t]{0,%d}(?:def |async def |class |@)"
_ASSERTION = (
    rb"(?i)(?:(?<![a-z])(?:assert|expect(?!edF)|verify|should|must|check|raises|warns|fail(?!ure))\w*"
    rb"|require\.\w+|deprecated_call|t\.(?:error|fatal|is|ok|true|false|throws|(?:deep)?equal)\w*)(?=[ (!.:<\]])"
)
_SKIP = (
    rb"mark\.(?:skip|xfail)|pytest\.(?:skip|xfail|importorskip)|@(?:unittest\.)?(?:skip|expectedFailure)|[sS]kipTest"
    rb"|collect_ignore|\b(?:it|test|describe|suite|t|this)\.(?:skip|todo|only|fail)"
    rb"|\b[xf](?:it|describe|test)[( ]['\"`]"
    rb"|\bt\.Skip|#\[ignore|@(?:Disabled|Ignore)\b|\bskip: *true|\bSkip *=|GTEST_SKIP|markTestSkipped"
)
_RUNNER_SECTION = rb"(?ms)^\[(?:tool[.:])?pytest[].].*?(?=^\[|\Z)|^(?:test|doctest|autotests|harness) *=[^\n]*"
_MOST_COMPARED = 20


class Test(NamedTuple):
    path: str
    name: bytes
    line: int
    body: bytes


def _line_finder(text: bytes) -> Callable[[int], int]:
    return functools.partial(
        bisect.bisect_right,
        [0, *itertools.accumulate(len(line) + 1 for line in text.split(b"\n"))],
    )


def _uncommented(text: bytes) -> bytes:
    text = text.removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n")
    return re.sub(rb"\n[ \t]*+(?:#(?!\[)|//).*", b"\n", b"\n" + text)[1:]


def _tests_in(path: str, text: bytes) -> list[Test]:
    """A test runs to the next one; in Python, to the next definition beside it."""
    python = path.endswith(".py")
    starts = list(re.finditer(_PYTHON_TEST if python else _OTHER_TEST, text))
    line_of, tests = _line_finder(text), []
    for start, end in zip(
        starts, [*(start.start() for start in starts[1:]), len(text)], strict=False
    ):
        name = start[start.lastindex or 0]
        body = text[start.start() : end].replace(name, b"", 1)
        if python:
            body = re.split(
                _PYTHON_NEXT % (len(body) - len(body.lstrip())), body, maxsplit=1
            )[0]
        tests.append(Test(path, name, line_of(start.start()), body.strip()))
    return tests


def _assertions(text: bytes) -> int:
    return len(re.findall(_ASSERTION, text))


class _Sides(NamedTuple):
    path: str
    old: bytes
    new: bytes
    removed: list[Test]  # The tests that are not word for word on the other side.
    added: list[Test]
    is_helper: bool  # a program that defines no tests


def _without(tests: Sequence[Test], others: Sequence[Test]) -> list[Test]:
    same = {(test.name, test.body) for test in others}
    return [test for test in tests if (test.name, test.body) not in same]


def _sides(source: Source) -> _Sides:
    old, new = _uncommented(source.old), _uncommented(source.new)
    before, after = _tests_in(source.path, old), _tests_in(source.path, new)
    is_program = path_kind(f"a{posixpath.splitext(source.path)[1]}") == CODE
    is_helper = is_program and bool(new) and not (before or after)
    return _Sides(
        source.path,
        old,
        new,
        _without(before, after),
        _without(after, before),
        is_helper,
    )


def _heirs(files: Sequence[_Sides]) -> dict[Test, Test]:
    """What each old test became. One that keeps its name, its body or most of its words was not deleted."""
    heirs: dict[Test, Test] = {}
    free = dict.fromkeys(test for file in files for test in file.added)
    for key in (
        attrgetter("path", "name"),
        attrgetter("body"),
        attrgetter("name"),
        attrgetter("path"),
    ):
        alike: dict[object, list[Test]] = {}
        for test in free:
            alike.setdefault(key(test), []).append(test)
        for old in (
            test for file in files for test in file.removed if test not in heirs
        ):
            candidates = alike.get(key(old), [])
            if heir := next(
                (new for new in candidates[:_MOST_COMPARED] if _could_be(old, new)),
                None,
            ):
                heirs[old] = heir
                candidates.remove(heir)
                del free[heir]
    return heirs


def _could_be(old: Test, new: Test) -> bool:
    if old.name == new.name:
        return True
    before, after = (set(re.findall(rb"\w+", test.body)) for test in (old, new))
    return 5 * len(before & after) >= 3 * len(before | after)


def _weakened_tests(files: Sequence[_Sides]) -> Iterator[tuple[str, int, str]]:
    heirs = _heirs(files)
    inherited = set(heirs.values())
    for file in files:
        for old in file.removed:
            if old not in heirs:
                yield old.path, old.line, "deleted-test"
            elif _assertions(heirs[old].body) < _assertions(old.body):
                yield heirs[old].path, heirs[old].line, "removed-assertion"
        for new in file.added:
            if new not in inherited and not re.search(_ASSERTION, new.body):
                yield new.path, new.line, "no-assertion"
        if file.is_helper and _assertions(file.new) < _assertions(file.old):
            yield file.path, 1, "removed-assertion"


def _skips(text: bytes, other: bytes) -> Iterator[tuple[int, bytes]]:
    """Lines that occur as often on the other side are not searched: that is nearly all of them."""
    lines, others = text.split(b"\n"), other.split(b"\n")
    extra = Counter(lines) - Counter(others)
    skips = {line for line in extra if re.search(_SKIP, line)}
    if not skips:
        return
    # Of several equal lines, the new one is most likely the one above a new neighbour.
    known = {*itertools.pairwise(others)}
    places = [(number, line) for number, line in enumerate(lines) if line in skips]
    for number, line in sorted(
        places, key=lambda place: tuple(lines[place[0] : place[0] + 2]) in known
    ):
        if extra[line]:
            extra[line] -= 1
            yield number + 1, line.strip()


def _added_skips(files: Sequence[_Sides]) -> Iterator[tuple[str, int, str]]:
    removed = Counter(skip for file in files for _, skip in _skips(file.old, file.new))
    for file in files:
        for line, skip in _skips(file.new, file.old):
            removed[skip] -= 1
            if removed[skip] < 0:
                yield file.path, line, "added-skip"


def _runner_settings(path: str, text: bytes) -> object:
    if is_runner_file(path):
        return _uncommented(text).split()
    if posixpath.basename(path) != "package.json":
        return b" ".join(re.findall(_RUNNER_SECTION, _uncommented(text))).split()
    try:
        package = json.loads(text or b"{}")
        return [
            package.get("scripts", {}).get("test"),
            *map(package.get, ("jest", "mocha", "ava")),
        ]
    except (ValueError, AttributeError, RecursionError):
        return text


def _changed_configs(configs: Sequence[Source]) -> Iterator[tuple[str, int, str]]:
    for source in configs:
        if _runner_settings(source.path, source.old) != _runner_settings(
            source.path, source.new
        ):
            section = (
                None
                if is_runner_file(source.path)
                else re.search(_RUNNER_SECTION, source.new)
            )
            yield (
                source.path,
                _line_finder(source.new)(section.start() if section else 0),
                "runner-config",
            )


def weakening_signs(changed: Changed) -> list[Result]:
    files = [_sides(source) for source in changed.tests if source.readable]
    found = {
        *_weakened_tests(files),
        *_added_skips(files),
        *_changed_configs(changed.configs),
    }
    return [
        {"path": path, "line": line, "sign": sign} for path, line, sign in sorted(found)
    ]


class T(NamedTuple):
    name: str
    line: int
    end_line: int
    body: bytes


@functools.cache
def tests_in(path: str, text: bytes) -> list[T]:
    return [
        T(t.name.decode(), t.line, t.line + t.body.count(b"\n"), t.body)
        for t in _tests_in(path, text)
    ]


def changed_tests(path: str, old: bytes, new: bytes) -> list[T]:
    same = {(t.name, t.body) for t in tests_in(path, new)}
    return [t for t in tests_in(path, old) if (t.name, t.body) not in same]
