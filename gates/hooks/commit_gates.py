"""The one runner of the commit gates, for the git hook and the bridge.

It reads the change once and prints nothing. Every commit pays for what it imports.
"""

import functools
from collections.abc import Callable, Collection
from typing import NamedTuple

from gates.change.change import Change, staged_change
from gates.decision.commit_gate import StagedVerdict, judge_staged
from gates.explain.reader import Reader
from gates.repo.git import Repo
from gates.system import events
from gates.trust.hook_names import AGENTS_GATE, PII_GATE, REVIEW_GATE

# Whether the change passes, and what there is to say either way.
Gate = Callable[[Repo, Change], tuple[bool, str]]


class GateResult(NamedTuple):
    gate: str
    passed: bool
    message: str  # the refusal, a notice, or nothing


def pii_gate(repo: Repo, change: Change) -> tuple[bool, str]:
    from gates.pii.gate import check_change  # `gates check` alone is spared it.

    @functools.cache
    def path_filter() -> Callable[[str], bool]:
        # Only a file with a value in it is asked about, so few commits read the config.
        from gates.hooks.managers import configs_with_gates, is_scanned_for_pii

        return functools.partial(is_scanned_for_pii, configs_with_gates(repo))

    return check_change(repo, change, lambda path: path_filter()(path))


def review_gate(
    repo: Repo, change: Change, amend: bool, reader: Reader
) -> tuple[StagedVerdict, str]:
    staged = judge_staged(repo, change, events.now(), amend)
    if staged.is_silent:
        return staged, ""
    from gates.explain.commit_message import commit_message

    return staged, commit_message(repo, staged, reader)


def judge_change(
    repo: Repo,
    change: Change,
    gates: Collection[str],
    amend: bool,
    agents_gate: Gate,
    reader: Reader,
) -> list[GateResult]:
    results = []
    if AGENTS_GATE in gates:
        results.append(GateResult(AGENTS_GATE, *agents_gate(repo, change)))
    if PII_GATE in gates:
        results.append(GateResult(PII_GATE, *pii_gate(repo, change)))
    if REVIEW_GATE in gates:
        staged, message = review_gate(repo, change, amend, reader)
        results.append(GateResult(REVIEW_GATE, staged.passed, message))
    return results


def run_commit_gates(
    repo: Repo, gates: Collection[str], amend: bool, agents_gate: Gate, reader: Reader
) -> list[GateResult]:
    """What those of `gates` that judge commits say of the staged change."""
    if {AGENTS_GATE, PII_GATE, REVIEW_GATE}.isdisjoint(gates):
        return []
    change = staged_change(repo, amend)
    return judge_change(repo, change, gates, amend, agents_gate, reader)
