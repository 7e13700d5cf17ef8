"""Whether a list of globs covers a changed file."""

from gates.repo.trees import SUBMODULE, SYMLINK, FileChange
from gates.system.globs import matcher, matches_folder


def stands_for_folder(file: FileChange) -> bool:
    """git shows a submodule, or a link to a folder, as one file."""
    return not {SUBMODULE, SYMLINK}.isdisjoint((file.old.mode, file.new.mode))


def covers(globs: tuple[str, ...], file: FileChange) -> bool:
    """`vendor/lib/**` covers a submodule or a link at `vendor/lib`, or at `vendor`."""
    if stands_for_folder(file):
        return matches_folder(globs, file.path)
    return matcher(globs)(file.path)
