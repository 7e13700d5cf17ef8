"""Records may be deleted, since they count in the commit that adds them. One that is only staged has no such commit."""

from gates.bridge.rules.places import holds
from gates.core.change import REVIEWS
from gates.core.record import parse_record
from gates.repo.git import GitError, Repo


def _is_objection(repo: Repo, name: str) -> bool:
    blob = repo.read(f":{name}")
    try:
        record = parse_record(name, blob.data if blob else b"").record
    except ValueError:
        return False
    return record.reviewer.kind == "person" and not record.approved


def drops_an_objection(top: str, path: str) -> bool:
    """Whether `path` holds a person's uncommitted request for changes. An agent's sticks through the rounds."""
    try:
        with Repo(top) as repo:
            staged = repo.names("diff", "--cached", "--name-only", "-z", "--no-renames", "--", REVIEWS)
            return any(holds(path, f"{top}/{name}") and _is_objection(repo, name) for name in staged)
    except (GitError, ValueError):
        return False
