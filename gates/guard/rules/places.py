"""Where a path is: in the project, in a temp folder, or elsewhere. Paths may hold globs and unknown parts."""

import os

from gates.repo.discovery import find_project
from gates.shell.unknown import UNKNOWN

PROJECT, TEMP, OUTSIDE = "project", "temp", "outside"
LONGEST_PATH = 4096
_TEMP_FOLDERS = ("/tmp", "/var/tmp", "/dev/shm", "/var/folders", "/private/tmp")


def matches(pattern: str, name: str) -> bool:
    """One part of a path. Letter case is ignored, as macOS and Windows ignore it."""
    pattern, name = pattern.lower(), name.lower()
    if (
        pattern == name
        or not any(char in pattern for char in "*?[")
        or len(pattern) > 255
    ):
        return pattern == name
    from fnmatch import fnmatchcase

    return (pattern[0] == "." or name[:1] != ".") and fnmatchcase(name, pattern)


def _parts(path: str) -> list[str]:
    return path.rstrip("/").split("/")


def within(path: str, folder: str) -> bool:
    """Whether `path` may be `folder` or lie in it."""
    mine, theirs = _parts(path), _parts(folder)
    return len(mine) >= len(theirs) and all(map(matches, mine, theirs))


def holds(path: str, target: str) -> bool:
    """Whether `path` may be `target` or a folder above it."""
    mine, theirs = _parts(path), _parts(target)
    return len(mine) <= len(theirs) and all(map(matches, mine, theirs))


def real(path: str) -> str:
    """Follows symbolic links, as far as the path is known."""
    known = (
        path if UNKNOWN not in path else path.partition(UNKNOWN)[0].rpartition("/")[0]
    )
    if not known or len(path) > LONGEST_PATH:
        return path
    try:
        return os.path.realpath(known).replace(os.sep, "/") + path[len(known) :]
    except ValueError:  # No file can have this name.
        return path


class Places:
    def __init__(self, cwd: str) -> None:
        self.home = real(os.path.expanduser("~"))
        started_in = os.environ.get("CLAUDE_PROJECT_DIR")
        found = [find_project(cwd), find_project(started_in) if started_in else None]
        plain = real(started_in or cwd)
        # Each project's top, and its git common directory.
        self.projects = {real(top): real(git) for top, git in filter(None, found)} or {
            plain: f"{plain}/.git"
        }
        for git_dir in [*self.projects.values()]:
            if git_dir.endswith("/.git"):  # A linked worktree's main checkout.
                self.projects.setdefault(git_dir.removesuffix("/.git"), git_dir)
        self.config = [
            real(folder)
            for folder in (os.environ.get("XDG_CONFIG_HOME"), f"{self.home}/.config")
            if folder
        ]

    def temp_folders(self) -> list[str]:
        cache = os.environ.get("XDG_CACHE_HOME") or f"{self.home}/.cache"
        named = (
            *_TEMP_FOLDERS,
            cache,
            f"{self.home}/Library/Caches",
            *map(os.environ.get, ("TMPDIR", "TEMP")),
        )
        return [real(folder) for folder in named if folder]

    def zone(self, path: str) -> str:
        """The innermost of the known folders decides. A project in a temp folder makes its neighbours real work."""
        temps = self.temp_folders()
        zones = {
            f"{temp}/{top[len(temp) + 1 :].partition('/')[0]}": OUTSIDE
            for temp in temps
            for top in self.projects
            if top.startswith(f"{temp}/")
        }
        zones |= (
            dict.fromkeys(temps, TEMP)
            | dict.fromkeys(self.projects, PROJECT)
            | {self.home: OUTSIDE, "/": OUTSIDE}
        )
        above = [
            folder for folder in zones if path.startswith(folder.rstrip("/") + "/")
        ]
        return zones[max(above, key=len)] if above else OUTSIDE

    def is_neighbour(self, path: str, cwd: str) -> bool:
        """Whether `path` lies beside a project that is right in a temp folder, as `../other` would from `cwd`."""
        beside = [os.path.dirname(top) for top in self.projects if within(cwd, top)]
        return self.zone(path) == TEMP and any(
            self.zone(f"{up}/") == TEMP and within(path, up) for up in beside
        )

    def is_top(self, path: str) -> bool:
        return real(path) in self.projects or (
            UNKNOWN not in path and os.path.exists(f"{path}/.git")
        )

    def is_vital(self, path: str) -> bool:
        """The root, a folder right under it, the home, or all that one of them holds."""
        path = path.removesuffix("/*") or "/"
        return not path.startswith(UNKNOWN) and (
            path.count("/") == 1 or holds(path, self.home)
        )

    def is_key(self, path: str) -> bool:
        path = real(path)
        return not path.endswith(".pub") and any(
            f"{path}/".startswith(f"{folder}/") or within(path, f"{folder}/keys")
            for folder in (real(f"{config}/gates") for config in self.config)
        )
