"""git commands that can destroy work. Where they might, the work tree is looked at."""

import os

from gates.guard.command_rules.git_command import GitCommand
from gates.guard.inspection import Inspection
from gates.guard.places import Location, holds, linked_worktrees, real
from gates.repo.discovery import find_project
from gates.repo.work_kinds import EVERY_KIND, STAGED, TRACKED, UNSTAGED
from gates.shell.calls import UNKNOWN, Call, absolute
from gates.shell.git_outputs import (
    ALL_CHANGES,
    ALL_CHANGES_UNDONE,
    LISTED_KINDS,
    WORKTREE_LISTS,
)
from gates.shell.walk import Shell

_MAIN_BRANCHES = ("main", "master", "trunk", "develop")
_WHOLE_TREE = (":/", ":(top)", ":(glob)*")
_EXCLUDING = (":!", ":^", ":(exclude)")
_RESETS = {"reset": "git reset --hard", "read-tree": "git read-tree --reset -u"}
_COMMITS_A_PART = ("only", "patch", "interactive", "pathspec-from-file")


def _check_push(git: GitCommand, inspection: Inspection) -> None:
    for flag in filter(git.has, ("force", "mirror")):
        inspection.report("force-push", f"git push --{flag}")
    for refspec in git.operands:
        if refspec.startswith("+"):
            inspection.report("force-push", f"Pushing {refspec}")
        branch = refspec.removeprefix(":").removeprefix("refs/heads/")
        if branch in _MAIN_BRANCHES and (refspec.startswith(":") or git.has("delete")):
            inspection.report("delete-remote", branch)


def _is_hard_reset(git: GitCommand) -> bool:
    if git.name == "read-tree":
        return git.has("reset") and git.has("u")
    return git.name == "reset" and "hard" in git.options


def _adds_everything(git: GitCommand, inspection: Inspection) -> bool:
    if git.name != "add" or not {*git.options} <= {"A", "all"}:
        return False
    if not git.operands:
        return bool(git.options)
    return git.operands == ["."] and inspection.places.is_top(git.call.cwd)


def _committed_kinds(
    git: GitCommand, shell: Shell, inspection: Inspection
) -> tuple[str, ...]:
    """What a commit just before has surely saved. The gates may well refuse one."""
    before = [
        other
        for other in inspection.earlier.git_commands
        if other.name != "clean" and not _is_hard_reset(other)  # Each was judged.
    ]
    is_plain = all(
        other.name in ("add", "commit")
        and other.has_succeeded(shell)
        and vars(other.location) == vars(git.location)
        for other in before
    )
    if not before or not is_plain or before[-1].name != "commit":
        return ()
    *others, commit = before
    if commit.operands or commit.has(*_COMMITS_A_PART) or commit.values("fixup"):
        return ()
    if any(_adds_everything(other, inspection) for other in others):
        return EVERY_KIND
    return TRACKED if commit.has("all") else (STAGED,)


def _check_discard(
    git: GitCommand,
    shell: Shell,
    inspection: Inspection,
    kinds: tuple[str, ...],
    target: str | None = None,
) -> None:
    from gates.guard import lost_work

    # A reset to anywhere else would leave the new commit behind.
    stays = target in (None, "HEAD", "@")
    loss = lost_work.by_discarding(
        git.location,
        inspection,
        kinds,
        target,
        moves_branch=git.name == "reset" and not stays,
        committed=_committed_kinds(git, shell, inspection) if stays else (),
    )
    if loss and git.name in _RESETS:
        inspection.report("reset-hard", _RESETS[git.name], loss)
    elif loss:
        inspection.report("discard-changes", f"This git {git.name}", loss)


def _pathspecs(git: GitCommand, shell: Shell) -> list[str]:
    """Its operands, and those that it reads from a file or its input."""
    source = "-" if git.has("stdin") else git.options.get("pathspec-from-file")
    if not source:
        return git.operands
    stream = git.call.stdin if source == "-" else shell.file(source, git.call.cwd)
    return [*git.operands, *shell.read(stream).splitlines()]


def names_everything(words: list[str], cwd: str, inspection: Inspection) -> bool:
    if words and words[-1].startswith(_EXCLUDING):  # Alone, they mean all the rest.
        paths = [word for word in words if os.path.lexists(absolute(word, cwd))]
        if not paths:
            return True
    for word in words:
        folder = word.removesuffix("*") or "."
        if word in LISTED_KINDS or folder.rstrip(".") in _WHOLE_TREE:
            return True
        path = real(absolute(folder, cwd))
        if holds(path, real(cwd)) and inspection.places.is_top(path):
            return True
    return False


def _source(git: GitCommand, inspection: Inspection) -> str | None:
    """The commit from which files are taken. None for the index."""
    if git.name == "restore":
        return git.options.get("source")
    first, cwd = git.verb, git.call.cwd
    is_path = first.startswith(":") or os.path.lexists(absolute(first, cwd))
    is_all = names_everything([first], cwd, inspection)
    if not first or is_all or git.args[:1] == ["--"]:
        return None
    is_taken_as_path = is_path and git.name == "checkout" and "--" not in git.args
    return None if is_taken_as_path else first


def _check_restoring(git: GitCommand, shell: Shell, inspection: Inspection) -> None:
    """Naming a file or a folder is taken to mean it."""
    only_unstages = git.has("staged") and not git.has("worktree")
    if only_unstages or git.has("patch", "ours", "theirs", "merge", "cached"):
        return
    words, cwd = _pathspecs(git, shell), git.call.cwd
    is_all = names_everything(words, cwd, inspection)
    is_forced = git.has("force", "discard-changes")
    if git.name == "rm":
        if is_all and is_forced:  # Unless forced, it keeps what is not committed.
            _check_discard(git, shell, inspection, TRACKED)
        elif is_forced:
            _check_removed_checkouts(git, inspection)
        return
    if git.name == "checkout-index":
        if is_forced and (is_all or git.has("all")) and not git.has("prefix", "temp"):
            _check_discard(git, shell, inspection, (UNSTAGED,))
        return
    names_files = len(words) > 1 or "--" in git.args
    names_files |= any(os.path.isfile(absolute(word, cwd)) for word in words)
    if is_all or (is_forced and not names_files):
        source = _source(git, inspection)
        from_index = is_all and not source and not git.has("staged")
        kinds = (UNSTAGED,) if from_index else TRACKED
        _check_discard(git, shell, inspection, kinds, source)


def _check_clean(git: GitCommand, shell: Shell, inspection: Inspection) -> None:
    if not git.has("force") and "clean.requireforce" not in git.config:
        return
    from gates.guard import lost_work

    # The same choice of files, and nothing that could undo our --dry-run.
    options = [f"-{letter}" for letter in "dxX" if letter in git.options]
    options += ["--force" for _ in git.values("force")]
    options += [f"--exclude={pattern}" for pattern in git.values("exclude")]
    if "core.excludesfile" in git.config:
        options.append("-x")
    paths = [word for word in git.operands if word not in LISTED_KINDS]
    committed = _committed_kinds(git, shell, inspection)
    loss = lost_work.by_cleaning(git.location, inspection, options, paths, committed)
    if loss:
        inspection.report("git-clean", "git clean --force", loss)


def _may_name(word: str, top: str, cwd: str) -> bool:
    """git takes a worktree's path, or its last parts."""
    if word in WORKTREE_LISTS:
        return True
    if UNKNOWN in word:
        return all(known.strip("./") in top for known in word.split(UNKNOWN))
    return top.endswith(f"/{word}") or holds(real(absolute(word, cwd)), top)


def _named_worktrees(git: GitCommand) -> list[str]:
    cwd, words = git.call.cwd, git.operands[1:]
    project = None if UNKNOWN in cwd else find_project(cwd)
    tops = linked_worktrees(project[1]) if project else []
    return [top for top in tops if any(_may_name(word, top, cwd) for word in words)]


def _check_removed_checkouts(git: GitCommand, inspection: Inspection) -> None:
    """Unless forced, git itself keeps a worktree or submodule that has changes."""
    from gates.guard.path_rules.checkouts import check_checkout

    if git.name == "worktree":
        tops = _named_worktrees(git)
    else:
        folders = [real(absolute(word, git.call.cwd)) for word in git.operands]
        tops = [top for top in folders if os.path.isfile(f"{top}/.git")]
    for top in tops:
        if check_checkout(top, inspection):
            return


def _check_detached_worktrees(git: GitCommand, inspection: Inspection) -> None:
    """git keeps a worktree's changes, but not commits that only its HEAD holds."""
    from gates.guard import lost_work

    for top in _named_worktrees(git):
        if loss := lost_work.by_deleting(top, inspection, files=False, git=True):
            inspection.report("delete-checkout", top, loss)
            return


def _check_reset_branch(git: GitCommand, inspection: Inspection) -> None:
    """`checkout -B` and `switch -C` move a branch that exists, as a reset does."""
    for option in {"-B", "-C", "--force-create"}.intersection(git.args[:-2]):
        branch, target = git.args[git.args.index(option) + 1], git.args[-1]
        if target.startswith("-") or target == branch:
            return
        from gates.guard import lost_work

        if loss := lost_work.by_moving(git.location, inspection, branch, target):
            inspection.report("reset-hard", f"git {git.name} {option}", loss)


def _check_apply(git: GitCommand, shell: Shell, inspection: Inspection) -> None:
    """As in `git diff | git apply -R`."""
    undoing = ALL_CHANGES if git.has("reverse") else ALL_CHANGES_UNDONE
    if shell.read(git.call.stdin).strip() == undoing:
        _check_discard(git, shell, inspection, TRACKED)


def check_unpacked_archive(
    maker: Call, folder: str, shell: Shell, inspection: Inspection
) -> None:
    """Over a work tree of its own, `git archive | tar x` is a `git checkout .`."""
    git = GitCommand(maker, shell)
    cwd, paths = git.call.cwd, git.operands[1:]
    is_elsewhere = any(git.values("prefix")) or git.has("remote")
    if git.name != "archive" or is_elsewhere or UNKNOWN in cwd + folder:
        return
    source, target = find_project(cwd), find_project(folder)
    if not source or target != (real(folder), source[1]):
        return
    if not names_everything(paths or ["."], cwd, inspection):
        return
    from gates.guard import lost_work

    location = Location(folder, {})
    loss = lost_work.by_discarding(location, inspection, (UNSTAGED,), git.verb)
    if loss:
        inspection.report("discard-changes", "Unpacking this git archive", loss)


def check_losses(git: GitCommand, shell: Shell, inspection: Inspection) -> None:
    name, verb = git.name, git.verb
    if name == "push":
        _check_push(git, inspection)
    elif _is_hard_reset(git):
        _check_discard(git, shell, inspection, TRACKED, verb or None)
    elif name == "clean":
        _check_clean(git, shell, inspection)
    elif name in ("checkout", "restore", "switch", "rm", "checkout-index"):
        _check_restoring(git, shell, inspection)
        if name in ("checkout", "switch"):
            _check_reset_branch(git, inspection)
    elif name == "apply" and not git.has("cached", "check"):
        _check_apply(git, shell, inspection)
    elif (name, verb) == ("reflog", "expire"):
        if any(when in ("now", "all") for when in git.options.values()):
            inspection.report("drop-history", "git reflog expire")
    elif verb in ("remove", "deinit") and git.has("force"):
        _check_removed_checkouts(git, inspection)
    elif (name, verb) == ("worktree", "remove"):
        _check_detached_worktrees(git, inspection)
