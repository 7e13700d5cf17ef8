"""Set this clone up: keys, policy, hooks, reviewers and the Claude Code bridge. What belongs in git is staged.

It asks nothing and is safe to repeat. Where a policy is already committed it sets up only this machine, and
prints the lines that a maintainer must list. The entry that it adds to .pre-commit-config.yaml is:

  - repo: URL
    rev: REV
    hooks: [{id: agents-gate}, {id: pii-gate}, {id: review-gate}, {id: push-gate}]

Example:
  gates init --ci github
"""

import argparse

from gates.repo.git import Repo
from gates.setup.install import Wishes, init
from gates.setup.source import given_source


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--repo",
        metavar="URL",
        help="the git URL of gates (default: where it was installed from)",
    )
    parser.add_argument("--rev", help="the tag or commit to pin, with --repo")
    claude = parser.add_mutually_exclusive_group()
    claude.add_argument(
        "--no-claude", action="store_true", help="leave Claude Code's settings alone"
    )
    claude.add_argument(
        "--shared",
        action="store_true",
        help="register the bridge for the team, in settings.json",
    )
    parser.add_argument(
        "--pipeline",
        action="store_true",
        help="add the task pipeline's skill and roles",
    )
    parser.add_argument(
        "--ci",
        choices=["github"],
        help="add a workflow that verifies each pull request",
    )


def run(args: argparse.Namespace) -> int:
    wishes = Wishes(
        given_source(args.repo, args.rev),
        not args.no_claude,
        args.shared,
        args.pipeline,
        bool(args.ci),
    )
    with Repo() as repo:
        return init(repo, wishes)
