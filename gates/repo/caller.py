"""The git command that is running this hook. git gives hooks no other reliable sign of `--amend`."""

import os

from gates.repo.argv import GRAMMARS, Parsed, is_on, parse, split_globals


def calling_git(subcommand: str) -> Parsed | None:
    """The words of the nearest ancestor `git`, if it is running `subcommand`. Aliases are already expanded there."""
    import psutil

    try:
        process = psutil.Process().parent()
        while process:
            program, *words = process.cmdline() or [""]
            program = os.path.basename(program).lower().removesuffix(".exe")
            if program == f"git-{subcommand}":
                return parse(GRAMMARS[subcommand], words)
            if program == "git":
                name, *rest = split_globals(words).operands or [""]
                return parse(GRAMMARS[subcommand], rest) if name == subcommand else None
            process = process.parent()
    except psutil.Error:
        pass  # An ancestor that we may not read is not the user's git.
    return None


def git_is_amending() -> bool:
    commit = calling_git("commit")
    return commit is not None and is_on(commit, "amend")
