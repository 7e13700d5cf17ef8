"""The scripts in git's hooks folder: where they are, and who wrote each."""

import os
import re

from gates.repo.git import Repo

PRE_COMMIT_PROGRAM = "pre-commit"
PREK = "prek"
LEFTHOOK = "lefthook"
HUSKY = "Husky"
GATES = "gates"
OWN_MARK = "# Written by gates init."
# Holds the hooks of a Husky project's linked work trees.
WORKTREE_HOOKS = "gates-worktrees"
_MARKS = {
    GATES: re.escape(OWN_MARK),
    PRE_COMMIT_PROGRAM: r"(?s)INSTALL_PYTHON=.*hook-impl|hook-impl.*INSTALL_PYTHON",
    PREK: r"\bhook-impl\b",
    LEFTHOOK: r"\bcall_lefthook\b",
    HUSKY: r'(?m)^\. "[^\n]*/h"$',
}
# Before version 9, each of Husky's scripts starts by reading this untracked file.
HUSKY_HELPER = "_/husky.sh"
READS_HUSKY_HELPER = rf"(?m)^(?:\.|source) .*{re.escape(HUSKY_HELPER)}.*\n"
# By this our entry in a Husky script runs the lines below it, and only then the gates.
RUNS_THE_REST = '(gates_shell=$$; . "$0")'
LEGACY = ".legacy"  # ends the name of a hook that the framework moved aside


def own_path(repo: Repo, name: str) -> str:
    """In the clone's own hooks folder, which core.hooksPath may send git away from."""
    return os.path.join(repo.common_dir, "hooks", name)


def text_at(path: str) -> str:
    """Empty where there is no such file."""
    try:
        with open(path, "rb") as file:
            return os.fsdecode(file.read(1 << 20))
    except OSError:
        return ""


def writer_of(path: str) -> str:
    """The program that generated this script. Empty for one that a person wrote."""
    script = text_at(path)
    return next((name for name, mark in _MARKS.items() if re.search(mark, script)), "")
