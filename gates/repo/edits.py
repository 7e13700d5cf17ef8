"""Edits to a project's files: worked out in full first, then written and staged."""

import contextlib
import glob
import os
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from gates.repo.clone import Clone
from gates.repo.git import Repo
from gates.repo.index import store
from gates.repo.trees import EXECUTABLE, PLAIN_FILE
from gates.system.errors import Refused
from gates.system.files import decode, write_atomically

BOM = b"\xef\xbb\xbf"
_SHELL_SCRIPTS = ("pre-commit", "pre-push")
# From a file's text to its new text; None is no file. Twice must equal once.
Edit = Callable[[str | None], str | None]


def read(path: str) -> bytes | None:
    try:
        with open(path, "rb") as file:
            return file.read()
    except (FileNotFoundError, NotADirectoryError):
        return None


def text_of(data: bytes | None, name: str) -> str | None:
    """With no BOM or CR, and with a last newline."""
    if data is None:
        return None
    text = decode(data, name).replace("\r\n", "\n")
    return text if text.endswith("\n") or not text else text + "\n"


def _usual_ending(data: bytes, name: str) -> str:
    if os.path.basename(name) in _SHELL_SCRIPTS:
        return "\n"  # sh takes a CR for a part of the last word.
    return "\r\n" if data.count(b"\r\n") * 2 > data.count(b"\n") else "\n"


def _line_endings(data: bytes, old: list[str], new: list[str], usual: str) -> list[str]:
    """One for each new line: its own if it was there before, else the usual."""
    import difflib

    before = [*re.findall(r"\r?\n", data.decode()), usual]
    endings = [usual] * len(new)
    matcher = difflib.SequenceMatcher(None, old, new)
    for _, was, was_end, now, now_end in matcher.get_opcodes():
        if was_end - was == now_end - now:
            endings[now:now_end] = before[was:was_end]
    if endings and not data.endswith(b"\n"):
        endings[-1] = ""
    return endings


def edited(data: bytes | None, name: str, edit: Edit) -> bytes | None:
    """The result, saved as the file was: BOM, line ends, last newline or none."""
    old = text_of(data, name)
    new = edit(old)
    if new == old:
        return data
    if new is None:
        return None
    if not data or not old:
        return new.encode()
    lines = new.split("\n")[:-1]
    endings = _line_endings(
        data, old.split("\n")[:-1], lines, _usual_ending(data, name)
    )
    text = "".join(line + end for line, end in zip(lines, endings, strict=True))
    return (BOM if data.startswith(BOM) else b"") + text.encode()


def with_line(line: str) -> Edit:
    def edit(text: str | None) -> str | None:
        if line in (text or "").split("\n"):
            return text
        return f"{text or ''}{line}\n"

    return edit


def without_line(line: str) -> Edit:
    """A file that held nothing else goes."""

    def edit(text: str | None) -> str | None:
        if not text:
            return text
        kept = [other for other in text.splitlines(True) if other != line + "\n"]
        return "".join(kept) or None

    return edit


def save(path: str, data: bytes | None) -> None:
    for left_by_a_killed_run in glob.glob(glob.escape(path) + ".*.gates-tmp"):
        os.unlink(left_by_a_killed_run)
    if data is not None or os.path.islink(path):
        write_atomically(path, data or b"")
        return
    os.unlink(path)
    with contextlib.suppress(OSError):
        os.removedirs(os.path.dirname(path))


class Staged(NamedTuple):
    mode: str
    data: bytes | None


def _differ_only_by(undo: Edit, one: str | None, other: str | None) -> bool:
    return one != other and undo(one) == undo(other)


class Edits:
    """Nothing is touched before `apply`, so one bad file stops the whole run."""

    def __init__(self, repo: Repo) -> None:
        self.repo = repo
        self._clone = Clone(repo.top)
        self.written: dict[str, bytes | None] = {}
        self.staged: dict[str, Staged] = {}
        self.partly_staged: list[str] = []
        self.paths: set[str] = set()  # the tracked files that were looked at
        self._executable: set[str] = set()

    def saved(self, path: str) -> bytes | None:
        return read(os.path.join(self.repo.top, path))

    def after(self, path: str) -> bytes | None:
        known = path if path in self.written else self._resolved(path)
        return self.written[known] if known in self.written else self.saved(path)

    def committed(self, path: str) -> bytes | None:
        found = self.repo.read(f"HEAD:{path}")
        return found.data if found else None

    def in_index(self, path: str) -> Staged:
        listing = self._clone.git("ls-files", "--stage", "--", f":(literal){path}")
        if not listing:
            return Staged(PLAIN_FILE, None)
        mode, blob, conflict_stage = listing.split()[:3]
        if conflict_stage != "0":
            raise Refused(
                f"{path} has a conflict. Resolve it and `git add` it, then try again."
            )
        return Staged(mode, self.repo.blob(blob))

    def all_staged(self) -> set[str]:
        """The paths that the next commit would change, the user's own among them."""
        query = ("diff", "--cached", "--name-only", "--no-renames", "-z")
        return set(self._clone.git(*query).split("\0")[:-1])

    def ignored(self, paths: Sequence[str]) -> list[str]:
        found = self._clone.maybe("check-ignore", "--no-index", "--", *paths)
        return (found or "").splitlines()

    def is_tracked(self, path: str) -> bool:
        return bool(self._clone.git("ls-files", "--", path))

    def was_ever_committed(self, path: str) -> bool:
        if self.repo.read("HEAD") is None:
            return False
        return bool(self._clone.git("rev-list", "-1", "HEAD", "--", path))

    def local(self, path: str, edit: Edit) -> None:
        """For a file that does not belong in git."""
        old = self.after(path)
        new = edited(old, path, edit)
        if new != old:
            self.written[path] = new

    def tracked(
        self, path: str, edit: Edit, whole: bool = False, undo: Edit | None = None
    ) -> None:
        """Edits the file and its staged version apart: unstaged work stays unstaged.

        `whole` stages all of a file that git does not have yet. `undo` takes gates out
        of a text, and so shows which differences are about gates alone.
        """
        path = self._real(path)
        self.paths.add(path)
        saved = self.saved(path)
        mode, index = self.in_index(path)
        new = edited(index if saved is None else saved, path, edit)
        if undo and _differ_only_by(undo, text_of(saved, path), text_of(index, path)):
            staged = new
            if new and index and b"\r\n" not in index:
                staged = new.replace(b"\r\n", b"\n")
        elif whole and not index:
            staged = new
        else:
            staged = edited(index, path, edit)

        stays_deleted = saved is None and new == index
        if new != saved and not stays_deleted:
            self.written[path] = new
        if staged != index:
            self.staged[path] = Staged(mode, staged)
            if text_of(staged, path) != text_of(new, path):
                self.partly_staged.append(path)

    def make_executable(self, path: str) -> None:
        """For a script that these edits add to git."""
        path = self._real(path)
        if path in self.staged and self.in_index(path).data is None:
            self.staged[path] = self.staged[path]._replace(mode=EXECUTABLE)
            self._executable.add(path)

    def _resolved(self, path: str) -> str:
        real = os.path.realpath(os.path.join(self.repo.top, path))
        return os.path.relpath(real, self.repo.top).replace(os.sep, "/")

    def _real(self, path: str) -> str:
        real = self._resolved(path)
        if real.split("/")[0] in ("..", ".git"):
            raise Refused(
                f"{path} must be committed, but a link leads it out of the project. "
                "Replace that link."
            )
        return real

    def apply(self) -> None:
        for path, data in self.written.items():
            save(os.path.join(self.repo.top, path), data)
        for path in self._executable:
            os.chmod(os.path.join(self.repo.top, path), 0o755)
        words = []
        for path, (mode, data) in self.staged.items():
            if data is None:
                words += ["--force-remove", f"./{path}"]
            else:
                words += ["--cacheinfo", f"{mode},{store(self.repo, data)},{path}"]
        if words:
            self._clone.git("update-index", "--add", *words)
