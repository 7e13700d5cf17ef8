"""Set this clone up: keys, policy, hooks, reviewers and the bridge for coding agents.

It asks nothing, stages what belongs in git, and is safe to repeat. Where a policy is
already committed it sets up this machine, and prints the lines that a maintainer must
list. The hooks go to the project's manager: lefthook, Husky, prek or, by default,
pre-commit. There the entry is:

  - repo: URL
    rev: REV
    hooks: [{id: commit-gates}, {id: push-gate}]

Example:
  gates init --team --client codex
"""

import argparse

from gates.clients import registry, wiring
from gates.repo.git import Repo
from gates.repo.hooks import ignore_hooks_path_of_this_shell
from gates.setup.install import InitOptions, init
from gates.setup.source import given_source
from gates.system.errors import UsageError


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--team",
        action="store_true",
        help="let commits and branch pushes pass, and CI on GitHub decide",
    )
    parser.add_argument(
        "--ci",
        choices=["github"],
        help="add a workflow that verifies each pull request",
    )
    parser.add_argument(
        "--client",
        action="append",
        choices=registry.NAMES,
        default=[],
        metavar="NAME",
        help=f"set up {', '.join(registry.NAMES)}; repeatable "
        "(default: claude, and those that are found)",
    )
    parser.add_argument(
        "--no-claude",
        action="append_const",
        const="claude",
        default=[],
        dest="declined",
        help="leave Claude Code's settings alone",
    )
    parser.add_argument(
        "--shared",
        action="store_true",
        help="register the bridge for the team too, in files that are committed",
    )
    parser.add_argument(
        "--pipeline",
        action="store_true",
        help="add the task pipeline's skill and roles",
    )
    parser.add_argument(
        "--repo",
        metavar="URL",
        help="the git URL of gates (default: where it was installed from)",
    )
    parser.add_argument("--rev", help="the tag or commit to pin, with --repo")


def run(args: argparse.Namespace) -> int:
    for name in args.declined:
        if name in args.client:
            raise UsageError(f"Give either --client {name} or --no-{name}, not both.")
    pin = given_source(args.repo, args.rev)
    ignore_hooks_path_of_this_shell()
    with Repo() as repo:
        clients = wiring.chosen(repo, args.client, args.declined)
        if args.shared and not clients:
            raise UsageError("--shared needs a coding agent. Name one with --client.")
        wants_ci = args.team or args.ci is not None
        options = InitOptions(
            pin, clients, args.shared, args.pipeline, wants_ci, args.team
        )
        return init(repo, options)
