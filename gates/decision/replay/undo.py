"""Taking one edit back out of a file that others may have edited too."""

from gates.change.prose import has_prose_name
from gates.decision.replay.steps import Edit, File, Version
from gates.decision.replay.texts import Texts
from gates.repo.merges import merge_file
from gates.repo.trees import REGULAR


def _undone_value(now: str, old: str, new: str) -> str | None:
    """For a path, a mode or an id, which change as a whole."""
    if old == new:
        return now
    return old if now == new else None


class Undoer:
    """Remembers its answers, since a merge costs two git processes."""

    def __init__(self, texts: Texts) -> None:
        self._texts = texts
        self._known: dict[tuple[str, str, str], str | None] = {}

    @property
    def merges_tried(self) -> int:
        return len(self._known)

    def undo(self, file: File, now: Version, edit: Edit) -> Version | None:
        """The file without the edit, or None if it does not hold exactly that edit."""
        old, new = edit
        if now == new:
            return old
        if old == new:
            return now
        if not all(side.mode in REGULAR for side in (now, old, new)):
            return None
        if old.mode != new.mode and has_prose_name(old.path):
            return None  # Prose that came in since was never read, and would now run.
        path = _undone_value(now.path, old.path, new.path)
        mode = _undone_value(now.mode, old.mode, new.mode)
        if path is None or mode is None:
            return None
        blobs = (now.id, old.id, new.id)
        blob = _undone_value(*blobs)
        if blob is None:
            if blobs not in self._known:
                self._known[blobs] = self._undone_by_merge(file, *blobs)
            blob = self._known[blobs]
        return Version(path, mode, blob) if blob else None

    def _undone_by_merge(
        self, file: File, now_id: str, old_id: str, new_id: str
    ) -> str | None:
        now, old, new = (self._texts.get(file, id) for id in (now_id, old_id, new_id))
        if now is None or old is None or new is None:
            return None
        undone = merge_file(new, now, old)
        # Redoing it must give the file back. One direction alone passes unseen lines.
        if undone is None or merge_file(old, undone, new) != now:
            return None
        return self._texts.keep(undone)
