"""git commands that destroy work."""

import os

from gates.guard.case import Case
from gates.repo.argv import Parsed, is_on
from gates.shell.tree import Call, absolute

_MAIN_BRANCHES = ("main", "master", "trunk", "develop")


def _check_push(parsed: Parsed, case: Case) -> None:
    if is_on(parsed, "force") or is_on(parsed, "mirror"):
        case.refuse(
            "force-push",
            "git push --force" if is_on(parsed, "force") else "git push --mirror",
        )
    for refspec in parsed.operands:
        if refspec.startswith("+"):
            case.refuse("force-push", f"Pushing {refspec}")
        branch = refspec.removeprefix(":").removeprefix("refs/heads/")
        if branch in _MAIN_BRANCHES and (
            refspec.startswith(":") or is_on(parsed, "delete")
        ):
            case.refuse("delete-remote", branch)


def _discards_all(name: str, parsed: Parsed, call: Call, case: Case) -> bool:
    if any(
        is_on(parsed, option)
        for option in ("patch", "ours", "theirs", "merge", "cached")
    ):
        return False
    if name == "restore" and is_on(parsed, "staged") and not is_on(parsed, "worktree"):
        return False
    words = [word.removesuffix("*") or "." for word in parsed.operands]
    is_all = any(
        word.rstrip(".") in (":/", ":(top)")
        or case.places.is_top(absolute(word, call.cwd))
        for word in words
    )
    is_forced = is_on(parsed, "force") or is_on(parsed, "discard-changes")
    if name == "rm":  # Unless forced, it keeps what is not committed.
        return is_all and is_forced
    names_files = (
        len(words) > 1
        or "--" in call.args
        or any(os.path.isfile(absolute(w, call.cwd)) for w in words)
    )
    return is_all or (is_forced and not names_files)


def check(
    name: str, parsed: Parsed, config: dict[str, str], call: Call, case: Case
) -> None:
    verb, options = "".join(parsed.operands[:1]), dict(parsed.options)
    if name == "push":
        _check_push(parsed, case)
    elif name == "reset" and "hard" in options:
        case.refuse("reset-hard", "git reset --hard")
    elif name == "clean" and (is_on(parsed, "force") or "clean.requireforce" in config):
        case.refuse("git-clean", "git clean --force")
    elif name in ("checkout", "restore", "switch", "rm") and _discards_all(
        name, parsed, call, case
    ):
        case.refuse("discard-changes", f"This git {name}")
    elif name == "read-tree" and {"reset", "u"} <= {*options}:
        case.refuse("reset-hard", "git read-tree --reset -u")
    elif (name, verb) == ("stash", "clear"):
        case.refuse("drop-history", "git stash clear")
    elif (name, verb) == ("reflog", "expire") and {"now", "all"} & {*options.values()}:
        case.refuse("drop-history", "git reflog expire")
