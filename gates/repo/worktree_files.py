"""The files of a work tree, as people name them and as git lists them."""

import os
from collections.abc import Iterable

from gates.repo.git import Repo


def path_from_top(repo: Repo, typed: str) -> str:
    """It starts with `..` if it is outside. A last part that is a link stays one."""
    folder, name = os.path.split(os.path.abspath(typed))
    path = os.path.join(os.path.realpath(folder), name)
    return os.path.relpath(path, os.path.realpath(repo.top)).replace(os.sep, "/")


def is_outside(path: str) -> bool:
    """`path` is from the top."""
    return path.partition("/")[0] == ".."


def unignored_files(repo: Repo, folder: str) -> list[str]:
    """Tracked or not. `folder` and the answer are from the top."""
    listing = ("ls-files", "-z", "--cached", "--others", "--exclude-standard")
    return repo.names("--literal-pathspecs", *listing, "--", folder)


def untracked_paths(repo: Repo) -> list[str]:
    """Those that git does not track. Ignored ones are left out.

    A folder that holds only such files is one path.
    """
    options = ("--others", "--exclude-standard", "--directory", "--no-empty-directory")
    return repo.names("ls-files", "-z", *options)


def ignored_files(repo: Repo, folders: Iterable[str]) -> list[str]:
    """The untracked ones under `folders`."""
    options = ("-z", "--others", "--ignored", "--exclude-standard")
    pathspecs = [f":(literal){folder}" for folder in folders]
    return repo.names("ls-files", *options, "--", *pathspecs) if pathspecs else []
