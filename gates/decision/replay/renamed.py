"""Which paths are one file under several names.

A rename is followed only between paths that are judged alike. Otherwise an edit that
was approved in one place could land in another, where other rules apply.
"""

from collections.abc import Iterator, Sequence

from gates.change.change import Change
from gates.decision.replay.steps import File
from gates.decision.rules import judged_alike
from gates.repo.git import Repo
from gates.repo.renames import next_name, renames
from gates.repo.trees import ABSENT, FileChange, entry_at
from gates.trust.policy import Policy

_MOST_FOLLOWED = 200  # renames in the base's history

Signed = Sequence[Sequence[FileChange]]


def _by_the_change(repo: Repo, change: Change) -> dict[str, str]:
    adds = any(file.old.mode == ABSENT for file in change.files)
    deletes = any(file.new.mode == ABSENT for file in change.files)
    return renames(repo, change.before, change.after) if adds and deletes else {}


def _by_records(signed: Signed) -> Iterator[tuple[str, str]]:
    """These give the names in between, where a file was renamed more than once."""
    for files in signed:
        deleted = {file.old: file.path for file in files if file.new.mode == ABSENT}
        for file in files:
            if file.old.mode == ABSENT and file.new in deleted:
                yield deleted[file.new], file.path


def _by_the_base(
    repo: Repo, change: Change, signed: Signed
) -> Iterator[tuple[str, str]]:
    every = [file for files in signed for file in files]
    added = {file.path for file in every if file.old.mode == ABSENT}
    paths = sorted({file.path for file in every} - added)
    followed = 0
    while change.base_commit and paths and followed < _MOST_FOLLOWED:
        path = paths.pop()
        if entry_at(repo, change.before, path):
            continue
        followed += 1
        if new_path := next_name(repo, change.base_commit, path):
            paths.append(new_path)
            yield path, new_path


def _is_one_file(repo: Repo, change: Change, file: File) -> bool:
    """Not if a tree has files at two of the paths."""
    for tree in (change.before, change.after):
        if len([path for path in file if entry_at(repo, tree, path)]) > 1:
            return False
    return True


def renamed_files(
    repo: Repo, change: Change, signed: Signed, policy: Policy
) -> dict[str, File]:
    """Each path of a renamed file, with all its paths."""
    pairs = [
        *_by_the_change(repo, change).items(),
        *_by_records(signed),
        *_by_the_base(repo, change, signed),
    ]
    files: dict[str, File] = {}
    for old, new in pairs:
        if judged_alike(old, new, policy):
            file = tuple(sorted({old, new, *files.get(old, ()), *files.get(new, ())}))
            files.update(dict.fromkeys(file, file))
    sound = {file for file in set(files.values()) if _is_one_file(repo, change, file)}
    return {path: file for path, file in files.items() if file in sound}
