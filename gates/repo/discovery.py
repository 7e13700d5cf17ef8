"""Finding the repository around a folder without starting git."""

import os


def _named_in(file: str, prefix: str = "") -> str | None:
    """The folder that one of git's one-line pointer files names."""
    try:
        with open(file, "rb") as pointer:
            line = os.fsdecode(pointer.readline(4096)).rstrip("\r\n")
    except OSError:
        return None
    return os.path.normpath(
        os.path.join(os.path.dirname(file), line.removeprefix(prefix))
    )


def find_project(cwd: str) -> tuple[str, str] | None:
    """The top of the work tree around `cwd`, and its git common directory."""
    top = os.path.realpath(cwd)
    while True:
        entry = os.path.join(top, ".git")
        git_dir = entry if os.path.isdir(entry) else _named_in(entry, "gitdir: ")
        if git_dir and os.path.exists(os.path.join(git_dir, "HEAD")):
            return top, _named_in(os.path.join(git_dir, "commondir")) or git_dir
        top, name = os.path.split(top)
        if not name:
            return None
