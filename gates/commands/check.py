"""The commit gate: would a commit of what is staged go through?

It runs the review gate. With --all-gates, as the hook `commit-gates` does, it runs the
agents gate and the PII gate as well.

Example:
  gates check --json
"""

import argparse
import json
import os
import sys
from collections.abc import Sequence

from gates.change.change import staged_change
from gates.clients.calling import current_reader
from gates.commands import commit_hook
from gates.commands.commit_hook import NOTHING_STAGED, is_amend, is_committing
from gates.decision.rules import ChangedFile
from gates.hooks.bypass import skipped_ids, take_bypass
from gates.hooks.commit_gates import review_gate
from gates.repo.git import Repo
from gates.system.errors import UsageError
from gates.trust.hook_names import REVIEW_GATE


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--amend", action="store_true", help="judge what an amend would produce"
    )
    form = parser.add_mutually_exclusive_group()
    form.add_argument(
        "--json",
        action="store_true",
        help="print the outcome and each file's kind as JSON",
    )
    form.add_argument(
        "--all-gates", action="store_true", help="run all three commit gates"
    )
    parser.add_argument(
        "--no-unstaged",
        action="store_true",
        help="with --all-gates: block if a reviewed file has unstaged edits",
    )
    parser.add_argument("paths", nargs="*", help=argparse.SUPPRESS)  # from pre-commit


def _print_json(outcome: str, files: Sequence[ChangedFile], message: str) -> None:
    listed = [{"path": f.path, "kind": kind} for f in files for kind in f.kinds]
    answer = {"outcome": outcome, "files": listed, "message": message}
    print(json.dumps(answer, indent=2))


def _review_gate(repo: Repo, args: argparse.Namespace) -> int:
    if is_committing(repo) and REVIEW_GATE in skipped_ids(os.environ):
        return 0
    is_bypassed, notice = take_bypass(repo, REVIEW_GATE)
    if notice:
        print(notice, file=sys.stderr)
    if is_bypassed:
        if args.json:
            _print_json("bypassed", (), "")
        return 0
    amend = is_amend(repo, args.amend)
    change = staged_change(repo, amend)
    staged, message = review_gate(repo, change, amend, current_reader())
    if args.json:
        outcome = "passed" if staged.passed else "blocked"
        _print_json(outcome, staged.verdict.files, message)
    elif message:
        print(message, file=sys.stderr)
    elif not is_committing(repo) and not change.files:
        print(NOTHING_STAGED)
    return 0 if staged.passed else 1


def run(args: argparse.Namespace) -> int:
    if args.all_gates:
        return commit_hook.run(args.paths, args.amend, args.no_unstaged)
    if args.paths or args.no_unstaged:
        raise UsageError("check judges all that is staged. Leave out the rest.")
    with Repo() as repo:
        return _review_gate(repo, args)
