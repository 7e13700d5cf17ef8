"""The hunks of a change's code: how to undo each, and how to break its new lines."""

import bisect
import contextlib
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
from gates.probe.edit import Edit, all_applied
from gates.probe.equivalence import changes_nothing
from gates.probe.novelty import Kind, News, Novelty, Sides, kind_by_pattern
from gates.probe.python_file import (
    Function,
    PythonFile,
    Span,
    line_starts,
    parse_python,
)
from gates.probe.result import How
from gates.probe.statements import Statements
from gates.repo.git import Repo
from gates.repo.line_diff import LineEdit, line_edits

INLINE_TESTS = (".rs", ".zig", ".d")
_MARK_OF_A_GENERATOR = re.compile(
    rb"(?im)^[#/* \t\"]+(this (file|code|module) (is|was|has been) |code )?"
    rb"(@generated|auto(matically)?[- ]?generated|generated (by|from|automatically))\b"
)
_SIZE_OF_A_HEAD = 1000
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
    news: tuple[int, ...]  # those of them that say what the old code did not
    kind: Kind
    inert: bool  # It surely changes no behaviour, where `kind` is a judgement.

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


def _was_there(small_break: Version, undo: Edit) -> bool:
    """Whether the old lines had its clause or its comparison, and so its gap too."""
    words = map(re.escape, small_break.edit.subject.split())
    subject = rb"\s+".join(words)
    return bool(
        subject and re.search(rb"(?<![\w.])%s(?![\w.(\[])" % subject, undo.text)
    )


class _FileChange:
    """Both texts of a file, and the edits that lead from one to the other."""

    def __init__(
        self, source: Source, old: _Side, new: _Side, changes: Sequence[LineEdit]
    ) -> None:
        self._source, self._old, self._new = source, old, new
        self._changes = changes
        self.is_deleted = source.is_deleted
        self.sides: list[Sides] = []  # one for each change, if both texts parse
        if old.python and new.python:
            before, after = Statements(old.python), Statements(new.python)
            with contextlib.suppress(RecursionError):
                self.sides = [_sides(before, after, change) for change in changes]

    def _old_code(self, change: LineEdit) -> list[bytes]:
        return list(self._old.code_on(self._old.code_lines[change.removed]).values())

    def _new_code(self, change: LineEdit) -> dict[int, bytes]:
        """By line, counted from 1."""
        code = self._new.code_on(self._new.code_lines[change.added])
        return {line + 1: text for line, text in code.items()}

    def _news_by_pattern(self) -> Iterator[News]:
        olds = [self._old_code(change) for change in self._changes]
        moved = {code.strip() for old in olds for code in old}
        for old, new in zip(olds, map(self._new_code, self._changes), strict=True):
            kind = kind_by_pattern(old, list(new.values()))
            yield News(kind, {line for line in new if new[line].strip() not in moved})

    def _breaks(self, lines: set[int]) -> dict[int, list[Version]]:
        source, python = self._source, self._new.python
        by_line = defaultdict(list)
        for edit in small_breaks(source.path, source.new, python, sorted(lines)):
            line = self._new.line_at(edit.about) + 1
            by_line[line].append(Version(source, python, line, edit))
        return by_line

    def _is_inert(self, change: LineEdit, undo: Edit) -> bool:
        if self._old_code(change) == list(self._new_code(change).values()):
            return True
        source = self._source
        return changes_nothing(source.path, source.new, self._new.python, undo)

    def hunks(self, novelty: Novelty) -> Iterator[Hunk]:
        new = self._new
        judged = list(map(novelty.of, self.sides)) or list(self._news_by_pattern())
        breaks = self._breaks({line for news in judged for line in news.lines})
        is_generated = bool(_MARK_OF_A_GENERATOR.search(new.text, 0, _SIZE_OF_A_HEAD))
        for change, news in zip(self._changes, judged, strict=True):
            undo = _undo(self._old, new, change)
            lines = tuple(self._new_code(change))
            inert = self._is_inert(change, undo)
            if inert or is_generated:
                news = News(Kind.RESTATED, set())
            news_lines = tuple(line for line in lines if line in news.lines)
            place = min(new.line_at(undo.start) + 1, len(new.starts) - 1)
            first = (*news_lines, *lines, place)[0]
            own_breaks = [one for line in news_lines for one in breaks[line]]
            yield Hunk(
                undone=Version(self._source, new.python, first, undo),
                breaks=tuple(one for one in own_breaks if not _was_there(one, undo)),
                lines=lines,
                news=news_lines,
                kind=news.kind,
                inert=inert,
            )


def _sides(old: Statements, new: Statements, change: LineEdit) -> Sides:
    removed = range(change.removed.start + 1, change.removed.stop + 1)
    added = range(change.added.start + 1, change.added.stop + 1)
    shared = old.locals_at(removed.start) & new.locals_at(added.start)
    return Sides(old.on(removed), new.on(added), shared, old.names)


def hunks_of(repo: Repo, sources: Sequence[Source]) -> list[Hunk]:
    """File by file, and in order. Tests inside a file are no part of any hunk.

    A deleted file has none, but shows what code was only moved out of it.
    """
    modules = _new_tested_modules(sources)
    olds = [_side(source.path, source.old, modules) for source in sources]
    news = [_side(source.path, source.new, modules) for source in sources]
    changes = line_edits(
        repo,
        [side.joined(side.code_lines) for side in olds],
        [side.joined(side.code_lines) for side in news],
    )
    files = list(map(_FileChange, sources, olds, news, changes))
    novelty = Novelty([sides for file in files for sides in file.sides])
    present = [file for file in files if not file.is_deleted]
    return [hunk for file in present for hunk in file.hunks(novelty)]


def all_undone(hunks: Sequence[Hunk]) -> bytes:
    """One file's old code, around its new inline tests."""
    return all_applied(hunks[0].undone.source.new, [h.undone.edit for h in hunks])
