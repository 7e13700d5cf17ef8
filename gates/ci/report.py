"""Shows a verdict on a pull request's page: the job summary, and annotations."""

import os
import sys

from gates.decision.verdict import Verdict
from gates.explain.annotations import annotations
from gates.explain.fates import fates, oldest_first
from gates.explain.job_summary import job_summary, undecided_summary
from gates.probe.result import ProbeResult
from gates.probe.wording import Lead, leads


def report_to_github(verdict: Verdict, message: str) -> None:
    """`message` is what was printed about a change that fails, or else empty."""
    lines = message.splitlines()
    findings = fates(verdict)
    for line in annotations(lines, findings.open):
        print(line, file=sys.stderr)  # Standard output may be JSON.
    _add_to_summary(job_summary(verdict, lines, findings, _survivors(verdict)))


def report_undecided(error: Exception) -> None:
    _add_to_summary(undecided_summary(str(error)))


def _add_to_summary(text: str) -> None:
    if path := os.environ.get("GITHUB_STEP_SUMMARY"):
        with open(path, "a", encoding="utf-8") as file:
            file.write(text)


def _survivors(verdict: Verdict) -> list[Lead]:
    """For each file that lands, those of the last probe of it."""
    by_path: dict[str, list[Lead]] = {}
    for review in oldest_first(verdict):
        result = ProbeResult.from_json(review.record.probe)
        if result is None:
            continue
        by_path |= {file.path: [] for file in review.record.files}
        for lead in leads(result):
            by_path.get(lead.path, []).append(lead)
    return [lead for file in verdict.files for lead in by_path.get(file.path, [])]
