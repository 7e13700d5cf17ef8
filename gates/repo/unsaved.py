"""The work that only one work tree or clone holds. Asking changes nothing."""

import os
import subprocess
import time
from collections.abc import Sequence

from gates.repo.git import GitError, Repo
from gates.repo.work_kinds import STAGED, UNSTAGED, UNTRACKED

# No lock is taken from a running git, and no daemon or hook is started.
_ONLY_LOOKING = ("--no-optional-locks", "-c", "core.fsmonitor=false")
_STATUS = ("status", "--porcelain", "-z", "--no-renames", "--ignore-submodules=none")
_WOULD_REMOVE = "Would remove "
_MOST_COMMITS = 1000


def staged_paths(repo: Repo, folder: str) -> list[str]:
    listing = ("diff", "--cached", "--name-only", "-z", "--no-renames")
    return repo.names(*listing, "--", folder)


class UnsavedWork:
    """Each question raises GitError if git cannot answer it by `deadline`."""

    def __init__(self, repo: Repo, deadline: float) -> None:
        self.repo = repo
        self.top = repo.top
        self.deadline = deadline  # as time.monotonic() counts

    def _ask(self, *args: str, stdin: str = "", ok: Sequence[int] = (0,)) -> str:
        process = self.repo.start(*_ONLY_LOOKING, *args, env={"LC_ALL": "C"})
        try:
            seconds = self.deadline - time.monotonic()
            out, _ = process.communicate(os.fsencode(stdin), seconds)
        except subprocess.TimeoutExpired as error:
            process.kill()
            process.wait()
            raise GitError("git took too long to answer.") from error
        if process.returncode not in ok:
            raise GitError(f"git exited with {process.returncode}.")
        return os.fsdecode(out)

    def _names(self, *args: str) -> list[str]:
        return self._ask(*args).split("\0")[:-1]

    def changes(self, kinds: Sequence[str]) -> tuple[list[str], list[str]]:
        """The changed and the untracked paths, as far as they are of these kinds.

        A file that is only missing from the work tree holds no work.
        """
        changed, untracked = [], []
        how_many = "normal" if UNTRACKED in kinds else "no"
        for entry in self._names(*_STATUS, f"--untracked-files={how_many}"):
            in_index, in_work_tree, path = entry[0], entry[1], entry[3:]
            is_staged = STAGED in kinds and in_index != " "
            is_unstaged = UNSTAGED in kinds and in_work_tree not in " D"
            if in_index == "?":
                untracked.append(path)
            elif is_staged or is_unstaged:
                changed.append(path)
        if UNSTAGED in kinds and not changed:
            changed = self.assumed_unchanged()
        return changed, untracked

    def assumed_unchanged(self) -> list[str]:
        """People mark the very files that they have edited, and status hides them."""
        entries = self._names("ls-files", "-v", "-z")
        return [entry[2:] for entry in entries if entry[0] == "h"]

    def in_the_way_of(self, target: str) -> list[str]:
        """Files that are not tracked here, and are in `target`."""
        added = self._names(
            *("diff-index", "--cached", "--name-only", "-z", "--diff-filter=D"),
            *("--no-renames", "--end-of-options", target, "--"),
        )
        return [path for path in added if os.path.lexists(f"{self.top}/{path}")]

    def would_clean(self, cwd: str, options: list[str], paths: list[str]) -> list[str]:
        """Relative to `cwd`."""
        clean = ("-C", cwd, "-c", "core.quotePath=false", "clean", "--dry-run")
        lines = self._ask(*clean, *options, "--", *paths).split("\n")
        going = [line for line in lines if line.startswith(_WOULD_REMOVE)]
        return [line.removeprefix(_WOULD_REMOVE) for line in going]

    def ignored(self, cwd: str, paths: list[str]) -> list[str]:
        if not paths:
            return []
        query = ("-C", cwd, "check-ignore", "-z", "--stdin")
        return self._ask(*query, stdin="\0".join(paths), ok=(0, 1)).split("\0")[:-1]

    def _branch(self) -> str:
        return self._ask("symbolic-ref", "-q", "HEAD", ok=(0, 1)).removesuffix("\n")

    def is_detached(self) -> bool:
        return not self._branch()

    def _commits(self, *revisions: str) -> list[str]:
        listing = ("rev-list", "--no-commit-header", '--format=%h "%s"')
        text = self._ask(*listing, f"--max-count={_MOST_COMMITS}", *revisions, "--")
        return text.split("\n")[:-1]

    def unpushed_commits(self) -> list[str]:
        """Those of any branch."""
        return self._commits("--branches", "--not", "--remotes")

    def commits_left_behind(self, target: str | None) -> list[str]:
        """Those that no branch, tag or remote would hold if HEAD went to `target`."""
        own = self._branch().removeprefix("refs/heads/")
        others = (f"--exclude={own}", "--branches", "--tags", "--remotes")
        targets = ["--end-of-options", target] if target else []
        return self._commits("HEAD", "--not", *others, *targets)

    def commits_only_on(self, branch: str, target: str) -> list[str]:
        """Those that nothing would hold if `branch`, where it exists, went there."""
        others = (f"--exclude={branch}", "--branches", "--tags", "--remotes")
        tip = ("--ignore-missing", f"refs/heads/{branch}")
        return self._commits(*tip, "--not", *others, "--end-of-options", target)

    def has_conflicts(self) -> bool:
        return bool(self._names("ls-files", "--unmerged", "-z"))

    def stashes(self) -> list[str]:
        return self._ask("stash", "list", '--format=%gd "%gs"').split("\n")[:-1]
