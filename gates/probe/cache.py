"""This clone's latest results, by the change and the command."""

import contextlib
import hashlib
import json
import os

from gates import __version__
from gates.change.change import Change, signed_trees
from gates.probe.result import ProbeResult
from gates.repo.git import Repo
from gates.system.events import state_path
from gates.system.files import write_atomically
from gates.trust.policy import Policy

MOST_KEPT = 100


def _path(repo: Repo, change: Change, policy: Policy) -> str:
    trees = signed_trees(repo, change)
    key = (__version__, trees, change.files, policy.probe_command, policy.kinds)
    name = hashlib.sha256(json.dumps(key).encode()).hexdigest()
    return state_path(repo.common_dir, "probe", f"{name}.json")


def cached_probe(
    repo: Repo, change: Change, policy: Policy, least_budget: int = 0
) -> ProbeResult | None:
    """The last result for these trees and this command. Runs nothing."""
    try:
        with open(_path(repo, change, policy), "rb") as file:
            stored = json.load(file)
        if stored["budget"] < least_budget:
            return None
    except (OSError, ValueError, LookupError, TypeError):
        return None
    return ProbeResult.from_json(stored)


def _prune(folder: str) -> None:
    # Another run may be pruning too.
    with contextlib.suppress(FileNotFoundError), os.scandir(folder) as entries:
        oldest_first = sorted(entries, key=lambda entry: entry.stat().st_mtime_ns)
        for entry in oldest_first[:-MOST_KEPT]:
            os.unlink(entry)


def save(repo: Repo, change: Change, policy: Policy, result: ProbeResult) -> None:
    path = _path(repo, change, policy)
    stored = result.to_json() | {"budget": policy.probe_budget}
    write_atomically(path, json.dumps(stored).encode())
    _prune(os.path.dirname(path))
