"""Where a path is: in the project, in a temp folder, or elsewhere.

Paths may hold globs and unknown parts.
"""

import os

from gates.repo.discovery import find_project
from gates.shell.calls import UNKNOWN

PROJECT, TEMP, OUTSIDE = "project", "temp", "outside"
LONGEST_PATH = 4096
SYSTEM_FOLDERS = (
    *("/etc", "/boot", "/bin", "/sbin", "/lib", "/lib64"),
    *("/usr/bin", "/usr/sbin", "/usr/lib", "/var/lib"),
)
_LONGEST_NAME = 255
_LONGEST_FILE = 1 << 22
_TEMP_FOLDERS = ("/tmp", "/var/tmp", "/dev/shm", "/var/folders", "/private/tmp")
_TEMP_VARIABLES = ("TMPDIR", "TEMP", "XDG_CACHE_HOME")
_DISKS = (
    *("sd", "hd", "vd", "xvd", "nvme", "mmcblk", "disk", "rdisk", "mapper/", "dm-"),
    *("md", "loop", "nbd", "block/", "mem", "kmem", "root", "ada", "vg", "*"),
)


class Location:
    """Where git would run.

    `env` says only where the repository is: nothing else that an agent sets may reach
    a git that we start.
    """

    def __init__(self, cwd: str, env: dict[str, str]) -> None:
        self.cwd = cwd
        self.env = env


def is_glob(text: str) -> bool:
    return "*" in text or "?" in text or "[" in text


def matches(pattern: str, name: str) -> bool:
    """One part of a path. Letter case is ignored, as macOS and Windows ignore it."""
    pattern, name = pattern.lower(), name.lower()
    if pattern == name:
        return True
    if not is_glob(pattern) or len(pattern) > _LONGEST_NAME:
        return False
    if name.startswith(".") and not pattern.startswith("."):
        return False
    from fnmatch import fnmatchcase

    return fnmatchcase(name, pattern)


def parts(path: str) -> list[str]:
    return path.rstrip("/").split("/")


def folded(path: str) -> str:
    """For comparing paths that are no globs, by how they start."""
    return path.lower().rstrip("/") + "/"


def within(path: str, folder: str) -> bool:
    """Whether `path` may be `folder` or lie in it."""
    if not is_glob(path):
        return folded(path).startswith(folded(folder))
    mine, theirs = parts(path), parts(folder)
    return len(mine) >= len(theirs) and all(map(matches, mine, theirs))


def holds(path: str, target: str) -> bool:
    """Whether `path` may be `target` or a folder above it."""
    if not is_glob(path):
        return folded(target).startswith(folded(path))
    mine, theirs = parts(path), parts(target)
    return len(mine) <= len(theirs) and all(map(matches, mine, theirs))


def real(path: str) -> str:
    """Follows symbolic links, as far as the path is known."""
    known = path
    if UNKNOWN in path:
        known = path.partition(UNKNOWN)[0].rpartition("/")[0]
    if not known or len(path) > LONGEST_PATH:
        return path
    try:
        return os.path.realpath(known).replace(os.sep, "/") + path[len(known) :]
    except ValueError:  # No file can have this name.
        return path


def is_disk(path: str) -> bool:
    return path.startswith("/dev/") and path.removeprefix("/dev/").startswith(_DISKS)


def text_of(path: str) -> str | None:
    try:
        if not os.path.isfile(path):  # Opening a pipe would wait for ever.
            return None
        with open(path, "rb") as file:
            return (
                file.read(_LONGEST_FILE)
                .decode("utf-8", "replace")
                .removeprefix("\ufeff")
            )
    except OSError:
        return None


def names_in(folder: str) -> list[str]:
    try:
        return sorted(os.listdir(folder))
    except (OSError, ValueError):
        return []


def worktree_of(folder: str) -> str | None:
    """The worktree that a folder of `.git/worktrees` is for, if it still exists."""
    pointer = (text_of(f"{folder}/gitdir") or "").rstrip("\r\n")
    entry = os.path.join(folder, pointer)
    return real(os.path.dirname(entry)) if os.path.isfile(entry) else None


def linked_worktrees(git_dir: str) -> list[str]:
    folder = f"{git_dir}/worktrees"
    tops = [worktree_of(f"{folder}/{name}") for name in names_in(folder)]
    return [top for top in tops if top]


def _projects(cwd: str, started_in: str | None) -> dict[str, str]:
    folders = dict.fromkeys((cwd, started_in or cwd))
    found = [find_project(folder) for folder in folders]
    projects = {}
    for top, git_dir in filter(None, found):
        projects[top.replace(os.sep, "/")] = real(git_dir)
    if not projects:
        top = real(started_in or cwd)
        return {top: f"{top}/.git"}
    for git_dir in [*projects.values()]:
        if git_dir.endswith("/.git"):  # A linked worktree's main checkout counts too.
            projects.setdefault(git_dir.removesuffix("/.git"), git_dir)
    return projects


class Places:
    def __init__(self, cwd: str, started_in: str | None) -> None:
        self.home = real(os.path.expanduser("~"))
        # Each project's top, and its git common directory.
        self.projects = _projects(cwd, started_in)
        configs = (os.environ.get("XDG_CONFIG_HOME"), f"{self.home}/.config")
        self.config_folders = [real(folder) for folder in configs if folder]
        self._worktrees: dict[str, str] | None = None
        self._zones: dict[str, str] = {}

    @property
    def worktrees(self) -> dict[str, str]:
        """The projects' other worktrees, each with its git common directory."""
        if self._worktrees is None:
            self._worktrees = {
                top: git_dir
                for git_dir in {*self.projects.values()}
                for top in linked_worktrees(git_dir)
                if top not in self.projects
            }
        return self._worktrees

    def _known_folders(self) -> dict[str, str]:
        temps = (
            *_TEMP_FOLDERS,
            f"{self.home}/.cache",
            f"{self.home}/Library/Caches",
            *map(os.environ.get, _TEMP_VARIABLES),
        )
        zones = {real(folder): TEMP for folder in temps if folder}
        # A project in a temp folder makes its neighbours real work.
        for temp in [*zones]:
            for top in self.projects:
                if top.startswith(f"{temp}/"):
                    outermost = top.removeprefix(f"{temp}/").partition("/")[0]
                    zones.setdefault(f"{temp}/{outermost}", OUTSIDE)
        zones |= dict.fromkeys([*self.worktrees, *self.projects], PROJECT)
        return zones | {self.home: OUTSIDE, "/": OUTSIDE}

    def _is_plainly_in_project(self, path: str) -> bool:
        """Most paths are, and resolving the temp folders would take 0.2 ms."""
        others = [self.home, *(os.environ.get(name, "") for name in _TEMP_VARIABLES)]
        for top in self.projects:
            if path.startswith(f"{top}/"):
                return not any(within(other, top) for other in others)
        return False

    def zone(self, path: str) -> str:
        """The innermost known folder above `path` decides."""
        if self._is_plainly_in_project(path):
            return PROJECT
        self._zones = self._zones or self._known_folders()
        above = [top for top in self._zones if path.startswith(top.rstrip("/") + "/")]
        return self._zones[max(above, key=len)] if above else OUTSIDE

    def is_neighbour(self, path: str, cwd: str) -> bool:
        """Whether `path` lies beside a project that is right in a temp folder."""
        if self.zone(path) != TEMP or path in self.worktrees:
            return False
        beside = [os.path.dirname(top) for top in self.projects if within(cwd, top)]
        return any(self.zone(f"{up}/") == TEMP and within(path, up) for up in beside)

    def is_top(self, path: str) -> bool:
        return real(path) in self.projects or os.path.exists(f"{path}/.git")

    def is_vital(self, path: str) -> bool:
        """The root, a folder right under it, the home, or all that one holds."""
        path = path.removesuffix("/*") or "/"
        if path.startswith(UNKNOWN):
            return False
        return path.count("/") == 1 or holds(path, self.home)

    def is_key(self, path: str) -> bool:
        path = real(path)
        if path.endswith(".pub"):
            return False
        ours = [real(f"{config}/gates") for config in self.config_folders]
        return any(
            f"{path}/".startswith(f"{folder}/") or within(path, f"{folder}/keys")
            for folder in ours
        )

    def holds_keys(self, path: str) -> bool:
        """Whether `path` is the folder around gates' own, or all that is in it."""
        around = real(path).removesuffix("/*")
        return around in self.config_folders and os.path.isdir(f"{around}/gates")
