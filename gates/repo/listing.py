"""Listing the files of a tree, and the ignored ones of the work tree."""

from collections.abc import Iterable

from gates.repo.git import Repo


def modes_by_path(repo: Repo, tree: str) -> dict[str, str]:
    entries = repo.names("ls-tree", "-r", "-z", tree)
    return {entry.partition("\t")[2]: entry.partition(" ")[0] for entry in entries}


def ignored_files(repo: Repo, folders: Iterable[str]) -> list[str]:
    """The untracked ones under `folders`."""
    options = ("-z", "--others", "--ignored", "--exclude-standard")
    pathspecs = [f":(literal){folder}" for folder in folders]
    return repo.names("ls-files", *options, "--", *pathspecs) if pathspecs else []
