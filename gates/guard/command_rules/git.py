"""git: expands aliases, hands each subcommand to its rules, and notes its effects."""

import os

from gates.guard.command_rules import GIT_READERS, PATH_COST
from gates.guard.command_rules.git_command import GitCommand
from gates.guard.inspection import Commit, Inspection, Push
from gates.repo.argv import GRAMMARS, parse
from gates.repo.discovery import find_project
from gates.repo.work_kinds import EVERY_KIND, STAGED
from gates.shell.calls import UNKNOWN, Call, absolute
from gates.shell.walk import Shell

_KEEP_THE_INDEX = (
    *GIT_READERS,
    *("help", "version", "config", "remote", "branch", "tag", "fetch", "push"),
    *("ls-remote", "merge-base", "show-ref", "for-each-ref", "check-ignore", "var"),
)
# An alias cannot hide one of git's own commands, so git is not asked about these.
_BUILT_IN = (
    *GRAMMARS,
    *_KEEP_THE_INDEX,
    *("add", "apply", "archive", "bisect", "bundle", "cherry", "cherry-pick", "clone"),
    *("count-objects", "diff-files", "diff-index", "diff-tree", "format-patch", "gc"),
    *("fsck", "hash-object", "hook", "init", "maintenance", "mv", "name-rev", "notes"),
    *("range-diff", "read-tree", "reflog", "revert", "sparse-checkout", "stash"),
    *("submodule", "symbolic-ref", "update-index", "update-ref", "worktree"),
    *("write-tree", "commit-tree", "checkout-index"),
)
_MAY_LOSE_WORK = (
    *("push", "reset", "clean", "checkout", "restore", "switch", "rm", "read-tree"),
    *("checkout-index", "apply", "reflog", "worktree", "submodule"),
)
_MOVE_REFS = (
    *("checkout", "switch", "branch", "tag", "remote", "config"),
    *("update-ref", "symbolic-ref"),
)
_STAGING = ("all", "patch", "include", "only", "interactive", "pathspec-from-file")
_ONLY_SHOWING = ("short", "porcelain", "long", "null")
_ALIAS_COST = 1_000_000  # in characters, as the shell's budget counts


def _alias(git: GitCommand, shell: Shell, inspection: Inspection) -> str:
    name, known = git.name.lower(), inspection.earlier.aliases
    if given := git.config.get(f"alias.{name}"):
        return given
    if name not in known and name.replace("-", "").isalnum():
        from gates.repo.aliases import git_alias

        shell.budget.spend(_ALIAS_COST)
        known[name] = git_alias(name, git.location.cwd, git.location.env)
    return known.get(name, "")


def _does_nothing(git: GitCommand) -> bool:
    if not git.name or {"--help", "--version"} & {*git.own_words, *git.args[:1]}:
        return True
    only_shows = git.name == "commit" and git.has(*_ONLY_SHOWING)
    return only_shows or git.has("help", "dry-run")


def _in_scratch_repository(git: GitCommand, inspection: Inspection) -> bool:
    """A repository of its own in a temp folder, without gates. Anything goes there."""
    from gates.guard.places import TEMP, real

    cwd, places = git.location.cwd, inspection.places
    if git.location.env or places.zone(real(cwd)) != TEMP:
        return False
    found = None if UNKNOWN in cwd else find_project(cwd)
    if found is None:
        return inspection.earlier.made_repository
    top, git_dir = found
    return places.zone(real(git_dir)) == TEMP and not os.path.isdir(f"{top}/.gates")


def _check_rules(git: GitCommand, shell: Shell, inspection: Inspection) -> None:
    if git.name == "add":  # The most common one, and no rule is about it.
        return
    is_shared_config = git.name == "config" and git.has("global", "system", "file")
    reaches_out = git.name == "push" or is_shared_config
    if not reaches_out and _in_scratch_repository(git, inspection):
        return
    from gates.guard.command_rules.git_hooks import check_hook_skipping

    check_hook_skipping(git, shell, inspection)
    if git.name in _MAY_LOSE_WORK:
        from gates.guard.command_rules.git_losses import check_losses

        check_losses(git, shell, inspection)
    elif git.name in ("stash", "update-ref"):
        from gates.guard.command_rules.git_stashes import check_stashes

        check_stashes(git, shell, inspection)


def _check_files(git: GitCommand, shell: Shell, inspection: Inspection) -> None:
    call = git.call
    if git.name == "mv" and "n" not in git.options:
        shell.fork().start(call.running(["mv", "--", *git.operands]))
    elif git.name == "archive":
        for path in git.values("output"):
            shell.files[absolute(path, call.cwd)] = [call]
    elif git.name in ("rm", "restore", "reset"):
        from gates.guard.path_rules import check_leaving_index

        for path in git.operands:
            if git.name == "rm" or ".reviews" in path:
                shell.budget.spend(PATH_COST)
                check_leaving_index(absolute(path, call.cwd), inspection)
    elif git.name == "update-index" and call.has("--cacheinfo", "--index-info"):
        if ".reviews/" in " ".join(git.args) + shell.read(call.stdin):
            inspection.report("records", "git update-index")
    elif git.name == "apply" and "\n+++ b/.reviews/" in shell.read(call.stdin):
        inspection.report("records", "git apply")


def _note_commit(git: GitCommand, inspection: Inspection) -> None:
    stages = git.operands or git.has(*_STAGING)
    rewords = any(value.startswith("reword:") for value in git.values("fixup"))
    of_index = not (stages or rewords or inspection.earlier.changed_index)
    inspection.commits.append(Commit(git.location, git.has("amend"), of_index))


def _note_without_hooks(git: GitCommand, inspection: Inspection) -> None:
    """What a git hook would judge, were the agent's shell to run any."""
    earlier = inspection.earlier
    concludes = git.name in ("merge", "cherry-pick", "revert") and git.has("continue")
    commits = concludes or git.name == "commit"
    if commits and not _in_scratch_repository(git, inspection):
        _note_commit(git, inspection)
    elif git.name == "push":
        # An earlier push changes what the remote has.
        refs_may_differ = (
            earlier.changed_index or earlier.changed_refs or inspection.pushes
        )
        is_known = not (refs_may_differ or git.config or UNKNOWN in "".join(git.args))
        inspection.pushes.append(Push(git.location, git.args if is_known else None))
    elif git.name == "subtree" and "push" in git.args:
        inspection.pushes.append(Push(git.location, None))


def _restaged_kinds(git: GitCommand) -> tuple[str, ...]:
    if git.name == "restore" and git.has("staged") and not git.has("worktree"):
        return (STAGED,)
    if git.name == "reset" and not git.has("hard"):
        return (STAGED,)
    return EVERY_KIND if git.name in ("add", "mv", "update-index") else ()


def _unpacks_work(git: GitCommand) -> bool:
    """Whether what a commit or a patch holds now may end up only in the work tree."""
    if git.name == "reset":
        return not git.has("hard") and git.verb not in ("", ".", "HEAD")
    return git.name in ("apply", "read-tree") or git.has("cached", "orphan")


def _moves_refs(git: GitCommand) -> bool:
    if git.name == "fetch":
        return any(":" in refspec for refspec in git.operands[1:])
    only_restores = git.name == "checkout" and git.call.has("--", ".")
    return git.name in _MOVE_REFS and bool(git.operands) and not only_restores


def _note_effects(git: GitCommand, inspection: Inspection) -> None:
    earlier = inspection.earlier
    earlier.made_repository |= git.name in ("init", "clone")
    earlier.changed_index |= git.name not in _KEEP_THE_INDEX
    earlier.git_commands.append(git)
    earlier.changed_refs |= _moves_refs(git)
    earlier.restaged.update(_restaged_kinds(git))
    if _unpacks_work(git):
        earlier.written.append(f"{git.call.cwd}/{UNKNOWN}")


def _run_inner(git: GitCommand, shell: Shell) -> None:
    call, args = git.call, git.args
    if git.name == "rebase":
        for script in git.values("exec"):
            shell.child(call, script, [])
    elif git.name == "submodule" and "foreach" in args:
        words = parse("", args[args.index("foreach") + 1 :], leading=True).operands
        somewhere_below = f"{call.cwd}/{UNKNOWN}"
        shell.child(Call([], call.env, somewhere_below, []), " ".join(words), [])
    elif git.name == "bisect" and args[:1] == ["run"]:
        shell.fork().start(call.running(args[1:]))


def check(call: Call, shell: Shell, inspection: Inspection) -> None:
    git = GitCommand(call, shell)
    if git.name and git.name not in _BUILT_IN:
        alias = _alias(git, shell, inspection)
        if alias and UNKNOWN not in alias:
            from gates.guard.command_rules.git_hooks import run_alias

            run_alias(alias, git, git.args, shell)
            return
    if _does_nothing(git):
        return
    _check_rules(git, shell, inspection)
    _check_files(git, shell, inspection)
    session = inspection.session
    adds_worktree = (git.name, git.verb) == ("worktree", "add")
    if adds_worktree and session.worktree_question and UNKNOWN not in git.call.cwd:
        question = session.worktree_question(git.call.cwd)
        inspection.worktree_question = question or inspection.worktree_question
    if not session.runs_git_hooks:
        _note_without_hooks(git, inspection)
    elif git.name == "commit":
        _note_commit(git, inspection)
    _note_effects(git, inspection)
    _run_inner(git, shell)
