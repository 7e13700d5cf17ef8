"""The git command that is running this hook: git gives no other sign of `--amend`."""

import os

from gates.repo.argv import GRAMMARS, Parsed, is_on, parse, split_globals
from gates.system.lineage import ancestor_commands


def calling_git(subcommand: str) -> Parsed | None:
    """The words of the nearest ancestor `git`, if it is running `subcommand`.

    Aliases are already expanded there.
    """
    for path, *words in ancestor_commands():
        program = os.path.basename(path).lower().removesuffix(".exe")
        if program == f"git-{subcommand}":
            return parse(GRAMMARS[subcommand], words)
        if program == "git":
            name, *rest = split_globals(words).operands or [""]
            return parse(GRAMMARS[subcommand], rest) if name == subcommand else None
    return None


def git_is_amending() -> bool:
    commit = calling_git("commit")
    return commit is not None and is_on(commit, "amend")
