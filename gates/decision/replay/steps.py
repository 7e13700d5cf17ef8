"""What a replay works on: files under changing names, their edits, and steps."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from gates.repo.trees import ABSENT, Entry, FileChange

# A file is known by all the paths that it has had. Mostly that is one.
File = tuple[str, ...]


class Version(NamedTuple):
    path: str
    mode: str
    id: str


NO_FILE = Version("", ABSENT, "")


class Edit(NamedTuple):
    old: Version
    new: Version


Edits = Mapping[File, Edit]


class Step(NamedTuple):
    """What one approval changes. It is used whole, or not at all."""

    edits: Edits
    # For a conflict's resolution: edits that must be used if it is, and only then.
    paired: Edits | None = None


def version(path: str, entry: Entry | None) -> Version:
    if entry is None or entry.mode == ABSENT:
        return NO_FILE
    return Version(path, entry.mode, entry.id)


def edits_of(
    changes: Iterable[FileChange], renamed: Mapping[str, File]
) -> Edits | None:
    """A rename is one edit. None if two paths of one file are in use side by side."""
    edits: dict[File, Edit] = {}
    for path, old_entry, new_entry in changes:
        file = renamed.get(path) or (path,)
        edit = Edit(version(path, old_entry), version(path, new_entry))
        if file in edits:
            removal, addition = sorted([edit, edits[file]], reverse=True)
            if removal.new != NO_FILE or addition.old != NO_FILE:
                return None
            edit = Edit(removal.old, addition.new)
        edits[file] = edit
    return edits
