"""The changed files that the probe looks at, sorted by their part in it."""

import posixpath
import re
from collections.abc import Sequence
from typing import NamedTuple

from gates.change.change import Change
from gates.change.kinds import CODE, TEST, file_kinds
from gates.repo.git import Repo
from gates.repo.trees import ABSENT, REGULAR, FileChange
from gates.system.files import MB
from gates.trust.policy import Policy

LARGEST_READ = 2 * MB
_RUNNER_FILE = (
    r"\.?pytest\.(ini|toml)|(jest|vitest|playwright|cypress|karma)\.(conf|config|workspace)\.\w+|\.mocharc\.\w+"
    r"|\.rspec|phpunit\.xml(\.dist)?|nextest\.toml"
)
SHARED_CONFIG = ("pyproject.toml", "setup.cfg", "tox.ini", "package.json", "Cargo.toml")


class Source(NamedTuple):
    """A changed file with its text, which is empty where it is absent, binary, a link or too large."""

    file: FileChange
    old: bytes
    new: bytes

    @property
    def path(self) -> str:
        return self.file.path

    @property
    def readable(self) -> bool:
        """Whether empty text can be taken to mean that there is no file."""
        return bool(
            (self.old or self.file.old.mode == ABSENT)
            and (self.new or self.file.new.mode == ABSENT)
        )


class Changed(NamedTuple):
    code: list[FileChange]
    tests: list[Source]  # A Rust file with tests inside can be in both.
    configs: list[Source]


def is_runner_file(path: str) -> bool:
    return bool(re.fullmatch(_RUNNER_FILE, posixpath.basename(path)))


def read_sources(repo: Repo, files: Sequence[FileChange]) -> list[Source]:
    ids = list(
        {
            side.id
            for file in files
            for side in (file.old, file.new)
            if side.mode in REGULAR
        }
    )
    blobs = filter(None, repo.read_many(ids)) if ids else ()
    text = {
        blob.id: blob.data
        for blob in blobs
        if len(blob.data) <= LARGEST_READ and b"\0" not in blob.data
    }
    text = {object_id: data or b"\n" for object_id, data in text.items()}
    return [
        Source(file, text.get(file.old.id, b""), text.get(file.new.id, b""))
        for file in files
    ]


def read_changed(repo: Repo, change: Change, policy: Policy) -> Changed:
    code, tests, configs = [], [], []
    for file in change.files:
        if is_runner_file(file.path) or posixpath.basename(file.path) in SHARED_CONFIG:
            configs.append(file)
            continue
        kinds = file_kinds(repo, file, policy.kinds)
        if CODE in kinds:
            code.append(file)
        if TEST in kinds:
            tests.append(file)
    sources = read_sources(repo, [*tests, *configs])
    return Changed(code, sources[: len(tests)], sources[len(tests) :])
