"""Every rule of the guard: what it objects to, and the way forward."""

from gates.guard.answer import Refusal
from gates.shell.unknown import UNKNOWN
from gates.system.errors import Undecided
from gates.system.text import plain

_FIX_THE_CAUSE = "Run it with the hooks on, and fix what they report. If a hook itself is broken, tell the user."
_ASK = "If that is really wanted, ask the user to do it."
_REVIEW = "To get a review, run `{gates} prepare` and follow what it prints."

FIXED = {
    "no-verify": ("{} skips the git hooks.", _FIX_THE_CAUSE),
    "skip-variable": ("{} skips hooks that guard this repository.", _FIX_THE_CAUSE),
    "hook-config": (
        "Changing {} can switch the git hooks or the gates off.",
        _FIX_THE_CAUSE,
    ),
    "plumbing": ("{} goes round the git hooks.", "Use git commit and git push."),
    "hook-files": (
        "This removes, disables or replaces a git hook: {}",
        "To repair the hooks, run `{gates} init`.",
    ),
    "git-config-file": (
        "This changes {}, which says where the hooks are.",
        "Use git config for other settings.",
    ),
    "uninstall": ("This takes the gates away: {}", _ASK),
    "pre-commit-config": (
        "This may remove or change the gates' entries in {}.",
        "Use the Edit tool, and leave those entries as they are.",
    ),
    "claude-settings": (
        "This may switch off gates' hook or its deny rules in Claude Code: {}",
        "Use the Edit tool, keep the file valid JSON, and leave those entries as they are.",
    ),
    "sign": ("{} would sign a review, and an author does not sign their own.", _REVIEW),
    "records": ("Only gates writes review records: {}", _REVIEW),
    "objection": (
        "{} holds a person's request for changes, which is not committed yet.",
        "Make the changes, then ask them to review again.",
    ),
    "review-state": (
        "Only gates changes review rounds, packets and the event log: {}",
        "You may read them.",
    ),
    "keys": (
        "{} holds the signing keys.",
        "For the public halves, run `{gates} trust show`.",
    ),
    "bypass": (
        "GATES_BYPASS is for a person, and in {} mode nobody may be there to ask.",
        f"{_ASK} {_REVIEW}",
    ),
    "reviewer": (
        "A reviewer only reads, so it cannot use {}.",
        "Use Read, Grep and Glob, then give your report.",
    ),
    "hook-missing": (
        "What this commits is not known until it runs, and no git hook in {} would check it then.",
        "Run `{gates} init` first, in a call of its own. Or stage in one call, and run git commit in the next.",
    ),
    "too-big": (
        "This command is over the limit of {}, so it cannot be checked.",
        "Split it up, and write long text with the Write tool.",
    ),
}
# The policy can switch these off.
DESTRUCTIVE = {
    "delete-outside": (
        "This destroys {}, outside the project and the temp folders.",
        _ASK,
    ),
    "delete-project": (
        "This destroys the whole project: {}",
        "Name the files or folders that should go.",
    ),
    "delete-git": (
        "This destroys git's own data: {}",
        "Use git's commands, such as git branch -d or git gc.",
    ),
    "permissions": (
        "This changes the owner or mode of everything in {}.",
        "Name the files that need it.",
    ),
    "force-push": (
        "{} can overwrite other people's commits.",
        "Use git push --force-with-lease.",
    ),
    "delete-remote": ("This deletes {} on the remote.", _ASK),
    "reset-hard": (
        "{} throws uncommitted work away.",
        "Use git stash -u first, then git reset --keep.",
    ),
    "discard-changes": (
        "{} throws all uncommitted work away.",
        "Use git stash, or name the files to restore.",
    ),
    "git-clean": (
        "{} deletes untracked files for good.",
        "List them with git clean -n, or use git stash -u.",
    ),
    "drop-history": (
        "{} removes the last copy of earlier work.",
        "Drop single entries, or let git expire them.",
    ),
    "device": ("This overwrites a disk: {}", "Work on an image file in a temp folder."),
    "fork-bomb": (
        "Running {} starts processes without end.",
        "Use a loop with a bound.",
    ),
}


def _switched_off(cwd: str) -> tuple[str, ...]:
    """HEAD's policy counts, so that an edit which nobody has reviewed switches nothing off."""
    from gates.repo.git import GitError, Repo
    from gates.trust.lookup import trust_at

    try:
        with Repo(cwd) as repo:
            return trust_at(repo, "HEAD").policy.guard_off
    except (GitError, Undecided):
        return ()


def refusal(rule: str, subject: str) -> Refusal:
    from gates.system.invocation import gates_command

    objection, way_forward = FIXED.get(rule) or DESTRUCTIVE[rule]
    objection = objection.format(plain(subject[:200].replace(UNKNOWN, "...")))
    return Refusal(
        rule,
        f"gates refused this [{rule}]. {objection}\n{way_forward.format(gates=gates_command())}",
    )


def first_refusal(findings: list[tuple[str, str]], cwd: str) -> Refusal | None:
    off = _switched_off(cwd) if any(rule in DESTRUCTIVE for rule, _ in findings) else ()
    return next(
        (
            refusal(rule, subject)
            for rule, subject in findings
            if rule in FIXED or rule not in off
        ),
        None,
    )
