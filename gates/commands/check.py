"""The commit gate: would a commit of what is staged go through?

It runs the review gate. With --all-gates, as the hook `commit-gates` does, it runs the
agents gate and the PII gate as well.

Example:
  gates check --json
"""

import argparse
import os
import sys
from collections.abc import Sequence

from gates.change.change import Change, staged_change
from gates.clients import agents_gate
from gates.clients.calling import current_reader
from gates.decision.rules import ChangedFile
from gates.hooks.bypass import skipped_ids, take_bypass
from gates.hooks.commit_gates import GateResult, judge_change, review_gate
from gates.repo.caller import git_is_amending
from gates.repo.git import Repo
from gates.repo.index import unstaged_paths
from gates.system.errors import UsageError
from gates.system.text import some
from gates.trust.hook_names import (
    AGENTS_GATE,
    COMMIT_GATES,
    GATES_AT_COMMIT,
    PII_GATE,
    REVIEW_GATE,
)

NOTHING_STAGED = (
    "gates: nothing is staged, so nothing was checked. "
    "In CI, run: gates verify BASE..TIP"
)
_ON_WHOLE_FILES = {AGENTS_GATE: ["lint-agents", "--staged"], PII_GATE: ["pii"]}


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


def _is_committing(repo: Repo) -> bool:
    return "GIT_INDEX_FILE" in repo.env


def _is_amend(repo: Repo, args: argparse.Namespace) -> bool:
    return args.amend or (_is_committing(repo) and git_is_amending())


def _print_json(outcome: str, files: Sequence[ChangedFile], message: str) -> None:
    import json

    listed = [{"path": f.path, "kind": kind} for f in files for kind in f.kinds]
    answer = {"outcome": outcome, "files": listed, "message": message}
    print(json.dumps(answer, indent=2))


def _review_gate_alone(repo: Repo, args: argparse.Namespace) -> int:
    if _is_committing(repo) and REVIEW_GATE in skipped_ids(os.environ):
        return 0
    is_bypassed, notice = take_bypass(repo, REVIEW_GATE)
    if notice:
        print(notice, file=sys.stderr)
    if is_bypassed:
        if args.json:
            _print_json("bypassed", (), "")
        return 0
    amend = _is_amend(repo, args)
    change = staged_change(repo, amend)
    staged, message = review_gate(repo, change, amend, current_reader())
    if args.json:
        outcome = "passed" if staged.passed else "blocked"
        _print_json(outcome, staged.verdict.files, message)
    elif message:
        print(message, file=sys.stderr)
    elif not _is_committing(repo) and not change.files:
        print(NOTHING_STAGED)
    return 0 if staged.passed else 1


def _on_whole_files(gate: str, paths: Sequence[str]) -> GateResult:
    """As that gate's own hook would, for `pre-commit run --all-files` and its like."""
    from gates.cli import command_parser

    command, *options = _ON_WHOLE_FILES[gate]
    args = command_parser(command).parse_args([*options, "--", *paths])
    return GateResult(gate, args.run(args) == 0, "")


def _edited_since_review(repo: Repo, change: Change) -> list[GateResult]:
    """A manager that stages a formatter's fixes last would commit them unreviewed."""
    if not change.records:
        return []
    edited = sorted({file.path for file in change.files} & set(unstaged_paths(repo)))
    if not edited:
        return []
    from gates.explain.staging import stage_command

    message = (
        f"gates: a hook changed {some(edited)} after the review. "
        f"Stage that, and commit again:\n    {stage_command(edited)}"
    )
    return [GateResult(REVIEW_GATE, False, message)]


def _results(
    repo: Repo, args: argparse.Namespace, gates: list[str]
) -> list[GateResult]:
    results = []
    if args.paths and not _is_committing(repo):
        results = [
            _on_whole_files(g, args.paths) for g in gates if g in _ON_WHOLE_FILES
        ]
        gates = [gate for gate in gates if gate not in _ON_WHOLE_FILES]
    amend = _is_amend(repo, args)
    change = staged_change(repo, amend)
    reader = current_reader()
    results += judge_change(
        repo, change, gates, amend, agents_gate.check_change, reader
    )
    if args.no_unstaged and REVIEW_GATE in gates:
        results += _edited_since_review(repo, change)
    if not _is_committing(repo) and not change.files:
        results.append(GateResult(REVIEW_GATE, True, NOTHING_STAGED))
    return results


def _all_gates(repo: Repo, args: argparse.Namespace) -> int:
    skipped = skipped_ids(os.environ)
    if COMMIT_GATES in skipped:
        return 0
    is_bypassed, notice = take_bypass(repo, REVIEW_GATE)
    gates = [gate for gate in GATES_AT_COMMIT if gate not in skipped]
    results = [] if is_bypassed else _results(repo, args, gates)
    messages = [notice, *(result.message for result in results)]
    text = "\n\n".join(filter(None, messages))
    if not all(result.passed for result in results):
        print(text, file=sys.stderr)
        return 1
    if text:
        from gates.hooks.notices import show_notice

        show_notice(repo, text)
    return 0


def run(args: argparse.Namespace) -> int:
    if not args.all_gates and (args.paths or args.no_unstaged):
        raise UsageError("check judges all that is staged. Leave out the rest.")
    with Repo() as repo:
        if args.all_gates:
            return _all_gates(repo, args)
        return _review_gate_alone(repo, args)
