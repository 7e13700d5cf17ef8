"""One change to one path."""

from gates.guard.places import folded, holds, is_glob, within
from gates.shell.calls import UNKNOWN
from gates.system.imports import TYPE_CHECKING

if TYPE_CHECKING:
    from collections.abc import Callable

DELETE = "delete"
MOVE = "move"  # away from the path
DISABLE = "disable"  # takes the right to run it away
WRITE = "write"  # replaces the file with the content
EDIT = "edit"  # adds the content, or alters the file in place
# A write by a coding agent's file tool. The agent itself asks about files elsewhere.
TOOL_WRITE = "tool write"


class PathChange:
    """`path` is absolute or starts with UNKNOWN. `content` may cost, so it is lazy."""

    def __init__(
        self, verb: str, path: str, content: "Callable[[], str]" = lambda: UNKNOWN
    ) -> None:
        self.verb = verb
        self.path = path
        self.content = content
        self.removes = verb in (DELETE, MOVE, DISABLE)
        self._plain = None if is_glob(path) else folded(path)

    def at(self, path: str) -> "PathChange":
        return PathChange(self.verb, path, self.content)

    def touches(self, target: str) -> bool:
        # Each change is compared with some fifty paths, and most with none in common.
        plain, other = self._plain, folded(target)
        if plain and not (plain.startswith(other) or other.startswith(plain)):
            return False
        return within(self.path, target) or (self.removes and holds(self.path, target))

    def whole_folder(self) -> str:
        """Deleting all that a folder holds is as good as deleting the folder."""
        path = self.path
        while self.verb == DELETE and path.endswith(("/*", "/**", "/?*")):
            path = path.rpartition("/")[0]
        return path
