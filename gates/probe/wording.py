"""The probe's result in words, for a person or a packet."""

import itertools
from collections.abc import Callable, Iterator
from typing import NamedTuple

from gates.change.weakened_tests import places
from gates.probe.result import BentTest, How, ProbeResult, Status, Survivor, Tally
from gates.system.text import count, plain, some

# Given a path and a line of the new code, the text of that line.
SourceLine = Callable[[str, int], str]

_LONGEST_SOURCE = 160
_NO_CLAIM = "The probe claims nothing"
_CAUSES = {
    Status.NO_COMMAND: (
        "No tests were run: the base's .gates/policy.toml has no [probe] command.\n"
        "To have them run, commit one, such as:\n"
        '    [probe]\n    command = ["pytest", "-q", "{tests}"]'
    ),
    Status.NO_CODE: "No tests were run: the change edits no code.",
    Status.NO_TESTS: (
        f"{_NO_CLAIM}: the change adds or edits no test that the [probe] command "
        "runs.\nAdd one, or check that the runner would collect the changed ones."
    ),
    Status.NO_RUNNER: (
        f"{_NO_CLAIM}: the [probe] command could not start.\n"
        "Install it, or activate its environment. If it is a script, commit it."
    ),
    Status.FAILING: (
        f"{_NO_CLAIM}: the changed tests fail as they are, in a clean checkout of "
        "the change.\nMend them, or stage the files that they need."
    ),
    Status.SKIPPED: (
        f"{_NO_CLAIM}: every changed test is skipped, in a clean checkout of the "
        "change.\nInstall or start what they need."
    ),
    Status.FLAKY: (
        f"{_NO_CLAIM}: the changed tests are flaky. They both passed and failed on "
        "the same code.\nLook for a clock or chance in them, or a file outside the "
        "project that a failed run leaves behind. `gates probe --again` tries "
        "once more."
    ),
    Status.TIMEOUT: (
        f"{_NO_CLAIM}: the changed tests hung, or need more than the time budget. "
        "They were stopped.\nIf they are only slow, raise `budget` under [probe] in "
        ".gates/policy.toml."
    ),
    Status.NOT_LOADED: (
        f"{_NO_CLAIM}: the changed tests do not load its copy of the changed code.\n"
        "Either they never use this code, so add a test that does, or they load an "
        "installed copy, so install the project as editable."
    ),
}
_SURVIVED: dict[str, str] = {
    How.UNDONE: "with this hunk undone",
    How.FLIPPED: "with this condition flipped",
    How.DISABLED: "with this branch never taken",
    How.DROPPED: "with this statement dropped",
    How.RETURNED: "with another value returned here",
    How.CLAUSE_DROPPED: "with one clause of this condition left out",
    How.BOUNDARY_MOVED: "with this boundary moved, as from < to <=",
}
_TALLY = {
    "caught": "caught",
    "survived": "survived",
    "unknown": "unknown (did not load)",
    "not_reached": "not tried in the time budget",
    "skipped": "skipped (nothing to learn from them)",
}


class Lead(NamedTuple):
    """A line of the new code for a reviewer to look at. Nothing in it is escaped."""

    path: str
    line: int
    text: str


def _what_survived(survivor: Survivor) -> str:
    if survivor.how != How.UNREACHED:
        return f"still pass {_SURVIVED.get(survivor.how, 'with this line broken')}"
    if survivor.last_line > survivor.line:
        return f"never reach lines {survivor.line} to {survivor.last_line}"
    return "never reach this line"


def leads(result: ProbeResult) -> list[Lead]:
    return [
        Lead(found.path, found.line, f"The changed tests {_what_survived(found)}.")
        for found in result.survivors
    ]


def _headline(result: ProbeResult) -> str:
    if result.status != Status.RAN:
        return _CAUSES[result.status]
    if result.fails_on_base is None:
        return "The changed tests pass. Whether they fail on the old code is not known."
    if not result.fails_on_base:
        return (
            "The changed tests also pass on the old code.\nThat is right for a pure "
            "refactoring. If behaviour was meant to change, they do not show it."
        )
    if not result.base_loads:
        return (
            "The changed tests pass, and fail on the old code, but only because they "
            "do not load there."
        )
    return "The changed tests pass, and fail on the old code."


def _survivor_lines(
    result: ProbeResult, source_line: SourceLine | None
) -> Iterator[str]:
    if result.survivors:
        yield "No changed test notices:"
    by_function = itertools.groupby(result.survivors, lambda s: (s.path, s.function))
    for (path, function), survivors in by_function:
        indent = "  "
        if function:
            yield f"  In {plain(function)}:"
            indent = "    "
        for found in survivors:
            yield f"{indent}{plain(path)}:{found.line}: they {_what_survived(found)}"
            if source_line:
                source = source_line(path, found.line).strip()[:_LONGEST_SOURCE]
                yield f"{indent}  | {plain(source)}"


def _tally_lines(label: str, tally: Tally) -> Iterator[str]:
    counts = tally._asdict()
    parts = [f"{counts[key]} {words}" for key, words in _TALLY.items() if counts[key]]
    if parts:
        yield f"{label}: {', '.join(parts)}."


def _bent_line(test: BentTest) -> str:
    place = f"  {plain(test.path)}:{test.line}"
    if not test.loads:
        return f"{place}: the file no longer loads"
    return f"{place}: {plain(test.name) or 'a test in this file'}"


def _sign_lines(result: ProbeResult) -> Iterator[str]:
    if result.signs:
        yield "Signs of weakened tests:"
    for found in result.signs:
        words = plain(places.describe(found.sign))
        if found.sign in (places.DELETED_TEST, places.DELETED_CASE):
            words += " (the line is the base's)"
        yield f"  {plain(found.path)}:{found.line}: {words}"


def _lines(result: ProbeResult, source_line: SourceLine | None) -> Iterator[str]:
    yield _headline(result)
    yield from _survivor_lines(result, source_line)
    yield from _tally_lines("Hunks undone", result.hunks)
    yield from _tally_lines("Small breaks", result.breaks)
    if result.not_loaded:
        yield f"Not probed, as no changed test loads them: {some(result.not_loaded)}"
    if result.bent_tests:
        yield (
            "Expectations that were bent. As the base has them, these tests fail on "
            "the new code (the lines are the base's):"
        )
        yield from map(_bent_line, result.bent_tests)
    yield from _sign_lines(result)
    if result.not_listed:
        yield f"Not listed: {count(result.not_listed, 'more place')}."


def describe(result: ProbeResult, source_line: SourceLine | None = None) -> str:
    return "\n".join(_lines(result, source_line))
