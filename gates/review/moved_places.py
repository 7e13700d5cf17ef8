"""Where a place in an earlier version of the change is now."""

from collections.abc import Sequence

from gates.repo.git import Repo
from gates.repo.renames import renames
from gates.repo.trees import lines_of
from gates.system.files import MB

_LARGEST_COMPARED = 32 * MB


def _moved_line(before: Sequence[bytes], after: Sequence[bytes], line: int) -> int:
    """If the line is gone, where it was."""
    import difflib

    index = line - 1
    opcodes = difflib.SequenceMatcher(None, before, after).get_opcodes()
    for _, first, last, new_first, new_last in opcodes:
        if first <= index < last:
            index = min(new_first + index - first, max(new_first, new_last - 1))
            break
    return min(index + 1, len(after))


def line_now(repo: Repo, blob: str | None, tree: str, path: str, line: int) -> int:
    """Where a line of `blob` stands in the file that `tree` has at `path`."""
    if not blob or not line:
        return line
    before = lines_of(repo, blob, _LARGEST_COMPARED)
    after = lines_of(repo, f"{tree}:{path}", _LARGEST_COMPARED)
    if before == after or not (before and repo.read(f"{tree}:{path}", 0)):
        return line
    return _moved_line(before, after, line)


def place_now(
    repo: Repo, old_tree: str, tree: str, path: str, line: int
) -> tuple[str, int]:
    """The path and line in `tree` of a place in `old_tree`, also after a rename."""
    blob = f"{old_tree}:{path}"
    if repo.read(blob, 0) and not repo.read(f"{tree}:{path}", 0):
        path = renames(repo, old_tree, tree).get(path, path)
    return path, line_now(repo, blob, tree, path, line)
