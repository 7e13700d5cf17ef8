"""Rules about a change to one path, whichever program or tool makes it."""

import os

from gates.guard.inspection import Inspection
from gates.guard.path_rules.change import DELETE, DISABLE, MOVE, PathChange
from gates.guard.path_rules.data_loss import check_data_loss
from gates.guard.path_rules.tampering import tampering_rule
from gates.guard.places import LONGEST_PATH, is_glob, real
from gates.shell.calls import UNKNOWN


def _without_links_above(path: str) -> str:
    folder, _, name = path[:LONGEST_PATH].rpartition("/")
    return f"{real(folder).rstrip('/')}/{name}" if folder and name else path


def check_change(change: PathChange, inspection: Inspection) -> None:
    # Deleting or moving a link leaves what it points to. Writing goes through it.
    itself = _without_links_above(change.path)
    goes_through = change.verb not in (DELETE, MOVE) and os.path.islink(itself)
    target = real(itself) if goes_through else itself
    is_own = change.path in inspection.earlier.new_files
    if not change.path.startswith(UNKNOWN) and not is_own:
        check_data_loss(change.at(target), change.path, inspection)
    for path in dict.fromkeys((itself, target)):
        if rule := tampering_rule(change.at(path), inspection):
            inspection.report(rule, change.path)
    if change.verb not in (DELETE, DISABLE) or target.endswith("/.gitignore"):
        inspection.earlier.written.append(target)


def note_new_file(path: str, inspection: Inspection) -> None:
    """A command line may delete a file that it has made, wherever that is."""
    if UNKNOWN not in path and not is_glob(path) and not os.path.lexists(path):
        inspection.earlier.new_files.add(path)


def check_leaving_index(path: str, inspection: Inspection) -> None:
    """git keeps a copy of what it removes, so only the gates' own files matter."""
    if path.endswith("*") and "/.reviews" not in path:
        return
    if inspection.places.is_top(path):
        return
    change = PathChange(MOVE, _without_links_above(path))
    if rule := tampering_rule(change, inspection):
        inspection.report(rule, path)
