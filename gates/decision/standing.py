"""The decision: whether the reviews of a change meet a rule. Every door calls this, and it reads only git objects."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from gates.change.change import Change
from gates.decision.evidence import Review
from gates.decision.matching import Matcher
from gates.decision.rules import PROTECTED
from gates.trust.policy import STAGES, Rule
from gates.trust.signers import Signers, has_address


class Case(NamedTuple):
    change: Change
    author: str
    signers: Signers
    reviews: tuple[Review, ...]  # the change's own, oldest first
    spanning: tuple[Review, ...] = ()  # later branch reviews that span it
    tree: str | None = (
        None  # When set, matching is not enough: the approval must be of this very tree.
    )
    policy_commit: str | None = (
        None  # The base's last commit to `.gates/`, where the built-in rule applies.
    )


class Standing(NamedTuple):
    rule: Rule
    counted: tuple[Review, ...]
    missing_agents: tuple[str, ...]
    missing_people: int

    @property
    def met(self) -> bool:
        return not self.missing_agents and not self.missing_people


def last_words(reviews: Sequence[Review]) -> Sequence[Review]:
    """Each reviewer's latest verdict on each set of file changes."""
    return list(
        {(review.who, review.record.files): review for review in reviews}.values()
    )


def _overrules(review: Review, rule: Rule, case: Case) -> bool:
    return bool(review.record.summary.strip()) and any(
        other.who in rule.agents
        and not other.record.approved
        and other.record.files == review.record.files
        for other in last_words(case.reviews + case.spanning)
    )


def role(review: Review, rule: Rule, case: Case) -> str:
    """What an approval counts as: agent, person, self or overruled; else author or outdated, which do not count."""
    if review.person is None:
        return "agent"
    if (
        rule.when == PROTECTED
        and case.policy_commit
        and case.policy_commit not in review.record.policy_history
    ):
        return "outdated"
    if (
        not has_address(review.person, case.author)
        and review.record.reviewer.alias != case.author.lower()
    ):
        return "person"
    if len(case.signers.people) == 1 or (rule.when == PROTECTED and not rule.people):
        return "self"
    return (
        "overruled" if not rule.people and _overrules(review, rule, case) else "author"
    )


def matching(matcher: Matcher, case: Case, reviews: Sequence[Review]) -> list[Review]:
    """Those of `reviews` that together account for the change; none if they cannot."""
    # A resolution is read against git's merge, and an ordinary edit against its parent: neither shows the other.
    reviews = [
        review for review in reviews if review.record.conflicts == case.change.conflicts
    ]
    through = (
        None
        if case.tree is None
        else [r.record.files for r in reviews if r.record.tree == case.tree]
    )
    steps = (
        matcher.chain(case.change, [review.record.files for review in reviews], through)
        or ()
    )
    return [review for review in reviews if review.record.files in steps]


def _count_people(
    wanted: int,
    own: Sequence[Review],
    everyone: Sequence[Review],
    cover: Callable[[Sequence[Review]], list[Review]],
) -> tuple[list[Review], int]:
    """The approvals that count, and how many people are still missing."""
    whole = {
        who: cover([r for r in everyone if r.who == who])
        for who in dict.fromkeys(r.who for r in everyone)
    }
    counted = [review for reviews in whole.values() for review in reviews]
    missing = max(0, wanted - sum(map(bool, whole.values())))
    if missing:
        # Different people may have approved different steps, if each step has enough of them.
        rest = [review for review in own if not whole[review.who]]
        shared = cover(
            [
                r
                for r in rest
                if sum(other.record.files == r.record.files for other in rest)
                >= missing
            ]
        )
        if shared:
            return counted + shared, 0
    return counted, missing


def standing(matcher: Matcher, rule: Rule, case: Case) -> Standing:
    def approvals(reviews: Sequence[Review]) -> list[tuple[Review, str]]:
        return [
            (review, role(review, rule, case))
            for review in last_words(reviews)
            if review.record.approved
        ]

    def cover(reviews: Sequence[Review]) -> list[Review]:
        spans = [review for review in reviews if review in case.spanning]
        return (
            matching(
                matcher, case, [review for review in reviews if review not in spans]
            )
            or spans[-1:]
        )

    roles = approvals(case.reviews + case.spanning)
    people = [review for review, counts_as in roles if counts_as in ("person", "self")]
    stand_ins = people + [
        review for review, counts_as in roles if counts_as == "overruled"
    ]
    by_agent = {
        name: cover([review for review, _ in roles if review.who == name] + stand_ins)
        for name in rule.agents
    }
    counted = [review for reviews in by_agent.values() for review in reviews]
    missing_people = 0
    if wanted := rule.people or rule.when == PROTECTED:
        own = [review for review in people if review not in case.spanning]
        approving, missing_people = _count_people(int(wanted), own, people, cover)
        counted += approving
    missing_agents = tuple(name for name, reviews in by_agent.items() if not reviews)
    return Standing(
        rule,
        tuple({id(review): review for review in counted}.values()),
        missing_agents,
        missing_people,
    )


def blocks_at(door: str, rule: Rule, clone_setting: str) -> bool:
    """A rule waits until its own `enforce`, or until the clone's `gates.enforce` if that is later."""
    return STAGES.index(door) >= max(
        STAGES.index(rule.enforce), STAGES.index(clone_setting)
    )


def open_requests(reviews: Sequence[Review]) -> list[Review]:
    """Each listed person's latest record, where it asks for changes."""
    latest = {
        review.person: review
        for review in sorted(reviews, key=lambda r: r.record.time)
        if review.person
    }
    return [review for review in latest.values() if not review.record.approved]
