"""`gates check --all-gates`, the hook that every commit waits for."""

import os
import sys
from collections.abc import Sequence

from gates.change.change import Change, staged_change
from gates.clients.agents_gate import check_change as agents_gate
from gates.clients.calling import current_reader
from gates.hooks.bypass import skipped_ids, take_bypass
from gates.hooks.commit_gates import GateResult, judge_change
from gates.repo.caller import git_is_amending
from gates.repo.git import Repo
from gates.repo.index import unstaged_paths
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


def is_committing(repo: Repo) -> bool:
    return "GIT_INDEX_FILE" in repo.env


def is_amend(repo: Repo, asked: bool) -> bool:
    return asked or (is_committing(repo) and git_is_amending())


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
    repo: Repo, paths: Sequence[str], amend: bool, no_unstaged: bool
) -> list[GateResult]:
    gates = [gate for gate in GATES_AT_COMMIT if gate not in skipped_ids(os.environ)]
    results = []
    if paths and not is_committing(repo):
        results = [_on_whole_files(g, paths) for g in gates if g in _ON_WHOLE_FILES]
        gates = [gate for gate in gates if gate not in _ON_WHOLE_FILES]
    change = staged_change(repo, amend)
    results += judge_change(repo, change, gates, amend, agents_gate, current_reader())
    if no_unstaged and REVIEW_GATE in gates:
        results += _edited_since_review(repo, change)
    if not is_committing(repo) and not change.files:
        results.append(GateResult(REVIEW_GATE, True, NOTHING_STAGED))
    return results


def run(paths: Sequence[str], amend: bool = False, no_unstaged: bool = False) -> int:
    """`paths` are those that pre-commit or prek passes."""
    if COMMIT_GATES in skipped_ids(os.environ):
        return 0
    with Repo() as repo:
        is_bypassed, notice = take_bypass(repo, REVIEW_GATE)
        results = []
        if not is_bypassed:
            results = _results(repo, paths, is_amend(repo, amend), no_unstaged)
        messages = [notice, *(result.message for result in results)]
        text = "\n\n".join(filter(None, messages))
        if not all(result.passed for result in results):
            print(text, file=sys.stderr)
            return 1
        if text:
            from gates.hooks.notices import show_notice

            show_notice(repo, text)
    return 0
