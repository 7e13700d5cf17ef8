"""Prose costs no model call: an approval is issued again if only prose has changed."""

from collections.abc import Iterable, Iterator

from gates.repo.git import Repo
from gates.repo.trees import FileChange
from gates.review.answers import record_answer
from gates.review.brief import Brief
from gates.review.earlier import Earlier, report_of
from gates.review.missing import Panel
from gates.review.recording import Context
from gates.review.rounds import Rounds, load_rounds, lock_rounds, version_of
from gates.review.subject import Subject
from gates.review.verdicts import only_prose_differs
from gates.system.errors import Refused
from gates.trust.record import Record, Reviewer, Usage


def _differences(
    then: Iterable[FileChange], now: Iterable[FileChange]
) -> list[FileChange]:
    """The edits that only one of the two changes makes."""
    return sorted(set(then) ^ set(now))


def _approval_to_carry(
    repo: Repo, subject: Subject, earlier: Earlier, name: str, brief: Brief
) -> Record | None:
    """Only the agent's last word, and only with a signature that verifies."""
    reviewer = Reviewer(name, "agent")
    own = [record for record in earlier.records if record.reviewer.is_same(reviewer)]
    last_round = earlier.last_round(reviewer)
    if not own or (last_round and not last_round.report.approved):
        return None
    last = own[-1]
    if not last.approved or (last.brief, last.task) != (brief.digest, brief.task):
        return None
    if last.conflicts or subject.change.conflicts:
        return None
    if subject.reads_whole and not last.branch:
        return None
    differences = _differences(last.files, subject.change.files)
    if differences and only_prose_differs(repo, subject, differences):
        return last
    return None


def _carry(
    repo: Repo, subject: Subject, rounds: Rounds, approval: Record, run: str
) -> None:
    as_it_was = Context(*(getattr(approval, field) for field in Context._fields))
    context = as_it_was._replace(
        carried_from=approval.carried_from or approval.tree, usage=Usage()
    )
    # The record lists only what was read. Prose can come under a rule later.
    subject = subject._replace(change=subject.change._replace(files=approval.files))
    with lock_rounds(repo):
        saved = load_rounds(repo, rounds.id) or rounds
        rounds = rounds._replace(answers=saved.answers)
        report = report_of(approval)
        record_answer(
            repo, subject, rounds, approval.reviewer, report, context, run=run
        )


def carry_approvals(
    repo: Repo,
    subject: Subject,
    rounds: Rounds,
    panel: Panel,
    brief: Brief,
    run: str,
) -> Iterator[str]:
    """Yields the name of each agent whose approval it has signed for this version."""
    if rounds.rejections_of(version_of(repo, subject.change)):
        return
    if not panel.verdicts.results:
        return  # It is a task that asks for this review, and prose may be all of it.
    earlier = Earlier(repo, subject, rounds, panel.verdicts)
    for name in panel.missing:
        approval = _approval_to_carry(repo, subject, earlier, name, brief)
        if approval is None:
            continue
        try:
            _carry(repo, subject, rounds, approval, run)
        except (Refused, OSError):
            return  # A sandbox hides the key. The agents are then asked as usual.
        yield name
