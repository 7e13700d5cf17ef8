"""Telling a reviewer what their record does: whether it counts, and what comes next."""

from gates.change.change import signed_trees
from gates.decision.approvals import Role
from gates.decision.evidence import Cause, Ignored, Review, signer_of
from gates.decision.verdict import Verdict, check_rules
from gates.explain import causes, steps
from gates.explain.reader import Reader
from gates.explain.steps import Step
from gates.repo import next_commit
from gates.repo.git import Repo
from gates.repo.pushes import push_command
from gates.review.missing import panel_for, still_needed
from gates.review.subject import Subject
from gates.review.verdicts import Verdicts, own_verdicts, verdicts_on
from gates.system import events
from gates.system.invocation import gates_command
from gates.system.text import plain
from gates.trust.record import Record
from gates.trust.signers import Person, has_address

_WILL_NOT_COUNT = "This record will not count"


def _nobody_asks_for_it(subject: Subject, record: Record) -> list[str]:
    if not subject.trust.adopted:
        why = "gates is not set up here, so nobody is trusted"
        return [f"{_WILL_NOT_COUNT}: {why}. Run: {gates_command()} init"]
    name, kind = record.reviewer.name, record.reviewer.kind
    if kind == "agent" and name not in subject.trust.policy.panel:
        return [f"{_WILL_NOT_COUNT}: no rule of the policy names {plain(name)}."]
    return []


def _bad_key(subject: Subject, ignored: Ignored, reader: Reader) -> list[str]:
    problem = causes.why_ignored(ignored)
    lines = [f"{_WILL_NOT_COUNT}: {plain(problem.detail)}."]
    if problem.cause == causes.UNKNOWN_KEY:
        lines += steps.step_lines(steps.to_list_a_key(subject.trust.signers, reader))
    return lines


def _what_is_lacking(record: Record, verdict: Verdict) -> list[str]:
    if not record.approved:
        return []
    for result in verdict.unmet:
        for review, role in result.approvals:
            if role is Role.AUTHOR and review.record.path == record.path:
                # A staged change has no author yet: this may be a visitor.
                where = (
                    "for your own commits"
                    if record.branch
                    else "if you commit this change yourself"
                )
                why = causes.when_authors_count(result.rule)
                return [f"{_WILL_NOT_COUNT} {where}: {why}."]
    return [f"Still needed: {who}." for who in still_needed(verdict)]


def _if_signed(
    repo: Repo, subject: Subject, unsigned: Record, signer: Person | None
) -> Verdict:
    found = verdicts_on(repo, subject)
    starts_earlier = unsigned.base_commit != found.all[-1].change.base_commit
    verdict = found.all[0] if starts_earlier else found.all[-1]
    review = Review(unsigned, signer, "unsigned")
    submission = verdict.submission.with_reviews([*verdict.reviews, review])
    if not submission.commits:  # The gate looks it up only once a person has signed.
        submission.author = next_commit.author(repo, subject.amend)
    return check_rules(submission, [result.trigger for result in verdict.results])


def forecast(
    repo: Repo, subject: Subject, unsigned: Record, public_key: bytes, reader: Reader
) -> list[str]:
    """Before signing: why it would not count, or what it leaves needed, if any."""
    if lines := _nobody_asks_for_it(subject, unsigned):
        return lines
    signer = signer_of(unsigned, public_key, subject.trust.signers, events.now())
    if isinstance(signer, Cause):
        return _bad_key(subject, Ignored("", signer, unsigned.reviewer.name), reader)
    return _what_is_lacking(unsigned, _if_signed(repo, subject, unsigned, signer))


def undismissed(
    repo: Repo, subject: Subject, unsigned: Record, public_key: bytes
) -> list[str]:
    """Those of the addresses that it would dismiss whose request would still stand."""
    signer = signer_of(unsigned, public_key, subject.trust.signers, events.now())
    if isinstance(signer, Cause):
        return list(unsigned.dismisses)
    standing = _if_signed(repo, subject, unsigned, signer).requests
    people = [request.person for request in standing if request.person]
    return [
        address
        for address in unsigned.dismisses
        if any(has_address(person, address) for person in people)
    ]


def _next_step(
    repo: Repo, subject: Subject, record: Record, found: Verdicts
) -> list[Step]:
    if found.staged is None:
        push = push_command(repo, "HEAD^")
        return [Step("Send it with:", [push])] if push else []
    waiting = record.task and panel_for(repo, subject, found, record.task).missing
    if waiting:
        return [Step(f"The task still needs the approval of {', '.join(waiting)}.")]
    if found.staged.passed and record.approved:
        return [Step("Next:", [f"git commit{subject.flags}"])]
    return []


def describe(repo: Repo, subject: Subject, record: Record, reader: Reader) -> list[str]:
    what = "approval" if record.approved else "request for changes"
    done = "committed" if record.branch else "staged"
    name = plain(record.reviewer.name)
    lines = [f"Signed and {done} the {what} by {name}: {record.path}"]
    if unasked := _nobody_asks_for_it(subject, record):
        return lines + unasked
    found = own_verdicts(repo, subject)
    own = found.all[-1]
    for ignored in own.ignored:
        if ignored.path == record.path:
            return lines + _bad_key(subject, ignored, reader)
    if found.staged and signed_trees(repo, own.change)[1] != record.tree:
        stale = "The staged change has moved on since, so this record is already stale."
        return [*lines, f"{stale} Review it again."]
    lines += _what_is_lacking(record, own)
    return lines + steps.step_lines(_next_step(repo, subject, record, found))
