"""git: which repository, which subcommand once aliases are expanded, and whether it commits."""

import os

from gates.guard.case import GIT_READERS, Case
from gates.guard.rules import git_hooks, git_losses
from gates.guard.rules.changes import MOVE, judge
from gates.guard.rules.places import TEMP, real
from gates.repo.argv import GRAMMARS, Parsed, is_on, parse, split_globals
from gates.repo.discovery import find_project
from gates.shell.tree import Call, absolute
from gates.shell.unknown import UNKNOWN
from gates.shell.walk import Shell

_KEEP_THE_INDEX = (
    f"{GIT_READERS} help version config remote branch tag fetch push ls-remote merge-base show-ref for-each-ref "
    "check-ignore var"
)
# An alias cannot hide one of git's own commands, so git is not asked about these.
_OWN = (
    f"{_KEEP_THE_INDEX} add apply archive bisect bundle cherry cherry-pick clone count-objects diff-files diff-index "
    "diff-tree format-patch fsck gc hash-object hook init maintenance mv name-rev notes range-diff read-tree reflog "
    "revert sparse-checkout stash submodule symbolic-ref update-index update-ref worktree write-tree commit-tree"
)
_STAGING = ("all", "patch", "include", "only", "interactive", "pathspec-from-file")
_ONLY_SHOWING = ("dry-run", "short", "porcelain", "long", "null")
_PLACE = {"--git-dir": "GIT_DIR", "--work-tree": "GIT_WORK_TREE", "": "GIT_INDEX_FILE"}


class Commit:
    """`env` says only where the repository is: nothing else that an agent sets may reach a git that we start."""

    def __init__(
        self, cwd: str, env: dict[str, str], amend: bool, of_index: bool
    ) -> None:
        self.cwd, self.env, self.amend, self.of_index = cwd, env, amend, of_index


def _located(call: Call, options: list[tuple[str, str | None]]) -> Call:
    cwd, env = call.cwd, {**call.env}
    for name, value in options:
        if name == "-C":
            cwd = absolute(value or ".", cwd)
        elif name in _PLACE:
            env[_PLACE[name]] = value or ""
    return Call(call.words, env, cwd, call.stdin)


def _place(call: Call) -> dict[str, str]:
    return {
        name: absolute(call.env[name], call.cwd)
        for name in _PLACE.values()
        if call.env.get(name)
    }


def _in_scratch_repository(call: Call, case: Case) -> bool:
    """A repository of its own in a temp folder, which does not use gates. Anything goes there."""
    if _place(call) or case.places.zone(real(call.cwd)) != TEMP:
        return False
    found = None if UNKNOWN in call.cwd else find_project(call.cwd)
    if found is None:
        return case.makes_repository
    return case.places.zone(real(found[1])) == TEMP and not os.path.isdir(
        f"{found[0]}/.gates"
    )


def _alias(name: str, call: Call, shell: Shell, case: Case) -> str:
    if name not in case.aliases and name.replace("-", "").isalnum():
        import subprocess

        shell.budget.spend(1_000_000)
        cwd = call.cwd if os.path.isdir(call.cwd) else "/"
        try:
            query = ["git", "config", "--get", f"alias.{name}"]
            done = subprocess.run(
                query,
                cwd=cwd,
                env={**os.environ, **_place(call)},
                capture_output=True,
                timeout=5,
            )
            case.aliases[name] = os.fsdecode(done.stdout).strip()
        except (OSError, ValueError, subprocess.TimeoutExpired):
            case.aliases[name] = ""
    return case.aliases.get(name, "")


def _run_inner(
    name: str, parsed: Parsed, args: list[str], call: Call, shell: Shell
) -> None:
    scripts = [
        value or ""
        for option, value in parsed.options
        if name == "rebase" and option == "exec"
    ]
    if name == "submodule" and "foreach" in args:
        scripts = [
            " ".join(
                parse("", args[args.index("foreach") + 1 :], leading=True).operands
            )
        ]
    for script in scripts:
        shell.child(call, script, [])
    if name == "bisect" and args[:1] == ["run"] and args[1:]:
        shell.fork().start(call.running(args[1:]))


def _change_files(
    name: str, parsed: Parsed, args: list[str], call: Call, shell: Shell, case: Case
) -> None:
    if name == "mv" and "n" not in dict(parsed.options):
        shell.fork().start(call.running(["mv", "--", *parsed.operands]))
    elif name in ("rm", "restore", "reset"):
        for path in parsed.operands:
            if ".reviews" in path or (
                name == "rm" and path.endswith(".pre-commit-config.yaml")
            ):
                shell.budget.spend(4000)
                judge(case, MOVE, absolute(path, call.cwd))
    elif name == "update-index" and {"--cacheinfo", "--index-info"} & {*args}:
        if ".reviews/" in " ".join(args) + shell.read(call.stdin):
            case.refuse("records", "git update-index")
    elif name == "apply" and "\n+++ b/.reviews/" in shell.read(call.stdin):
        case.refuse("records", "git apply")


def _note_commit(parsed: Parsed, call: Call, case: Case) -> None:
    stages = bool(parsed.operands) or any(is_on(parsed, option) for option in _STAGING)
    rewords = any(
        option == "fixup" and (value or "").startswith("reword:")
        for option, value in parsed.options
    )
    of_index = not (stages or rewords or case.index_may_change)
    case.commits.append(
        Commit(call.cwd, _place(call), is_on(parsed, "amend"), of_index)
    )


def check(call: Call, shell: Shell, case: Case) -> None:
    options, words = split_globals(call.args)
    if (
        not words
        or words[1:2] == ["--help"]
        or any(name in ("--help", "--version") for name, _ in options)
    ):
        return
    name, *args = words
    call = _located(call, options)
    config = git_hooks.config_given(options, call.env)
    if name not in GRAMMARS and name not in _OWN.split():
        alias = config.get(f"alias.{name.lower()}") or _alias(
            name.lower(), call, shell, case
        )
        if alias and UNKNOWN not in alias:
            git_hooks.run_alias(alias, call.args[: -len(words)], args, call, shell)
            return
    parsed = parse(GRAMMARS.get(name, ""), args)
    shows = _ONLY_SHOWING if name == "commit" else ("dry-run",)
    if any(is_on(parsed, option) for option in ("help", *shows)):
        return
    case.makes_repository |= name in ("init", "clone")
    reaches_out = name == "push" or (
        name == "config" and {"global", "system", "file"} & {*dict(parsed.options)}
    )
    if reaches_out or not _in_scratch_repository(call, case):
        git_hooks.check(name, parsed, config, call, shell, case)
        git_losses.check(name, parsed, config, call, case)
    _change_files(name, parsed, args, call, shell, case)
    if name == "worktree" and args[:1] == ["add"] and UNKNOWN not in call.cwd:
        from gates.clients.claude.roles import worktree_question

        case.question = case.question or worktree_question(call.cwd)
    if name == "commit":
        _note_commit(parsed, call, case)
    case.index_may_change |= name not in _KEEP_THE_INDEX.split()
    _run_inner(name, parsed, args, call, shell)
