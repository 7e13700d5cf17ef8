"""The probe: which changes would no test notice? Evidence for reviewers, never a verdict.

Start at trials.py, the experiment. hunks.py and breaks.py make the versions that it tries; bench.py runs each in a
workspace.py, which tools.py equips; control.py proves that the runs mean something. signs.py only reads the diff.
"""

from collections.abc import Callable

from gates.change.change import Change
from gates.probe import results
from gates.probe.results import Result, cached_probe
from gates.probe.wording import describe
from gates.repo.git import Repo
from gates.trust.policy import Policy

__all__ = ["Result", "cached_probe", "describe", "run_probe"]

# The other endings are put right outside the tree, by installing something, so they are tried again.
_REUSED = ("ran", "flaky", "timeout")


def run_probe(
    repo: Repo,
    change: Change,
    policy: Policy,
    again: bool = False,
    on_failure: Callable[[bytes], None] = lambda _: None,
) -> Result:
    """`on_failure` is given the output of tests that fail as they are. The result holds none: it goes into records."""
    known = (
        None
        if again
        else cached_probe(repo, change, policy, least_budget=policy.probe_budget)
    )
    if known and known["status"] in _REUSED:
        return known
    from gates.probe.changed import read_changed
    from gates.probe.signs import weakening_signs

    changed = read_changed(repo, change, policy)
    if not policy.probe_command:
        found: Result = {"status": "no-command"}
    elif not (changed.tests and changed.code):
        found = {"status": "no-code" if changed.tests else "no-tests"}
    else:
        from gates.probe.trials import measure

        found = measure(repo, change, changed, policy, on_failure)
    result = results.complete({**found, "signs": weakening_signs(changed)})
    results.save(repo, change, policy, result)
    return result
