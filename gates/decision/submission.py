"""A change with all that bears on it: who wrote it, and who has reviewed it."""

import functools
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from gates.change.change import Change
from gates.decision import rules
from gates.decision.evidence import Evidence, Review
from gates.decision.rules import ChangedFile, Scope
from gates.repo import history
from gates.repo.git import Repo
from gates.repo.history import Logged
from gates.trust.lookup import FOLDER, Trust
from gates.trust.policy import Rule

if TYPE_CHECKING:
    from gates.decision.replay.replayer import Replayer

HOST = "github"  # the `via` of a review that was given on the code host


class Chain(NamedTuple):
    """The approvals that lead from the base to the result."""

    used: tuple[Review, ...] | None  # None if none do
    unapproved: tuple[str, ...] = ()  # paths to which no approval leads, even alone


class Submission:
    def __init__(
        self,
        repo: Repo,
        change: Change,
        trust: Trust,
        files: Sequence[ChangedFile],
        evidence: Evidence,
        *,
        base: str | None,
        commits: Sequence[Logged] = (),
        author: str = "",
        tree: str | None = None,
        shared: Callable[[], Sequence[str]] = tuple,
        rebuilt: dict[str, bytes] | None = None,
    ) -> None:
        self.repo, self.change, self.trust = repo, change, trust
        self.files, self.evidence = files, evidence
        self.base = base  # the commit that it is to land on
        self.commits = commits  # for a range, parents first
        self.author = author  # for one commit
        self.tree = tree  # If set, each chain needs an approval of this very tree.
        self._shared = shared  # gives other branches, which may hold a record's blobs
        self._rebuilt = {} if rebuilt is None else rebuilt  # blobs, by id

    def with_reviews(self, reviews: Iterable[Review]) -> "Submission":
        return Submission(
            self.repo,
            self.change,
            self.trust,
            self.files,
            self.evidence._replace(reviews=tuple(reviews)),
            base=self.base,
            commits=self.commits,
            author=self.author,
            tree=self.tree,
            shared=self._shared,
            rebuilt=self._rebuilt,
        )

    def scope(self, rule: Rule) -> Scope:
        return rules.scope_of(rule, self.files, self.trust.policy)

    @functools.cached_property
    def policy_commit(self) -> str | None:
        """The base's last commit to `.gates/`."""
        found = history.touching(self.repo, self.base, FOLDER, 1) if self.base else []
        return found[0] if found else None

    @functools.cached_property
    def _replayer(self) -> "Replayer":
        from gates.decision.replay.replayer import Replayer
        from gates.decision.replay.texts import Sources

        records = [review.record for review in self.evidence.reviews]
        seen_on_host: set[str] = set()
        for record in records:
            if record.reviewer.via == HOST:
                seen_on_host.update(file.new.id for file in record.files)
        sources = Sources(
            base=self.base,
            tip=self.commits[-1].id if self.commits else None,
            before=self.change.before,
            after=self.change.after,
            shared=functools.cache(self._shared),
            at_hand=frozenset(seen_on_host),
            made=self._rebuilt,
        )
        return Replayer(
            self.repo, self.change, self.trust.policy, sources, records, self.commits
        )

    def _is_of_the_change(self, review: Review, scope: Scope) -> bool:
        record, change = review.record, self.change
        if record.conflicts != change.conflicts:
            return False
        if change.conflicts:
            return set(change.files) <= set(record.files)
        return [*filter(scope, record.files)] == [*filter(scope, change.files)]

    def chain(
        self,
        approvals: Collection[Review],
        scope: Scope,
        one_of: Collection[Review] | None = None,
        free: Sequence[Change] = (),
    ) -> Chain:
        """The approvals that lead from the base to the result, within the scope.

        One of them must be in `one_of`. The changes in `free` need no approval.
        """
        wanted = [file.path for file in self.change.files if scope(file)]
        if not wanted:
            return Chain(())
        if one_of is None and self.tree and approvals:
            one_of = [review for review in approvals if review.record.tree == self.tree]
            if any(not any(map(scope, review.record.files)) for review in one_of):
                one_of = None  # It has seen this tree, and adds no step.
        # The signers' clocks only say what to try first.
        newest_first = sorted(approvals, key=_time)[::-1]
        may_be_enough_alone = newest_first[:1] if one_of is None else one_of
        for review in may_be_enough_alone:
            if self._is_of_the_change(review, scope):
                return Chain((review,))
        if self.change.conflicts or not (approvals or free):
            return Chain(None, tuple(wanted))
        steps = [review.record for review in newest_first]
        required = None if one_of is None else [review.record for review in one_of]
        used, unapproved = self._replayer.replay([*steps, *free], scope, required)
        if used is None:
            return Chain(None, unapproved)
        return Chain(tuple(newest_first[n] for n in used if n < len(newest_first)))


def _time(review: Review) -> str:
    return review.record.time
