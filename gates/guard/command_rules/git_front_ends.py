"""Programs that commit and push through git under a name of their own."""

from gates.guard.command_rules.git_command import GitCommand
from gates.guard.command_rules.git_hooks import check_surroundings
from gates.guard.inspection import Commit, Inspection, Push
from gates.guard.places import Location
from gates.shell.calls import Call
from gates.shell.walk import Shell

# These hand `--no-verify` to git, whatever their subcommand.
_FRONT_ENDS = (
    *("gt", "gs", "git-spice", "stg", "av", "spr", "grb", "yadm", "lab", "gitmoji"),
    *("cz", "git-cz", "oco", "opencommit", "aicommits", "standard-version"),
    "commit-and-tag-version",
)
# After any other program, one of these must stand before it. `cargo publish` has a
# `--no-verify` of its own.
_GIT_VERBS = ("commit", "push", "amend", "ci", "merge", "rebase", "cz")
# Graphite's subcommands. It hands the others to git.
_GT_COMMITS = ("create", "c", "modify", "m", "commit", "absorb", "ab", "squash")
_GT_PUSHES = ("submit", "s", "ss")
_GT_HANDS_ON = (
    *("add", "am", "apply", "cherry-pick", "clean", "pull", "push", "rebase", "reset"),
    *("restore", "revert", "stash", "switch", "rm", "worktree"),
)


def _check_graphite(call: Call, shell: Shell, inspection: Inspection) -> None:
    verb = "".join(call.operands[:1])
    here = Location(call.cwd, {})
    if verb in _GT_HANDS_ON:
        shell.fork().start(call.running(["git", *call.args]))
    elif verb in (*_GT_COMMITS, *_GT_PUSHES):
        check_surroundings(GitCommand(call.running(["git"]), shell), shell, inspection)
    if verb in _GT_COMMITS:
        inspection.commits.append(Commit(here, amend=False, of_index=False))
    elif verb in _GT_PUSHES:
        if call.has("--force", "-f"):  # Without it, gt pushes with a lease.
            inspection.report("force-push", f"gt {verb} --force")
        if not inspection.session.runs_git_hooks:
            inspection.pushes.append(Push(here, None))


def _skips_hooks(call: Call) -> bool:
    if not call.has("--no-verify"):
        return False
    before = call.args[: call.args.index("--no-verify")]
    if before[-1:] in (["-m"], ["--message"]):
        return False
    is_front_end = call.program in _FRONT_ENDS or call.program.startswith("git")
    return is_front_end or any(word in _GIT_VERBS for word in before[:3])


def check(call: Call, shell: Shell, inspection: Inspection) -> None:
    if call.only_shows_help:
        return
    if _skips_hooks(call):
        inspection.report("no-verify", f"{call.program} with --no-verify")
    if call.program == "gt":
        _check_graphite(call, shell, inspection)
