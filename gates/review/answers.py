"""An agent's answer becomes a record and a round, whichever way it came."""

from gates.change.change import signed_trees
from gates.repo.git import Repo
from gates.review import cases, recording, rounds, state
from gates.review.report import read_report
from gates.review.state import Json
from gates.review.subject import Subject, from_pin
from gates.system.errors import Refused
from gates.trust import keys
from gates.trust.record import Record, Reviewer


def _record(
    repo: Repo,
    subject: Subject,
    case: Json,
    reviewer: Reviewer,
    text: str,
    packet: Json,
    key: keys.Key | None = None,
) -> Record:
    """Call it under the cases' lock."""
    trees, given = (
        list(signed_trees(repo, subject.change)),
        rounds.answers_by(case, reviewer.name),
    )
    known = packet["reviewers"][reviewer.name][
        "answers"
    ]  # how many of those it was reminded of
    report = read_report(
        repo,
        subject.change,
        text,
        rounds.findings_of(given[known - 1] if known else None),
    )
    if not all(answer["approved"] for answer in given[known:]):
        raise Refused(
            f"{reviewer.name} requested changes while this review ran, and that stands."
        )
    answer = {
        "reviewer": reviewer.name,
        "trees": trees,
        "before": subject.change.before,
        "after": subject.change.after,
        "brief": packet.get("brief"),
        **recording.cleaned(
            repo, report
        )._asdict(),  # It is shown again, and goes into the next prompt.
        "approved": report.approved,
    }
    if not report.approved:  # First, so that it sticks even if it cannot be signed, or this process is killed.
        cases.save(repo, case | {"answers": [*case["answers"], answer]})
    extras = {name: packet.get(name) for name in ("brief", "probe", "task")}
    record = recording.record_review(repo, subject, reviewer, report, key=key, **extras)
    answer["path"] = record.path
    if not record.approved:  # To put it back, if it is unstaged.
        with open(f"{repo.top}/{record.path}") as file:
            answer["record"] = file.read()
    cases.save(repo, case | {"answers": [*case["answers"], answer]})
    return record


def record_for_packet(
    repo: Repo, packet: Json, reviewer: Reviewer, text: str
) -> Record:
    """For the packet's trees, whatever has happened to the index since."""
    subject = from_pin(repo, packet["subject"])
    with cases.lock(repo):
        return _record(
            repo, subject, rounds.case_of(repo, packet), reviewer, text, packet
        )


def record_declared(
    repo: Repo,
    subject: Subject,
    name: str,
    text: str,
    key: keys.Key,
    probe: Json | None,
) -> Record:
    """A report that a script hands in. It needs no packet, but answers to the brief of one for the same trees."""
    trees, packet = (
        signed_trees(repo, subject.change),
        state.ready_packet(repo.common_dir, repo.top),
    )
    if (packet.get("base_tree"), packet.get("tree")) != trees:
        packet = {}
    with cases.lock(repo):
        case = cases.current(repo, subject)
        rounds.require_askable(case, trees, name)
        seat = {name: {"answers": len(rounds.answers_by(case, name))}}
        given = (
            {"task": case.get("task")} | packet | {"probe": probe, "reviewers": seat}
        )
        return _record(
            repo,
            subject,
            case,
            Reviewer(name, "agent", via="declared"),
            text,
            given,
            key,
        )
