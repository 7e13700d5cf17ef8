"""The search for survivors: lines never reached, hunks undone, and small breaks."""

import functools
from collections import Counter
from collections.abc import Iterator, Sequence

from gates.probe import selection
from gates.probe.batches import Batch, Claim, in_batches
from gates.probe.gaps import Gaps
from gates.probe.hunks import Hunk, Version
from gates.probe.other_tests import Subject
from gates.probe.pool import FAILED, Attempt, Job, Pool
from gates.probe.result import How, Outcome, Survivor, Tally
from gates.probe.second_opinion import SecondOpinion
from gates.probe.workspace import Files

# More would lead a reviewer nowhere new, and each costs a run of the plain command.
MOST_IN_A_FUNCTION = 3  # and in the whole of a refactoring

_NOT_TRIED = Attempt(Outcome.OUT_OF_TIME)
_EXCUSED = Attempt(Outcome.SKIPPED)  # An unchanged test notices it.


class Search:
    def __init__(
        self, pool: Pool, hunks: Sequence[Hunk], passes_on_old_code: bool
    ) -> None:
        self._pool = pool
        self._all_hunks = hunks
        self._is_refactoring = selection.is_a_refactoring(hunks, passes_on_old_code)
        self._has_incidental_edits = selection.has_incidental_edits(
            hunks, passes_on_old_code
        )
        self._hunks = selection.worth_probing(hunks, self._is_refactoring)
        self._attempts: dict[Version, Attempt] = {}
        self._wanted: set[Version] = set()  # Each survivor makes some pointless.
        self._unconfirmed: set[Version] = set()
        self._failed_in_a_batch: set[Claim] = set()
        self._helpers = selection.uses_of_new_helpers(hunks)
        self._gaps = Gaps(pool.reach, self._hunks)
        self._gaps_are_confirmed = False
        self._put_to_other_tests: set[Version] | None = None  # None until they start

    def note(self, version: Version, attempt: Attempt) -> None:
        """Of a version that was run already."""
        self._attempts[version] = attempt

    def leave_out(self, paths: set[str]) -> None:
        self._all_hunks = [h for h in self._all_hunks if h.undone.path not in paths]
        self._hunks = [hunk for hunk in self._hunks if hunk.undone.path not in paths]

    def _outcome(self, version: Version) -> Outcome:
        return self._attempts.get(version, _NOT_TRIED).outcome

    def _survived(self, version: Version) -> bool:
        return self._outcome(version) == Outcome.SURVIVED

    def _serves_only_unnoticed_code(self, path: str, function: str) -> bool:
        """A new helper whose callers can go unnoticed would only repeat them."""
        uses = self._helpers.get((path, function), [])
        return bool(uses) and all(
            self._survived(hunk.undone) or self._gaps.hold(hunk.undone.path, [line])
            for hunk, line in uses
        )

    def _is_a_shortcut(self, hunk: Hunk) -> bool:
        """The tests check what it returns, and get the same without it."""
        outcomes = set(map(self._outcome, selection.added_returns(hunk)))
        return bool(outcomes) and outcomes <= {Outcome.CAUGHT, _EXCUSED.outcome}

    def _is_worth_a_run(self, version: Version) -> bool:
        if self._gaps.hold(version.path, [version.line]):
            return False
        if self._pool.reach and self._pool.reach.breaks_only_none(version):
            return False
        function = version.function()
        name = function.name if function else ""
        return not self._serves_only_unnoticed_code(version.path, name)

    def _worth_trying(self, hunk: Hunk) -> Iterator[Version]:
        """Not those that a gap or an earlier survivor has made pointless."""
        path = hunk.undone.path
        if self._gaps.hold(path, hunk.news or hunk.lines or [hunk.undone.line]):
            return
        if selection.is_worth_undoing(hunk, self._has_incidental_edits):
            yield hunk.undone
            if self._survived(hunk.undone):
                yield from filter(self._is_worth_a_run, selection.added_returns(hunk))
                return
        settled = self._gaps.conditions_in(path)
        for version in filter(self._is_worth_a_run, hunk.breaks):
            statement = version.edit.statement_line or version.line
            if statement not in settled:
                yield version
                if self._survived(version):
                    settled.add(statement)

    def _survivors_in(self, hunk: Hunk) -> list[Version]:
        found = list(filter(self._survived, self._worth_trying(hunk)))
        if hunk.undone not in found:
            return found
        return [] if self._is_a_shortcut(hunk) else [hunk.undone]

    def _share_of(self, version: Version) -> object:
        """Survivors with the same answer share one allowance."""
        name = version.function_name()
        if not (name or self._pool.warm):
            return version  # It is confirmed already, and has nothing to be grouped by.
        return None if self._is_refactoring else (version.path, name)

    def _weight(self, version: Version) -> int:
        """How much of its allowance a survivor uses.

        Where a blunt break of a line that runs goes unnoticed, finer ones add nothing.
        """
        is_blunt = version.edit.how in (How.FLIPPED, How.RETURNED)
        if is_blunt and self._pool.reach and not self._is_refactoring:
            return MOST_IN_A_FUNCTION
        return 1

    def _to_report(self) -> list[Version]:
        used: Counter[object] = Counter()
        found = []
        for hunk in self._hunks:
            for version in self._survivors_in(hunk):
                share = self._share_of(version)
                if used[share] < MOST_IN_A_FUNCTION:
                    found.append(version)
                    used[share] += self._weight(version)
        return found

    def _full_shares(self) -> set[object]:
        used: Counter[object] = Counter()
        for version in self._to_report():
            used[self._share_of(version)] += self._weight(version)
        return {share for share in used if used[share] >= MOST_IN_A_FUNCTION}

    def _still_wanted(self) -> list[Version]:
        """Those that are untried, and would be reported if they survived.

        Each hunk has its turn before any has a second.
        """
        full = self._full_shares()
        turns: list[tuple[int, Version]] = []
        for hunk in self._hunks:
            wanted = [v for v in self._worth_trying(hunk) if v not in self._attempts]
            if full:
                wanted = [one for one in wanted if self._share_of(one) not in full]
            turns += enumerate(wanted)
        return [version for _, version in sorted(turns, key=lambda turn: turn[0])]

    def _try(self, version: Version) -> None:
        if version not in self._wanted:
            return
        confirming = len(self._unconfirmed) * self._pool.slowest_pass
        if self._pool.seconds_left() <= confirming / self._pool.workers:
            self._attempts[version] = _NOT_TRIED
            return
        attempt = self._attempts[version] = self._pool.try_version(version)
        if not attempt.is_final:
            self._unconfirmed.add(version)
        if attempt.outcome == Outcome.SURVIVED:
            self._wanted = set(self._still_wanted())

    def tries(self) -> list[Job]:
        wanted = self._still_wanted()
        self._wanted = set(wanted)
        self._unconfirmed.clear()
        return [functools.partial(self._try, version) for version in wanted]

    def _subjects(self) -> list[Subject]:
        found = [
            Subject(one.path, one.python, one.function())
            for one in self._to_report()
            if one.python
        ]
        if any(self._unreached()):
            gaps = self._gaps.with_news
            found += [Subject(gap.path, gap.python, gap.function) for gap in gaps]
        return found

    def consult(self, others: SecondOpinion) -> None:
        """Drops what other tests notice. That can leave more to try."""
        if self._put_to_other_tests is None:
            if not (subjects := self._subjects()):
                return
            self._put_to_other_tests = set()
            if others.choose(subjects):
                self._pool.start_early(self.to_confirm())
                self._gaps.narrow(others.start())
        for version in list(filter(self._survived, self._attempts)):
            if version not in self._put_to_other_tests and others.notices(version):
                self._attempts[version] = _EXCUSED
            self._put_to_other_tests.add(version)

    def _settle(self, claim: Claim, outcome: Outcome) -> None:
        if isinstance(claim, Version):
            self._attempts[claim] = Attempt(outcome)
        elif outcome == Outcome.SURVIVED:
            self._gaps_are_confirmed = True
        else:
            self._gaps = Gaps(None, [])  # Their lines are broken like any other.

    def _confirm(self, batch: Batch) -> None:
        outcome = self._pool.plain(batch.files())
        if outcome in FAILED and self._pool.runs_may_clash:
            return  # It gets another turn.
        if outcome in FAILED and len(batch.claims) > 1:
            self._failed_in_a_batch.update(batch.claims)
            return
        for claim in batch.claims:
            self._settle(claim, outcome)

    def _batches(self) -> list[Batch]:
        claims: list[Claim] = [
            one for one in self._to_report() if not self._attempts[one].is_final
        ]
        if any(self._unreached()) and not self._gaps_are_confirmed:
            claims.append(tuple(self._gaps.with_news))
        return in_batches(claims, self._pool.reach, alone=self._failed_in_a_batch)

    def to_confirm(self) -> list[Files]:
        return [batch.files() for batch in self._batches()]

    def confirmations(self) -> list[Job]:
        """Where one fails, there is more to try: what it had made pointless."""
        return [functools.partial(self._confirm, batch) for batch in self._batches()]

    def files_with_only_survivors(self) -> list[str]:
        attempts = self._attempts.items()
        noticed = {version.path for version, one in attempts if one.outcome in FAILED}
        return sorted({version.path for version in self._to_report()} - noticed)

    def _unreached(self) -> Iterator[Survivor]:
        """Not the lines of a hunk that is reported as a whole."""
        reported = set(self._to_report())
        untold = {
            (hunk.undone.path, line)
            for hunk in self._hunks
            if hunk.undone not in reported
            for line in hunk.news
        }
        for gap in self._gaps.with_news:
            path, name = gap.path, gap.function.name
            lines = sorted(line for line in gap.needs_a_test if (path, line) in untold)
            if lines and not self._serves_only_unnoticed_code(path, name):
                last = lines[-1] if len(lines) > 1 else 0
                yield Survivor(path, lines[0], How.UNREACHED, name, last)

    def survivors(self) -> tuple[Survivor, ...]:
        broken = [
            Survivor(one.path, one.line, one.edit.how, one.function_name())
            for one in self._to_report()
        ]
        found = [*broken, *self._unreached()]
        if self._is_refactoring:
            del found[max(len(broken), MOST_IN_A_FUNCTION) :]
        return tuple(sorted(found))

    def tallies(self) -> tuple[Tally, Tally]:
        """Of the hunks, and of the breaks in those that were broken line by line."""
        reported = set(self._to_report())
        # With several workers, a break may run before a survivor makes it pointless.
        telling = {one for hunk in self._hunks for one in self._worth_trying(hunk)}

        def outcome_of(version: Version) -> Outcome:
            is_surplus = self._survived(version) and version not in reported
            if is_surplus or version not in self._attempts:
                return Outcome.SKIPPED
            return self._outcome(version)

        def outcome_of_break(version: Version) -> Outcome:
            return outcome_of(version) if version in telling else Outcome.SKIPPED

        hunks = [outcome_of(hunk.undone) for hunk in self._all_hunks]
        breaks = [
            outcome_of_break(version)
            for hunk in self._hunks
            if hunk.undone not in reported
            for version in hunk.breaks
        ]
        return Tally.of(hunks), Tally.of(breaks)
