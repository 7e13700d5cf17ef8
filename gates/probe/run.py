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


def _run_tests(
    repo: Repo,
    change: Change,
    policy: Policy,
    on_failure: Callable[[bytes], None],
    meanwhile: Callable[[], object],
) -> ProbeResult:
    if not policy.probe_command:
        return ProbeResult(Status.NO_COMMAND)
    changed = read_changed(repo, change, policy)
    if not changed.tests:
        return ProbeResult(Status.NO_TESTS)
    if not changed.code:
        return ProbeResult(Status.NO_CODE)
    from gates.probe.experiment import run_experiment  # Most of the probe.

    return run_experiment(repo, change, changed, policy, on_failure, meanwhile)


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
    signs = functools.cache(lambda: _signs(repo, change, policy))
    result = _run_tests(repo, change, policy, on_failure, meanwhile=signs)
    result = result._replace(signs=signs()).shortened()
    cache.save(repo, change, policy, result)
    return result
