"""Finds US SSNs, EINs, dates of birth and card numbers in the lines that the staged
change adds. Only HIGH findings block. Values are always masked.

Example:
  gates pii --all --sarif > pii.sarif
"""

import argparse
import os
import re
from typing import TYPE_CHECKING

from gates.change.change import staged_change
from gates.hooks.bypass import bypassed
from gates.pii import scan
from gates.repo.git import Repo
from gates.repo.worktree_files import path_from_top
from gates.system.errors import UsageError
from gates.system.lineage import ancestor_commands

if TYPE_CHECKING:
    from gates.pii.risk import Detection

_RUNNERS = {"pre-commit", "pre_commit", "prek"}
_PICKS_NO_FILES = (
    r"[^-].*|-v|-c"
    r"|--(?:verbose|color|config|fail-fast|hook-stage|show-diff-on-failure)(?:=.*)?"
)


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "paths",
        nargs="*",
        metavar="PATH",
        help="scan these files or folders whole, as on disk",
    )
    parser.add_argument(
        "--all", action="store_true", help="scan every file in the index"
    )
    form = parser.add_mutually_exclusive_group()
    form.add_argument("--json", action="store_true", help="print JSON")
    form.add_argument("--sarif", action="store_true", help="print SARIF 2.1.0")


def _keeps_date_of_head(repo: Repo) -> bool:
    """As an amend does."""
    head = repo.read("HEAD")
    date = repo.env.get("GIT_AUTHOR_DATE", "").lstrip("@")
    if not head or not date:
        return False
    return f"> {date}\ncommitter ".encode() in head.data


def _scan_commit(repo: Repo, paths: list[str]) -> list["Detection"]:
    """pre-commit passes the staged paths, less the user's `exclude`."""
    passed = {path_from_top(repo, path) for path in paths}

    def wanted(path: str) -> bool:
        return not passed or path in passed

    detections = scan.scan_change(repo, staged_change(repo), wanted)
    if detections or _keeps_date_of_head(repo):
        # Asking about an amend costs more than the whole scan.
        from gates.repo.caller import git_is_amending

        if git_is_amending():
            return scan.scan_change(repo, staged_change(repo, amend=True), wanted)
    return detections


def _is_rehearsal(repo: Repo) -> bool:
    """A bare `pre-commit run`. Only the runner's options tell it from `--all-files`."""
    if "PRE_COMMIT" not in repo.env:
        return False
    for words in ancestor_commands():
        programs = {os.path.basename(word) for word in words[:3]}
        if "run" in words and programs & _RUNNERS:
            options = words[words.index("run") :]
            return all(re.fullmatch(_PICKS_NO_FILES, word) for word in options)
    return False


def _scan(repo: Repo, args: argparse.Namespace) -> list["Detection"]:
    if args.all:
        return scan.scan_tree(repo, staged_change(repo))
    if "GIT_INDEX_FILE" in repo.env or _is_rehearsal(repo):
        return _scan_commit(repo, args.paths)
    if args.paths:
        return scan.scan_files(repo, args.paths)
    return scan.scan_change(repo, staged_change(repo))


def _report(
    detections: list["Detection"], args: argparse.Namespace, skipped: bool
) -> None:
    from gates.pii import output  # A passing hook is spared the import.

    if args.json:
        print(output.as_json(detections, skipped))
    elif args.sarif:
        print(output.as_sarif(detections))
    else:
        output.print_detections(detections)


def run(args: argparse.Namespace) -> int:
    if args.all and args.paths:
        raise UsageError("Give either --all or paths, not both.")
    with Repo() as repo:
        skipped = bypassed(repo, "pii-gate")
        detections = [] if skipped else _scan(repo, args)
    in_commit = "GIT_INDEX_FILE" in os.environ  # There the hook's "Passed" says it.
    if detections or args.json or args.sarif:
        _report(detections, args, skipped)
    elif not skipped and not in_commit:
        print("PII audit clean.")
    return 1 if any(found.blocks for found in detections) else 0
