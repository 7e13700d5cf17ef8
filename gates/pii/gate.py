"""The PII gate: a change may add no value of high risk."""

from gates.change.change import Change
from gates.pii.scan import PathFilter, scan_change
from gates.repo.git import Repo


def check_change(
    repo: Repo, change: Change, wanted: PathFilter | None = None
) -> str | None:
    """The refusal, or None if the change passes. Only `wanted` paths are read."""
    blocking = [found for found in scan_change(repo, change, wanted) if found.blocks]
    if not blocking:
        return None
    from gates.pii.output import refusal  # A passing hook is spared the import.

    return refusal(blocking)
