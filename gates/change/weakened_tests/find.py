"""The way in. It loads the rest only for a change to tests or a runner's settings."""

from collections.abc import Sequence

from gates.change.kind_names import SOURCE, words
from gates.change.kinds import (
    TEST,
    Overrides,
    file_kinds,
    path_kind,
)
from gates.change.weakened_tests.places import UNREADABLE, Versions, Weakening, decode
from gates.change.weakened_tests.settings_files import settings_format
from gates.repo.git import Repo
from gates.repo.trees import ABSENT, REGULAR, Entry, FileChange
from gates.system.files import MB

LARGEST_FILE = MB
_LARGEST_CHANGE = 32 * MB
_DATA_FOLDERS = words("""
    __fixtures__ __snapshots__ fixture fixtures golden goldens snapshots testdata""")
_NOT_ENTERED = words("build dist node_modules venv")
_TEST_SCRIPTS = words("bats feature phpt robot t")


def _extension(path: str) -> str:
    return path.rpartition("/")[2].rpartition(".")[2].lower()


def _pytest_passes_over(folders: list[str]) -> bool:
    """Inside a folder of tests, as its default `norecursedirs` says."""
    return any(name.startswith(".") or name in _NOT_ENTERED for name in folders[1:])


def _may_hold_tests(repo: Repo, file: FileChange, overrides: Overrides) -> bool:
    extension = _extension(file.path)
    if extension not in SOURCE and extension not in _TEST_SCRIPTS:
        return False
    *folders, name = file.path.split("/")
    if "testdata" in folders or (extension == "py" and _pytest_passes_over(folders)):
        return False
    if not _DATA_FOLDERS.isdisjoint(folders) and path_kind(name) != TEST:
        return False
    return TEST in file_kinds(repo, file, overrides)


class _Reader:
    """Reads files within the limits, and notes those that are beyond them."""

    def __init__(self, repo: Repo) -> None:
        self._repo = repo
        self._left = _LARGEST_CHANGE
        self.unread: list[Weakening] = []

    def _data(self, side: Entry) -> bytes:
        if side.mode not in REGULAR:
            return b""
        return self._repo.blob(side.id, LARGEST_FILE)

    def _versions(self, file: FileChange) -> Versions | None:
        if self._left < 0:
            return None
        old, new = self._data(file.old), self._data(file.new)
        if max(len(old), len(new)) > LARGEST_FILE:
            return None
        self._left -= len(old) + len(new)
        return Versions(file.path, decode(old), decode(new))

    def read(self, files: Sequence[FileChange]) -> list[Versions]:
        found = []
        for file in files:
            versions = self._versions(file)
            if versions:
                found.append(versions)
            elif file.old.mode != ABSENT or settings_format(file.path):
                self.unread.append(Weakening(file.path, 1, UNREADABLE))
        return found


def _marked(file: Versions, overrides: Overrides) -> Versions:
    return file._replace(holds_code=path_kind(file.path, overrides) != TEST)


def _may_lose(file: FileChange) -> bool:
    return file.old.mode != ABSENT or file.path.endswith("conftest.py")


def weakenings(
    repo: Repo,
    files: Sequence[FileChange],
    overrides: Overrides = (),
    hints: bool = False,
) -> list[Weakening]:
    """The places where these changes weaken tests, by path and line.

    With `hints`, also the places that only reviewers hear of.
    """
    edited = [file for file in files if file.old.id != file.new.id]
    tests = [file for file in edited if _may_hold_tests(repo, file, overrides)]
    settings = [file for file in edited if settings_format(file.path)]
    reader = _Reader(repo)
    found: list[Weakening] = []
    if any(hints or _may_lose(file) for file in tests):
        from gates.change.weakened_tests.files import in_tests

        versions = [_marked(file, overrides) for file in reader.read(tests)]
        found += in_tests(versions, hints)
    if settings:
        from gates.change.weakened_tests.settings import in_settings

        found += in_settings(reader.read(settings))
    return sorted({place for place in found + reader.unread if hints or place.blocks})
