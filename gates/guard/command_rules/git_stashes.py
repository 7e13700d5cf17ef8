"""Follows the stash through a command line. Dropping one entry is taken to mean it."""

from gates.guard.command_rules.git_command import GitCommand
from gates.guard.command_rules.git_losses import names_everything
from gates.guard.inspection import Inspection
from gates.repo.discovery import find_project
from gates.repo.work_kinds import STAGED, TRACKED, UNSTAGED, UNTRACKED
from gates.shell.calls import UNKNOWN
from gates.shell.walk import Shell

_NEWEST = ("", "0", "stash", "refs/stash", "stash@{0}")


def _stashed_kinds(git: GitCommand, inspection: Inspection) -> tuple[str, ...]:
    """What `git stash push` takes from the whole tree. Nothing if it names files."""
    paths = git.operands[1:] if git.verb == "push" else git.operands
    is_all = not paths or names_everything(paths, git.call.cwd, inspection)
    names_files = git.verb != "save" and not is_all
    if names_files or git.has("patch", "pathspec-from-file"):
        return ()
    if git.has("staged"):
        return (STAGED,)
    kinds = (UNSTAGED,) if git.has("keep-index") else TRACKED
    return (*kinds, UNTRACKED) if git.has("include-untracked", "all") else kinds


def _entry(git: GitCommand) -> str:
    return "".join(git.operands[2 if git.verb == "branch" else 1 :])


def _may_mean_newest(git: GitCommand) -> bool:
    return _entry(git) in _NEWEST or UNKNOWN in _entry(git)


def _check_dropping(
    git: GitCommand,
    inspection: Inspection,
    rule: str,
    subject: str,
    new: tuple[str, ...],
    everything: bool = False,
) -> None:
    from gates.guard import lost_work

    if loss := lost_work.by_dropping_stashes(git.location, inspection, new, everything):
        inspection.report(rule, subject, loss)


def _check_drop(
    git: GitCommand, top: str, shell: Shell, inspection: Inspection
) -> None:
    new = inspection.earlier.stashed.pop(top, ())
    unstashed = inspection.earlier.unstashed.pop(top, None)
    if new:
        _check_dropping(
            git, inspection, "discard-changes", "Dropping the new stash", new
        )
    elif unstashed:
        # After a `pop`, the newest entry is one that did not apply, or another one.
        by, kinds = unstashed
        if by.verb != "apply" or not by.has_succeeded(shell):
            subject = f"Dropping a stash after git stash {by.verb}, which may fail,"
            _check_dropping(git, inspection, "drop-history", subject, kinds)
    elif shell.repeats or UNKNOWN in _entry(git):
        subject = "Dropping stash after stash"
        _check_dropping(git, inspection, "drop-history", subject, (), everything=True)


def _note_unstashing(git: GitCommand, top: str, inspection: Inspection) -> None:
    earlier = inspection.earlier
    new: tuple[str, ...] = ()
    if _may_mean_newest(git):
        new = earlier.stashed.pop(top, ())
        earlier.unstashed[top] = (git, new)
    if not new:  # It brings work that is not in the work tree now.
        earlier.written.append(f"{top}/{UNKNOWN}")


def check_stashes(git: GitCommand, shell: Shell, inspection: Inspection) -> None:
    cwd, verb = git.call.cwd, git.verb
    project = None if UNKNOWN in cwd else find_project(cwd)
    top = project[0] if project else cwd
    deletes_the_ref = git.name == "update-ref" and {"-d", "refs/stash"} <= {*git.args}
    if deletes_the_ref or (git.name, verb) == ("stash", "clear"):
        new = inspection.earlier.stashed.pop(top, ())
        subject = f"git {git.name} {verb}"
        _check_dropping(git, inspection, "drop-history", subject, new, everything=True)
    elif git.name != "stash":
        return
    elif verb in ("pop", "apply", "branch"):
        _note_unstashing(git, top, inspection)
    elif verb == "drop" and _may_mean_newest(git):
        _check_drop(git, top, shell, inspection)
    elif kinds := _stashed_kinds(git, inspection):
        inspection.earlier.stashed[top] = kinds
