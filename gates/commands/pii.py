"""Finds US SSNs, EINs, dates of birth and card numbers in the lines that the staged change adds.
Only HIGH findings block. Values are always masked.

Example:
  gates pii --all --sarif > pii.sarif
"""

import argparse
import contextlib
import os
import re
from typing import TYPE_CHECKING

from gates.change.change import staged_change
from gates.hooks.bypass import bypassed
from gates.pii import scan
from gates.repo.git import Repo
from gates.system.errors import UsageError

if TYPE_CHECKING:
    from gates.pii.risk import Finding

_PICKS_NO_FILES = r"[^-].*|-v|-c|--(?:verbose|color|config|fail-fast|hook-stage|show-diff-on-failure)(?:=.*)?"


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
    head, date = repo.read("HEAD"), repo.env.get("GIT_AUTHOR_DATE", "").lstrip("@")
    return bool(head and date and f"> {date}\ncommitter ".encode() in head.data)


def _in_commit(repo: Repo, paths: list[str]) -> list["Finding"]:
    """pre-commit passes the staged paths less the user's `exclude`."""
    only = {scan.from_top(repo, path) for path in paths} or None
    findings = scan.scan_change(repo, staged_change(repo), only)
    if findings or _keeps_date_of_head(
        repo
    ):  # Asking about an amend costs more than the whole scan.
        from gates.repo.caller import git_is_amending

        if git_is_amending():
            return scan.scan_change(repo, staged_change(repo, amend=True), only)
    return findings


def _runner_passed_staged_paths() -> bool:
    """A bare `pre-commit run` rehearses the commit. Only the runner's options tell it from `--all-files`."""
    import psutil

    with contextlib.suppress(psutil.Error):
        for process in psutil.Process().parents():
            words = process.cmdline()
            if "run" in words and {"pre-commit", "pre_commit", "prek"} & {
                *map(os.path.basename, words[:3])
            }:
                return all(
                    re.fullmatch(_PICKS_NO_FILES, word)
                    for word in words[words.index("run") :]
                )
    return False


def _findings(repo: Repo, args: argparse.Namespace) -> list["Finding"]:
    if args.all:
        return scan.scan_tree(repo, staged_change(repo))
    if "GIT_INDEX_FILE" in repo.env or (
        "PRE_COMMIT" in repo.env and _runner_passed_staged_paths()
    ):
        return _in_commit(repo, args.paths)
    if args.paths:
        return scan.scan_files(repo, args.paths)
    return scan.scan_change(repo, staged_change(repo))


def run(args: argparse.Namespace) -> int:
    if args.all and args.paths:
        raise UsageError("Give either --all or paths, not both.")
    with Repo() as repo:
        skipped = bypassed(repo, "pii-gate")
        findings = [] if skipped else _findings(repo, args)
    if findings or args.json or args.sarif:
        from gates.pii import output

        if args.json:
            print(output.as_json(findings, skipped))
        elif args.sarif:
            print(output.as_sarif(findings))
        else:
            output.print_findings(findings)
    elif (
        not skipped and "GIT_INDEX_FILE" not in os.environ
    ):  # In a commit, the hook's "Passed" says it.
        print("PII audit clean.")
    return int(any(finding.blocks for finding in findings))
