"""The search for survivors: lines never reached, hunks undone, and small breaks."""

import ast
import functools
from collections import Counter
from collections.abc import Iterator, Sequence

from gates.probe.batches import Batch, Claim, in_batches
from gates.probe.hunks import Hunk, Version
from gates.probe.novelty import Kind
from gates.probe.pool import FAILED, Attempt, Job, Pool
from gates.probe.reach import Gap
from gates.probe.result import How, Outcome, Survivor, Tally

# More would lead a reviewer nowhere new, and each costs a run of the plain command.
MOST_IN_A_FUNCTION = 3

_NOT_TRIED = Attempt(Outcome.OUT_OF_TIME)


def worth_probing(hunks: Sequence[Hunk], passes_on_old_code: bool) -> list[Hunk]:
    """Where the tests pass on the old code too, edits are taken for a refactoring.

    A lone edit is not: it is more often a fix whose test misses it.
    """
    live = [hunk for hunk in hunks if hunk.kind != Kind.RESTATED]
    if not passes_on_old_code or [hunk.kind for hunk in live] == [Kind.EDIT]:
        return live
    return [hunk for hunk in live if hunk.kind in (Kind.ADDITION, Kind.DEFINITION)]


def _is_worth_undoing(hunk: Hunk) -> bool:
    """Not where that may change nothing, or would only take a definition away."""
    if hunk.kind == Kind.DEFINITION:
        return not hunk.breaks
    return hunk.kind != Kind.REWRITE


class _Gaps:
    """The lines of the changed functions that no test reaches."""

    def __init__(self, gaps: Sequence[Gap], hunks: Sequence[Hunk]) -> None:
        self._lines = {(gap.path, line) for gap in gaps for line in gap.lines}
        news = {(hunk.undone.path, line) for hunk in hunks for line in hunk.news}
        self.to_report: list[tuple[Gap, list[int]]] = []  # with its lines of news
        for gap in gaps:
            lines = [line for line in gap.needs_a_test if (gap.path, line) in news]
            if lines:
                self.to_report.append((gap, sorted(lines)))

    def hold(self, path: str, lines: Sequence[int]) -> bool:
        return all((path, line) in self._lines for line in lines)

    def conditions_in(self, path: str) -> set[int]:
        """An `if` whose branch is reported as never reached has no more to tell."""
        return {
            gap.parent.lineno
            for gap, _ in self.to_report
            if gap.path == path and isinstance(gap.parent, ast.If)
            if gap.parent.body[0] is gap.first
        }


class Search:
    def __init__(
        self, pool: Pool, hunks: Sequence[Hunk], passes_on_old_code: bool
    ) -> None:
        self._pool = pool
        self._all_hunks = hunks
        self._hunks = worth_probing(hunks, passes_on_old_code)
        self._passes_on_old_code = passes_on_old_code
        self._attempts: dict[Version, Attempt] = {}
        self._unconfirmed: set[Version] = set()
        self._failed_in_a_batch: set[Claim] = set()
        gaps = pool.reach.gaps(self._hunks) if pool.reach else []
        self._gaps = _Gaps(gaps, self._hunks)
        self._gaps_are_confirmed = False

    def note(self, version: Version, attempt: Attempt) -> None:
        """Of a version that was run already."""
        self._attempts[version] = attempt

    def leave_out(self, paths: set[str]) -> None:
        self._all_hunks = [h for h in self._all_hunks if h.undone.path not in paths]
        self._hunks = [hunk for hunk in self._hunks if hunk.undone.path not in paths]

    def _survived(self, version: Version) -> bool:
        return self._attempts.get(version, _NOT_TRIED).outcome == Outcome.SURVIVED

    def _worth_trying(self, hunk: Hunk) -> Iterator[Version]:
        """Not those that a gap or an earlier survivor has made pointless."""
        path = hunk.undone.path
        if self._gaps.hold(path, hunk.news or hunk.lines or [hunk.undone.line]):
            return
        if _is_worth_undoing(hunk):
            yield hunk.undone
            if self._survived(hunk.undone):
                return
        settled = self._gaps.conditions_in(path)
        for version in hunk.breaks:
            statement = version.edit.statement_line or version.line
            if statement not in settled and not self._gaps.hold(path, [version.line]):
                yield version
                if self._survived(version):
                    settled.add(statement)

    def _share_of(self, version: Version) -> object:
        """Survivors with the same answer share one allowance."""
        name = version.function_name()
        if not (name or self._pool.warm):
            return version  # It is confirmed already, and has nothing to be grouped by.
        if self._passes_on_old_code and version.edit.how == How.UNDONE:
            return How.UNDONE
        return version.path, name

    def _to_report(self) -> list[Version]:
        counts: Counter[object] = Counter()
        found = []
        for hunk in self._hunks:
            for version in filter(self._survived, self._worth_trying(hunk)):
                share = self._share_of(version)
                counts[share] += 1
                if counts[share] <= MOST_IN_A_FUNCTION:
                    found.append(version)
        return found

    def _still_wanted(self, hunk: Hunk) -> list[Version]:
        """Not those that are untried, and would not be reported if they survived."""
        counts = Counter(map(self._share_of, self._to_report()))
        full = {share for share in counts if counts[share] >= MOST_IN_A_FUNCTION}
        return [
            version
            for version in self._worth_trying(hunk)
            if not full
            or version in self._attempts
            or self._share_of(version) not in full
        ]

    def _try(self, hunk: Hunk, version: Version) -> None:
        confirming = len(self._unconfirmed) * self._pool.slowest_pass
        if self._pool.seconds_left() <= confirming / self._pool.workers:
            self._attempts[version] = _NOT_TRIED
        elif any(version is wanted for wanted in self._still_wanted(hunk)):
            attempt = self._pool.try_version(version)
            self._attempts[version] = attempt
            if not attempt.is_final:
                self._unconfirmed.add(version)

    def tries(self) -> list[Job]:
        """Each hunk has its turn before any has a second."""
        self._unconfirmed.clear()
        turns = [
            (turn, functools.partial(self._try, hunk, version))
            for hunk in self._hunks
            for turn, version in enumerate(self._still_wanted(hunk))
            if version not in self._attempts
        ]
        return [job for _, job in sorted(turns, key=lambda turn: turn[0])]

    def _settle(self, claim: Claim, outcome: Outcome) -> None:
        if isinstance(claim, Version):
            self._attempts[claim] = Attempt(outcome)
        elif outcome == Outcome.SURVIVED:
            self._gaps_are_confirmed = True
        else:
            self._gaps = _Gaps([], [])  # Their lines are broken like any other.

    def _confirm(self, batch: Batch) -> None:
        outcome = self._pool.plain(batch.files())
        if outcome in FAILED and len(batch.claims) > 1:
            self._failed_in_a_batch.update(batch.claims)
            return
        for claim in batch.claims:
            self._settle(claim, outcome)

    def confirmations(self) -> list[Job]:
        """Where one fails, there is more to try: what it had made pointless."""
        claims: list[Claim] = [
            one for one in self._to_report() if not self._attempts[one].is_final
        ]
        gaps = tuple(gap for gap, _ in self._unreached())
        if gaps and not self._gaps_are_confirmed:
            claims.append(tuple(gap for gap, _ in self._gaps.to_report))
        batches = in_batches(claims, self._pool.reach, alone=self._failed_in_a_batch)
        return [functools.partial(self._confirm, batch) for batch in batches]

    def files_with_only_survivors(self) -> list[str]:
        attempts = self._attempts.items()
        noticed = {version.path for version, one in attempts if one.outcome in FAILED}
        return sorted({version.path for version in self._to_report()} - noticed)

    def _unreached(self) -> Iterator[tuple[Gap, list[int]]]:
        """Not the lines of a hunk that is reported as a whole."""
        reported = set(self._to_report())
        untold = {
            (hunk.undone.path, line)
            for hunk in self._hunks
            if hunk.undone not in reported
            for line in hunk.news
        }
        for gap, lines in self._gaps.to_report:
            lines = [line for line in lines if (gap.path, line) in untold]
            if lines:
                yield gap, lines

    def survivors(self) -> tuple[Survivor, ...]:
        found = [
            Survivor(one.path, one.line, one.edit.how, one.function_name())
            for one in self._to_report()
        ]
        for gap, lines in self._unreached():
            last = lines[-1] if len(lines) > 1 else 0
            name = gap.function.name
            found.append(Survivor(gap.path, lines[0], How.UNREACHED, name, last))
        return tuple(sorted(found))

    def tallies(self) -> tuple[Tally, Tally]:
        """Of the hunks, and of the breaks in those that were broken line by line."""
        reported = set(self._to_report())
        wanted = {one for hunk in self._hunks for one in self._still_wanted(hunk)}

        def outcome_of(version: Version) -> Outcome:
            outcome = self._attempts.get(version, _NOT_TRIED).outcome
            if outcome in FAILED or version in reported:
                return outcome
            if version in wanted and outcome == Outcome.OUT_OF_TIME:
                return outcome
            return Outcome.SKIPPED

        hunks = [outcome_of(hunk.undone) for hunk in self._all_hunks]
        breaks = [
            outcome_of(version)
            for hunk in self._hunks
            if hunk.undone not in reported
            for version in hunk.breaks
        ]
        return Tally.of(hunks), Tally.of(breaks)
