"""Who wrote a change. A commit's author is only a claim, and is known by address."""

import functools
from collections.abc import Sequence
from typing import NamedTuple

from gates.change.change import Change
from gates.decision.rules import Scope
from gates.decision.submission import Submission
from gates.repo.trees import ABSENT
from gates.trust.lookup import Trust
from gates.trust.signers import Person, has_address


def is_the_only_person(trust: Trust) -> bool:
    """Whether the signers file and the code host's approvers list nobody else."""
    if len(trust.signers.people) != 1:
        return False
    (person,) = trust.signers.people
    approvers = trust.policy.github_approvers.values()
    return all(has_address(person, address) for address in approvers)


class _Parts(NamedTuple):
    """What each commit changes, parents first, by whether one person wrote it."""

    own: list[Change]
    others: list[Change]


def _may_move(paths: set[str], change: Change) -> bool:
    """A file stays its author's when a colleague gives it another name."""
    deleted = {file.path for file in change.files if file.new.mode == ABSENT}
    adds = any(file.old.mode == ABSENT for file in change.files)
    return adds and not paths.isdisjoint(deleted)


class Authors:
    def __init__(self, submission: Submission) -> None:
        self._submission = submission
        self._addresses_of = functools.cache(self._addresses_in_commits)
        self._parts = functools.cache(self._split)

    def wrote(self, person: Person, scope: Scope) -> bool:
        """Whether any of what lands within the scope is this person's."""
        if not self._submission.commits:
            return self._goes_by(person, self._submission.author)
        if not self._addresses_of(person):
            return False
        own = self._parts(person).own
        if not any(scope(file) for change in own for file in change.files):
            return False
        others = self.work_of_others(person)
        return self._submission.chain((), scope, free=others).used is None

    def work_of_others(self, person: Person) -> Sequence[Change]:
        """What each commit changes that is not theirs, newest first."""
        return self._parts(person).others[::-1]

    def _goes_by(self, person: Person, author: str) -> bool:
        if has_address(person, author):
            return True
        # An unlisted address would otherwise make the author their own colleague.
        for review in self._submission.evidence.reviews:
            if (
                review.person == person
                and review.record.reviewer.alias == author.lower()
            ):
                return True
        approvers = self._submission.trust.policy.github_approvers
        if not approvers:
            return False
        from gates.trust.github_reviews import address_behind

        return has_address(person, address_behind(author, approvers) or "")

    @functools.cached_property
    def _changes(self) -> list[tuple[str, Change]]:
        """Each commit's author and change, parents first."""
        from gates.change.commits import changes_of

        commits = self._submission.commits
        changes = changes_of(self._submission.repo, commits) if commits else []
        authors = [commit.author for commit in commits]
        return list(zip(authors, changes, strict=True))

    def _addresses_in_commits(self, person: Person) -> set[str]:
        authors = {commit.author for commit in self._submission.commits}
        return {author for author in authors if self._goes_by(person, author)}

    def _split(self, person: Person) -> _Parts:
        theirs = self._addresses_of(person)
        parts = _Parts([], [])
        written: set[str] = set()
        for author, change in self._changes:
            if author in theirs or _may_move(written, change):
                parts.own.append(change)
                written.update(file.path for file in change.files)
            elif change.files:
                parts.others.append(change)
        return parts
