"""Sign a review of the staged change, and stage the record. With --branch, commit it.

With no verdict it shows the change on the terminal, asks, and signs the tree that it
showed.

Example:
  gates review-record --request-changes --summary No --finding minor:tax.py:12:Typo
"""

import argparse
import contextlib
import sys

from gates.change.change import signed_trees
from gates.clients.calling import current_reader
from gates.explain import steps
from gates.probe.cache import cached_probe
from gates.repo.git import Repo
from gates.review import effect
from gates.review import subject as subjects
from gates.review.answers import record_declared
from gates.review.brief import Brief
from gates.review.earlier import Earlier
from gates.review.finding_ids import new_ids
from gates.review.person import dismissed, person_with, sign_as_person
from gates.review.recording import Context
from gates.review.report import Report
from gates.review.rounds import Request
from gates.review.same_change import rounds_for
from gates.review.state import set_aside_unreadable
from gates.review.subject import Subject
from gates.review.verdicts import Verdicts, outstanding, to_overrule, verdicts_on
from gates.screen.typed_finding import FINDING_FORM, typed_finding
from gates.system.errors import Refused, UsageError
from gates.system.files import read_text
from gates.trust import keys
from gates.trust.policy import is_agent_name
from gates.trust.record import Finding, Record, Reviewer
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
        "--dismiss",
        metavar="ADDRESS",
        action="append",
        default=[],
        help="with --approve and --summary: end this colleague's request for changes",
    )
    parser.add_argument(
        "--plain", action="store_true", help="a pager and questions, not the screen"
    )
    parser.add_argument(
        "--tree", metavar="ID", help="sign only if the change still has this tree"
    )
    parser.add_argument("--key", metavar="PATH", help="the SSH key to sign with")
    subjects.add_arguments(parser)


def _require_a_person(args: argparse.Namespace) -> None:
    reader = current_reader()
    if reader.shown_by and not args.key:
        ask = steps.to_ask_agents(steps.Commands(), reader)
        lines = [
            f"Not signing: {reader.shown_by} is set, so this is a coding agent's "
            "shell, and it may not sign a review.",
            *steps.step_lines(ask),
        ]
        raise Refused("\n".join(lines))


def _has_verdict(args: argparse.Namespace) -> bool:
    return bool(args.approve or args.request_changes or args.report)


def _check_usage(args: argparse.Namespace) -> None:
    has_words = args.summary or args.finding
    if bool(args.report) != bool(args.reviewer) or (args.report and has_words):
        raise UsageError(
            "--reviewer NAME and --report FILE go together, "
            "and the report holds the summary and findings."
        )
    if args.reviewer and not is_agent_name(args.reviewer):
        raise UsageError(
            "--reviewer takes an agent's name from the policy. "
            "A person signs with --approve."
        )
    if args.request_changes and not args.summary.strip():
        raise UsageError('Say what should change: add --summary "TEXT".')
    if args.dismiss and not (args.approve and args.summary.strip()):
        raise UsageError('--dismiss needs --approve, and --summary "YOUR REASON".')
    can_ask = sys.stdin.isatty() and sys.stdout.isatty() and not has_words
    if not (_has_verdict(args) or can_ask):
        raise UsageError(
            "Give a verdict, --approve or --request-changes, "
            "or run it alone in a terminal to be asked."
        )


def _check_tree(repo: Repo, subject: Subject, wanted: str) -> None:
    if len(wanted) < 7:
        raise UsageError("--tree takes at least 7 digits of a tree id.")
    _, tree = signed_trees(repo, subject.change)
    # `git write-tree` names the same change, with the records that are already staged.
    if with_records := repo.read(f"{wanted}^{{tree}}"):
        _, wanted = signed_trees(repo, subject.change._replace(after=with_records.id))
    if not tree.startswith(wanted.lower()):
        raise Refused(
            f"The change has moved on: its tree is now {tree}. "
            "Nothing was signed. Review it again."
        )


def _key(repo: Repo, subject: Subject, args: argparse.Namespace) -> keys.Key:
    if args.key:
        return keys.key_at(args.key)
    kind = "agent" if args.report else "person"
    return keys.my_key(repo, kind, subject.trust.signers)


def _context(repo: Repo, subject: Subject, verdicts: Verdicts) -> Context:
    probe = cached_probe(repo, subject.change, subject.trust.policy)
    as_json = probe.to_json() if probe else None
    return Context(probe=as_json, answers=verdicts.request_ids)


def _kept_brief(repo: Repo, subject: Subject, request: Request) -> Brief:
    """With its task, so that a person can finish one whose agents never answered."""
    if request.task:
        from gates.tasks.brief import task_brief

        # The plan may have moved on, which must not keep a person from signing.
        with contextlib.suppress(UsageError):
            task = task_brief(repo, subject, request.task)
            return Brief(task.text, from_plan=True, task=task.record)
    return Brief(request.brief)


def _typed_report(
    repo: Repo,
    subject: Subject,
    args: argparse.Namespace,
    reviewer: Reviewer,
    earlier: tuple[Finding, ...],
) -> Report:
    ids = new_ids(reviewer.name, subject.trust, earlier)
    new = [
        typed_finding(repo, subject.change, text, ids.nth(number))
        for number, text in enumerate(args.finding, 1)
    ]
    if not args.approve:
        return Report("no-brief", "fail", args.summary.strip(), (*earlier, *new))
    if any(finding.blocks for finding in new):
        raise UsageError(
            "An approval can carry only minor findings. Use --request-changes."
        )
    closed = [finding._replace(status="resolved") for finding in earlier]
    return Report("no-brief", "pass", args.summary.strip(), (*closed, *new))


def _what_to_sign(
    repo: Repo,
    resolved: Subject,
    verdicts: Verdicts,
    args: argparse.Namespace,
    reviewer: Reviewer,
) -> Subject:
    if rounds_for(repo, resolved).request.task:
        return resolved
    if not _has_verdict(args):
        return outstanding(repo, resolved, verdicts, for_agents=False)
    if args.approve and args.summary.strip():
        for person in resolved.trust.signers.people:
            if has_address(person, reviewer.name):
                return to_overrule(repo, resolved, verdicts, person)
    return resolved


def _by_person(repo: Repo, resolved: Subject, args: argparse.Namespace) -> Record:
    key = _key(repo, resolved, args)
    reviewer = person_with(repo, resolved.trust.signers, key, own_key=not args.key)
    verdicts = verdicts_on(repo, resolved)
    subject = _what_to_sign(repo, resolved, verdicts, args, reviewer)
    rounds = rounds_for(repo, subject)
    earlier = Earlier(repo, subject, rounds, verdicts)
    brief = _kept_brief(repo, subject, rounds.request)
    context = _context(repo, subject, verdicts)._replace(
        task=brief.task, dismisses=dismissed(verdicts, args.dismiss)
    )
    if _has_verdict(args):
        own_findings = earlier.findings_of(reviewer)
        report = _typed_report(repo, subject, args, reviewer, own_findings)
        return sign_as_person(repo, subject, reviewer, report, context, key)
    # A review that is given in flags is spared the screen's imports.
    from gates.screen import drafts
    from gates.screen.assigning import assign
    from gates.screen.opening import ask_person

    assignment = assign(
        repo, subject, reviewer, key.public, earlier, context, brief.text
    )
    report = ask_person(repo, assignment, args.plain)
    record = sign_as_person(repo, subject, reviewer, report, context, key)
    drafts.discard(repo, assignment)
    return record


def _by_agent(repo: Repo, subject: Subject, args: argparse.Namespace) -> Record:
    key, text = _key(repo, subject, args), read_text(args.report)
    context = _context(repo, subject, verdicts_on(repo, subject))
    return record_declared(repo, subject, args.reviewer, text, context, key)


def run(args: argparse.Namespace) -> int:
    _require_a_person(args)
    _check_usage(args)
    with Repo() as repo:
        set_aside_unreadable(repo.common_dir)
        subject = subjects.resolve(repo, args.amend, args.branch)
        subjects.require_changes(subject)
        if args.tree is not None:
            _check_tree(repo, subject, args.tree)
        sign = _by_agent if args.report else _by_person
        record = sign(repo, subject, args)
        print("\n".join(effect.describe(repo, subject, record, current_reader())))
    return 0
