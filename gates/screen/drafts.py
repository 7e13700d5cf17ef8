"""A review that is not signed yet. It is saved at each step, to outlast a crash."""

import contextlib
import hashlib
import os

from gates.repo.git import Repo
from gates.screen.assignment import Assignment
from gates.system.events import state_path


def draft_file(repo: Repo, assignment: Assignment) -> str:
    key = f"{assignment.reviewer}\0{assignment.draft_key}"
    name = hashlib.sha256(os.fsencode(key)).hexdigest()[:24]
    return state_path(repo.common_dir, "drafts", f"{name}.json")


def discard(repo: Repo, assignment: Assignment) -> None:
    """Call it once the record is safely written."""
    with contextlib.suppress(FileNotFoundError):
        os.unlink(draft_file(repo, assignment))
