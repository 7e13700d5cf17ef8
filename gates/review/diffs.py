"""A diff, file by file, that hides nothing of what a reviewer signs.

Nothing that the author controls can keep a file out of it: not its name, its header,
its attributes or a NUL byte. Notes say what git's own headers make easy to miss.
"""

import codecs
import functools
import os
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import NamedTuple

from gates.change.change import NOT_REVIEWS, in_reviews
from gates.change.kind_names import LOCKS, SOURCE
from gates.change.prose import has_prose_name
from gates.decision.linked import Links, links_in
from gates.decision.rules import by_name, is_covered, judged_alike
from gates.repo import trees
from gates.repo.git import Repo
from gates.repo.listing import files_under
from gates.repo.trees import (
    ABSENT,
    EXECUTABLE,
    SUBMODULE,
    SYMLINK,
    Entry,
    FileChange,
    entry_at,
)
from gates.system.errors import UsageError
from gates.system.files import MB
from gates.system.globs import matcher
from gates.trust.lookup import trust_between
from gates.trust.policy import Policy

SIZE_LIMIT = 32 * MB
BINARY, LOCK, GENERATED = "binary", "lock file", "generated"

_PATHS_AT_ONCE = 200
_MOSTLY = 0.7
_NOT_TEXT = re.compile("[\x01-\x08\x0e-\x1f\ufffd]")
_TEXT_IN_BINARY = re.compile(rb"[\t -~]{10,}")
_MODE_LABELS = {
    SYMLINK: "symbolic link",
    SUBMODULE: "submodule",
    EXECUTABLE: "executable",
}
_GENERATED_SETTING = re.compile(
    r"(?m)^([^#!\s]\S*)(?<!\\)[ \t].*?(?<!\S)([-!]?)linguist-generated(=false)?"
)


class FileDiff(NamedTuple):
    path: str
    text: str  # Bytes that are not UTF-8 are spelled out. Control characters are not.
    label: str = ""  # what the file is, unless it is plain text that someone wrote


class _Section(NamedTuple):
    """What git prints for one file."""

    path: str
    data: bytes
    renamed_from: str | None

    @property
    def header(self) -> bytes:
        return self.data.partition(b"\n@@ ")[0]


def _unquoted(name: bytes) -> str:
    if name.startswith(b'"'):
        name = codecs.escape_decode(name[1:-1])[0]
    return os.fsdecode(name)


def _section(data: bytes) -> _Section:
    header = data.partition(b"\n@@ ")[0]
    if renamed := re.search(rb"\nrename from (.*)\nrename to (.*)", header):
        return _Section(_unquoted(renamed[2]), data, _unquoted(renamed[1]))
    both_names = header.partition(b"\n")[0].removeprefix(b"diff --git ")
    path = _unquoted(both_names[: len(both_names) // 2]).removeprefix("a/")
    return _Section(path, data, None)


def _sections(patch: bytes) -> list[_Section]:
    _require_small(len(patch))
    pieces = re.split(rb"(?m)^(?=diff --git )", patch)
    return [_section(piece) for piece in pieces if piece]


def _require_small(size: int) -> None:
    if size > SIZE_LIMIT:
        raise UsageError(
            f"The diff is over the limit of {SIZE_LIMIT // MB} MB. "
            "Split the change, or ask a person."
        )


def _sections_at(
    repo: Repo, old: str, new: str, paths: Sequence[str], *options: str
) -> Iterator[_Section]:
    for start in range(0, len(paths), _PATHS_AT_ONCE):
        batch = paths[start : start + _PATHS_AT_ONCE]
        pathspecs = [f":(top,literal){path}" for path in batch]
        patch = trees.patch(repo, old, new, *options, "--", *pathspecs)
        yield from (section for section in _sections(patch) if section.path in batch)


def _declared_generated(repo: Repo, base: str) -> Callable[[str], bool]:
    """By the base's .gitattributes, so that a change cannot vouch for its own files."""
    found = repo.read(f"{base}:.gitattributes", MB)
    text = found.data.decode("utf-8-sig", errors="replace") if found else ""
    globs = []
    for glob, unset, false in _GENERATED_SETTING.findall(text):
        if not in_reviews(glob.lstrip("/")):  # Matching costs an import.
            globs.append(f"!{glob}" if unset or false else glob)
    return matcher(tuple(globs))


def _content(repo: Repo, entry: Entry) -> bytes:
    if entry.mode in (ABSENT, SUBMODULE):
        return b""
    return repo.blob(entry.id, SIZE_LIMIT)


def _is_text(repo: Repo, file: FileChange) -> bool:
    """For a file that git calls binary, which one NUL byte is enough for."""
    data = _content(repo, file.old if file.new.mode == ABSENT else file.new)
    extension = os.path.splitext(file.path)[1].removeprefix(".").lower()
    if extension in SOURCE or data.startswith(b"#!"):
        return True
    sample = data[:MB].replace(b"\0", b"").decode(errors="replace")
    return len(_NOT_TEXT.sub("", sample)) >= _MOSTLY * len(sample)


def _text_gained(old: bytes, new: bytes) -> bytes:
    """Of a true binary, the readable text that it gains. A script can hide in one."""
    known = set(_TEXT_IN_BINARY.findall(old))
    found = dict.fromkeys(_TEXT_IN_BINARY.findall(new))
    gained = [b"+%s\n" % text for text in found if text not in known]
    if not gained:
        return b""
    return b"@@ the readable text that it gains @@\n" + b"".join(gained)


class _Differ:
    def __init__(self, repo: Repo, old: str, new: str, base: str) -> None:
        self._repo = repo
        self._old = old
        self._new = new
        self._base = base
        self._files = {file.path: file for file in trees.diff(repo, old, new)}
        self._is_generated = _declared_generated(repo, base)

    def _file(self, section: _Section) -> FileChange:
        source = self._files[section.renamed_from or section.path]
        return self._files[section.path]._replace(old=source.old)

    @functools.cached_property
    def _policy(self) -> Policy:
        return trust_between(self._repo, self._base, self._new).policy

    def _comes_alive(self, old_path: str, file: FileChange) -> bool:
        """Whether a new name or mode gives effect to lines that nobody had to read."""
        if ABSENT in (file.old.mode, file.new.mode):
            return False
        if file.old.mode != file.new.mode and file.new.mode == EXECUTABLE:
            return True
        if old_path == file.path:
            return False
        if entry_at(self._repo, self._base, file.path):  # It replaces a deleted file.
            return True
        if has_prose_name(file.path) and self._links.give_effect_to(file.path):
            return True
        if judged_alike(old_path, file.path, self._policy):
            return False
        return is_covered(by_name(file, self._policy), self._policy)

    def _label(self, file: FileChange) -> str:
        if file.new.mode in _MODE_LABELS:
            return _MODE_LABELS[file.new.mode]
        if file.path.endswith((*LOCKS, "npm-shrinkwrap.json")):
            return LOCK
        return GENERATED if self._is_generated(file.path) else ""

    def _hunks(self, old: str, paths: Sequence[str]) -> bytes:
        """As text, whatever git takes the file for."""
        sections = _sections_at(self._repo, old, self._new, paths, "--text", "-M")
        return b"".join(section.data[len(section.header) + 1 :] for section in sections)

    @functools.cached_property
    def _links(self) -> Links:
        return links_in(self._repo, self._new)

    def _prose_behind(self, link: str) -> Iterator[bytes]:
        """Nobody had to read it when it landed, and the link may give it effect."""
        target = self._links.targets[link]
        for path in files_under(self._repo, self._new, target):
            if has_prose_name(path) and self._links.give_effect_to(path):
                data = self._repo.read(f"{self._new}:{path}", SIZE_LIMIT)
                yield b"@@ a file that it leads to: %s @@\n" % ascii(path).encode()
                for line in data.data.splitlines() if data else ():
                    yield b"+%s\n" % line

    def file_diff(self, section: _Section) -> FileDiff:
        file, data = self._file(section), section.data
        old_path = section.renamed_from or file.path
        label = self._label(file)
        header = re.sub(rb"\nBinary files .*", b"", section.header).rstrip(b"\n")
        git_says_binary = b"\nBinary files " in section.header
        comes_alive = self._comes_alive(old_path, file)
        if (git_says_binary or comes_alive) and not _is_text(self._repo, file):
            known = b"" if comes_alive else _content(self._repo, file.old)
            gained = _text_gained(known, _content(self._repo, file.new))
            label, data = BINARY, header + b"\n" + gained
        elif comes_alive:
            label = label or "shown whole, since its new name gives it effect"
            nothing = trees.empty_tree(self._repo)
            data = header + b"\n" + self._hunks(nothing, [file.path])
        elif git_says_binary:
            data = header + b"\n" + self._hunks(self._old, [old_path, file.path])
        if file.new.mode == SYMLINK:
            data += b"".join(self._prose_behind(file.path))
        data = re.sub(rb"\nindex \w+\.\.\w+.*", b"", data, count=1)
        return FileDiff(file.path, data.decode(errors="backslashreplace"), label)


def file_diffs(
    repo: Repo, old: str, new: str, base: str, paths: Collection[str] | None = None
) -> list[FileDiff]:
    """What differs between two trees, at `paths` or everywhere but in `.reviews`.

    `base` is the tree that it lands on, whose attributes and policy count.
    """
    if paths is None:
        sections = _sections(trees.patch(repo, old, new, "-M", "--", NOT_REVIEWS))
    else:
        sections = list(_sections_at(repo, old, new, sorted(paths), "-M"))
    differ = _Differ(repo, old, new, base)
    found, size = [], 0
    for section in sections:
        found.append(differ.file_diff(section))
        size += len(found[-1].text)
        _require_small(size)
    return found
