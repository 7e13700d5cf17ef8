"""Show who reviewed each commit, or that it was bypassed and why, by the policy of its own time.

Example:
  gates log v1.0..main
"""

import argparse
import json
from collections import Counter

from gates.decision.history_log import STATUSES, Entry, entries
from gates.repo import history
from gates.repo.git import Repo
from gates.repo.remotes import named_range
from gates.repo.trees import known_commit
from gates.system.terminal import print_table
from gates.system.text import count, some

_LATEST = 100
_STYLES = dict(
    zip(STATUSES, ("green", "green", "cyan", "yellow", "red", "dim"), strict=True)
)


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "range",
        nargs="?",
        help=f"BASE..TIP, or a commit for its whole history (the last {_LATEST})",
    )
    parser.add_argument(
        "--json", action="store_true", help="print the commits and counts as JSON"
    )


def _detail(entry: Entry) -> str:
    parts = [
        ", ".join(
            name if how in ("agent", "person") else f"{name} ({how})"
            for name, how in entry.reviewers
        )
    ]
    if entry.overruling:
        parts.append(f"reason: {entry.overruling}")
    if entry.unreviewed:
        parts.append(f"not reviewed: {some(entry.unreviewed)}")
    if entry.bypass:
        parts.append(f"bypass: {entry.bypass}")
    elif entry.status == "bypassed":
        parts.append("no reason logged in this clone")
    return "; ".join(filter(None, parts))


def run(args: argparse.Namespace) -> int:
    with Repo() as repo:
        base, tip = (
            named_range(repo, args.range)
            if ".." in (args.range or "")
            else (None, args.range or "HEAD")
        )
        most = None if args.range else _LATEST
        found = entries(
            repo,
            history.commits(
                repo, known_commit(repo, tip).id, base.commit if base else None, most
            ),
        )
    tally = Counter(entry.status for entry in found)
    counts = {status: tally[status] for status in STATUSES}
    with_reason = sum(entry.bypass is not None for entry in found)
    if args.json:
        commits = [
            {
                **e._asdict(),
                "reviewers": [{"name": name, "as": how} for name, how in e.reviewers],
            }
            for e in found
        ]
        print(
            json.dumps(
                {"commits": commits, "counts": counts, "logged_bypasses": with_reason},
                indent=2,
            )
        )
        return 0
    rows = [
        (entry.commit[:10], entry.status, entry.subject[:50], _detail(entry))
        for entry in found
    ]
    print_table(("commit", "review", "subject", "by"), rows, _STYLES)
    totals = ", ".join(
        f"{number} {status}"
        for status, number in counts.items()
        if number or status == "bypassed"
    )
    logged = (
        f" {count(with_reason, 'bypass', 'bypasses')} logged in this clone."
        if with_reason
        else ""
    )
    print(f"\n{count(len(found), 'commit')}: {totals}.{logged}")
    return 0
