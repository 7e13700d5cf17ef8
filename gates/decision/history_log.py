"""How each commit of a range was reviewed, by the policy of its own time."""

import functools
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from gates.change.change import REVIEWS
from gates.decision.matching import Matcher
from gates.decision.range_cases import Judged, gather, with_spans
from gates.decision.rules import all_rules, triggering
from gates.decision.standing import Standing, role, standing
from gates.repo.git import Repo
from gates.repo.history import Logged
from gates.repo.trees import tree_without
from gates.system import events
from gates.system.errors import Undecided
from gates.trust.lookup import FOLDER, Trust, trust_at

STATUSES = (
    "reviewed",
    "carried",
    "spanned",
    "partly reviewed",
    "bypassed",
    "not gated",
)


class Entry(NamedTuple):
    commit: str
    subject: str
    author: str
    status: str
    reviewers: tuple[tuple[str, str], ...] = ()  # (name, what it counted as)
    unreviewed: tuple[
        str, ...
    ] = ()  # the paths that a partly reviewed commit holds beyond its records
    bypass: str | None = None  # the reason, which only the clone that bypassed knows
    overruling: str | None = None  # the author's reason


def trust_of_its_time(repo: Repo) -> Callable[[Logged], Trust]:
    """The parent's, else the commit's own. A policy that does not parse gated nothing."""
    by_folder: dict[str, Trust] = {}

    @functools.cache
    def at(commit: str) -> Trust:
        folder = repo.read(f"{commit}:{FOLDER}")
        if folder and folder.id not in by_folder:
            try:
                by_folder[folder.id] = trust_at(repo, commit)
            except Undecided:
                by_folder[folder.id] = Trust()
        return by_folder[folder.id] if folder else Trust()

    return lambda commit: (
        at(commit.parents[0])
        if commit.parents and at(commit.parents[0]).adopted
        else at(commit.id)
    )


def _bypass_reasons(repo: Repo) -> Mapping[str, str]:
    """By the tree that was committed, or the commit that was pushed."""
    logged = events.read(repo.common_dir, "bypass")
    return {
        str(event.get("tree") or event.get("commit")): str(event.get("reason"))
        for event in logged
    }


def _met(repo: Repo, one: Judged, standings: Sequence[Standing], entry: Entry) -> Entry:
    roles = [
        (review, role(review, found.rule, one.case))
        for found in standings
        for review in found.counted
    ]
    tree = tree_without(repo, one.commit.tree, REVIEWS)
    if any(review in one.case.spanning for review, _ in roles):
        status = "spanned"
    else:
        status = (
            "reviewed"
            if all(review.record.tree == tree for review, _ in roles)
            else "carried"
        )
    return entry._replace(
        status=status,
        reviewers=tuple(
            dict.fromkeys(
                (review.record.reviewer.name, counts_as) for review, counts_as in roles
            )
        ),
        overruling=next(
            (
                review.record.summary
                for review, counts_as in roles
                if counts_as == "overruled"
            ),
            None,
        ),
    )


def _entry(repo: Repo, matcher: Matcher, one: Judged, bypass: str | None) -> Entry:
    entry = Entry(
        one.commit.id, one.commit.subject, one.commit.author, "not gated", bypass=bypass
    )
    rules = [
        rule
        for rule in all_rules(one.trust.policy)
        if one.trust.adopted and triggering(rule, one.files)
    ]
    standings = [standing(matcher, rule, one.case) for rule in rules]
    if not standings:
        return entry
    if all(found.met for found in standings):
        return _met(repo, one, standings, entry)
    approvals = [
        review
        for review in one.case.reviews
        if review.record.approved
        and any(
            role(review, rule, one.case) not in ("author", "outdated") for rule in rules
        )
    ]
    if bypass or not approvals:
        return entry._replace(status="bypassed")
    return entry._replace(
        status="partly reviewed",
        reviewers=tuple(
            dict.fromkeys(
                (review.record.reviewer.name, review.record.reviewer.kind)
                for review in approvals
            )
        ),
        unreviewed=tuple(
            matcher.uncovered(
                one.case.change, [review.record.files for review in approvals]
            )
        ),
    )


def entries(repo: Repo, commits: Sequence[Logged]) -> list[Entry]:
    """Newest first. `commits` are oldest first."""
    matcher, reasons, trust_of = (
        Matcher(repo),
        _bypass_reasons(repo),
        trust_of_its_time(repo),
    )
    gated = gather(
        repo, [commit for commit in commits if trust_of(commit).adopted], trust_of, None
    )
    gated = with_spans(repo, matcher, gated, commits, confined=False)
    found = {
        j.commit.id: _entry(
            repo, matcher, j, reasons.get(j.commit.tree) or reasons.get(j.commit.id)
        )
        for j in gated
    }
    return [
        found.get(c.id) or Entry(c.id, c.subject, c.author, "not gated")
        for c in reversed(commits)
    ]
