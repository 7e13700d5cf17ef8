"""The probe from end to end: a stored result, or else the experiment and the signs."""

import functools
from collections.abc import Callable

from gates.change.change import Change
from gates.change.weakened_tests.find import weakenings
from gates.probe import cache
from gates.probe.changed import read_changed
from gates.probe.result import ProbeResult, Sign, Status
from gates.repo.git import Repo
from gates.trust.policy import Policy

# Other results can change while the tree does not, as when a tool is installed.
_WORTH_REUSING = (Status.RAN, Status.FLAKY, Status.TIMEOUT)


def _signs(repo: Repo, change: Change, policy: Policy) -> tuple[Sign, ...]:
    weakened = weakenings(repo, change.files, policy.kinds, hints=True)
    return tuple(dict.fromkeys(Sign(one.path, one.line, one.kind) for one in weakened))


def run_probe(
    repo: Repo,
    change: Change,
    policy: Policy,
    again: bool = False,
    on_failure: Callable[[bytes], None] = lambda _: None,
) -> ProbeResult:
    """`on_failure` is given the output of tests that fail as they are."""
    known = cache.cached_probe(repo, change, policy, policy.probe_budget)
    if known and known.status in _WORTH_REUSING and not again:
        return known
    changed = read_changed(repo, change, policy)
    signs = functools.cache(lambda: _signs(repo, change, policy))
    if not policy.probe_command:
        result = ProbeResult(Status.NO_COMMAND)
    elif not changed.tests:
        result = ProbeResult(Status.NO_TESTS)
    elif not changed.code:
        result = ProbeResult(Status.NO_CODE)
    else:
        from gates.probe.experiment import run_experiment  # Most of the probe.

        result = run_experiment(repo, change, changed, policy, on_failure, signs)
    result = result._replace(signs=signs()).shortened()
    cache.save(repo, change, policy, result)
    return result
