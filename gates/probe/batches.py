"""Which survivors one run of the plain command can confirm together.

Those that no test reaches two of: each test then meets one edit at most, as it would in
a run for that edit alone.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from gates.probe.edit import Edit, all_applied
from gates.probe.gaps import Gap
from gates.probe.hunks import Version
from gates.probe.reach import Reach
from gates.probe.workspace import Files

# That a version survives, or that no test enters any of the gaps.
Claim = Version | tuple[Gap, ...]


def _edits_of(claim: Claim) -> list[tuple[str, bytes, Edit]]:
    """Each with its file's path and text."""
    if isinstance(claim, Version):
        return [(claim.path, claim.source.new, claim.edit)]
    return [(gap.path, gap.python.text, gap.tripwire()) for gap in claim]


def _overlap(one: Claim, other: Claim) -> bool:
    return any(
        path == other_path and edit.start <= second.end and second.start <= edit.end
        for path, _, edit in _edits_of(one)
        for other_path, _, second in _edits_of(other)
    )


class Batch(NamedTuple):
    claims: list[Claim]
    tests: set[str] | None  # those that reach one of them; None if any may

    def has_room_for(self, claim: Claim, tests: set[str] | None) -> bool:
        if self.tests is None or tests is None or self.tests & tests:
            return False
        return not any(_overlap(claim, other) for other in self.claims)

    def files(self) -> Files:
        match self.claims:
            case [Version() as version]:
                return version.files()
        edits = defaultdict(list)
        for claim in self.claims:
            for path, text, edit in _edits_of(claim):
                edits[path, text].append(edit)
        return {path: all_applied(text, own) for (path, text), own in edits.items()}


def _tests_reaching(claim: Claim, reach: Reach | None) -> set[str] | None:
    if reach is None or reach.spawns_at_import:
        return None
    if not isinstance(claim, Version):
        return set(reach.spawning)
    tests = reach.tests_reaching(claim)
    return None if tests is None else set(tests)


def in_batches(
    claims: Sequence[Claim], reach: Reach | None, alone: set[Claim]
) -> list[Batch]:
    batches: list[Batch] = []
    for claim in claims:
        tests = None if claim in alone else _tests_reaching(claim, reach)
        for batch in batches:
            if batch.has_room_for(claim, tests):
                assert batch.tests is not None and tests is not None
                batch.claims.append(claim)
                batch.tests.update(tests)
                break
        else:
            batches.append(Batch([claim], tests))
    return batches
