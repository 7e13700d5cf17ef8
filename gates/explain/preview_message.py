"""How many reviews a policy would have needed, in words."""

import os
from collections.abc import Sequence

from gates.decision.preview import Landed
from gates.decision.rules import SETUP
from gates.repo.git import Repo
from gates.system.files import read_text
from gates.system.text import count
from gates.trust.policy import POLICY_PATH, Policy, parse_policy

_WEEK = 7 * 24 * 3600  # seconds


def todays_policy(repo: Repo) -> Policy:
    """The work tree's, so that an edit can be tried out. Without one, the default."""
    path = os.path.join(repo.top, POLICY_PATH)
    return parse_policy(read_text(path).encode()) if os.path.exists(path) else Policy()


def _agents(change: Landed) -> list[str]:
    return list(dict.fromkeys(name for rule in change.rules for name in rule.agents))


def _people(change: Landed) -> int:
    wanted = [max(rule.people, int(rule.when == SETUP)) for rule in change.rules]
    return max(wanted, default=0)


def _rate(total: int, weeks: float) -> str:
    return "under 0.1" if 0 < total / weeks < 0.1 else f"{total / weeks:.1f}"


def _weeks(changes: Sequence[Landed]) -> float:
    """At least one, so that a busy afternoon is not taken for a week's pace."""
    times = [change.commit.time for change in changes]
    return max(1, (max(times, default=0) - min(times, default=0)) / _WEEK)


def _needs(change: Landed) -> str:
    parts = []
    if agents := _agents(change):
        parts.append(count(len(agents), "agent"))
    if people := _people(change):
        parts.append(count(people, "person", "people"))
    return ", ".join(parts) or "no review"


def rows(changes: Sequence[Landed]) -> list[tuple[str, ...]]:
    return [
        (one.commit.id[:10], _needs(one), one.commit.subject[:60]) for one in changes
    ]


def summary(changes: Sequence[Landed]) -> str:
    gated, weeks = [change for change in changes if change.rules], _weeks(changes)
    calls = sum(len(_agents(change)) for change in gated)
    people = sum(map(_people, gated))
    return (
        f"{len(gated)} of {count(len(changes), 'change')} would have needed a review, "
        f"over {count(round(weeks), 'week')}.\n"
        f"That is {_rate(len(gated), weeks)} reviews a week: {_rate(calls, weeks)} "
        f"calls to an agent, and {_rate(people, weeks)} approvals that only a person "
        "can give."
    )


def as_json(changes: Sequence[Landed]) -> dict[str, object]:
    listed = [
        {
            "commit": change.commit.id,
            "subject": change.commit.subject,
            "agents": _agents(change),
            "people": _people(change),
        }
        for change in changes
    ]
    gated, weeks = [change for change in changes if change.rules], _weeks(changes)
    return {
        "changes": listed,
        "reviews": len(gated),
        "weeks": round(weeks, 1),
        "reviews_a_week": round(len(gated) / weeks, 1),
    }
