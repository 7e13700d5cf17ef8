"""The files between two trees. A file's diff is read only when it is shown."""

import posixpath
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from gates.change.change import in_reviews
from gates.repo import trees
from gates.repo.git import Repo
from gates.repo.renames import renames
from gates.repo.trees import ABSENT, PLAIN_FILE, REGULAR, SUBMODULE, Entry, FileChange
from gates.review.diffs import BINARY, SIZE_LIMIT, file_diffs
from gates.screen.hunks import Diff, Hunk, parse_diff
from gates.screen.rows import Kind, Row
from gates.screen.visible import visible
from gates.system.errors import UsageError
from gates.system.text import count

ADDED, DELETED, MODIFIED, RENAMED, UNCHANGED = "A", "D", "M", "R", " "
_MOST_COMPARED = 40_000  # pairs of a deleted and an added file
_TOO_LARGE = "This diff is too large to show. You would sign it unseen."


class File(NamedTuple):
    path: str
    status: str
    old: Entry
    new: Entry
    old_path: str

    @property
    def version(self) -> str:
        """It differs once the file is edited, and so has to be read again."""
        return f"{self.new.mode} {self.new.id}"


class Content(NamedTuple):
    diff: Diff
    old_lines: list[str]
    new_lines: list[str]  # empty unless the hunks number them
    added: int = 0
    removed: int = 0


def _renamed_from(
    repo: Repo, old: str, new: str, changes: Sequence[FileChange]
) -> dict[str, str]:
    """Among very many files, only those that moved without an edit are paired."""
    deleted = [file for file in changes if file.new.mode == ABSENT]
    added = [file for file in changes if file.old.mode == ABSENT]
    if not deleted or not added:
        return {}
    if len(deleted) * len(added) <= _MOST_COMPARED:
        found = renames(repo, old, new).items()
        return {
            target: source
            for source, target in found
            if not in_reviews(source) and not in_reviews(target)
        }
    gone = {file.old: file.path for file in deleted}
    return {file.path: gone.pop(file.new) for file in added if file.new in gone}


def status_of(change: FileChange) -> str:
    if change.old.mode == ABSENT:
        return ADDED
    return DELETED if change.new.mode == ABSENT else MODIFIED


def text_lines(data: bytes) -> list[str]:
    """Cut and decoded as in a diff."""
    text = data.decode(errors="backslashreplace")
    return text.removesuffix("\n").split("\n") if text else []


def _warnings(hunks: Sequence[Hunk]) -> list[Row]:
    added = (row for hunk in hunks for row in hunk.rows if row.kind is Kind.ADDED)
    lines = [row.new for row in added if visible(row.text).spelled_out]
    if not lines:
        return []
    where = f"{count(len(lines), 'added line')}, first on line {lines[0]}"
    return [
        Row(Kind.WARNING, f"Hidden or look-alike characters are spelled out in {where}")
    ]


class Comparison:
    """`base` is the tree whose attributes count. `also` are paths that have notes."""

    def __init__(
        self, repo: Repo, old: str, new: str, base: str, also: Iterable[str]
    ) -> None:
        self._repo = repo
        self._trees = (old, new, base)
        self._contents: dict[str, Content] = {}
        self._diff_texts: dict[str, str] = {}
        self.unshowable: set[str] = set()
        self.changed = self._changed_files(old, new)
        paths = {file.path for file in self.changed}
        self.files = self.changed + self._unchanged_files(new, set(also) - paths)

    def _changed_files(self, old: str, new: str) -> list[File]:
        changes = {
            change.path: change
            for change in trees.diff(self._repo, old, new)
            if not in_reviews(change.path)
        }
        sources = _renamed_from(self._repo, old, new, list(changes.values()))
        moved = set(sources.values())
        files = []
        for path, change in changes.items():
            if path in sources:
                source = changes[sources[path]]
                files.append(File(path, RENAMED, source.old, change.new, source.path))
            elif path not in moved:
                files.append(
                    File(path, status_of(change), change.old, change.new, path)
                )
        return sorted(files, key=lambda file: posixpath.split(file.path))

    def _unchanged_files(self, tree: str, paths: set[str]) -> list[File]:
        files = []
        for path in sorted(paths):
            found = self._repo.read(f"{tree}:{path}", limit=0)
            if found and found.type == "blob":
                entry = Entry(PLAIN_FILE, found.id)
                files.append(File(path, UNCHANGED, entry, entry, path))
        return files

    def _lines(self, entry: Entry) -> list[str]:
        if entry.mode not in REGULAR or self._repo.size(entry.id) > SIZE_LIMIT:
            return []
        return text_lines(self._repo.blob(entry.id))

    def _sizes(self, file: File) -> Row:
        old, new = (
            0 if side.mode in (ABSENT, SUBMODULE) else self._repo.size(side.id)
            for side in (file.old, file.new)
        )
        return Row(Kind.WARNING, f"A binary file: {old:,} bytes before, {new:,} now")

    def _read(self, file: File) -> Content:
        if file.status == UNCHANGED:
            fact = Row(Kind.FACT, "Unchanged. It is listed for the findings on it.")
            return Content(Diff([fact], []), [], self._lines(file.new))
        parts = file_diffs(self._repo, *self._trees, {file.path, file.old_path})
        facts: list[Row] = []
        hunks: list[Hunk] = []
        for part in parts:  # two where a file became a link, or the like
            diff = parse_diff(part.text)
            facts += diff.facts
            hunks += diff.hunks
        labels = {part.label for part in parts} - {""}
        if BINARY in labels:
            return Content(Diff([*facts, self._sizes(file)], hunks), [], [])
        for label in labels:
            if not any(label in fact.text for fact in facts):
                facts.append(Row(Kind.FACT, label.capitalize()))
        kinds = [row.kind for hunk in hunks for row in hunk.rows]
        return Content(
            Diff(facts + _warnings(hunks), hunks),
            self._lines(file.old),
            self._lines(file.new) if len(parts) == 1 else [],
            kinds.count(Kind.ADDED),
            kinds.count(Kind.REMOVED),
        )

    def content(self, file: File) -> Content:
        if file.path not in self._contents:
            try:
                content = self._read(file)
            except UsageError:
                self.unshowable.add(file.path)
                content = Content(Diff([Row(Kind.WARNING, _TOO_LARGE)], []), [], [])
            self._contents[file.path] = content
        return self._contents[file.path]

    def may_hold(self, file: File, lowered: str) -> bool:
        """Spares a search from reading each file by itself. Raises UsageError."""
        if file.path in self._contents or file.status == UNCHANGED:
            return True
        if not self._diff_texts:
            for part in file_diffs(self._repo, *self._trees):
                earlier = self._diff_texts.get(part.path, "")
                self._diff_texts[part.path] = earlier + part.text.lower()
        texts = (self._diff_texts.get(path, "") for path in (file.path, file.old_path))
        return any(lowered in text for text in texts)
