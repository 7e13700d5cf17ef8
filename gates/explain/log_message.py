"""The log of reviews, in words."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from gates.decision.approvals import Role
from gates.decision.log import Entry, Status
from gates.explain.range_message import reviewer_label
from gates.system.text import count, some
from gates.trust.record import Usage


class Row(NamedTuple):
    entry: Entry
    bypass: str | None  # the reason, if this clone logged one


class AgentTotals(NamedTuple):
    reviews: int
    rejections: int
    overruled: int  # the rejections of a tree that a person approved all the same
    usage: Usage

    def as_json(self) -> dict[str, object]:
        counts = self._asdict()
        del counts["usage"]
        return counts | self.usage._asdict()


def reviewers(entry: Entry) -> list[dict[str, str]]:
    pairs = [(review.record.reviewer.name, role) for review, role in entry.approvals]
    return [{"name": name, "as": role} for name, role in dict.fromkeys(pairs)]


def overruling(entry: Entry) -> str | None:
    """The author's reason."""
    for review, role in entry.approvals:
        if role is Role.OVERRULED:
            return review.record.summary
    return None


def cells(row: Row) -> tuple[str, ...]:
    entry, bypass = row
    parts = [", ".join(dict.fromkeys(map(reviewer_label, entry.approvals)))]
    if reason := overruling(entry):
        parts.append(f"reason: {reason}")
    if entry.unreviewed:
        parts.append(f"not reviewed: {some(entry.unreviewed)}")
    if bypass:
        parts.append(f"bypass: {bypass}")
    elif entry.has_host_approvers:
        parts.append("no record; it may have been approved on GitHub")
    elif entry.status is Status.BYPASSED:
        parts.append("no reason logged in this clone")
    commit = entry.commit
    return (
        commit.id[:10],
        entry.status,
        commit.subject[:50],
        "; ".join(filter(None, parts)),
    )


def agent_totals(rows: Sequence[Row]) -> AgentTotals:
    reviews = {review.id: review for row in rows for review in row.entry.reviews}
    agents, approved_by_people = [], set()
    for review in reviews.values():
        record = review.record
        if review.person and record.approved:
            approved_by_people.add(record.tree)
        elif not review.person and not record.carried_from:
            agents.append(record)
    usage = Usage()
    for record in agents:
        usage = usage.plus(record.usage)
    rejected = [record.tree for record in agents if not record.approved]
    overruled = [tree for tree in rejected if tree in approved_by_people]
    return AgentTotals(len(agents), len(rejected), len(overruled), usage)


def _agents_line(totals: AgentTotals) -> str:
    line = (
        f"Agents gave {count(totals.reviews, 'review')} on record, "
        f"and a person overruled {totals.overruled}."
    )
    usage, spent = totals.usage, []
    if tokens := (usage.input_tokens or 0) + (usage.output_tokens or 0):
        spent.append(f"{tokens:,} tokens")
    if usage.microdollars:
        spent.append(f"${usage.microdollars / 1e6:.2f}")
    if usage.milliseconds:
        spent.append(f"{usage.milliseconds / 60_000:.1f} minutes")
    return f"{line} Where known, they took {', '.join(spent)}." if spent else line


def summary(rows: Sequence[Row]) -> str:
    tally = Counter(row.entry.status for row in rows)
    shown = [status for status in Status if tally[status] or status is Status.BYPASSED]
    statuses = ", ".join(f"{tally[status]} {status}" for status in shown)
    text = f"{count(len(rows), 'commit')}: {statuses}."
    if logged := [row for row in rows if row.bypass is not None]:
        text += f" {count(len(logged), 'bypass', 'bypasses')} logged in this clone."
    totals = agent_totals(rows)
    return f"{text}\n{_agents_line(totals)}" if totals.reviews else text
