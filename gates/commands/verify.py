"""The push and CI gate: does every commit in a range have the reviews that it needs?

With no range it takes the push under way, pre-commit's --from-ref and --to-ref,
or what HEAD has that the remote's default branch lacks.

Example:
  gates verify origin/main..HEAD
"""

import argparse
import json
import os
import sys

from gates.clients.calling import current_reader
from gates.decision.matching import Matcher
from gates.decision.range_gate import Verdict, verify_range
from gates.hooks.bypass import bypassed
from gates.repo.git import Repo
from gates.repo.history import remote_branches
from gates.repo.remotes import Push, known_base, named_range, pushes
from gates.repo.trees import known_commit
from gates.system.text import count


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "range",
        nargs="?",
        metavar="BASE..TIP",
        help="the commits to judge, by BASE's policy",
    )
    parser.add_argument(
        "--json", action="store_true", help="print the outcome and each fault as JSON"
    )


def _passed_line(verdict: Verdict) -> str:
    return f"gates: {count(len(verdict.judged), 'commit')} checked, and none lacks a review."


def _verify(repo: Repo, sent: Push, door: str, as_json: bool) -> bool:
    base = sent.base.commit if sent.base else None
    published = (
        []
        if door == "ci"
        else [sent.tip, base or sent.tip, *remote_branches(sent.target)]
    )
    matcher = Matcher(repo, base, published)
    verdict = verify_range(repo, base, sent.tip, door, matcher, sent.target)
    on_github = door == "ci" and os.environ.get("GITHUB_ACTIONS") == "true"
    if verdict.passed and door == "ci" and not (as_json or on_github):
        print(_passed_line(verdict))
        return True

    from gates.explain import github, range_message

    faults = list(range_message.faults(matcher, verdict, door))
    repair = (
        range_message.repair(repo, verdict, door, sent, current_reader())
        if faults
        else []
    )
    if as_json:
        listed = [
            {**fault._asdict(), "problems": [p._asdict() for p in fault.problems]}
            for fault in faults
        ]
        outcome = "passed" if verdict.passed else "blocked"
        print(
            json.dumps(
                {"outcome": outcome, "commits": len(verdict.judged), "faults": listed},
                indent=2,
            )
        )
    elif faults:
        print(range_message.blocked(faults, door, repair), file=sys.stderr)
    else:
        sys.stdout.writelines(
            f"{line}\n"
            for line in (
                [_passed_line(verdict)]
                if door == "ci"
                else range_message.notices(verdict)
            )
        )
    if on_github:
        sys.stderr.writelines(f"{line}\n" for line in github.annotations(faults))
        github.write_summary(
            "gates: reviews are missing" if faults else _passed_line(verdict),
            faults,
            repair,
        )
    return verdict.passed


def run(args: argparse.Namespace) -> int:
    with Repo() as repo:
        if not args.range and "PRE_COMMIT_REMOTE_NAME" in repo.env:
            pushed = repo.read(
                f"{repo.env.get('PRE_COMMIT_TO_REF') or repo.env.get('PRE_COMMIT_LOCAL_BRANCH')}^{{}}"
            )
            if bypassed(repo, "push-gate", pushed.id if pushed else "unknown"):
                return 0
            doors = [
                (push, "merge" if push.to_default else "push") for push in pushes(repo)
            ]
            outcomes = [_verify(repo, push, door, args.json) for push, door in doors]
            return 0 if all(outcomes) else 1
        given = args.range
        if not given and repo.env.get("PRE_COMMIT_FROM_REF"):
            given = f"{repo.env['PRE_COMMIT_FROM_REF']}..{repo.env.get('PRE_COMMIT_TO_REF', '')}"
        base, name = named_range(repo, given) if given else (known_base(repo), "HEAD")
        return (
            0
            if _verify(
                repo, Push(name, known_commit(repo, name).id, base), "ci", args.json
            )
            else 1
        )
