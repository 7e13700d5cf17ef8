"""The probe's result in words, for a person or a packet."""

from collections.abc import Iterator, Mapping

from gates.probe.results import CAUGHT, NOT_REACHED, SKIPPED, SURVIVED, UNKNOWN, Result
from gates.system.text import count, plain, some

_NO_CLAIM = "The probe claims nothing"
_ENDINGS = {
    "no-command": "No tests were run: the base's .gates/policy.toml has no [probe] command.",
    "no-tests": f"{_NO_CLAIM}: the change adds or edits no test that the [probe] command runs.",
    "no-code": "No tests were run: the change edits no code.",
    "no-runner": f"{_NO_CLAIM}: the [probe] command could not start. Install it, or activate its environment.",
    "failing": f"{_NO_CLAIM}: the changed tests fail as they are, in a clean checkout of the change.",
    "skipped": f"{_NO_CLAIM}: every changed test is skipped, in a clean checkout of the change.",
    "flaky": f"{_NO_CLAIM}: the changed tests are flaky. They both passed and failed on the same code.",
    "timeout": f"{_NO_CLAIM}: the changed tests hung, or need more than the time budget. They were stopped.",
    "not-loaded": f"{_NO_CLAIM}: the changed tests still pass when its copy of the code is unreadable.\n"
    "Either they never use this code, or they load an installed copy of it.",
}
_SURVIVED = {
    "undone": "with this hunk undone",
    "flipped": "with this condition flipped",
    "disabled": "with this branch never taken",
    "dropped": "with this statement dropped",
    "returned": "with another value returned here",
}
_SIGNS = {
    "deleted-test": "a test was deleted (the line is the base's)",
    "removed-assertion": "fewer assertions than before",
    "added-skip": "a skip or an expected failure was added",
    "no-assertion": "a new test has no assertion",
    "runner-config": "the test runner's configuration changed",
}
_TALLY = {
    CAUGHT: "caught",
    SURVIVED: "survived",
    UNKNOWN: "unknown (did not load)",
    NOT_REACHED: "not reached in the time budget",
    SKIPPED: "skipped (no behaviour to test)",
}


def _on_base(result: Result) -> str:
    if result["fails_on_base"] is None:
        return "The changed tests pass. Whether they fail on the old code is not known."
    if not result["fails_on_base"]:
        return (
            "The changed tests also pass on the old code.\n"
            "That is right for a pure refactoring. If behaviour was meant to change, they do not show it."
        )
    if not result["base_loads"]:
        return "The changed tests pass, and fail on the old code, but only because they do not load there."
    return "The changed tests pass, and fail on the old code."


def _tally(label: str, counts: Mapping[str, int]) -> Iterator[str]:
    if any(counts.values()):
        yield f"{label}: {', '.join(f'{counts[end]} {words}' for end, words in _TALLY.items() if counts[end])}."


def _lines(result: Result) -> Iterator[str]:
    yield _ENDINGS.get(result["status"]) or _on_base(result)
    if result["survivors"]:
        yield "No changed test notices:"
    for found in result["survivors"]:
        yield f"  {plain(found['path'])}:{found['line']}: they still pass {_SURVIVED[found['how']]}"
    yield from _tally("Hunks undone", result["hunks"])
    yield from _tally("Small breaks", result["breaks"])
    if result["not_loaded"]:
        yield f"Not probed, as the tests do not load the probe's copy: {some(result['not_loaded'])}"
    yield (
        "Signs of weakened tests:"
        if result["signs"]
        else "The diff shows no sign of weakened tests."
    )
    for found in result["signs"]:
        yield f"  {plain(found['path'])}:{found['line']}: {_SIGNS[found['sign']]}"
    if result["not_listed"]:
        yield f"Not listed: {count(result['not_listed'], 'more place')}."


def describe(result: Result) -> str:
    return "\n".join(_lines(result))
