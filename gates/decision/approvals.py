"""Whether a change's approvals meet one rule."""

import enum
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial
from typing import NamedTuple

from gates.change.change import Change
from gates.decision.authors import Authors, is_the_only_person
from gates.decision.evidence import Review
from gates.decision.rules import SETUP, Trigger
from gates.decision.submission import HOST, Chain, Submission
from gates.trust.policy import Rule
from gates.trust.signers import Person

_FindChain = Callable[[Sequence[Review]], Chain]


class Role(enum.StrEnum):
    """What an approval counts as."""

    AGENT = "agent"
    PERSON = "person"
    SELF = "self"  # the author's, where the author will do
    OVERRULED = "overruled"  # the author's, in place of agents who rejected it
    AUTHOR = "author"  # counts only for the commits of others
    OUTDATED = "outdated"  # of the review set-up, before the base's last change to it


class Approval(NamedTuple):
    review: Review
    role: Role


class RuleResult(NamedTuple):
    trigger: Trigger
    scope: tuple[str, ...]  # the changed paths that the rule covers
    approvals: tuple[Approval, ...]  # all that there are
    counted: tuple[Approval, ...]
    missing_agents: tuple[str, ...]
    missing_people: int
    unapproved: tuple[str, ...]  # paths that someone who is missing has not approved

    @property
    def rule(self) -> Rule:
        return self.trigger.rule

    @property
    def met(self) -> bool:
        return not self.missing_agents and not self.missing_people


class _Count(NamedTuple):
    chains: list[Chain]
    missing_agents: list[str]
    missing_people: int


def _overrules(review: Review, rule: Rule, reviews: Iterable[Review]) -> bool:
    """An agent of the rule rejected this very change, and the author says why not."""
    if rule.people or not review.record.summary.strip():
        return False
    rejections = [other for other in reviews if not other.record.approved]
    return any(
        other.who in rule.agents and other.record.files == review.record.files
        for other in rejections
    )


def _is_outdated(submission: Submission, review: Review) -> bool:
    if review.record.reviewer.via == HOST:  # It belongs to this one pull request.
        return False
    return submission.policy_commit not in (None, *review.record.policy_history)


def approvals_for(
    submission: Submission, authors: Authors, rule: Rule
) -> list[Approval]:
    """Every approval, with what it counts as under this rule."""
    reviews = submission.evidence.reviews
    wrote = cache(partial(authors.wrote, scope=submission.scope(rule)))
    is_setup = rule.when == SETUP
    author_will_do = is_the_only_person(submission.trust) or (
        is_setup and not rule.people
    )

    def role(review: Review) -> Role:
        if review.person is None:
            return Role.AGENT
        if is_setup and _is_outdated(submission, review):
            return Role.OUTDATED
        if not wrote(review.person):
            return Role.PERSON
        if review.record.reviewer.via == HOST:
            return Role.AUTHOR
        if author_will_do:
            return Role.SELF
        return Role.OVERRULED if _overrules(review, rule, reviews) else Role.AUTHOR

    return [Approval(one, role(one)) for one in reviews if one.record.approved]


def _count_people(
    wanted: int, reviews: Sequence[Review], find: _FindChain
) -> tuple[list[Chain], int]:
    """Their chains, and how many people are still missing."""
    people = dict.fromkeys(review.person for review in reviews)
    own = {
        person: find([review for review in reviews if review.person == person])
        for person in people
    }
    whole = [chain for chain in own.values() if chain.used is not None]
    missing = wanted - len(whole)
    if missing <= 0:
        return whole, 0
    # Different people may approve different steps, if each step has enough of them.
    rest = [review for review in reviews if own[review.person].used is None]
    signed_steps = {(review.person, review.record.files) for review in rest}
    signers = Counter(files for _, files in signed_steps)
    with_enough = [review for review in rest if signers[review.record.files] >= missing]
    shared = find(with_enough)
    if shared.used is None:
        return [*whole, shared], missing
    steps = {review.record.files for review in shared.used}
    used = tuple(review for review in rest if review.record.files in steps)
    return [*whole, Chain(used)], 0


def _count(
    rule: Rule, approvals: Sequence[Approval], author: Person | None, find: _FindChain
) -> _Count:
    """Each agent needs a chain of its own, in which a person may supply any step."""
    people, stand_ins = [], []
    for review, role in approvals:
        is_another_author = role is Role.AUTHOR and review.person != author
        if role is Role.OVERRULED:
            stand_ins.append(review)
        elif role in (Role.PERSON, Role.SELF) or is_another_author:
            people.append(review)
    chains, missing_agents, missing_people = [], [], 0
    for name in rule.agents:
        own = [review for review, _ in approvals if review.who == name]
        chains.append(find(own + people + stand_ins))
        if chains[-1].used is None:
            missing_agents.append(name)
    wanted = max(rule.people, 1) if rule.when == SETUP else rule.people
    if wanted:
        people_chains, missing_people = _count_people(wanted, people, find)
        chains += people_chains
    return _Count(chains, missing_agents, missing_people)


def _counts(
    submission: Submission, authors: Authors, rule: Rule, approvals: Sequence[Approval]
) -> list[_Count]:
    """All of it must be approved, and each author's part by someone else."""

    def count(author: Person | None, free: Sequence[Change]) -> _Count:
        find = partial(submission.chain, scope=submission.scope(rule), free=free)
        return _count(rule, approvals, author, find)

    own = {review.person for review, role in approvals if role is Role.AUTHOR}
    by_others = {person: authors.work_of_others(person) for person in own if person}
    counts = [count(person, changes) for person, changes in by_others.items()]
    if all(by_others.values()):  # If one of them wrote it all, that is counted above.
        counts.append(count(None, ()))
    return counts


def _never_counts(approval: Approval) -> bool:
    is_on_host = approval.review.record.reviewer.via == HOST
    return is_on_host and approval.role is Role.AUTHOR


def check_rule(
    submission: Submission, authors: Authors, trigger: Trigger
) -> RuleResult:
    rule = trigger.rule
    scope = tuple(
        f.path for f in filter(submission.scope(rule), submission.change.files)
    )
    approvals = tuple(approvals_for(submission, authors, rule))
    if not scope:
        return RuleResult(trigger, scope, approvals, (), (), 0, ())
    usable = [approval for approval in approvals if not _never_counts(approval)]
    counts = _counts(submission, authors, rule, usable)
    chains = [chain for count in counts for chain in count.chains]
    used = {review.id for chain in chains for review in chain.used or ()}
    unapproved = {path for chain in chains for path in chain.unapproved}
    missing = {name for count in counts for name in count.missing_agents}
    counted = [
        Approval(review, Role.PERSON if role is Role.AUTHOR else role)
        for review, role in approvals
        if review.id in used
    ]
    missing_agents = tuple(name for name in rule.agents if name in missing)
    missing_people = max(count.missing_people for count in counts)
    unapproved_paths = tuple(path for path in scope if path in unapproved)
    return RuleResult(
        trigger,
        scope,
        approvals,
        tuple(counted),
        missing_agents=missing_agents,
        missing_people=missing_people,
        unapproved=unapproved_paths,
    )
