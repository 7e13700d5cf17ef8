"""A finding as a person types it on one line."""

from gates.change.change import Change
from gates.repo.git import Repo
from gates.review.report import BadReport, finding_from, locate
from gates.trust.record import Finding

FINDING_FORM = "SEVERITY:PATH:LINE:TEXT"


def typed_finding(repo: Repo, change: Change, text: str, finding_id: str) -> Finding:
    """A path may hold colons, so it ends at the first `:NUMBER:`."""
    parts = text.split(":")
    for index in range(2, len(parts) - 1):
        if parts[index].strip().isdecimal():
            fields = {
                "severity": parts[0],
                "path": ":".join(parts[1:index]),
                "line": parts[index].strip(),
                "message": ":".join(parts[index + 1 :]),
            }
            finding = finding_from(fields, finding_id)
            return locate(repo, change, finding)
    raise BadReport(
        f"Write a finding as {FINDING_FORM}, as in: "
        "important:src/app.py:12:Rounds the wrong way"
    )
