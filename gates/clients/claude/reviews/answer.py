"""Taking a reviewer's answer from the client."""

import json
import time

from gates.clients.claude.reviews.faults import cut
from gates.clients.claude.reviews.reviewers import Session
from gates.guard.answer import Refusal
from gates.repo.git import GitError, Repo
from gates.review import obstacles
from gates.review.answers import read_answer, record_for_packet, subject_of
from gates.review.dispatches import ANSWERED, VOID, Dispatch, EditingOne
from gates.review.packet import Packet, load_packet
from gates.review.report import BadReport
from gates.system.errors import Refused
from gates.system.text import plain
from gates.trust.record import Record, Reviewer, Usage


def _record(repo: Repo, packet: Packet, sent: Dispatch, text: str) -> Record:
    subject = subject_of(repo, packet)
    report = read_answer(repo, subject, packet, sent.reviewer, text)
    reviewer = Reviewer(sent.reviewer, "agent", sent.model, "hook")
    usage = Usage(milliseconds=max(0, round((time.time() - sent.time) * 1000)))
    return record_for_packet(repo, subject, packet, reviewer, report, usage)


def _take_report(session: Session, call: str, text: str) -> None:
    sent = session.dispatches[call]
    packet = load_packet(session.common_dir, sent.top, sent.packet)
    if packet is None:
        raise Refused("Its packet is gone.")
    with Repo(sent.top) as repo:
        record = _record(repo, packet, sent, text)
        rounds = obstacles.rounds_of(repo, packet)
    verdict = "approved" if record.approved else "requested changes"
    still_open = [finding for finding in record.findings if finding.is_open]
    with EditingOne(session.common_dir, call) as dispatch:
        dispatch.finish(ANSWERED)
        dispatch.approved = record.approved
        dispatch.outcome = cut(f"{sent.reviewer} {verdict}. {record.summary}".strip())
        dispatch.findings = json.dumps(still_open) if still_open else ""
        dispatch.stop = obstacles.out_of_rounds(rounds, packet.version)
        dispatch.told = False


def take(session: Session, call: str, text: str) -> Refusal | None:
    """A refusal gives the reviewer another turn, whether it stops or hands back."""
    try:
        _take_report(session, call, text)
    except BadReport as error:
        with EditingOne(session.common_dir, call) as dispatch:
            if not dispatch.sent_back:
                dispatch.sent_back = True
                return Refusal("bad-report", error.for_reviewer)
            why = cut(str(error)).rstrip(".")
            dispatch.finish(VOID, f"its report was malformed twice. {why}")
    except (Refused, GitError, OSError) as error:
        with EditingOne(session.common_dir, call) as dispatch:
            dispatch.finish(ANSWERED, plain(" ".join(str(error).split())).rstrip("."))
    return None
