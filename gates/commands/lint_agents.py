"""Check agent definitions: that they load, and that the reviewers are read-only.

With no PATH it checks the whole work tree. Errors exit 1; warnings never do.

Example:
  gates lint-agents --roster
"""

import argparse
import json
import os

from gates.clients import linting
from gates.hooks.bypass import bypassed
from gates.repo.caller import git_is_amending
from gates.repo.git import Repo
from gates.system.terminal import print_table
from gates.trust.hook_names import AGENTS_GATE

_COLUMNS = ("Agent", "Scope", "Model", "Turns", "Can write", "File")


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "paths",
        nargs="*",
        metavar="PATH",
        help="check only these agent files, or folders of them",
    )
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument(
        "--roster",
        action="store_true",
        help="list every agent, and whether it can write",
    )
    mode.add_argument(
        "--staged",
        action="store_true",
        help="the hook: check what a commit would change, and each PATH",
    )
    parser.add_argument("--json", action="store_true", help="print JSON")


def _staged(paths: list[str]) -> linting.Linted:
    in_hook = "GIT_INDEX_FILE" in os.environ  # and not `pre-commit run --all-files`
    with Repo() as repo:
        if bypassed(repo, AGENTS_GATE):
            return linting.NOTHING_LINTED
        amend = in_hook and git_is_amending()
        return linting.lint_staged(repo, amend, paths, in_hook or not paths)


def _print_roster(paths: list[str], as_json: bool) -> None:
    members = linting.roster_of(paths)
    if as_json:
        print(json.dumps({"agents": [each._asdict() for each in members]}, indent=2))
    else:
        print_table(_COLUMNS, [each.row() for each in members], {"no": "green"})


def run(args: argparse.Namespace) -> int:
    if args.roster:
        _print_roster(args.paths, args.json)
        return 0
    lint = _staged if args.staged else linting.lint_on_disk
    linted = lint(args.paths)
    if args.json:
        print(json.dumps(linted.as_json, indent=2))
    elif linted.text:
        print(linted.text)
    return 0 if linted.passed else 1
