"""Which commits a branch review spans: those back to any ancestor whose diff it matches."""

import itertools
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from gates.change.change import between
from gates.decision.matching import Matcher
from gates.repo import history
from gates.repo.git import Repo
from gates.repo.history import Logged
from gates.repo.trees import read_commit
from gates.trust.record import Record

_NEAREST_TRIED = 250


class Span(NamedTuple):
    record: Record
    start: str | None
    holder: str
    commits: frozenset[str]


def _starts(
    repo: Repo, record: Record, holder: Logged, commits: Mapping[str, Logged]
) -> Iterator[str | None]:
    """Ancestors that the review may start from, the likeliest first. None is the empty tree."""
    signed = read_commit(repo, record.base_commit) if record.base_commit else None
    if signed and history.is_ancestor(repo, signed.id, holder.id):
        yield signed.id
    inside, seen = [holder], {holder.id}
    for commit in inside:
        if not commit.parents:
            yield None
        for parent in commit.parents:
            if parent not in seen:
                seen.add(parent)
                if parent in commits:
                    inside.append(commits[parent])
                else:
                    yield parent  # where a rebase put the branch
    yield from (commit.id for commit in itertools.islice(inside, 1, _NEAREST_TRIED))


def span_of(
    repo: Repo,
    matcher: Matcher,
    record: Record,
    holder: Logged,
    commits: Mapping[str, Logged],
) -> Span | None:
    """`holder` added the record. A span that stays inside `commits` is preferred."""
    outside = None
    for start in _starts(repo, record, holder, commits):
        if matcher.chain(between(repo, start, holder.tree), [record.files]) is not None:
            span = Span(
                record, start, holder.id, frozenset(history.ids(repo, holder.id, start))
            )
            if span.commits <= commits.keys():
                return span
            outside = outside or span
    return outside


def starts_midway(repo: Repo, span: Span, others: Iterable[Span]) -> bool:
    """Whether it goes on from inside another span. That one approved where it ends, not what it passed through."""
    passed = [
        o
        for o in others
        if o.record.approved
        and span.start in o.commits
        and span.holder not in o.commits
    ]
    return any(between(repo, span.start, other.holder).files for other in passed)
