"""The hunks of a change's code: how to undo each, and how to break the lines that it adds."""

import bisect
import os
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gates.change.inline_tests import spans_of_tests
from gates.probe import syntax
from gates.probe.breaks import Edit, small_breaks
from gates.probe.changed import Source
from gates.repo.git import Repo
from gates.repo.scratch import scratch_folder
from gates.repo.trees import ABSENT

UNDONE = "undone"
INLINE_TESTS = (".rs", ".zig", ".d")
_RUST_MODULE = rb"(?m)^[ \t]*(?:pub\S* )?mod (\w+);"
_DIFF = (
    "diff --no-index -U0 --inter-hunk-context=0 --diff-algorithm=myers --indent-heuristic --text --no-renames "
    "--no-ext-diff --no-textconv --no-color --src-prefix=a/ --dst-prefix=b/ -O"
    + os.devnull
)
_HEADER = rb"(?m)^diff --git a/old/(\d+) |^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@"


class Version(NamedTuple):
    """The new code with one edit."""

    source: Source
    line: int
    edit: Edit

    def text(self) -> bytes | None:
        """None if the file goes."""
        is_new_file = (
            self.edit.how == UNDONE
            and self.source.file.old.mode == ABSENT
            and not self.edit.text
        )
        edited = self.edit.applied(self.source.new)
        return None if is_new_file and not edited else edited


class Hunk(NamedTuple):
    undone: Version
    breaks: tuple[Version, ...]
    inert: bool  # only comments, imports or blank lines


class _Side:
    """One text of a file. Its code lines are all but those of inline tests."""

    def __init__(
        self, path: str, text: bytes, test_spans: Sequence[syntax.Span]
    ) -> None:
        self.text, self.starts = text, syntax.line_starts(text)
        tests = {
            line
            for start, end in test_spans
            for line in range(self.at(start), self.at(end - 1) + 1)
        }
        self.tests = sorted(tests)
        self.code = [line for line in range(len(self.starts) - 1) if line not in tests]
        self.python = syntax.parsed(path, text)
        self._bare = syntax.code_only(path, text, self.python)

    def at(self, offset: int) -> int:
        return bisect.bisect_right(self.starts, offset) - 1

    def joined(self, lines: Sequence[int]) -> bytes:
        return b"".join(
            self.text[self.starts[line] : self.starts[line + 1]] for line in lines
        )

    def meaning(self, lines: Sequence[int]) -> dict[int, bytes]:
        bare = {
            line: self._bare[self.starts[line] : self.starts[line + 1]].rstrip()
            for line in lines
        }
        return {line: text for line, text in bare.items() if text}


def _inline_tests(path: str, text: bytes) -> list[syntax.Span]:
    return (
        list(spans_of_tests(text, path.rpartition(".")[2]))
        if path.endswith(INLINE_TESTS)
        else []
    )


def _sides(sources: Sequence[Source]) -> list[tuple[_Side, _Side]]:
    """A new Rust module's tests run only while its `mod` line stays, so that line counts as a test too."""
    new_files = (
        s.path
        for s in sources
        if s.file.old.mode == ABSENT and _inline_tests(s.path, s.new)
    )
    modules = {
        name
        for path in new_files
        for name in os.fsencode(path.removesuffix(".rs")).split(b"/")
    }

    def side(path: str, text: bytes) -> _Side:
        declared = (
            re.finditer(_RUST_MODULE, text) if modules and path.endswith(".rs") else ()
        )
        return _Side(
            path,
            text,
            [
                *_inline_tests(path, text),
                *(mod.span() for mod in declared if mod[1] in modules),
            ],
        )

    return [
        (side(source.path, source.old), side(source.path, source.new))
        for source in sources
    ]


def _range(first: bytes, length: bytes | None) -> slice:
    start, size = int(first), int(length or 1)
    return slice(start - 1, start - 1 + size) if size else slice(start, start)


def _diff(
    repo: Repo, pairs: Sequence[tuple[_Side, _Side]]
) -> Iterator[tuple[int, slice, slice]]:
    """The pair's number, and the code lines that differ. One git, on copies that hold no inline tests."""
    with scratch_folder(repo) as folder:
        for which, name in enumerate(("old", "new")):
            os.mkdir(os.path.join(folder, name))
            for number, pair in enumerate(pairs):
                with open(os.path.join(folder, name, str(number)), "wb") as file:
                    file.write(pair[which].joined(pair[which].code))
        patch = repo.run(
            "-C",
            folder,
            *_DIFF.split(),
            "old",
            "new",
            env={"GIT_DIFF_OPTS": ""},
            ok=(0, 1),
        )
    number = 0
    for found in re.finditer(_HEADER, patch):
        if found[1]:
            number = int(found[1])
        else:
            yield number, _range(found[2], found[3]), _range(found[4], found[5])


def _undo(old: _Side, new: _Side, removed: Sequence[int], added: slice) -> Edit:
    lines = new.code[added]
    first = lines[0] if lines else new.code[added.start - 1] + 1 if added.start else 0
    end = lines[-1] + 1 if lines else first
    kept = new.tests[
        bisect.bisect_left(new.tests, first) : bisect.bisect_left(new.tests, end)
    ]
    return Edit(
        UNDONE,
        new.starts[first],
        new.starts[end],
        old.joined(removed) + new.joined(kept),
    )


def hunks_of(repo: Repo, sources: Sequence[Source]) -> list[Hunk]:
    pairs = _sides(sources)
    breaks: dict[tuple[int, int], list[Edit]] = {}
    for number, (source, (_, new)) in enumerate(zip(sources, pairs, strict=True)):
        for edit in small_breaks(source.path, source.new, new.python):
            breaks.setdefault((number, new.at(edit.start)), []).append(edit)
    hunks = []
    for number, removed, added in _diff(repo, pairs):
        source, (old, new) = sources[number], pairs[number]
        undo, was, now = (
            _undo(old, new, old.code[removed], added),
            old.meaning(old.code[removed]),
            new.meaning(new.code[added]),
        )
        line = min(next(iter(now), new.at(undo.start)), len(new.starts) - 2)
        broken = tuple(
            Version(source, n + 1, edit)
            for n in now
            for edit in breaks.get((number, n), ())
        )
        hunks.append(
            Hunk(
                Version(source, line + 1, undo),
                broken,
                list(was.values()) == list(now.values()),
            )
        )
    return sorted(
        hunks, key=lambda hunk: (hunk.undone.source.path, hunk.undone.edit.start)
    )


def all_undone(hunks: Sequence[Hunk]) -> bytes:
    """One file's old code, around its new inline tests."""
    text = hunks[0].undone.source.new
    for hunk in reversed(hunks):
        text = hunk.undone.edit.applied(text)
    return text
