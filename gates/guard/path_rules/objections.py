"""People's requests for changes that are only staged.

Other records may be deleted, since they count in the commit that adds them.
"""

from gates.repo.git import GitError, Repo
from gates.repo.trees import REVIEWS
from gates.repo.unsaved import staged_paths
from gates.trust.record import parse_record


def _is_objection(repo: Repo, name: str) -> bool:
    blob = repo.read(f":{name}")
    try:
        record = parse_record(name, blob.data if blob else b"").record
    except ValueError:
        return False
    return record.reviewer.kind == "person" and not record.approved


def staged_objections(top: str) -> list[str]:
    """Their paths. An agent's request needs no guard: it sticks through the rounds."""
    try:
        with Repo(top) as repo:
            staged = staged_paths(repo, REVIEWS)
            return [f"{top}/{name}" for name in staged if _is_objection(repo, name)]
    except (GitError, ValueError):
        return []
