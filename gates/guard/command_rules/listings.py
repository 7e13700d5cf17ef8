"""Commands that delete or undo all that git has just listed for them."""

from gates.guard.inspection import Inspection
from gates.guard.path_rules import check_change
from gates.guard.path_rules.change import DELETE, PathChange
from gates.guard.places import Location
from gates.repo.discovery import find_project
from gates.shell.calls import UNKNOWN, Call, Stream
from gates.shell.git_outputs import ALL_WORKTREES, LISTED_KINDS, WORKTREE_LISTS


def _check_discarding(
    word: str, cwd: str, subject: str, inspection: Inspection
) -> None:
    if word not in LISTED_KINDS or UNKNOWN in cwd or not find_project(cwd):
        return
    from gates.guard import lost_work

    loss = lost_work.by_discarding(Location(cwd, {}), inspection, LISTED_KINDS[word])
    if loss:
        inspection.report("discard-changes", subject, loss)


def check_removing(word: str, call: Call, inspection: Inspection) -> None:
    """`call` deletes the files, or undoes the changes, that `word` stands for."""
    if word not in WORKTREE_LISTS:
        _check_discarding(word, call.cwd, f"This {call.program}", inspection)
        return
    tops = [*inspection.places.worktrees]
    if word == ALL_WORKTREES:
        tops += inspection.places.projects
    for top in tops:
        check_change(PathChange(DELETE, top), inspection)


def check_overwriting(
    path: str, content: Stream, cwd: str, inspection: Inspection
) -> None:
    """git's version of each file, or nothing, undoes it. Other text may be an edit."""
    programs = {piece.program for piece in content if isinstance(piece, Call)}
    folder, _, word = path.rpartition("/")
    is_in_place = folder in ("", cwd, *inspection.places.projects)
    if is_in_place and ("git" in programs or programs <= {":", "true"}):
        _check_discarding(word, cwd, "Overwriting each listed file", inspection)
