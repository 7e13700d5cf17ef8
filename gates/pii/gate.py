"""The PII gate: a change may add no value of high risk."""

from gates.change.change import Change
from gates.pii.scan import PathFilter, scan_change
from gates.repo.git import Repo


def check_change(
    repo: Repo, change: Change, wanted: PathFilter | None = None
) -> tuple[bool, str]:
    """Whether it passes, and the refusal or a notice of lesser risks."""
    detections = scan_change(repo, change, wanted)
    if not detections:
        return True, ""
    from gates.pii import output  # A clean commit is spared the import.

    blocking = [found for found in detections if found.blocks]
    if blocking:
        return False, output.refusal(blocking)
    return True, output.notice(detections)
