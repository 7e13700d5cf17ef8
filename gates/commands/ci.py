"""The CI job: runs `gates verify` with the version of gates that the base pins.

On GitHub it fetches the pull request or merge group of the event, and its
approvals. On GitLab it fetches the merge request's target branch. Elsewhere,
give the range.

Example:
  gates ci origin/main..HEAD
"""

import argparse
import os
import tempfile

from gates.ci import github, gitlab
from gates.ci.judge import judge_for
from gates.repo.git import Repo
from gates.repo.trees import known_commit
from gates.system.errors import UsageError


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "range",
        nargs="?",
        metavar="BASE..TIP",
        help="what to judge; by default, what the code host's job is for",
    )


def run(args: argparse.Namespace) -> int:
    with tempfile.TemporaryDirectory(prefix="gates-ci-") as scratch:
        if args.range:
            return _judge_range(args.range, scratch)
        if os.environ.get("GITHUB_ACTIONS"):
            return github.run(scratch)
        if os.environ.get("GITLAB_CI"):
            return gitlab.run(scratch)
    raise UsageError(
        "This is not a job on GitHub or GitLab. Give the range: gates ci BASE..TIP"
    )


def _judge_range(text: str, scratch: str) -> int:
    base, dots, tip = text.partition("..")
    if not (base and dots):
        raise UsageError("Give the range as BASE..TIP, such as origin/main..HEAD.")
    with Repo() as repo:
        judge = judge_for(repo, known_commit(repo, base).id, scratch)
        return judge.verify(base, tip)
