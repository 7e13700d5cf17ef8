"""Find changes that no test would notice.

Runs the change's own tests, in a scratch checkout, on versions of the code that should
fail them: the old code, each hunk undone, and small breaks in the new lines. Also runs
the base's version of the changed tests on the new code, and lists signs of weakened
tests. This is evidence for reviewers and blocks nothing. The tests are run by
`[probe] command` in the base's .gates/policy.toml.

Example:
  gates probe --branch main
"""

import argparse
import json
import sys

from gates.probe.run import run_probe
from gates.probe.wording import describe
from gates.repo.git import Repo
from gates.repo.scratch import clear_abandoned
from gates.review import subject
from gates.review.rounds import all_rounds
from gates.system.invocation import gates_command
from gates.system.text import plain_lines

SHOWN_LINES = 30


def _seconds(word: str) -> int:
    if not (word.isdecimal() and 0 < int(word) < 10**9):
        raise argparse.ArgumentTypeError("give a whole number of seconds, 1 or more")
    return int(word)


def arguments(parser: argparse.ArgumentParser) -> None:
    subject.add_arguments(parser)
    parser.add_argument(
        "--again", action="store_true", help="run even if these trees have a result"
    )
    parser.add_argument(
        "--budget",
        type=_seconds,
        metavar="SECONDS",
        help="run again, with this time budget",
    )
    parser.add_argument("--json", action="store_true", help="print the result as JSON")


def _show_failure(output: bytes) -> None:
    lines = output.decode(errors="replace").splitlines()[-SHOWN_LINES:]
    print(
        plain_lines("".join(f"| {line[:300]}\n" for line in lines)),
        end="",
        file=sys.stderr,
    )


def _reviewers_checks(repo: Repo, chosen: subject.Subject) -> list[str]:
    if not (chosen.change.records or any(one.answers for one in all_rounds(repo))):
        return []  # Nobody has reviewed it, so the decision need not be loaded.
    from gates.review.overview import check_findings

    return check_findings(repo, chosen)


def run(args: argparse.Namespace) -> int:
    with Repo() as repo:
        clear_abandoned(repo)
        chosen = subject.resolve(repo, args.amend, args.branch)
        subject.require_changes(chosen)
        policy = chosen.trust.policy
        if args.budget:
            policy = policy._replace(probe_budget=args.budget)
        again = args.again or args.budget is not None
        result = run_probe(repo, chosen.change, policy, again, _show_failure)
        checked = _reviewers_checks(repo, chosen)
    if args.json:
        print(json.dumps(result.to_json(), indent=2))
        return 0
    print(describe(result))
    if checked:
        print("The reviewers' checks:", *checked, sep="\n  ")
    if result.needs_more_time:
        command = f"{gates_command()} probe{chosen.flags}"
        print(f"Give it more time: {command} --budget {policy.probe_budget * 5}")
    return 0
