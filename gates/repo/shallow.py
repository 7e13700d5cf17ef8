"""Whether, and where, a clone's history is cut."""

import os

from gates.repo.git import Repo


def shallow_file(repo: Repo) -> str:
    """git's list of the commits whose parents it left out."""
    return os.path.join(repo.common_dir, "shallow")


def is_shallow(repo: Repo) -> bool:
    return os.path.exists(shallow_file(repo))


def cut_commits(repo: Repo) -> set[str]:
    """The commits whose parents this clone lacks."""
    if not is_shallow(repo):
        return set()
    with open(shallow_file(repo)) as file:
        listed = file.read().split()
    # git also lists a first commit, when the depth just reaches it.
    return {commit for commit in listed if _has_parents(repo, commit)}


def _has_parents(repo: Repo, commit: str) -> bool:
    found = repo.read(commit)
    return found is not None and b"\nparent " in found.data.partition(b"\n\n")[0]


def fetch_command(repo: Repo) -> str:
    """The start of a command that fetches whole history."""
    return "git fetch --unshallow" if is_shallow(repo) else "git fetch"
