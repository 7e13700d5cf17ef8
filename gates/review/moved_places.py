"""Where a place in an earlier version of the change is now."""

from collections.abc import Sequence

from gates.repo.git import Repo
from gates.repo.renames import renames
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


def _lines(data: bytes) -> list[bytes]:
    return data.removesuffix(b"\n").split(b"\n") if data else []


def line_now(repo: Repo, blob: str | None, tree: str, path: str, line: int) -> int:
    """Where a line of `blob` stands in the file that `tree` has at `path`."""
    if not blob or not line:
        return line
    before = repo.read(blob, _LARGEST_COMPARED)
    after = repo.read(f"{tree}:{path}", _LARGEST_COMPARED)
    if not before or not after or before.id == after.id:
        return line
    return _moved_line(_lines(before.data), _lines(after.data), line)


def place_now(
    repo: Repo, old_tree: str, tree: str, path: str, line: int
) -> tuple[str, int]:
    """The path and line in `tree` of a place in `old_tree`, also after a rename."""
    blob = f"{old_tree}:{path}"
    if repo.read(blob, 0) and not repo.read(f"{tree}:{path}", 0):
        path = renames(repo, old_tree, tree).get(path, path)
    return path, line_now(repo, blob, tree, path, line)
