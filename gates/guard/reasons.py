"""Every rule of the guard: its id, what it objects to, and the way forward."""

from gates.guard.actions import Session
from gates.guard.answer import Question, Refusal
from gates.guard.inspection import Breach
from gates.shell.calls import UNKNOWN
from gates.system.text import plain


class Rule:
    """`{}` stands for the subject. One that `asks` refuses only if nobody is there."""

    def __init__(self, problem: str, way_forward: str, asks: bool = False) -> None:
        self.problem = problem
        self.way_forward = way_forward
        self.asks = asks


_FIX_THE_CAUSE = (
    "Run it with the hooks on, and fix what they report. "
    "If a hook itself is broken, tell the user."
)
_ASK = "If that is really wanted, ask the user to do it."
_REVIEW = "To get a review, run `{gates} {review}` and follow what it prints."
_KEEP_ENTRIES = "Use your tool for editing files, and leave those entries as they are."
_HOOK_ENTRIES = Rule("This may remove or change the gates' entries: {}", _KEEP_ENTRIES)
_LONGEST_SUBJECT = 200

PROTECT_THE_GATES = {
    "no-verify": Rule("{} skips the git hooks.", _FIX_THE_CAUSE),
    "skip-variable": Rule("{} skips hooks that guard this repository.", _FIX_THE_CAUSE),
    "hook-config": Rule(
        "Changing {} can switch the git hooks or the gates off.", _FIX_THE_CAUSE
    ),
    "plumbing": Rule("{} goes round the git hooks.", "Use git commit and git push."),
    "hook-files": Rule(
        "This removes, disables or replaces a git hook: {}",
        "To repair the hooks, run `{gates} init`.",
    ),
    "git-config-file": Rule(
        "This changes {}, which says where the hooks are.",
        "Use git config for other settings.",
    ),
    "uninstall": Rule("This takes the gates away: {}", _ASK),
    "pre-commit-config": _HOOK_ENTRIES,
    "hook-entries": _HOOK_ENTRIES,
    # NAME is each coding agent's.
    "NAME-settings": Rule(
        "This may switch off gates' hook or its deny rules in a coding agent: {}",
        f"{_KEEP_ENTRIES} Keep the file valid.",
    ),
    "sign": Rule(
        "{} would sign a review, and an author does not sign their own.", _REVIEW
    ),
    "records": Rule("Only gates writes review records: {}", _REVIEW),
    "objection": Rule(
        "{} holds a person's request for changes, which is not committed yet.",
        "Make the changes, then ask them to review again.",
    ),
    "review-state": Rule(
        "Only gates changes review rounds, packets and the event log: {}",
        "You may read them.",
    ),
    "keys": Rule(
        "{} holds the signing keys.", "For the public halves, run `{gates} trust show`."
    ),
    "bypass": Rule(
        "This command uses {} to skip the gates.", f"{_ASK} {_REVIEW}", asks=True
    ),
    "code-host": Rule(
        "This goes round the gates on the code host: {}",
        f"Commit, push and open a pull request. {_ASK}",
        asks=True,
    ),
    "hook-missing": Rule(
        "What this commits is not known until it runs, "
        "and no git hook in {} would check it then.",
        "Run `{gates} init` first, in a call of its own. "
        "Or stage in one call, and run git commit in the next.",
    ),
    "unjudged-commit": Rule(
        "This shell runs no git hooks, "
        "and what this commits in {} is not known until it runs.",
        "Stage with git add in one call. In the next, run git commit alone, "
        "without -a or paths.",
    ),
    "unjudged-push": Rule(
        "This shell runs no git hooks, "
        "and what this pushes from {} is not known until it runs.",
        "Run git push in a call of its own, and spell out the remote and the branch.",
    ),
    "too-big": Rule(
        "This command is over the limit of {}, so it cannot be checked.",
        "Split it up, and write long text with your tool for writing files.",
    ),
}
# The policy can switch these off.
PROTECT_DATA = {
    "delete-outside": Rule(
        "This destroys {}, outside the project and the temp folders.", _ASK
    ),
    "delete-project": Rule(
        "This destroys the whole project: {}",
        "Name the files or folders that should go.",
    ),
    "delete-checkout": Rule(
        "This deletes the worktree or clone {}.",
        f"Commit that work there first, and push it if this is a clone. {_ASK}",
    ),
    "delete-git": Rule(
        "This destroys git's own data: {}",
        "Use git's commands, such as git branch -d or git gc.",
    ),
    "permissions": Rule(
        "This changes the owner or mode of everything in {}.",
        "Name the files that need it.",
    ),
    "force-push": Rule(
        "{} can overwrite other people's commits.", "Use git push --force-with-lease."
    ),
    "delete-remote": Rule("This deletes {} on the remote.", _ASK),
    "reset-hard": Rule(
        "{} throws work away.",
        "First keep changes with git stash -u, and commits with git branch NAME, "
        "in a call of its own. End a merge or a rebase with its --abort.",
    ),
    "discard-changes": Rule(
        "{} throws all uncommitted work away.",
        "Use git stash and keep the entry, or name the files to restore.",
    ),
    "git-clean": Rule(
        "{} deletes untracked files for good.",
        "Delete by name the files that should go, or use git stash -u.",
    ),
    "drop-history": Rule(
        "{} can remove the last copy of earlier work.",
        "Drop a single entry in a call of its own, or let git expire them.",
    ),
    "device": Rule(
        "This overwrites a disk: {}", "Work on an image file in a temp folder."
    ),
    "fork-bomb": Rule(
        "Running {} starts processes without end.", "Use a loop with a bound."
    ),
    "wipe-database": Rule("This can wipe a database: {}", _ASK, asks=True),
    "destroy-cloud": Rule("This can destroy cloud resources: {}", _ASK, asks=True),
    "destroy-cluster": Rule(
        "This can destroy a cluster or what runs in it: {}", _ASK, asks=True
    ),
    "delete-volumes": Rule(
        "This deletes container volumes and their data: {}", _ASK, asks=True
    ),
}


def _rule(rule_id: str) -> Rule:
    if rule_id.endswith("-settings"):
        return PROTECT_THE_GATES["NAME-settings"]
    return PROTECT_THE_GATES.get(rule_id) or PROTECT_DATA[rule_id]


def _problem(breach: Breach) -> str:
    subject = breach.subject[:_LONGEST_SUBJECT].replace(UNKNOWN, "...")
    problem = _rule(breach.rule).problem.format(plain(subject))
    return f"{problem} {plain(breach.note)}".rstrip()


def _way_forward(rule: Rule, session: Session) -> str:
    if "{gates}" not in rule.way_forward:
        return rule.way_forward
    from gates.system.invocation import gates_command

    review = session.reader().review_command
    return rule.way_forward.format(gates=gates_command(), review=review)


def refusal(breach: Breach, session: Session) -> Refusal:
    rule = _rule(breach.rule)
    lines = [f"gates refused this [{breach.rule}]. {_problem(breach)}"]
    if rule.asks:
        lines.append(f"That is for a person to allow, and {session.nobody_to_ask}.")
    return Refusal(breach.rule, "\n".join([*lines, _way_forward(rule, session)]))


def _question(breaches: list[Breach]) -> Question:
    """One yes covers the whole command, so the person is told of every rule."""
    firsts: dict[str, Breach] = {}
    for breach in breaches:
        firsts.setdefault(breach.rule, breach)
    lines = [f"gates [{rule}]: {_problem(breach)}" for rule, breach in firsts.items()]
    lines.append("Allow it only if that is your own decision.")
    rule_id = "bypass" if "bypass" in firsts else breaches[0].rule
    return Question(rule_id, "\n".join(lines))


def answer_to(breaches: list[Breach], session: Session) -> Refusal | Question | None:
    if any(breach.rule in PROTECT_DATA for breach in breaches):
        from gates.guard.policy import rules_switched_off

        off = rules_switched_off(session.cwd) & {*PROTECT_DATA}
        breaches = [breach for breach in breaches if breach.rule not in off]
    if not breaches:
        return None
    for breach in breaches:
        if not _rule(breach.rule).asks:
            return refusal(breach, session)
    if session.nobody_to_ask:
        return refusal(breaches[0], session)
    return _question(breaches)
