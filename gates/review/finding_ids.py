"""A finding's id, such as `qa-2.1`: whose it is, its round, and its number there."""

import re
from collections.abc import Iterable

from gates.review.report import NewIds
from gates.trust.lookup import Trust
from gates.trust.record import Finding, label_of
from gates.trust.signers import has_address

_NUMBERS = re.compile(r"(\d{1,9})\.\d+$")


def _spellings(name: str) -> list[str]:
    """Shortest first."""
    label = label_of(name).removeprefix("gates-")
    return [label.partition("-")[0], label, re.sub(r"[^\w.@-]", "_", name)]


def _prefix(name: str, trust: Trust) -> str:
    others = [agent for agent in trust.policy.panel if agent != name]
    for person in trust.signers.people:
        if not has_address(person, name):
            others += person
    taken = {""}.union(*map(_spellings, others))
    free = [spelling for spelling in _spellings(name) if spelling not in taken]
    return f"{free[0]}-" if free else f"{_spellings(name)[-1]}-"


def new_ids(name: str, trust: Trust, earlier: Iterable[Finding]) -> NewIds:
    numbered = [_NUMBERS.search(finding.id) for finding in earlier]
    last_round = max((int(found[1]) for found in numbered if found), default=0)
    return NewIds(_prefix(name, trust), last_round + 1)
