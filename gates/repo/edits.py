"""Edits to a project's files: worked out in full first, then written and staged."""

import contextlib
import glob
import os
import re
from collections.abc import Callable
from typing import NamedTuple

from gates.repo.clone import Clone
from gates.repo.git import Repo
from gates.repo.index import store
from gates.system.errors import Refused
from gates.system.files import decode, write_atomically

BOM = b"\xef\xbb\xbf"
# From a file's text to its new text; None is no file. Doing an edit twice equals doing it once.
Edit = Callable[[str | None], str | None]


def read(path: str) -> bytes | None:
    try:
        with open(path, "rb") as file:
            return file.read()
    except FileNotFoundError:
        return None


def text_of(data: bytes | None, name: str) -> str | None:
    """With no BOM or CR, and with a last newline."""
    if data is None:
        return None
    text = decode(data, name).replace("\r\n", "\n")
    return text if text.endswith("\n") or not text else text + "\n"


def edited(data: bytes | None, name: str, edit: Edit) -> bytes | None:
    """The edit's result, saved as the file was: BOM, each line's own ending, and last newline or none."""
    old = text_of(data, name)
    new = edit(old)
    if new == old:
        return data
    if new is None or not data:
        return None if new is None else new.encode()
    import difflib

    usual = "\r\n" if data.count(b"\r\n") * 2 > data.count(b"\n") else "\n"
    endings = [*re.findall(r"\r?\n", data.decode()), usual]
    lines = new.split("\n")[:-1]
    chosen = [usual] * len(lines)
    for _, was, was_end, now, now_end in difflib.SequenceMatcher(
        None, (old or "").split("\n")[:-1], lines
    ).get_opcodes():
        if was_end - was == now_end - now:
            chosen[now:now_end] = endings[was:was_end]
    if chosen and not data.endswith(b"\n"):
        chosen[-1] = ""
    return (BOM if data.startswith(BOM) else b"") + "".join(
        map(str.__add__, lines, chosen)
    ).encode()


def with_line(line: str) -> Edit:
    return lambda text: (
        text if line in (text or "").split("\n") else f"{text or ''}{line}\n"
    )


def without_line(line: str) -> Edit:
    return lambda text: (
        text
        and (
            "".join(kept for kept in text.splitlines(True) if kept != line + "\n")
            or None
        )
    )


def save(path: str, data: bytes | None) -> None:
    for draft in glob.glob(
        glob.escape(path) + ".*.gates-tmp"
    ):  # left by a run that was killed
        os.unlink(draft)
    if data is not None or os.path.islink(path):
        write_atomically(path, data or b"")
        return
    os.unlink(path)
    with contextlib.suppress(OSError):
        os.removedirs(os.path.dirname(path))


class _Staged(NamedTuple):
    mode: str
    data: bytes | None


class Edits:
    """Nothing is touched before `apply`, so a file that cannot be edited stops the whole run."""

    def __init__(self, repo: Repo) -> None:
        self.repo, self.clone = repo, Clone(repo.top)
        self.written: dict[str, bytes | None] = {}
        self.staged: dict[str, _Staged] = {}
        self.partly_staged: list[str] = []
        self.paths: set[str] = set()  # the tracked files that were looked at

    def saved(self, path: str) -> bytes | None:
        return read(os.path.join(self.repo.top, path))

    def after(self, path: str) -> bytes | None:
        known = path if path in self.written else self._resolved(path)
        return self.written[known] if known in self.written else self.saved(path)

    def committed(self, path: str) -> bytes | None:
        found = self.repo.read(f"HEAD:{path}")
        return found.data if found else None

    def in_index(self, path: str) -> _Staged:
        entry = self.clone.git("ls-files", "--stage", "--", f":(literal){path}").split()
        if entry and entry[2] != "0":
            raise Refused(
                f"{path} has a conflict. Resolve it and `git add` it, then try again."
            )
        return (
            _Staged(entry[0], self.repo.blob(entry[1]))
            if entry
            else _Staged("100644", None)
        )

    def local(self, path: str, edit: Edit) -> None:
        """For a file that does not belong in git."""
        old = self.after(path)
        if (new := edited(old, path, edit)) != old:
            self.written[path] = new

    def tracked(
        self, path: str, edit: Edit, whole: bool = False, undo: Edit | None = None
    ) -> None:
        """Edits the file and its staged version each by itself, so that the user's unstaged work stays unstaged.

        `whole` stages all of a file that git does not have yet. `undo` shows which differences are about gates alone.
        """
        path = self._real(path)
        self.paths.add(path)
        saved, (mode, index) = self.saved(path), self.in_index(path)
        new = edited(index if saved is None else saved, path, edit)
        before = text_of(saved, path), text_of(index, path)
        only_ours = (
            undo and before[0] != before[1] and undo(before[0]) == undo(before[1])
        )
        if only_ours and new and index and b"\r\n" not in index:
            staged: bytes | None = new.replace(b"\r\n", b"\n")
        else:
            staged = (
                new if only_ours or (whole and not index) else edited(index, path, edit)
            )
        if new != saved and (saved is not None or new != index):
            self.written[path] = new
        if staged != index:
            self.staged[path] = _Staged(mode, staged)
            if text_of(staged, path) != text_of(new, path):
                self.partly_staged.append(path)

    def _resolved(self, path: str) -> str:
        return os.path.relpath(
            os.path.realpath(os.path.join(self.repo.top, path)), self.repo.top
        ).replace(os.sep, "/")

    def _real(self, path: str) -> str:
        real = self._resolved(path)
        if real.split("/")[0] in ("..", ".git"):
            raise Refused(
                f"{path} must be committed, but a link leads it out of the project. Replace that link."
            )
        return real

    def apply(self) -> None:
        for path, data in self.written.items():
            save(os.path.join(self.repo.top, path), data)
        words = []
        for path, (mode, data) in self.staged.items():
            added = data is not None and f"{mode},{store(self.repo, data)},{path}"
            words += (
                ["--cacheinfo", added] if added else ["--force-remove", f"./{path}"]
            )
        if words:
            self.clone.git("update-index", "--add", *words)
