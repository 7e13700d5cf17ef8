"""The commit gate: would a commit of what is staged go through?

Example:
  gates check --json
"""

import argparse
import json
import sys
from collections.abc import Sequence

from gates.change.change import staged_change
from gates.decision.commit_gate import StagedVerdict, judge_staged
from gates.decision.rules import ChangedFile
from gates.hooks.bypass import bypassed
from gates.repo.caller import git_is_amending
from gates.repo.git import Repo
from gates.system import events

NOTHING_STAGED = "gates: nothing is staged, so nothing was checked. In CI, run: gates verify BASE..TIP"


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--amend", action="store_true", help="judge what an amend would produce"
    )
    parser.add_argument(
        "--json",
        action="store_true",
        help="print the outcome and each file's kind as JSON",
    )


def _print_json(
    outcome: str, files: Sequence[ChangedFile] = (), message: str = ""
) -> None:
    listed = [
        {"path": file.path, "kind": kind} for file in files for kind in file.kinds
    ]
    print(
        json.dumps({"outcome": outcome, "files": listed, "message": message}, indent=2)
    )


def _message(repo: Repo, checked: StagedVerdict) -> str:
    from gates.clients.calling import current_reader
    from gates.explain.commit_message import commit_message

    return commit_message(repo, checked, current_reader())


def run(args: argparse.Namespace) -> int:
    with Repo() as repo:
        if bypassed(repo, "review-gate"):
            if args.json:
                _print_json("bypassed")
            return 0
        in_commit = "GIT_INDEX_FILE" in repo.env
        amend = args.amend or (in_commit and git_is_amending())
        checked = judge_staged(repo, staged_change(repo, amend), events.now(), amend)
        message = "" if checked.is_silent else _message(repo, checked)
    if args.json:
        _print_json(
            "passed" if checked.passed else "blocked", checked.verdict.files, message
        )
    elif message:
        print(message, file=sys.stderr)
    elif not in_commit and not checked.verdict.files:
        print(NOTHING_STAGED)
    return 0 if checked.passed else 1
