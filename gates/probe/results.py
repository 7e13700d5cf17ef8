"""The probe's result, and the latest ones of this clone."""

import contextlib
import hashlib
import json
import os
from typing import Any

from gates import __version__
from gates.change.change import Change, signed_trees
from gates.repo.git import Repo
from gates.system.events import state_path
from gates.system.files import write_atomically
from gates.trust.policy import Policy

Result = dict[str, Any]

CAUGHT, SURVIVED, UNKNOWN, NOT_REACHED, SKIPPED = (
    "caught",
    "survived",
    "unknown",
    "not_reached",
    "skipped",
)
MOST_LISTED = 100
MOST_KEPT = 100
_LISTS = ("survivors", "not_loaded", "signs")


class NoClaim(Exception):
    """Ends the probe early. `output` is for the person at the terminal, and never goes into the result."""

    def __init__(self, status: str, output: bytes = b"") -> None:
        self.status, self.output = status, output


def complete(found: Result) -> Result:
    """Every key, with the lists cut to a size that a record can hold."""
    return {
        "status": found["status"],
        "fails_on_base": found.get("fails_on_base"),
        "base_loads": found.get("base_loads"),
        **{key: found.get(key, [])[:MOST_LISTED] for key in _LISTS},
        "not_listed": sum(len(found.get(key, [])[MOST_LISTED:]) for key in _LISTS),
        **{
            key: {
                end: found.get(key, {}).get(end, 0)
                for end in (CAUGHT, SURVIVED, UNKNOWN, NOT_REACHED, SKIPPED)
            }
            for key in ("hunks", "breaks")
        },
        "test_milliseconds": found.get("test_milliseconds", 0),
    }


def _path(repo: Repo, change: Change, policy: Policy) -> str:
    key = (
        __version__,
        signed_trees(repo, change),
        change.files,
        policy.probe_command,
        policy.kinds,
    )
    return state_path(
        repo.common_dir,
        "probe",
        f"{hashlib.sha256(json.dumps(key).encode()).hexdigest()}.json",
    )


def cached_probe(
    repo: Repo, change: Change, policy: Policy, least_budget: int = 0
) -> Result | None:
    """The last result for these trees and this command. Runs nothing."""
    try:
        with open(_path(repo, change, policy), "rb") as file:
            stored = json.load(file)
        return (
            complete(stored) | {"not_listed": stored["not_listed"]}
            if stored["budget"] >= least_budget
            else None
        )
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return None


def save(repo: Repo, change: Change, policy: Policy, result: Result) -> None:
    path = _path(repo, change, policy)
    write_atomically(
        path, json.dumps(result | {"budget": policy.probe_budget}).encode()
    )
    with (
        contextlib.suppress(FileNotFoundError),
        os.scandir(os.path.dirname(path)) as entries,
    ):  # Others prune too.
        for old in sorted(entries, key=lambda entry: entry.stat().st_mtime_ns)[
            :-MOST_KEPT
        ]:
            os.unlink(old)
