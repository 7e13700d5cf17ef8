"""Who wrote a change. A commit's author is only a claim, and is known by address."""

import functools
from collections.abc import Sequence

from gates.change.change import Change
from gates.decision.rules import Scope
from gates.decision.submission import Submission
from gates.repo.history import Logged
from gates.trust.lookup import Trust
from gates.trust.signers import Person, has_address


def is_the_only_person(trust: Trust) -> bool:
    """Whether the signers file and the code host's approvers list nobody else."""
    if len(trust.signers.people) != 1:
        return False
    (person,) = trust.signers.people
    approvers = trust.policy.github_approvers.values()
    return all(has_address(person, address) for address in approvers)


class Authors:
    def __init__(self, submission: Submission) -> None:
        self._submission = submission
        self._commits_of = functools.cache(self._split)
        self._changes = functools.cache(self._read_changes)

    def wrote(self, person: Person, scope: Scope) -> bool:
        """Whether any of what lands within the scope is this person's."""
        if not self._submission.commits:
            return self._goes_by(person, self._submission.author)
        own = self._changes(self._commits_of(person)[0])
        if not any(scope(file) for change in own for file in change.files):
            return False
        others = self.work_of_others(person)
        return self._submission.chain((), scope, free=others).used is None

    def work_of_others(self, person: Person) -> Sequence[Change]:
        """What each commit changes that is not theirs, newest first."""
        return self._changes(self._commits_of(person)[1])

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

    def _split(self, person: Person) -> tuple[tuple[Logged, ...], tuple[Logged, ...]]:
        """Their commits, and the others."""
        commits = self._submission.commits
        authors = {commit.author for commit in commits}
        theirs = {author for author in authors if self._goes_by(person, author)}
        return (
            tuple(commit for commit in commits if commit.author in theirs),
            tuple(commit for commit in commits if commit.author not in theirs),
        )

    def _read_changes(self, commits: tuple[Logged, ...]) -> list[Change]:
        if not commits:
            return []
        from gates.change.commits import changes_of

        changes = changes_of(self._submission.repo, commits)
        return [change for change in reversed(changes) if change.files]
