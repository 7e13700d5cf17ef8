"""What is under review: the staged change, what an amend would produce, or a branch."""

from typing import TYPE_CHECKING, Any, NamedTuple

from gates.change.change import Change, between, staged_change
from gates.decision.rules import all_rules, touched, triggering
from gates.repo import history
from gates.repo.git import Repo
from gates.repo.trees import Entry, FileChange, known_commit, read_commit
from gates.system.errors import UsageError
from gates.system.text import quote
from gates.trust.lookup import Trust, has_policy, trust_between
from gates.trust.policy import Rule

if TYPE_CHECKING:
    import argparse


class Subject(NamedTuple):
    change: Change
    trust: Trust
    base: str | None  # the commit whose policy counts
    amend: bool = False
    branch: str | None = (
        None  # for a branch review, BASE as it was typed; "" for the default
    )

    @property
    def flags(self) -> str:
        """What to put after another command's name to mean the same subject."""
        if self.branch is None:
            return " --amend" * self.amend
        return f" --branch {quote(self.branch)}" if self.branch else " --branch"


def add_arguments(parser: "argparse.ArgumentParser") -> None:
    group = parser.add_mutually_exclusive_group()
    group.add_argument(
        "--amend",
        action="store_true",
        help="what an amend would produce, not just what is staged",
    )
    group.add_argument(
        "--branch",
        nargs="?",
        const="",
        metavar="BASE",
        help="everything since the merge base with BASE (the default branch)",
    )


def _latest(repo: Repo, name: str) -> str:
    """A local `main` often lags the one that CI judges by, and a review that started there would not count."""
    named = known_commit(repo, name).id
    upstream = repo.text(
        "for-each-ref", "--count=1", "--format=%(upstream)", f"refs/heads/{name}"
    )
    fetched = read_commit(repo, upstream) if upstream.endswith(f"/{name}") else None
    return (
        fetched.id
        if fetched and history.is_ancestor(repo, named, fetched.id)
        else named
    )


def resolve(repo: Repo, amend: bool = False, branch: str | None = None) -> Subject:
    """Takes `args.amend` and `args.branch`."""
    if branch is None:
        change = staged_change(repo, amend)
        base = change.base_commit
    else:
        from gates.repo.remotes import known_base

        head = known_commit(repo, "HEAD")
        default = None if branch else known_base(repo)
        base = _latest(repo, branch) if branch else default.commit if default else None
        forks = history.merge_bases(repo, base, head.id) if base else []
        fork = next(iter(forks), None)
        if len(forks) > 1:
            name = quote(branch or (default.name if default else ""))
            raise UsageError(
                f"The branch forks from its base in two places. Join them first: git merge --no-edit {name}"
            )
        if fork == head.id:
            raise UsageError(
                "HEAD has no commit that the base lacks. Switch to the branch, or name its base: --branch BASE"
            )
        if fork is None:
            from gates.change.commits import require_whole

            require_whole(
                repo,
                history.ids(repo, head.id, base)
                + (history.ids(repo, base, head.id) if base else []),
            )
        change = between(repo, fork, head.tree)
    return Subject(change, trust_between(repo, base, change.after), base, amend, branch)


def require_changes(subject: Subject) -> None:
    if not subject.change.files and subject.branch is None:
        raise UsageError(
            "Nothing is staged, so there is nothing to review. Stage it with git add, or use --amend or --branch."
        )


def rules_of(repo: Repo, subject: Subject) -> list[Rule]:
    """The rules that a review of the subject has to meet: for a branch, those that any of its commits trigger too."""
    changes = [subject.change]
    if subject.branch is not None:
        from gates.change.commits import changes_of

        changes += changes_of(
            repo, history.commits(repo, known_commit(repo, "HEAD").id, subject.base)
        )
    guarded = has_policy(repo, subject.base)
    files = [
        file
        for change in changes
        for file in touched(repo, change, subject.trust.policy, guarded)
    ]
    return [rule for rule in all_rules(subject.trust.policy) if triggering(rule, files)]


def pin(subject: Subject) -> dict[str, Any]:
    """The subject as JSON, to record a review of it after the index has moved on."""
    return {
        "change": subject.change._replace(records=()),
        "base": subject.base,
        "amend": subject.amend,
        "branch": subject.branch,
    }


def from_pin(repo: Repo, pinned: dict[str, Any]) -> Subject:
    base_commit, before, after, listed, _, moves, conflicts = pinned["change"]
    files = tuple(
        FileChange(path, Entry(*old), Entry(*new)) for path, old, new in listed
    )
    trust = trust_between(repo, pinned["base"], after)
    change = Change(
        base_commit, before, after, files, (), tuple(map(tuple, moves)), conflicts
    )
    return Subject(change, trust, pinned["base"], pinned["amend"], pinned["branch"])
