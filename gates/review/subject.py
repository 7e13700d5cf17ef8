"""What is under review: the staged change, what an amend would produce, or a branch."""

import argparse
from typing import NamedTuple

from gates.change.change import Change, staged_change
from gates.decision.landing import from_merge_base
from gates.decision.push_gate import destination_of_head
from gates.repo import history, remotes
from gates.repo.git import Repo
from gates.repo.trees import known_commit
from gates.system import events
from gates.system.errors import UsageError
from gates.system.text import quote
from gates.trust.lookup import Trust, trust_for


class Subject(NamedTuple):
    change: Change  # what the record will sign
    trust: Trust
    base: str | None  # the commit whose policy counts
    whole: Change  # from the merge base, where that is known
    amend: bool = False
    branch: str | None = None  # for a branch review, BASE as typed, or ""
    reads_whole: bool = False  # Reviews of its commits spare the reader nothing.

    @property
    def flags(self) -> str:
        """What to put after another command's name to mean the same subject."""
        if self.branch is None:
            return " --amend" if self.amend else ""
        return f" --branch {quote(self.branch)}" if self.branch else " --branch"


def add_arguments(parser: argparse.ArgumentParser) -> None:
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
        help="all since the merge base with BASE (the default or release branch)",
    )


def _branch(repo: Repo, typed: str) -> Subject:
    head = known_commit(repo, "HEAD").id
    if typed:
        name, base = typed, remotes.latest_of(repo, typed)
    elif destination := destination_of_head(repo, events.now()):
        name, base = destination.name, destination.commit
    else:
        name, base = "", None
    forks = history.merge_bases(repo, base, head) if base else []
    if len(forks) > 1:
        raise UsageError(
            "The branch forks from its base in two places. "
            f"Join them first: git merge --no-edit {quote(name)}"
        )
    if forks == [head]:
        raise UsageError(
            "HEAD has no commit that the base lacks. "
            "Switch to the branch, or name its base: --branch BASE"
        )
    landing = from_merge_base(repo, base, head)
    return Subject(landing.change, landing.trust, base, landing.change, branch=typed)


def resolve(repo: Repo, amend: bool = False, branch: str | None = None) -> Subject:
    """Takes `args.amend` and `args.branch`. `verdicts.outstanding` may widen it."""
    if branch is not None:
        return _branch(repo, branch)
    change = staged_change(repo, amend)
    return Subject(change, trust_for(repo, change), change.base_commit, change, amend)


def require_changes(subject: Subject) -> None:
    if not subject.change.files and subject.branch is None:
        raise UsageError(
            "Nothing is staged, so there is nothing to review. "
            "Stage it with git add, or use --amend or --branch."
        )
