"""Git for the commands that people type.

Only GitPython's command wrapper is used: its own readers get newer formats wrong.
"""

import os
from collections.abc import Sequence

from gates.repo.git import GitError


class Clone:
    def __init__(self, top: str) -> None:
        try:
            from git import Git
        except ImportError as error:  # GitPython runs git as it loads.
            raise GitError(
                "Cannot run git. gates needs git 2.38 or later on PATH."
            ) from error
        self._git = Git(top)
        self._git.update_environment(GIT_LITERAL_PATHSPECS="0")

    def git(self, *args: str, ok: Sequence[int] = (0,)) -> str:
        status, out, err = self._git.execute(
            ["git", *args],
            with_extended_output=True,
            with_exceptions=False,
            stdout_as_string=False,
        )
        if status not in ok:
            raise GitError(f"git {args[0]} failed: {err.strip() or status}")
        return os.fsdecode(out)

    def maybe(self, *args: str) -> str | None:
        """The answer of a command that exits 1 for "there is none"."""
        return self.git(*args, ok=(0, 1)) or None
