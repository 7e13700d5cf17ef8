"""Gathering what the decision needs for every commit of a range, in a few git processes."""

import contextlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from gates.change.change import Change
from gates.change.commits import changes_of
from gates.decision.evidence import Evidence, Problem, Review, may_be_record, weigh
from gates.decision.matching import Matcher
from gates.decision.rules import Touched, touched
from gates.decision.spans import Span, span_of, starts_midway
from gates.decision.standing import Case
from gates.repo.git import GitError, Repo
from gates.repo.history import Logged
from gates.system import events
from gates.system.terminal import progress
from gates.trust.lookup import Trust
from gates.trust.record import SIZE_LIMIT

_LONG_RANGE = 2000  # commits; shorter ones are done before a progress bar could be read


class Judged(NamedTuple):
    commit: Logged
    trust: Trust
    case: Case
    files: list[Touched]
    ignored: tuple[tuple[str, Problem], ...]


def _evidence(
    repo: Repo,
    changes: Sequence[Change],
    trusts: Sequence[Trust],
    moments: Sequence[str],
) -> Iterator[Evidence]:
    blobs = repo.read_many(
        [
            file.new.id
            for change in changes
            for file in change.records
            if may_be_record(file)
        ],
        SIZE_LIMIT,
    )

    def next_blob() -> bytes:
        if (found := next(blobs)) is None:
            raise GitError(
                "A record is missing from this clone. Fetch it with: git fetch --refetch"
            )
        return found.data

    with contextlib.closing(blobs):
        for change, trust, moment in zip(changes, trusts, moments, strict=True):
            yield weigh(
                [
                    (f.path, next_blob() if may_be_record(f) else b"")
                    for f in change.records
                ],
                trust.signers,
                moment,
            )


def gather(
    repo: Repo,
    commits: Sequence[Logged],
    trust_of: Callable[[Logged], Trust],
    moment: str | None,
    guarded: bool = False,
) -> list[Judged]:
    """Each commit's case. Keys must be valid at `moment`; with none, at each commit's own time."""
    judged = []
    with progress(
        "Reading commits", len(commits), len(commits) >= _LONG_RANGE
    ) as advance:
        changes, trusts = (
            changes_of(repo, commits),
            [trust_of(commit) for commit in commits],
        )
        evidence = _evidence(
            repo,
            changes,
            trusts,
            [moment or events.timestamp(commit.time) for commit in commits],
        )
        for commit, change, trust, found in zip(
            commits, changes, trusts, evidence, strict=True
        ):
            case = Case(change, commit.author, trust.signers, found.reviews)
            judged.append(
                Judged(
                    commit,
                    trust,
                    case,
                    touched(repo, change, trust.policy, guarded),
                    found.ignored,
                )
            )
            advance()
    return judged


def _squashed(matcher: Matcher, one: Judged, review: Review) -> bool:
    """Whether the branch that it reviewed has become this one commit."""
    return bool(
        review.record.files and matcher.chain(one.case.change, [review.record.files])
    )


def _forked_midway(
    span: Span, cases: Mapping[str, Judged], children: Mapping[str, list[str]]
) -> bool:
    """Whether other commits build on one that it only passed through. As a merge base, that could undo any hunk."""
    passed, end = set(span.commits) - {span.holder}, span.holder
    while (
        (one := cases.get(end))
        and len(one.commit.parents) == 1
        and not one.case.change.files
    ):
        end = one.commit.parents[0]
        passed.discard(end)
    return any(
        child not in span.commits
        for commit in passed
        for child in children.get(commit, ())
    )


def with_spans(
    repo: Repo,
    matcher: Matcher,
    judged: Sequence[Judged],
    whole_range: Sequence[Logged],
    confined: bool,
) -> list[Judged]:
    """Adds to each case the later branch reviews that span it.

    If `confined`, a span may not reach into the base, where it could hide a revert of the base's work.
    """
    commits = {commit.id: commit for commit in whole_range}
    found = [
        (review, span)
        for one in judged
        for review in one.case.reviews
        if review.record.branch and not _squashed(matcher, one, review)
        if (span := span_of(repo, matcher, review.record, one.commit, commits))
    ]
    cases = {one.commit.id: one for one in judged}
    inside = [span for _, span in found if span.commits <= commits.keys()]
    children: dict[str, list[str]] = {}
    for child in whole_range if found else ():
        for parent in child.parents:
            children.setdefault(parent, []).append(child.id)
    for review, span in found:
        fault = None
        if confined and not span.commits <= commits.keys():
            fault = "starts before the base, so it covers more than this range"
        elif starts_midway(repo, span, inside):
            fault = "starts midway through another one"
        elif confined and _forked_midway(span, cases, children):
            fault = "does not cover the commits that fork from the middle of it"
        for one in (cases[commit] for commit in span.commits if commit in cases):
            if fault:
                problem = Problem(
                    "stale",
                    f"the branch review by {review.record.reviewer.name} {fault}",
                )
                one = one._replace(
                    ignored=(*one.ignored, (review.record.path, problem))
                )
            else:
                one = one._replace(
                    case=one.case._replace(spanning=(*one.case.spanning, review))
                )
            cases[one.commit.id] = one
    return list(cases.values())
