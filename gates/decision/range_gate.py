"""The push and CI gate: the decision, applied to every commit of a range."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from gates.change.change import between, by_hand
from gates.change.commits import require_whole
from gates.decision.commit_gate import clone_setting, last_policy_commit
from gates.decision.evidence import STRAY, Problem, Review, evidence_of
from gates.decision.matching import Matcher
from gates.decision.range_cases import Judged, gather, with_spans
from gates.decision.rules import PROTECTED, all_rules, touched, triggering
from gates.decision.standing import (
    Case,
    Standing,
    blocks_at,
    open_requests,
    role,
    standing,
)
from gates.repo import history, trees
from gates.repo.git import Repo
from gates.repo.history import Logged
from gates.system import events
from gates.trust.lookup import Trust, has_policy, trust_at, trust_between
from gates.trust.policy import Rule
from gates.trust.signers import Signers


class Gap(NamedTuple):
    """A rule that is not met: by one commit, or by several that trigger it only together."""

    commits: tuple[Judged, ...]
    standing: Standing


class Verdict(NamedTuple):
    judged: list[Judged]
    gaps: list[Gap]  # those that block at this door
    waiting: list[Gap]
    strays: list[tuple[Judged, Problem]]
    requests: list[Review]  # open requests for changes
    passed: bool


def _since_adoption(repo: Repo, commits: Sequence[Logged]) -> list[Logged]:
    """The commit that adds the policy and all that descend from it."""
    adopted: dict[str, Logged] = {}
    for commit in commits:
        if any(parent in adopted for parent in commit.parents) or has_policy(
            repo, commit.tree
        ):
            adopted[commit.id] = commit
    return list(adopted.values())


def _gaps(matcher: Matcher, judged: Sequence[Judged], rule: Rule) -> Iterator[Gap]:
    lacking = []
    for one in judged:
        triggered = triggering(rule, one.files)
        if not triggered and rule.when == PROTECTED:
            continue
        found = standing(matcher, rule, one.case)
        if not found.met:
            if triggered:
                yield Gap((one,), found)
            else:
                lacking.append((one, found))
    # Code in one commit and its tests in the next.
    if together := set(
        triggering(rule, [file for one, _ in lacking for file in one.files])
    ):
        parts = [
            (one, found) for one, found in lacking if together.intersection(one.files)
        ]
        agents = tuple(
            name
            for name in rule.agents
            if any(name in found.missing_agents for _, found in parts)
        )
        people = max(found.missing_people for _, found in parts)
        yield Gap(tuple(one for one, _ in parts), Standing(rule, (), agents, people))


def _strays(
    repo: Repo, judged: Sequence[Judged], tip: str
) -> Iterator[tuple[Judged, Problem]]:
    """A file that is no record is a fault for as long as the tip has something there that is none either."""
    added = {
        path: one
        for one in judged
        for path, problem in one.ignored
        if problem.cause == STRAY
    }
    if added:
        whole = between(repo, None, tip)
        still_there = whole._replace(
            records=tuple(file for file in whole.records if file.path in added)
        )
        ignored = evidence_of(repo, still_there, Signers(), "").ignored
        yield from (
            (added[path], problem)
            for path, problem in ignored
            if problem.cause == STRAY
        )


def _edits_what_is_gone(repo: Repo, fork: str, one: str, other: str) -> bool:
    gone = {file.path for file in trees.diff(repo, fork, one, only="D")}
    return bool(gone) and any(
        file.path in gone for file in trees.diff(repo, fork, other, only="MT")
    )


def _merge_to_come(repo: Repo, base: str, tip: Logged, trust: Trust) -> list[Judged]:
    """The code host's merge, where it would carry one side's edits into files that the other has renamed."""
    forks = [fork for fork in history.merge_bases(repo, base, tip.id) if fork != base]
    if not any(
        _edits_what_is_gone(repo, fork, *sides)
        for fork in forks
        for sides in ((base, tip.id), (tip.id, base))
    ):
        return []
    from gates.repo.merges import auto_merges

    (auto,) = auto_merges(repo, [(base, tip.id)])
    change = by_hand(
        repo, (base, tip.id), auto._replace(conflicts=frozenset()), auto.tree
    )
    merge = tip._replace(
        parents=(base, tip.id),
        subject="its merge into the base, which follows a rename",
    )
    return [
        Judged(
            merge,
            trust,
            Case(change, tip.author, trust.signers, ()),
            touched(repo, change, trust.policy),
            (),
        )
    ]


def _judge(
    repo: Repo, matcher: Matcher, base: str | None, tip: str, in_ci: bool
) -> list[Judged]:
    commits = history.commits(repo, tip, base)
    require_whole(repo, (commit.id for commit in commits))
    if (
        base
        and any(not commit.parents for commit in commits)
        and not history.merge_base(repo, base, tip)
    ):
        require_whole(repo, history.ids(repo, base, tip))
    trust, adopted = trust_between(repo, base, tip), has_policy(repo, base)
    gated = _since_adoption(repo, commits) if trust.adopted and not adopted else commits
    judged = with_spans(
        repo,
        matcher,
        gather(repo, gated, lambda _: trust, events.now(), adopted),
        commits,
        True,
    )
    if in_ci and base and judged:
        judged += _merge_to_come(repo, base, commits[-1], trust)
    if any(file.kind == PROTECTED for one in judged for file in one.files):
        trust_at(
            repo, tip
        )  # Raises, so that a policy which does not parse never lands.
        policy_commit = last_policy_commit(repo, base) if adopted else None
        judged = [
            one._replace(case=one.case._replace(policy_commit=policy_commit))
            for one in judged
        ]
    return judged


def _left_to_ci(
    repo: Repo, judged: Sequence[Judged], tip: str, target: str | None
) -> Callable[[Gap], bool]:
    """Which gaps need not stop a push to a branch that is not the default one."""
    setting = clone_setting(repo)
    unsent, only_here = (
        set(history.unpublished(repo, tip, but)) for but in (None, target)
    )
    new = [one for one in judged if one.commit.id in unsent]
    reviewers = (
        [r for one in new for r in one.case.reviews if r.person]
        if all(not j.files for j in new)
        else []
    )

    def waits(gap: Gap) -> bool:
        # A push of nothing but a colleague's verdict must go through, and so must one that builds on another branch.
        answered = any(
            not review.record.approved
            or role(review, gap.standing.rule, one.case) == "person"
            for review in reviewers
            for one in gap.commits
        )
        elsewhere = only_here.isdisjoint(one.commit.id for one in gap.commits)
        return (
            answered or elsewhere or not blocks_at("push", gap.standing.rule, setting)
        )

    return waits


def verify_range(
    repo: Repo,
    base: str | None,
    tip: str,
    door: str = "ci",
    matcher: Matcher | None = None,
    target: str | None = None,
) -> Verdict:
    """`base` and `tip` are commit ids. `door` is "ci", "push", or "merge" for a push to the default branch.

    `target` is the branch that is pushed to.
    """
    matcher = matcher or Matcher(repo, base)
    judged = _judge(repo, matcher, base, tip, door == "ci")
    gaps = (
        [
            gap
            for rule in all_rules(judged[0].trust.policy)
            for gap in _gaps(matcher, judged, rule)
        ]
        if judged
        else []
    )
    waits = (
        _left_to_ci(repo, judged, tip, target)
        if gaps and door == "push"
        else lambda _: False
    )
    due, waiting = [gap for gap in gaps if not waits(gap)], list(filter(waits, gaps))
    strays = list(_strays(repo, judged, tip))
    requests = open_requests([review for one in judged for review in one.case.reviews])
    return Verdict(
        judged,
        due,
        waiting,
        strays,
        requests,
        not (due or strays or (requests and door == "ci")),
    )
