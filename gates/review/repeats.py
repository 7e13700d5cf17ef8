"""A reviewer's next record repeats their findings, and says what became of each."""

from collections.abc import Iterable, Sequence

from gates.trust.record import Finding, Record


def _repeats_of(finding: Finding, later: Sequence[Finding]) -> list[Finding]:
    """A rename gives it another path, and a clash of ids another id."""
    alike = [other for other in later if other.message == finding.message]
    with_its_id = [other for other in alike if other.id == finding.id]
    return with_its_id or [other for other in alike if other.path == finding.path]


def each_once(
    said: Sequence[tuple[str, Sequence[Finding]]],
) -> list[tuple[Finding, ...]]:
    """Takes each review's reviewer and findings, oldest first.

    Leaves a finding only in the last review that has it.
    """
    kept = []
    later: dict[str, list[Finding]] = {}
    for reviewer, findings in reversed(said):
        repeats = later.setdefault(reviewer, [])
        kept.append(tuple(one for one in findings if not _repeats_of(one, repeats)))
        repeats += findings
    return kept[::-1]


def _resolves(record: Record, finding: Finding) -> bool:
    repeats = _repeats_of(finding, record.findings)
    return bool(repeats) and not any(repeat.is_open for repeat in repeats)


def as_settled_by(
    records: Sequence[Record], findings: Iterable[Finding]
) -> tuple[Finding, ...]:
    """Each is resolved if one of the records says so, and open otherwise."""
    settled = []
    for finding in findings:
        is_resolved = any(_resolves(record, finding) for record in records)
        settled.append(finding._replace(status="resolved" if is_resolved else "open"))
    return tuple(settled)
