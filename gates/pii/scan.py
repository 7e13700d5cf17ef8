"""What to scan: the lines that a change adds, the whole index, or files on disk.

Nearly every commit holds no value. So the policy and the rules of risk, which cost a
hook more than the scan does, are imported only once a value is found.
"""

import functools
import json
import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from gates.change.change import Change, in_reviews, staged_change
from gates.pii.values import Value, find_values
from gates.repo import trees
from gates.repo.git import Repo
from gates.repo.trees import ABSENT, REGULAR, Entry, FileChange
from gates.repo.worktree_files import is_outside, path_from_top, unignored_files
from gates.system.errors import UsageError
from gates.system.terminal import progress

if TYPE_CHECKING:
    from gates.pii.risk import Detection
    from gates.trust.policy import Policy

PathFilter = Callable[[str], bool]

_HEAD = 8000  # as much as git looks at to tell a binary file
_STRAY_NULS = 8  # Exports leave a few in text; binary files are full of them.
_TABLES = (".csv", ".tsv", ".psv", ".tab")
_WORTH_A_PROCESS = 50  # blobs
_WORTH_A_PROGRESS_BAR = 2000  # files


def codec_of(data: bytes) -> tuple[str, str]:
    """The encoding, and the handler that best keeps what is not in it."""
    # UTF-8, -16 or -32: to refuse a file would let its values through.
    encoding = json.detect_encoding(data)
    return encoding, "surrogateescape" if encoding.startswith("utf-8") else "replace"


def text_of(data: bytes) -> str:
    """Empty for a binary file. Values are ASCII, so undecodable bytes do no harm."""
    encoding, errors = codec_of(data)
    head = data[:_HEAD].decode(encoding, "replace")
    unreadable = head.count("\0") + head.count("\ufffd")
    nul_bytes = data[:_HEAD].count(b"\0")  # UTF-16 has many, and Latin-1 none.
    if nul_bytes > _STRAY_NULS and unreadable > _STRAY_NULS:
        return ""
    text = data.decode(encoding, errors)
    return text if "\n" in text else text.replace("\r", "\n")


def _texts(repo: Repo, ids: Sequence[str]) -> Iterator[str]:
    if len(ids) < _WORTH_A_PROCESS:
        for blob_id in ids:
            yield text_of(repo.blob(blob_id))
        return
    for blob_id, found in zip(ids, repo.read_many(ids), strict=True):
        yield text_of(found.data if found else repo.blob(blob_id))


def _new_texts(repo: Repo, files: list[FileChange]) -> Iterator[tuple[str, str]]:
    paths = [file.path for file in files]
    return zip(paths, _texts(repo, [file.new.id for file in files]), strict=True)


def values_in(path: str, text: str, every: bool = False) -> list[Value]:
    return find_values(text, is_table=path.lower().endswith(_TABLES), every=every)


class _Scanner:
    """Scans texts under the policy of a change; by default, of the staged one."""

    def __init__(
        self, repo: Repo, change: Change | None = None, wanted: PathFilter | None = None
    ) -> None:
        self._repo = repo
        self._change = change
        self._wanted = wanted

    @functools.cached_property
    def _policy(self) -> "Policy":
        from gates.trust.lookup import trust_for

        return trust_for(self._repo, self._change or staged_change(self._repo)).policy

    def scan(self, path: str, text: str) -> list["Detection"]:
        values = values_in(path, text)
        if not values or (self._wanted and not self._wanted(path)):
            return []
        from gates.pii.risk import assess

        return [found for _, found in assess(path, text, values, self._policy)]


def _count_lines(texts: Iterable[str]) -> Counter[str]:
    return Counter(line.strip() for text in texts for line in text.split("\n"))


class _OldLines:
    """The lines that a file had before or, for a new file, that deleted ones had."""

    def __init__(self, repo: Repo, change: Change) -> None:
        self._repo = repo
        self._change = change

    @functools.cached_property
    def _before(self) -> dict[str, Entry]:
        """From the trees again: there a conflicted file has the lines of both sides."""
        files = trees.diff(self._repo, self._change.before, self._change.after)
        return {file.path: file.old for file in files}

    @functools.cached_property
    def _of_deleted_files(self) -> Counter[str]:
        deleted = [
            file.old.id
            for file in self._change.files
            if file.new.mode == ABSENT and file.old.mode in REGULAR
        ]
        return _count_lines(_texts(self._repo, deleted))

    def of(self, path: str, text: str) -> Counter[str]:
        old = self._before.get(path)
        if old is None:  # a conflicted file, left as git wrote it
            return _count_lines([text])
        if old.mode in REGULAR:
            return _count_lines(_texts(self._repo, [old.id]))
        return self._of_deleted_files


def _on_new_lines(
    detections: list["Detection"], text: str, old: Counter[str]
) -> list["Detection"]:
    """Uses up `old`, so a second copy of a line is new."""
    lines = text.split("\n")
    new = set()
    for number in sorted({found.line for found in detections}):
        line = lines[number - 1].strip()
        old[line] -= 1
        if old[line] < 0:
            new.add(number)
    return [found for found in detections if found.line in new]


def scan_change(
    repo: Repo, change: Change, wanted: PathFilter | None = None
) -> list["Detection"]:
    """The values on added lines. `wanted` is asked only about files that hold one."""
    files = [file for file in change.files if file.new.mode in REGULAR]
    scanner = _Scanner(repo, change, wanted)
    old_lines = _OldLines(repo, change)
    detections = []
    for path, text in _new_texts(repo, files):
        found = scanner.scan(path, text)
        if found:
            detections += _on_new_lines(found, text, old_lines.of(path, text))
    return detections


def scan_tree(repo: Repo, change: Change) -> list["Detection"]:
    """Every file of the change's result."""
    files = [
        file
        for file in trees.diff(repo, trees.empty_tree(repo), change.after)
        if file.new.mode in REGULAR and not in_reviews(file.path)
    ]
    scanner = _Scanner(repo, change)
    detections = []
    is_long = len(files) > _WORTH_A_PROGRESS_BAR
    with progress("Scanning", len(files), is_long) as advance:
        for path, text in _new_texts(repo, files):
            detections += scanner.scan(path, text)
            advance()
    return detections


def _files_at(repo: Repo, typed: str) -> list[str]:
    if not os.path.lexists(typed):
        raise UsageError(f"There is no file {typed}. Check the path.")
    path = path_from_top(repo, typed)
    if not os.path.isdir(typed) or os.path.islink(typed):
        return [path]
    if is_outside(path):
        raise UsageError(
            f"The folder {typed} is outside this repository. "
            "Name its files, or run gates pii in it."
        )
    return unignored_files(repo, path)


def scan_files(repo: Repo, typed: Sequence[str]) -> list["Detection"]:
    """Files as they are on disk. A folder stands for its files that are not ignored."""
    paths = [path for name in typed for path in _files_at(repo, name)]
    scanner = _Scanner(repo)
    detections = []
    for path in dict.fromkeys(paths):
        on_disk = os.path.join(repo.top, path)
        if in_reviews(path) or os.path.islink(on_disk) or not os.path.isfile(on_disk):
            continue
        with open(on_disk, "rb") as file:
            detections += scanner.scan(path, text_of(file.read()))
    return detections
