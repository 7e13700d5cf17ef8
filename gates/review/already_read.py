"""Nobody reads a line twice.

What a reviewer has answered on is put onto the change's present base, which makes a
tree. They are shown the diff from that tree. So an edit that was changed or lost in a
rebase or a merge is shown again.
"""

from collections.abc import Iterable, Iterator, Sequence

from gates.change.change import Change, in_reviews
from gates.repo import index, trees
from gates.repo.git import Repo
from gates.repo.text_merge import merge_keeping_both
from gates.repo.trees import ABSENT, REGULAR, SUBMODULE, Entry, FileChange, entry_at
from gates.system.files import MB

_LARGEST_MERGED = 4 * MB

Reviews = Iterable[Sequence[FileChange]]


def _joined(edits: Sequence[FileChange]) -> list[FileChange]:
    """Edits of one file that follow each other are one. Newest first."""
    joined: list[FileChange] = []
    for edit in reversed(edits):
        if joined and edit.new == joined[-1].old:
            joined[-1] = joined[-1]._replace(old=edit.old)
        elif not (joined and edit.old == joined[-1].old):  # or it was superseded
            joined.append(edit)
    return joined


def _is_here(repo: Repo, entry: Entry) -> bool:
    """A version that was never pushed is not in a fresh clone."""
    return entry.mode in (ABSENT, SUBMODULE) or repo.read(entry.id, 0) is not None


def _with_edit(repo: Repo, entry: Entry, edit: FileChange) -> Entry:
    if not _is_here(repo, edit.new):
        return entry
    if entry == edit.old:
        return edit.new
    sides = (edit.old, entry, edit.new)
    if not all(side.mode in REGULAR and _is_here(repo, side) for side in sides):
        return entry
    contents = [repo.blob(side.id, _LARGEST_MERGED) for side in sides]
    if max(map(len, contents)) > _LARGEST_MERGED:
        return entry
    mode = edit.new.mode if entry.mode == edit.old.mode else entry.mode
    return Entry(mode, index.store(repo, merge_keeping_both(repo, *contents)))


def _absent(edit: FileChange) -> Entry:
    return Entry(ABSENT, "0" * len(edit.old.id))


def _edits_shown(repo: Repo, change: Change, reviews: Reviews) -> Iterator[FileChange]:
    """An added file may have been shown as a rename of one that was never read."""
    read: set[tuple[str, Entry]] = set()

    def began_as_read(edit: FileChange) -> bool:
        if edit.old.mode == ABSENT or (edit.path, edit.old) in read:
            return True
        return entry_at(repo, change.before, edit.path) == edit.old

    for edits in reviews:
        deleted = [edit for edit in edits if edit.new.mode == ABSENT]
        if not all(map(began_as_read, deleted)):
            edits = [edit for edit in edits if edit.old.mode != ABSENT]
        read |= {(edit.path, edit.new) for edit in edits if began_as_read(edit)}
        yield from edits


def tree_already_read(repo: Repo, change: Change, reviews: Reviews) -> str:
    """`reviews` holds the edits of each answer that the reviewer gave, oldest first.

    Gives `change.before` where they have read nothing of it, and also where nothing is
    new: then they are being asked to read it again.
    """
    by_path: dict[str, list[FileChange]] = {}
    for edit in _edits_shown(repo, change, reviews):
        if not in_reviews(edit.path):
            by_path.setdefault(edit.path, []).append(edit)
    if not by_path:
        return change.before
    changed = trees.diff(repo, change.before, change.after)
    bases = {file.path: file.old for file in changed}
    entries: dict[str, Entry | None] = {}
    for path, history in by_path.items():
        joined = _joined(history)
        if path in bases:
            entry = bases[path]
        else:  # The change no longer touches it, so their last edit shows as undone.
            entry = entry_at(repo, change.before, path) or _absent(joined[0])
            joined = joined[:1]
        for edit in joined:
            entry = _with_edit(repo, entry, edit)
        entries[path] = None if entry.mode == ABSENT else entry
    tree = index.tree_with(repo, change.before, entries)
    unread = trees.diff(repo, tree, change.after)
    return change.before if all(in_reviews(file.path) for file in unread) else tree
