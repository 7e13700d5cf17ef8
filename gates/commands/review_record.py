"""Sign a review of the staged change, and stage the record. With --branch, commit it.

With no verdict it shows the diff on the terminal, asks, and signs the tree that it showed.

Example:
  gates review-record --request-changes --summary "Rounds down" --finding "important:src/tax.py:12:Use round()"
"""

import argparse
import sys

from gates.change.change import signed_trees
from gates.clients.calling import current_reader
from gates.probe import cached_probe, describe
from gates.repo import next_commit
from gates.repo.git import Repo
from gates.review import cases, effect, recording
from gates.review import subject as subjects
from gates.review.answers import record_declared
from gates.review.report import Report, next_round
from gates.review.subject import Subject
from gates.screen.interview import FINDING_FORM, interview, typed_finding
from gates.system.errors import Refused, UsageError
from gates.system.files import read_text
from gates.system.invocation import gates_command
from gates.tasks.brief import task_under_review
from gates.trust import keys
from gates.trust.policy import is_agent_name
from gates.trust.record import Finding, Reviewer
from gates.trust.signers import has_address


def arguments(parser: argparse.ArgumentParser) -> None:
    verdict = parser.add_mutually_exclusive_group()
    verdict.add_argument(
        "--approve", action="store_true", help="approve, without being asked"
    )
    verdict.add_argument(
        "--request-changes",
        action="store_true",
        help="ask for changes; needs --summary",
    )
    verdict.add_argument(
        "--report",
        metavar="FILE",
        help="an agent's JSON report, or -; needs --reviewer",
    )
    parser.add_argument(
        "--reviewer", metavar="NAME", help="the agent whose report it is"
    )
    parser.add_argument("--summary", metavar="TEXT", default="", help="your reason")
    parser.add_argument(
        "--finding",
        metavar=FINDING_FORM,
        action="append",
        default=[],
        help="may be repeated",
    )
    parser.add_argument(
        "--tree", metavar="ID", help="sign only if the change still has this tree"
    )
    parser.add_argument("--key", metavar="PATH", help="the SSH key to sign with")
    subjects.add_arguments(parser)


def _check_usage(args: argparse.Namespace) -> None:
    if (variable := current_reader().shown_by) and not args.key:
        raise Refused(
            f"Not signing: {variable} is set, so this is a coding agent's shell, and it may not sign a review.\n"
            f"An agent runs `{gates_command()} prepare` and spawns the reviewers. A person signs in their own terminal."
        )
    if bool(args.report) != bool(args.reviewer) or (
        args.report and (args.summary or args.finding)
    ):
        raise UsageError(
            "--reviewer NAME and --report FILE go together, and the report holds the summary and findings."
        )
    if args.reviewer and not is_agent_name(args.reviewer):
        raise UsageError(
            "--reviewer takes an agent's name from the policy. A person signs with --approve."
        )
    if args.request_changes and not args.summary.strip():
        raise UsageError('Say what should change: add --summary "TEXT".')
    can_ask = (
        sys.stdin.isatty()
        and sys.stdout.isatty()
        and not (args.summary or args.finding)
    )
    if not (args.approve or args.request_changes or args.report or can_ask):
        raise UsageError(
            "Give a verdict, --approve or --request-changes, or run it alone in a terminal to be asked."
        )


def _check_tree(repo: Repo, subject: Subject, tree: str, wanted: str | None) -> None:
    """`git write-tree` names the same change, with the records that are already staged."""
    if wanted is None:
        return
    if len(wanted) < 7:
        raise UsageError("--tree takes at least 7 digits of a tree id.")
    other = repo.read(f"{wanted}^{{tree}}")
    same = (
        other and signed_trees(repo, subject.change._replace(after=other.id))[1] == tree
    )
    if not (tree.startswith(wanted.lower()) or same):
        raise Refused(
            f"The change has moved on: its tree is now {tree}. Nothing was signed. Review it again."
        )


def _person(repo: Repo, subject: Subject, key: keys.Key, own_key: bool) -> Reviewer:
    """The key says who signs, which need not be whoever owns the clone."""
    signers = subject.trust.signers
    listed = [
        signer
        for signer in signers.lines
        if signer.key == key.public and signer.signs_as("person")
    ]
    if not listed:
        return Reviewer(keys.my_address(repo), "person")
    address = next_commit.author(repo, amend=False)
    if has_address(signers.person_of(listed[0]), address):
        return Reviewer(address, "person")
    # Or else committing under an unlisted address would make the author their own colleague.
    unlisted = own_key and not any(
        has_address(person, address) for person in signers.people
    )
    return Reviewer(
        listed[0].addresses[0], "person", alias=address.lower() if unlisted else None
    )


def _typed_report(
    repo: Repo, subject: Subject, args: argparse.Namespace, round_number: int
) -> Report:
    findings = [
        typed_finding(repo, subject.change, text, round_number, n)
        for n, text in enumerate(args.finding, 1)
    ]
    if args.approve and any(finding.blocks for finding in findings):
        raise UsageError(
            "An approval can carry only minor findings. Use --request-changes."
        )
    return Report(
        "no-brief",
        "pass" if args.approve else "fail",
        args.summary.strip(),
        tuple(findings),
    )


def _earlier_findings(
    repo: Repo, subject: Subject, reviewer: Reviewer
) -> tuple[Finding, ...]:
    """What the person raised in their last request for changes, which this review closes."""
    own = [
        r
        for r in recording.records_in(repo, subject.change).values()
        if r and r.reviewer[:2] == reviewer[:2]
    ]
    last = max(own, key=lambda record: record.time, default=None)
    return last.findings if last and not last.approved else ()


def run(args: argparse.Namespace) -> int:
    _check_usage(args)
    with Repo() as repo:
        subject = subjects.resolve(repo, args.amend, args.branch)
        subjects.require_changes(subject)
        tree = signed_trees(repo, subject.change)[1]
        _check_tree(repo, subject, tree, args.tree)
        kind = "agent" if args.report else "person"
        key = (
            keys.key_at(args.key)
            if args.key
            else keys.my_key(repo, kind, subject.trust.signers)
        )
        probe = cached_probe(repo, subject.change, subject.trust.policy)
        if args.report:
            record = record_declared(
                repo, subject, args.reviewer, read_text(args.report), key, probe
            )
        else:
            reviewer = _person(repo, subject, key, own_key=not args.key)
            earlier = _earlier_findings(repo, subject, reviewer)
            if args.approve or args.request_changes:
                report = _typed_report(repo, subject, args, next_round(earlier))
            else:
                report = interview(
                    repo,
                    subject,
                    tree,
                    describe(probe) if probe else "",
                    next_round(earlier),
                )
            closed = [
                finding._replace(status="resolved") if report.approved else finding
                for finding in earlier
            ]
            report = report._replace(findings=(*closed, *report.findings))
            task = task_under_review(repo, subject)
            record = recording.record_review(
                repo, subject, reviewer, report, key=key, probe=probe, task=task
            )
            if record.approved:
                cases.close(repo, subject)
        print("\n".join(effect.describe(repo, subject, record, current_reader())))
    return 0
