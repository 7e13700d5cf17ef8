"""The renames that git finds."""

from gates.repo import history
from gates.repo.git import Repo

_FIND = "diff-tree -r -z --name-status --find-renames --diff-filter=R"


def renames(repo: Repo, old: str, new: str) -> dict[str, str]:
    """Each old path with its new one, between two trees or commits."""
    fields = repo.names(*_FIND.split(), old, new)
    return dict(zip(fields[1::3], fields[2::3], strict=True))


def next_name(repo: Repo, tip: str, path: str) -> str | None:
    """What `path` became, if the last commit to it in `tip`'s history renamed it."""
    for commit in history.touching(repo, tip, path, 1):
        if repo.read(f"{commit}^"):
            return renames(repo, f"{commit}^", commit).get(path)
    return None
