"""The push and CI gate: does what a range lands have the reviews that it needs?

It judges git's own merge of TIP into BASE, by BASE's policy. With no range it takes the
push under way, pre-commit's --from-ref and --to-ref, or HEAD against the remote's
default branch or the release branch that it is for.

Example:
  gates verify origin/main..HEAD
"""

import argparse
import json
import os
import sys
from collections.abc import Sequence

from gates.clients.calling import current_reader
from gates.decision.approvals import RuleResult
from gates.decision.landing import Landing, pull_request
from gates.decision.push_gate import destination_of_head, judge_push
from gates.decision.range_gate import judge
from gates.decision.verdict import Verdict
from gates.explain import range_message
from gates.explain.push_message import check_push
from gates.explain.repair import Refusal, merge_command, repair
from gates.explain.steps import step_lines
from gates.hooks.bypass import bypassed
from gates.repo import remotes
from gates.repo.git import Repo
from gates.repo.pushes import Push, push_under_way
from gates.repo.trees import known_commit, read_commit
from gates.system import events
from gates.system.errors import Undecided, UsageError
from gates.system.files import read_text
from gates.system.invocation import path_for_a_ci_log, script
from gates.system.text import some
from gates.trust import github_reviews
from gates.trust.github_reviews import HostReview


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "range", nargs="?", metavar="BASE..TIP", help="what would land, and on what"
    )
    # git gives a pre-push hook the remote's name and its URL.
    parser.add_argument("url", nargs="?", help=argparse.SUPPRESS)
    parser.add_argument(
        "--approvals",
        metavar="FILE",
        help="GitHub's lists of the pull request's reviews and events, as JSON",
    )
    parser.add_argument("--json", action="store_true", help="print the outcome as JSON")


def _fault_json(found: range_message.Objection) -> dict[str, object]:
    return found._asdict() | {"problems": [one._asdict() for one in found.problems]}


def _as_json(verdict: Verdict, due: Sequence[RuleResult], passed: bool) -> str:
    faults = [] if passed else range_message.objections(verdict, due)
    approvers = range_message.approvers(verdict) if verdict.passed else {}
    files = [
        {"path": file.path, "approved_by": approvers.get(file.path, [])}
        for file in verdict.files
    ]
    outcome = {
        "outcome": "passed" if passed else "blocked",
        "commits": len(verdict.submission.commits),
        "files": files,
        "unread_prose": [file.path for file in verdict.unread if file.is_prose],
        "faults": list(map(_fault_json, faults)),
    }
    return json.dumps(outcome, indent=2)


def _verify_push(repo: Repo, push: Push, as_json: bool) -> bool:
    sent = read_commit(repo, push.refs[0].tip) if push.refs else None
    if not push.refs or bypassed(repo, "push-gate", sent.id if sent else "unknown"):
        return True
    if as_json:
        judged = [judge_push(repo, push.remote, ref, events.now()) for ref in push.refs]
        for one in filter(None, judged):
            print(_as_json(one.verdict, one.due, one.passed))
        return all(one.passed for one in judged if one)
    passed, message = check_push(repo, push.remote, push.refs, current_reader())
    if message:
        print(message, file=sys.stdout if passed else sys.stderr)
    return passed


def _given_range(repo: Repo, text: str | None) -> tuple[remotes.Base | None, str]:
    env = repo.env
    if text is None and env.get("PRE_COMMIT_FROM_REF"):
        text = f"{env['PRE_COMMIT_FROM_REF']}..{env.get('PRE_COMMIT_TO_REF') or 'HEAD'}"
    if text is not None:
        return remotes.named_range(repo, text)
    if env.get("CI"):  # There, a branch's name must not choose its base.
        return remotes.known_base(repo), "HEAD"
    return destination_of_head(repo, events.now()), "HEAD"


def _host_reviews(path: str | None, landing: Landing) -> list[HostReview]:
    if path is None:
        return []
    text = read_text(path, github_reviews.SIZE_LIMIT)
    approvers = landing.trust.policy.github_approvers
    return github_reviews.standing_reviews(text, path, approvers)


def _report(repo: Repo, refusal: Refusal, as_json: bool) -> None:
    verdict = refusal.verdict
    found = list(range_message.objections(verdict, refusal.due))
    todo = step_lines(repair(repo, refusal, current_reader())) if found else []
    lines = range_message.blocked_lines("Verification failed", found) if found else []
    message = "\n".join(lines + todo)
    if as_json:
        print(_as_json(verdict, refusal.due, verdict.passed))
    elif found:
        print(message, file=sys.stderr)
    else:
        base = refusal.base.name if refusal.base else None
        print("\n".join(range_message.passed_lines(verdict, base)))
    if os.environ.get("GITHUB_ACTIONS") == "true":
        from gates.ci.report import report_to_github  # A push hook needs none of it.

        report_to_github(verdict, message)


def _verify_range(repo: Repo, args: argparse.Namespace) -> bool:
    if os.environ.get("CI") and not current_reader().agent:
        os.environ["PATH"] = path_for_a_ci_log(script())
    base, name = _given_range(repo, args.range)
    tip = known_commit(repo, name).id
    landing = pull_request(repo, base.commit if base else None, tip)
    if base and landing.conflicts:
        raise Undecided(
            f"The branch conflicts with its base in {some(landing.conflicts)}, so "
            "nobody can tell what would land. Merge the base, and resolve that:\n"
            f"    {merge_command(repo, base, name, tip)}"
        )
    verdict = judge(repo, landing, events.now(), _host_reviews(args.approvals, landing))
    _report(repo, Refusal(landing, verdict, verdict.unmet, base, name), args.json)
    return verdict.passed


def run(args: argparse.Namespace) -> int:
    remote = None if args.url is None else args.range
    with Repo() as repo:
        has_range = args.range is not None and remote is None
        push = None if has_range else push_under_way(repo, remote)
        if push:
            return 0 if _verify_push(repo, push, args.json) else 1
        try:
            return 0 if _verify_range(repo, args) else 1
        except (Undecided, UsageError) as error:
            from gates.ci.report import report_undecided

            report_undecided(error)
            raise
