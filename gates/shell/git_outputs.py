"""What git prints when it is asked for paths, worked out without starting it."""

import os

from gates.repo.argv import split_globals
from gates.repo.discovery import find_project
from gates.repo.work_kinds import EVERY_KIND, TRACKED, UNTRACKED
from gates.shell.calls import UNKNOWN, Call, absolute

# Unknown text, of which this much is known: it names all such work in the tree.
ALL_CHANGES = f"{UNKNOWN}diff"
ALL_CHANGES_UNDONE = f"{UNKNOWN}reversed-diff"
ALL_WORKTREES = f"{UNKNOWN}worktrees"
LINKED_WORKTREES = f"{UNKNOWN}linked-worktrees"  # any of them, but not the main one
WORKTREE_LISTS = (ALL_WORKTREES, LINKED_WORKTREES)
_CHANGED_FILES = f"{UNKNOWN}changed"
_UNTRACKED_FILES = f"{UNKNOWN}untracked"
_DIRTY_FILES = f"{UNKNOWN}dirty"
LISTED_KINDS: dict[str, tuple[str, ...]] = {
    ALL_CHANGES: TRACKED,
    _CHANGED_FILES: TRACKED,
    _UNTRACKED_FILES: (UNTRACKED,),
    _DIRTY_FILES: EVERY_KIND,
}


def _rev_parse(args: list[str], cwd: str) -> str:
    top, git_dir = find_project(cwd) or (cwd, f"{cwd}/.git")
    if "--git-path" in args[:-1]:
        return f"{git_dir}/{args[args.index('--git-path') + 1]}"
    if {"--git-dir", "--git-common-dir", "--absolute-git-dir"} & {*args}:
        return git_dir
    return top if "--show-toplevel" in args else UNKNOWN


def _lists_the_whole_tree(args: list[str], cwd: str) -> bool:
    """Whether no path, range or filter narrows a listing of changes."""
    operands = [word for word in args if not word.startswith("-") and word != "."]
    if any(word.startswith("--diff-filter") and "M" not in word for word in args):
        return False
    if not operands:
        return True
    first = operands[0]
    is_path = "--" in args[: args.index(first)] or os.path.lexists(absolute(first, cwd))
    may_narrow = any(mark in first for mark in ("..", "*", UNKNOWN))
    return len(operands) == 1 and not is_path and not may_narrow


def _listing(name: str, call: Call) -> str:
    if name in ("diff", "diff-files", "diff-index"):
        if call.has("--name-only", "--name-status"):
            return _CHANGED_FILES
        return ALL_CHANGES_UNDONE if call.has("-R") else ALL_CHANGES
    if name == "status":
        return _DIRTY_FILES
    options = {*call.args, *call.short_options}
    if name != "ls-files" or options & {"-i", "--ignored"}:
        return UNKNOWN
    changed = options & {"-m", "--modified"}
    if options & {"-o", "--others"}:
        return _DIRTY_FILES if changed else _UNTRACKED_FILES
    return _CHANGED_FILES if changed else UNKNOWN


def printed_by_git(call: Call) -> str:
    options, words = split_globals(call.args)
    name, *args = words or [""]
    cwd = absolute(dict(options).get("-C") or ".", call.cwd)
    if name == "ls-files" and args in ([], ["-z"]):
        return "*"
    if words[:2] == ["worktree", "list"]:
        return ALL_WORKTREES
    if name == "rev-parse" and UNKNOWN not in cwd:
        return _rev_parse(args, cwd)
    return _listing(name, call) if _lists_the_whole_tree(args, cwd) else UNKNOWN


def _picks_only_by_label(pattern: str) -> bool:
    """As `^ M` and `modified:` do, which pick no file by its name."""
    for label in ("modified", "\\s"):
        pattern = pattern.replace(label, "")
    return {*filter(str.isalpha, pattern)} <= {*"MARCU"}


def _keeps_every_line(program: str, script: str) -> bool:
    if program == "awk":
        return script.startswith("{print")
    if program == "sed":
        return script.startswith("s")
    return program in ("cut", "tr")


def filtered(call: Call, text: str) -> str:
    """What a text filter leaves of its input, if that is one of git's listings."""
    listing, script = text.strip(), " ".join(call.operands)
    if listing in WORKTREE_LISTS:  # Each that a filter may pick is a whole checkout.
        return listing if _keeps_every_line(call.program, script) else LINKED_WORKTREES
    if listing not in LISTED_KINDS:
        return UNKNOWN
    inverts = "-v" in call.short_options
    if "grep" in call.program and not inverts and not _picks_only_by_label(script):
        return UNKNOWN
    if listing == _DIRTY_FILES and "?" in script:
        return _CHANGED_FILES if inverts or "!" in script else _UNTRACKED_FILES
    return listing
