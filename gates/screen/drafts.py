"""A review that is not signed yet. It is saved at each step, to outlast a crash."""

import contextlib
import dataclasses
import hashlib
import json
import os
from typing import Any, NamedTuple

from gates.repo.git import Repo
from gates.screen.assignment import Assignment
from gates.system.errors import Refused
from gates.system.events import state_path
from gates.system.files import write_atomically
from gates.system.locks import Lock
from gates.trust.record import SEVERITIES

VERSION = 1


class DraftFinding(NamedTuple):
    path: str
    line: int
    severity: str
    message: str


@dataclasses.dataclass
class Draft:
    tree: str = ""  # the version that its lines and answers are about
    findings: list[DraftFinding] = dataclasses.field(default_factory=list)
    read: dict[str, str] = dataclasses.field(default_factory=dict)  # path: version
    fixed: dict[str, bool] = dataclasses.field(default_factory=dict)  # by finding id
    summary: str = ""
    last_path: str = ""


class UnreadableDraft(Exception):
    """Its argument is where the file was moved to."""


def _name(assignment: Assignment) -> str:
    key = f"{assignment.reviewer}\0{assignment.draft_key}"
    return hashlib.sha256(os.fsencode(key)).hexdigest()[:24]


def draft_file(repo: Repo, assignment: Assignment) -> str:
    return state_path(repo.common_dir, "drafts", f"{_name(assignment)}.json")


def lock_draft(repo: Repo, assignment: Assignment) -> Lock:
    """Two screens would each overwrite what the other has saved."""
    folder = state_path(repo.common_dir, "open-drafts", _name(assignment))
    os.makedirs(folder, exist_ok=True)
    try:
        return Lock(folder, wait=False)
    except BlockingIOError:
        raise Refused("This review is open in another terminal. Go on there.") from None


def _finding(path: str, line: int, severity: str, message: str) -> DraftFinding:
    if severity not in SEVERITIES:
        raise ValueError(severity)
    return DraftFinding(str(path), max(0, int(line)), severity, str(message))


def _from_json(stored: Any) -> Draft:
    if stored["version"] != VERSION:
        raise ValueError(stored["version"])
    return Draft(
        tree=str(stored["tree"]),
        findings=[_finding(*fields) for fields in stored["findings"]],
        read=dict(stored["read"]),
        fixed=dict(stored["fixed"]),
        summary=str(stored["summary"]),
        last_path=str(stored["last_path"]),
    )


def load(path: str) -> Draft:
    """One that is damaged, or of another version, is set aside."""
    try:
        with open(path, "rb") as file:
            return _from_json(json.load(file))
    except FileNotFoundError:
        return Draft()
    except (ValueError, LookupError, TypeError, RecursionError):
        os.replace(path, f"{path}.old")
        raise UnreadableDraft(f"{path}.old") from None


def save(path: str, draft: Draft) -> None:
    write_atomically(path, json.dumps({"version": VERSION, **vars(draft)}).encode())


def discard(repo: Repo, assignment: Assignment) -> None:
    """Call it once the record is safely written."""
    with contextlib.suppress(FileNotFoundError):
        os.unlink(draft_file(repo, assignment))
