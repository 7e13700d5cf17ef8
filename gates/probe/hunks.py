"""The hunks of a change's code: how to undo each, and how to break its new lines."""

import bisect
import functools
import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gates.change.inline_tests import spans_of_tests
from gates.probe import syntax
from gates.probe.breaks import small_breaks
from gates.probe.changed import Source
from gates.probe.edit import Edit
from gates.probe.equivalence import changes_nothing
from gates.probe.python_file import (
    Function,
    PythonFile,
    Span,
    line_starts,
    parse_python,
)
from gates.probe.result import How
from gates.repo.git import Repo
from gates.repo.line_diff import LineEdit, line_edits

INLINE_TESTS = (".rs", ".zig", ".d")
_RUST_MODULE = rb"(?m)^[ \t]*(?:pub\S* )?mod (\w+);"


class Version(NamedTuple):
    """The new code with one edit."""

    source: Source
    python: PythonFile | None
    line: int
    edit: Edit

    @property
    def path(self) -> str:
        return self.source.path

    def files(self) -> dict[str, bytes | None]:
        edited = self.edit.applied(self.source.new)
        if self.source.is_new and not edited:
            return {self.path: None}
        return {self.path: edited}

    def function(self) -> Function | None:
        """The Python function that it edits. Lines may be put back at the very end."""
        if self.python is None:
            return None
        if self.edit.start == self.edit.end and self.edit.text[:1] in b" \t":
            return self.python.function_at(self.python.line_at(self.edit.start - 1))
        return self.python.function_at(self.line)

    def function_name(self) -> str:
        if self.python is None:
            return syntax.function_by_indent(self.source.new, self.line)
        function = self.function()
        return function.name if function else ""


class Hunk(NamedTuple):
    undone: Version
    breaks: tuple[Version, ...]
    lines: tuple[int, ...]  # the new ones that hold code
    written: tuple[int, ...]  # those of them that were not only moved or indented
    inert: bool  # It changes no behaviour.

    def functions(self) -> list[Function]:
        """The Python functions whose behaviour it changes."""
        python = self.undone.python
        if python is None or self.inert:
            return []
        found = [self.undone.function(), *map(python.function_at, self.lines)]
        return list(dict.fromkeys(filter(None, found)))


class _Side:
    """One text of a file. Its lines count from 0."""

    def __init__(self, path: str, text: bytes, test_spans: Sequence[Span]) -> None:
        self.path = path
        self.text = text
        self.starts = line_starts(text)
        in_tests = {
            line
            for start, end in test_spans
            for line in range(self.line_at(start), self.line_at(end - 1) + 1)
        }
        self.test_lines = sorted(in_tests)
        self.code_lines = sorted(set(range(len(self.starts) - 1)) - in_tests)
        self.python = parse_python(path, text)

    @functools.cached_property
    def _code_only(self) -> bytes:
        return syntax.code_only(self.path, self.text, self.python)

    def line_at(self, offset: int) -> int:
        return bisect.bisect_right(self.starts, offset) - 1

    def joined(self, lines: Sequence[int]) -> bytes:
        return b"".join(self.text[self.starts[n] : self.starts[n + 1]] for n in lines)

    def code_on(self, lines: Sequence[int]) -> dict[int, bytes]:
        """Those of the lines that hold code, with that code."""
        code = {
            line: self._code_only[self.starts[line] : self.starts[line + 1]].rstrip()
            for line in lines
        }
        return {line: text for line, text in code.items() if text}


def _inline_tests(path: str, text: bytes) -> list[Span]:
    if not path.endswith(INLINE_TESTS):
        return []
    return list(spans_of_tests(text, path.rpartition(".")[2]))


def _new_tested_modules(sources: Sequence[Source]) -> set[bytes]:
    return {
        name
        for source in sources
        if source.is_new and _inline_tests(source.path, source.new)
        for name in os.fsencode(source.path.removesuffix(".rs")).split(b"/")
    }


def _side(path: str, text: bytes, new_modules: set[bytes]) -> _Side:
    spans = _inline_tests(path, text)
    if path.endswith(".rs"):
        # A new module's tests run only while its `mod` line stays.
        declared = re.finditer(_RUST_MODULE, text)
        spans += [found.span() for found in declared if found[1] in new_modules]
    return _Side(path, text, spans)


def _undo(old: _Side, new: _Side, change: LineEdit) -> Edit:
    added = new.code_lines[change.added]
    if added:
        first, end = added[0], added[-1] + 1
    elif change.added.start:
        first = end = new.code_lines[change.added.start - 1] + 1
    else:
        first = end = 0
    tests = new.test_lines
    kept = tests[bisect.bisect_left(tests, first) : bisect.bisect_left(tests, end)]
    text = old.joined(old.code_lines[change.removed]) + new.joined(kept)
    start = new.starts[first]
    return Edit(How.UNDONE, start, new.starts[end], text, start)


def _file_hunks(
    source: Source, old: _Side, new: _Side, changes: Sequence[LineEdit]
) -> Iterator[Hunk]:
    added = [line + 1 for change in changes for line in new.code_lines[change.added]]
    breaks = defaultdict(list)
    for edit in small_breaks(source.path, source.new, new.python, added):
        line = new.line_at(edit.about) + 1
        breaks[line].append(Version(source, new.python, line, edit))
    removed = [line for change in changes for line in old.code_lines[change.removed]]
    moved = {code.strip() for code in old.code_on(removed).values()}
    for change in changes:
        undo = _undo(old, new, change)
        before = old.code_on(old.code_lines[change.removed])
        after = new.code_on(new.code_lines[change.added])
        lines = tuple(line + 1 for line in after)
        written = tuple(n + 1 for n, code in after.items() if code.strip() not in moved)
        place = min(new.line_at(undo.start) + 1, len(new.starts) - 1)
        same_code = list(before.values()) == list(after.values())
        yield Hunk(
            undone=Version(source, new.python, min(lines, default=place), undo),
            breaks=tuple(version for line in written for version in breaks[line]),
            lines=lines,
            written=written,
            inert=same_code
            or changes_nothing(source.path, source.new, new.python, undo),
        )


def hunks_of(repo: Repo, sources: Sequence[Source]) -> list[Hunk]:
    """File by file, and in order. Tests inside a file are no part of any hunk."""
    modules = _new_tested_modules(sources)
    olds = [_side(source.path, source.old, modules) for source in sources]
    news = [_side(source.path, source.new, modules) for source in sources]
    changes = line_edits(
        repo,
        [side.joined(side.code_lines) for side in olds],
        [side.joined(side.code_lines) for side in news],
    )
    files = zip(sources, olds, news, changes, strict=True)
    return [hunk for file in files for hunk in _file_hunks(*file)]


def all_undone(hunks: Sequence[Hunk]) -> bytes:
    """One file's old code, around its new inline tests."""
    text = hunks[0].undone.source.new
    for hunk in reversed(hunks):
        text = hunk.undone.edit.applied(text)
    return text
