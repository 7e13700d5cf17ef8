"""An agent's answer becomes a record and a round, whichever way it came."""

import os

from gates.change.change import Change
from gates.repo import index
from gates.repo.git import Repo
from gates.repo.trees import ABSENT
from gates.review import obstacles
from gates.review.earlier import Earlier
from gates.review.finding_ids import new_ids
from gates.review.packet import Packet, ready_packet
from gates.review.proof import with_known_proofs
from gates.review.recording import Context, record_review, with_clean_words
from gates.review.report import Report, read_report
from gates.review.rounds import Answer, Rounds, lock_rounds, save_rounds, version_of
from gates.review.same_change import rounds_for
from gates.review.subject import Subject
from gates.review.verdicts import verdicts_on
from gates.system.errors import Refused
from gates.trust import keys
from gates.trust.lookup import trust_between
from gates.trust.record import UNCHECKED, Finding, Record, Reviewer, Usage


def subject_of(repo: Repo, packet: Packet) -> Subject:
    change, base, amend, branch = packet.pinned
    trust = trust_between(repo, base, change.after)
    return Subject(change, trust, base, change, amend, branch)


def _read(
    repo: Repo, subject: Subject, name: str, text: str, earlier: tuple[Finding, ...]
) -> Report:
    ids = new_ids(name, subject.trust, earlier)
    return read_report(repo, subject.change, text, earlier, ids)


def read_answer(
    repo: Repo, subject: Subject, packet: Packet, name: str, text: str
) -> Report:
    """Raises BadReport. `subject` is the packet's."""
    return _read(repo, subject, name, text, packet.reviewers[name].earlier)


def _as_of(repo: Repo, tree: str, report: Report) -> Report:
    """An open finding's proof is of this version, not of the one that it came from."""
    findings = [
        finding._replace(proof=UNCHECKED) if finding.is_open else finding
        for finding in report.findings
    ]
    return report._replace(findings=with_known_proofs(repo, tree, findings))


def _tree_read(repo: Repo, change: Change, context: Context) -> str:
    """A carried approval lists fewer edits than its tree holds."""
    if context.carried_from is None:
        return change.after
    entries = {
        file.path: None if file.new.mode == ABSENT else file.new
        for file in change.files
    }
    return index.tree_with(repo, change.before, entries)


def record_answer(
    repo: Repo,
    subject: Subject,
    rounds: Rounds,
    reviewer: Reviewer,
    report: Report,
    context: Context,
    key: keys.Key | None = None,
    run: str = "",
) -> Record:
    """Call it under `lock_rounds`."""
    version = version_of(repo, subject.change)
    report = _as_of(repo, version.tree, report)
    answer = Answer(
        reviewer=reviewer.name,
        version=version,
        before=subject.change.before,
        after=_tree_read(repo, subject.change, context),
        brief=context.brief,
        report=with_clean_words(repo, report),
    )
    if not report.approved:
        # It must stick even if it cannot be signed, or this process is killed.
        save_rounds(repo, rounds.with_answer(answer))
    record = record_review(repo, subject, reviewer, report, context, key, run)
    answer = answer._replace(record_path=record.path)
    if not record.approved:
        with open(os.path.join(repo.top, record.path), encoding="ascii") as file:
            answer = answer._replace(record_text=file.read())
    save_rounds(repo, rounds.with_answer(answer))
    return record


def record_for_packet(
    repo: Repo,
    subject: Subject,
    packet: Packet,
    reviewer: Reviewer,
    report: Report,
    usage: Usage,
) -> Record:
    """For the packet's trees, whatever has happened to the index since."""
    given = packet.reviewers[reviewer.name]
    context = Context(
        packet.brief, packet.probe, packet.task, answers=packet.answers, usage=usage
    )
    run = packet.run if reviewer.via == "spawned" else ""
    with lock_rounds(repo):
        rounds = obstacles.rounds_of(repo, packet)
        unseen = rounds.answers_by(reviewer.name)[given.answers_before :]
        if not all(answer.report.approved for answer in unseen):
            raise Refused(
                f"{reviewer.name} requested changes while this review ran, "
                "and that stands."
            )
        return record_answer(repo, subject, rounds, reviewer, report, context, run=run)


def record_declared(
    repo: Repo, subject: Subject, name: str, text: str, context: Context, key: keys.Key
) -> Record:
    """A report that a script hands in.

    It needs no packet, but answers to the brief of one for the same tree.
    """
    version, packet = version_of(repo, subject.change), ready_packet(repo)
    verdicts = verdicts_on(repo, subject)
    with lock_rounds(repo):
        rounds = rounds_for(repo, subject)
        obstacles.require_askable(rounds, version, name)
        context = context._replace(task=rounds.task)
        if packet and packet.version.tree == version.tree:
            context = context._replace(brief=packet.brief, task=packet.task)
        last = Earlier(repo, subject, rounds, verdicts).last_answer(name)
        report = _read(repo, subject, name, text, last.report.findings if last else ())
        reviewer = Reviewer(name, "agent", via="declared")
        return record_answer(repo, subject, rounds, reviewer, report, context, key)
