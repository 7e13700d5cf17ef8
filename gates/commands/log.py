"""Show who reviewed each commit, or that it was bypassed and why.

Each is described by the policy of its own time.

Example:
  gates log v1.0..main
"""

import argparse
import json
from collections import Counter
from collections.abc import Mapping, Sequence

from gates.decision.log import Entry, Status, entries
from gates.explain import log_message
from gates.repo import history
from gates.repo.git import Repo
from gates.repo.history import Logged
from gates.repo.remotes import named_range
from gates.repo.trees import known_commit
from gates.system import events
from gates.system.terminal import print_table

_LATEST = 100
_STYLES: Mapping[str, str] = {
    Status.REVIEWED: "green",
    Status.CARRIED: "green",
    Status.SPANNED: "cyan",
    Status.PARTLY_REVIEWED: "yellow",
    Status.BYPASSED: "red",
    Status.NOT_GATED: "dim",
}


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "range",
        nargs="?",
        help=f"BASE..TIP, or a commit for its whole history (the last {_LATEST})",
    )
    parser.add_argument(
        "--preview",
        action="store_true",
        help="count the reviews that today's policy would have asked for",
    )
    parser.add_argument(
        "--json", action="store_true", help="print the commits and counts as JSON"
    )


def _commits(repo: Repo, text: str | None) -> list[Logged]:
    if not text:
        return history.commits(repo, known_commit(repo, "HEAD").id, None, _LATEST)
    if ".." not in text:
        return history.commits(repo, known_commit(repo, text).id, None)
    start, _, end = text.replace("...", "..").partition("..")
    base, tip = named_range(repo, f"{start or 'HEAD'}..{end or 'HEAD'}")
    return history.commits(repo, known_commit(repo, tip).id, base and base.commit)


def _with_bypasses(repo: Repo, found: Sequence[Entry]) -> list[log_message.Row]:
    """Only the clone that bypassed knows: by the tree, or by the commit pushed."""
    reasons = {
        str(event.get("tree") or event.get("commit")): str(event.get("reason"))
        for event in events.read(repo.common_dir, "bypass")
    }
    rows = []
    for entry in found:
        reason = reasons.get(entry.commit.tree) or reasons.get(entry.commit.id)
        if reason and entry.status is Status.PARTLY_REVIEWED:
            entry = Entry(entry.commit, Status.BYPASSED, reviews=entry.reviews)
        rows.append(log_message.Row(entry, reason))
    return rows


def _as_json(rows: Sequence[log_message.Row]) -> str:
    tally = Counter(row.entry.status for row in rows)
    commits = [
        {
            "commit": entry.commit.id,
            "subject": entry.commit.subject,
            "author": entry.commit.author,
            "status": entry.status,
            "reviewers": log_message.reviewers(entry),
            "unreviewed": entry.unreviewed,
            "bypass": bypass,
            "overruling": log_message.overruling(entry),
        }
        for entry, bypass in rows
    ]
    log = {
        "commits": commits,
        "counts": {status: tally[status] for status in Status},
        "logged_bypasses": sum(row.bypass is not None for row in rows),
        "agents": log_message.agent_totals(rows).as_json(),
    }
    return json.dumps(log, indent=2)


def _preview(repo: Repo, commits: Sequence[Logged], as_json: bool) -> None:
    from gates.decision.preview import preview
    from gates.explain import preview_message

    changes = preview(repo, commits, preview_message.todays_policy(repo))
    if as_json:
        print(json.dumps(preview_message.as_json(changes), indent=2))
    else:
        print_table(("commit", "needs", "subject"), preview_message.rows(changes))
        print(f"\n{preview_message.summary(changes)}")


def run(args: argparse.Namespace) -> int:
    with Repo() as repo:
        commits = _commits(repo, args.range)
        if args.preview:
            _preview(repo, commits, args.json)
            return 0
        rows = _with_bypasses(repo, entries(repo, commits))
    if args.json:
        print(_as_json(rows))
    else:
        cells = map(log_message.cells, rows)
        print_table(("commit", "review", "subject", "by"), cells, _STYLES)
        print(f"\n{log_message.summary(rows)}")
    return 0
