"""The changed files that the probe looks at, sorted by their part in it."""

from collections.abc import Sequence
from typing import NamedTuple

from gates.change.change import Change
from gates.change.kinds import CODE, TEST, file_kinds
from gates.change.weakened_tests.settings_files import (
    PACKAGE,
    SECTIONS,
    WHOLE,
    settings_format,
)
from gates.repo.git import Repo
from gates.repo.trees import ABSENT, REGULAR, FileChange
from gates.system.files import MB
from gates.trust.policy import Policy

LARGEST_READ = 2 * MB
_NOT_CODE = (WHOLE, SECTIONS, PACKAGE)  # A runner's settings are not put back.
_ONLY_TYPES = (".pyi", ".d.ts", ".d.mts", ".d.cts")


class Source(NamedTuple):
    """A changed file. A text is empty where it is absent, binary, a link or huge."""

    file: FileChange
    old: bytes
    new: bytes

    @property
    def path(self) -> str:
        return self.file.path

    @property
    def is_new(self) -> bool:
        return self.file.old.mode == ABSENT

    @property
    def is_deleted(self) -> bool:
        return self.file.new.mode == ABSENT

    @property
    def readable(self) -> bool:
        """Whether empty text can be taken to mean that there is no file."""
        return bool((self.old or self.is_new) and (self.new or self.is_deleted))


class Changed(NamedTuple):
    code: list[FileChange]
    tests: list[Source]  # A Rust file with tests inside can be in both.


def read_sources(repo: Repo, files: Sequence[FileChange]) -> list[Source]:
    entries = [entry for file in files for entry in (file.old, file.new)]
    texts = {}
    for blob_id in {entry.id for entry in entries if entry.mode in REGULAR}:
        data = repo.blob(blob_id, LARGEST_READ)
        if len(data) <= LARGEST_READ and b"\0" not in data:
            texts[blob_id] = data or b"\n"
    return [
        Source(file, texts.get(file.old.id, b""), texts.get(file.new.id, b""))
        for file in files
    ]


def read_changed(repo: Repo, change: Change, policy: Policy) -> Changed:
    code, tests = [], []
    for file in change.files:
        if settings_format(file.path) in _NOT_CODE:
            continue
        kinds = file_kinds(repo, file, policy.kinds)
        if CODE in kinds and not file.path.endswith(_ONLY_TYPES):
            code.append(file)
        if TEST in kinds:
            tests.append(file)
    return Changed(code, read_sources(repo, tests))
