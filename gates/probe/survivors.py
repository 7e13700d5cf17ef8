"""The search for survivors: lines never reached, hunks undone, and small breaks."""

import ast
import functools
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from gates.probe.hunks import Hunk, Version
from gates.probe.pool import FAILED, Attempt, Job, Pool
from gates.probe.reach import Gap, with_tripwires
from gates.probe.result import How, Outcome, Survivor, Tally

# More would lead a reviewer nowhere new, and each costs a run of the plain command.
MOST_IN_A_FUNCTION = 3

_NOT_TRIED = Attempt(Outcome.OUT_OF_TIME)


class Search:
    def __init__(self, pool: Pool, hunks: Sequence[Hunk]) -> None:
        self.hunks = hunks
        self.is_refactoring = False  # The tests pass with every hunk undone at once.
        self._pool = pool
        self._attempts: dict[Version, Attempt] = {}
        self._unconfirmed: set[Version] = set()
        reach = pool.warm.reach if pool.warm else None
        self._gaps = reach.gaps(hunks) if reach else []
        self._gap_at = {
            (gap.path, line): gap for gap in self._gaps for line in gap.lines
        }
        # An `if` whose branch is reported as never reached has nothing more to tell.
        self._leading_to_gaps: dict[str, set[int]] = {}
        for gap, _ in self._lines_to_reach(hunks):
            if isinstance(gap.parent, ast.If) and gap.parent.body[0] is gap.first:
                self._leading_to_gaps.setdefault(gap.path, set()).add(gap.parent.lineno)

    def leave_out(self, paths: set[str]) -> None:
        self.hunks = [hunk for hunk in self.hunks if hunk.undone.path not in paths]

    def _lines_to_reach(self, hunks: Sequence[Hunk]) -> Iterator[tuple[Gap, list[int]]]:
        """Each gap that has new lines which deserve a test, with those lines."""
        changed = {
            (hunk.undone.path, line)
            for hunk in hunks
            for line in hunk.written
            if not hunk.inert
        }
        for gap in self._gaps:
            lines = [line for line in gap.needs_a_test if (gap.path, line) in changed]
            if lines:
                yield gap, sorted(lines)

    def confirm_gaps(self) -> None:
        """One plain run for all. If it fails, their lines are broken like any other."""
        gaps = [gap for gap, _ in self._lines_to_reach(self.hunks)]
        if gaps and self._pool.plain(with_tripwires(gaps)) != Outcome.SURVIVED:
            self._gaps, self._gap_at, self._leading_to_gaps = [], {}, {}

    def _gap_of(self, version: Version) -> Gap | None:
        return self._gap_at.get((version.path, version.line))

    def _is_unreached(self, hunk: Hunk) -> bool:
        path = hunk.undone.path
        lines = hunk.lines or (hunk.undone.line,)
        return all((path, line) in self._gap_at for line in lines)

    def _survived(self, version: Version) -> bool:
        return self._attempts.get(version, _NOT_TRIED).outcome == Outcome.SURVIVED

    def _worth_trying(self, hunk: Hunk) -> Iterator[Version]:
        """Not those that an earlier survivor has made pointless."""
        if hunk.inert or self._is_unreached(hunk):
            return
        yield hunk.undone
        if self._survived(hunk.undone):
            return
        settled = set(self._leading_to_gaps.get(hunk.undone.path, ()))
        for version in hunk.breaks:
            statement = version.edit.statement_line or version.line
            if statement not in settled and not self._gap_of(version):
                yield version
                if self._survived(version):
                    settled.add(statement)

    def _share_of(self, version: Version) -> object:
        """Survivors with the same answer share one allowance."""
        name = version.function_name()
        if not (name or self._pool.warm):
            return version  # It is confirmed already, and has nothing to be grouped by.
        if self.is_refactoring and version.edit.how == How.UNDONE:
            return How.UNDONE
        return version.path, name

    def _to_report(self) -> list[Version]:
        counts: Counter[object] = Counter()
        found = []
        for hunk in self.hunks:
            if self.is_refactoring and not hunk.lines:
                continue  # It only deletes, so there is no line to look at.
            for version in filter(self._survived, self._worth_trying(hunk)):
                share = self._share_of(version)
                counts[share] += 1
                if counts[share] <= MOST_IN_A_FUNCTION:
                    found.append(version)
        return found

    def _without_room(self, versions: Iterable[Version]) -> set[Version]:
        """Those that are untried, and would not be reported if they survived."""
        counts = Counter(map(self._share_of, self._to_report()))
        full = {share for share in counts if counts[share] >= MOST_IN_A_FUNCTION}
        if not full:
            return set()
        untried = [version for version in versions if version not in self._attempts]
        return {version for version in untried if self._share_of(version) in full}

    def _still_wanted(self, hunk: Hunk) -> list[Version]:
        versions = list(self._worth_trying(hunk))
        surplus = self._without_room(versions)
        return [version for version in versions if version not in surplus]

    def _try(self, hunk: Hunk, version: Version) -> None:
        confirming = len(self._unconfirmed) * self._pool.slowest_pass
        if self._pool.seconds_left() <= confirming / self._pool.workers:
            self._attempts[version] = _NOT_TRIED
        elif any(version is wanted for wanted in self._still_wanted(hunk)):
            attempt = self._pool.quickly(version.files(), version)
            self._attempts[version] = attempt
            if not attempt.is_final:
                self._unconfirmed.add(version)

    def _confirm(self, version: Version) -> None:
        self._attempts[version] = Attempt(self._pool.plain(version.files()))

    def jobs(self) -> list[Job]:
        """What can be run next, until nothing is left.

        Each hunk has its turn before any has a second. Then survivors are confirmed,
        and where one is not, what it had made pointless is tried after all.
        """
        self._unconfirmed.clear()
        turns = [
            (turn, functools.partial(self._try, hunk, version))
            for hunk in self.hunks
            for turn, version in enumerate(self._still_wanted(hunk))
            if version not in self._attempts
        ]
        if turns:
            return [job for _, job in sorted(turns, key=lambda turn: turn[0])]
        doubtful = [
            one for one in self._to_report() if not self._attempts[one].is_final
        ]
        return [functools.partial(self._confirm, version) for version in doubtful]

    def files_with_only_survivors(self) -> list[str]:
        attempts = self._attempts.items()
        noticed = {version.path for version, one in attempts if one.outcome in FAILED}
        return sorted({version.path for version in self._to_report()} - noticed)

    def _unreached(self) -> Iterator[Survivor]:
        """Not those in a hunk that is reported as a whole."""
        reported = set(self._to_report())
        others = [hunk for hunk in self.hunks if hunk.undone not in reported]
        for gap, lines in self._lines_to_reach(others):
            last = lines[-1] if len(lines) > 1 else 0
            yield Survivor(gap.path, lines[0], How.UNREACHED, gap.function.name, last)

    def survivors(self) -> tuple[Survivor, ...]:
        broken = [
            Survivor(
                version.path, version.line, version.edit.how, version.function_name()
            )
            for version in self._to_report()
        ]
        return tuple(sorted([*broken, *self._unreached()]))

    def tallies(self) -> tuple[Tally, Tally]:
        """Of the hunks, and of the breaks in those whose undoing did not survive."""
        reported = set(self._to_report())
        hunks, breaks = [], []
        for hunk in self.hunks:
            tried = set(self._still_wanted(hunk))
            outcomes = []
            for version in (hunk.undone, *hunk.breaks):
                is_surplus = self._survived(version) and version not in reported
                if version not in tried or is_surplus:
                    outcomes.append(Outcome.SKIPPED)
                else:
                    outcomes.append(self._attempts.get(version, _NOT_TRIED).outcome)
            hunks.append(outcomes[0])
            if outcomes[0] not in (Outcome.SURVIVED, Outcome.SKIPPED):
                breaks += outcomes[1:]
        return Tally.of(hunks), Tally.of(breaks)
