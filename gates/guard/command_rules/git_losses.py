"""git commands that can destroy work. Where they might, the work tree is looked at."""

import os

from gates.guard.command_rules.git_command import GitCommand
from gates.guard.inspection import Inspection
from gates.guard.places import holds, linked_worktrees, real
from gates.repo.discovery import find_project
from gates.repo.work_kinds import STAGED, TRACKED, UNSTAGED, UNTRACKED
from gates.shell.calls import UNKNOWN, absolute
from gates.shell.git_outputs import ALL_CHANGES, ALL_CHANGES_UNDONE, LISTED_KINDS
from gates.shell.walk import Shell

MAIN_BRANCHES = ("main", "master", "trunk", "develop")
_WHOLE_TREE = (":/", ":(top)", ":(glob)*")
_EXCLUDING = (":!", ":^", ":(exclude)")
_NEWEST_STASH = ("", "0", "stash", "refs/stash", "stash@{0}")


def _check_push(git: GitCommand, inspection: Inspection) -> None:
    for flag in filter(git.has, ("force", "mirror")):
        inspection.report("force-push", f"git push --{flag}")
    for refspec in git.operands:
        if refspec.startswith("+"):
            inspection.report("force-push", f"Pushing {refspec}")
        branch = refspec.removeprefix(":").removeprefix("refs/heads/")
        if branch in MAIN_BRANCHES and (refspec.startswith(":") or git.has("delete")):
            inspection.report("delete-remote", branch)


def _check_discard(
    git: GitCommand,
    inspection: Inspection,
    subject: str,
    kinds: tuple[str, ...],
    target: str | None = None,
) -> None:
    from gates.guard import lost_work

    is_reset = git.name in ("reset", "read-tree")
    loss = lost_work.by_discarding(
        git.location, inspection, kinds, target, moves_branch=git.name == "reset"
    )
    if loss:
        inspection.report(
            "reset-hard" if is_reset else "discard-changes", subject, loss
        )


def _pathspecs(git: GitCommand, shell: Shell) -> list[str]:
    """Its operands, and those that it reads from a file or its input."""
    source = "-" if git.has("stdin") else git.options.get("pathspec-from-file")
    if not source:
        return git.operands
    stream = git.call.stdin if source == "-" else shell.file(source, git.call.cwd)
    return [*git.operands, *shell.read(stream).splitlines()]


def _names_everything(words: list[str], cwd: str, inspection: Inspection) -> bool:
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
    is_all = _names_everything([first], cwd, inspection)
    if not first or is_all or git.args[:1] == ["--"]:
        return None
    return (
        None if is_path and git.name == "checkout" and "--" not in git.args else first
    )


def _check_restoring(git: GitCommand, shell: Shell, inspection: Inspection) -> None:
    """Naming a file or a folder is taken to mean it."""
    only_unstages = git.has("staged") and not git.has("worktree")
    if only_unstages or git.has("patch", "ours", "theirs", "merge", "cached"):
        return
    words, cwd = _pathspecs(git, shell), git.call.cwd
    is_all = _names_everything(words, cwd, inspection)
    is_forced = git.has("force", "discard-changes")
    subject = f"This git {git.name}"
    if git.name == "rm":
        if is_all and is_forced:  # Unless forced, it keeps what is not committed.
            _check_discard(git, inspection, subject, TRACKED)
        elif is_forced:
            _check_removed_checkouts(git, inspection)
        return
    if git.name == "checkout-index":
        if is_forced and (is_all or git.has("all")) and not git.has("prefix", "temp"):
            _check_discard(git, inspection, subject, (UNSTAGED,))
        return
    names_files = len(words) > 1 or "--" in git.args
    names_files |= any(os.path.isfile(absolute(word, cwd)) for word in words)
    if is_all or (is_forced and not names_files):
        source = _source(git, inspection)
        from_index = is_all and not source and not git.has("staged")
        kinds = (UNSTAGED,) if from_index else TRACKED
        _check_discard(git, inspection, subject, kinds, source)


def _check_clean(git: GitCommand, inspection: Inspection) -> None:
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
    if loss := lost_work.by_cleaning(git.location, inspection, options, paths):
        inspection.report("git-clean", "git clean --force", loss)


def _stashed_kinds(git: GitCommand, inspection: Inspection) -> tuple[str, ...]:
    """What `git stash push` takes from the whole tree. Nothing if it names files."""
    paths = git.operands[1:] if git.verb == "push" else git.operands
    is_all = not paths or _names_everything(paths, git.call.cwd, inspection)
    names_files = git.verb != "save" and not is_all
    if names_files or git.has("patch", "pathspec-from-file"):
        return ()
    if git.has("staged"):
        return (STAGED,)
    kinds = (UNSTAGED,) if git.has("keep-index") else TRACKED
    return (*kinds, UNTRACKED) if git.has("include-untracked", "all") else kinds


def _check_dropped_stashes(
    git: GitCommand, inspection: Inspection, new: tuple[str, ...], everything: bool
) -> None:
    from gates.guard import lost_work

    loss = lost_work.by_dropping_stashes(git.location, inspection, new, everything)
    if loss and everything:
        inspection.report("drop-history", f"git {git.name} {git.verb}", loss)
    elif loss:
        inspection.report("discard-changes", "Dropping the new stash", loss)


def _check_stash(git: GitCommand, inspection: Inspection) -> None:
    cwd, verb, earlier = git.call.cwd, git.verb, inspection.earlier
    project = None if UNKNOWN in cwd else find_project(cwd)
    top = project[0] if project else cwd
    entry = "".join(git.operands[2 if verb == "branch" else 1 :])
    may_be_newest = entry in _NEWEST_STASH or UNKNOWN in entry
    if verb in ("pop", "apply", "branch"):
        if not (may_be_newest and earlier.stashed.pop(top, ())):
            earlier.written.append(f"{top}/{UNKNOWN}")
    elif verb == "clear" or (verb == "drop" and may_be_newest):
        new = earlier.stashed.pop(top, ())
        # A computed entry is how a pipeline drops them all.
        everything = verb == "clear" or (UNKNOWN in entry and not new)
        if new or everything:
            _check_dropped_stashes(git, inspection, new, everything)
    elif kinds := _stashed_kinds(git, inspection):
        earlier.stashed[top] = kinds


def _may_name(word: str, top: str, cwd: str) -> bool:
    """git takes a worktree's path, or its last parts."""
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


def check_losses(git: GitCommand, shell: Shell, inspection: Inspection) -> None:
    name, verb = git.name, git.verb
    if name == "push":
        _check_push(git, inspection)
    elif name == "reset" and "hard" in git.options:
        _check_discard(git, inspection, "git reset --hard", TRACKED, verb or None)
    elif name == "read-tree" and git.has("reset") and git.has("u"):
        _check_discard(
            git, inspection, "git read-tree --reset -u", TRACKED, verb or None
        )
    elif name == "clean":
        _check_clean(git, inspection)
    elif name in ("checkout", "restore", "switch", "rm", "checkout-index"):
        _check_restoring(git, shell, inspection)
        if name in ("checkout", "switch"):
            _check_reset_branch(git, inspection)
    elif name == "apply" and not git.has("cached", "check"):
        undoing = ALL_CHANGES if git.has("reverse") else ALL_CHANGES_UNDONE
        if shell.read(git.call.stdin).strip() == undoing:
            _check_discard(git, inspection, "This git apply", TRACKED)
    elif name == "stash":
        _check_stash(git, inspection)
    elif (name, verb) == ("reflog", "expire") and {"now", "all"} & {
        *git.options.values()
    }:
        inspection.report("drop-history", "git reflog expire")
    elif verb in ("remove", "deinit") and git.has("force"):
        _check_removed_checkouts(git, inspection)
    elif (name, verb) == ("worktree", "remove"):
        _check_detached_worktrees(git, inspection)
    elif name == "update-ref" and {"-d", "refs/stash"} <= {*git.args}:
        _check_dropped_stashes(git, inspection, (), everything=True)
