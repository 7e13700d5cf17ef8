"""Why an agent may not be asked: a rejection sticks, and at last a person decides."""

from collections.abc import Sequence

from gates.repo.git import Repo
from gates.review import dispatches
from gates.review.dispatches import Dispatch
from gates.review.packet import Packet
from gates.review.rounds import Rounds, Version, load_rounds
from gates.system.errors import Refused
from gates.system.text import count, plain

_MOST_UNANSWERED = 2
_OVERRULE = "overrule the agents, with a reason"


def _how_to_sign(rounds: Rounds, lead: str) -> str:
    command = f'{rounds.command("review-record")} --approve --summary "REASON"'
    return f"{lead}, in their own terminal:\n    {command}"


def _how_to_park(rounds: Rounds) -> str:
    if rounds.latest.whole_branch:
        return "To park it, leave this branch as it is, and do other work on another."
    if not rounds.latest.can_stash:
        return (
            "Until then, leave it staged as it is: "
            "git cannot stash a merge, a cherry-pick or a first commit."
        )
    return (
        "To park the change and go on with other work "
        "(`git stash pop --index` brings it back):\n"
        '    git stash push --message "Parked until a person decides"'
    )


def _ask_a_person(rounds: Rounds, why: str, can_overrule: bool) -> str:
    if can_overrule:
        who = f"They can {_OVERRULE}"
    else:
        who = (
            "No agent has rejected this very version, so its author can sign only if "
            "nobody else is listed.\nA listed person reads it and signs"
        )
    stop = f"{why}, so a person must decide. Stop, and ask them."
    return "\n".join([stop, _how_to_sign(rounds, who), _how_to_park(rounds)])


def fix_it(rounds: Rounds, rejecting: Sequence[str], then: str) -> str:
    keep = "commit" if rounds.latest.whole_branch else "stage"
    return (
        f"{plain(', '.join(rejecting))} rejected this very change, "
        "and cannot be asked about it again.\n"
        f"Fix the findings, {keep} the fix, then run:\n    {rounds.command(then)}\n"
        + _how_to_sign(rounds, f"Or a person can {_OVERRULE}")
    )


def out_of_rounds(rounds: Rounds, version: Version) -> str | None:
    rejected = rounds.rejected_versions()
    if len(rejected) < rounds.latest.max_rounds:
        return None
    why = f"The agents have rejected this change {count(len(rejected), 'time')}"
    return _ask_a_person(rounds, why, can_overrule=version in rejected)


def asked_since_answering(repo: Repo, rounds: Rounds, reviewer: str) -> list[Dispatch]:
    wanted = (rounds.id, reviewer, len(rounds.answers_by(reviewer)))
    return [
        dispatch
        for dispatch in dispatches.load(repo.common_dir).values()
        if (dispatch.rounds, dispatch.reviewer, dispatch.answers_before) == wanted
    ]


def never_answered(repo: Repo, rounds: Rounds, reviewer: str) -> str | None:
    asked = asked_since_answering(repo, rounds, reviewer)
    silent = [dispatch for dispatch in asked if dispatch.gave_no_report()]
    if len(silent) < _MOST_UNANSWERED:
        return None
    why = f"{plain(reviewer)} was asked {count(len(silent), 'time')} and gave no report"
    return (
        f"{_ask_a_person(rounds, why, can_overrule=False)}\n"
        "Or they can try the agents again, in their own terminal:\n"
        f"    {rounds.command('review')}"
    )


def refusal(rounds: Rounds, stop: str) -> Refused:
    report = rounds.command("report")
    return Refused(f"{stop}\nTo see what the reviewers said:\n    {report}")


def require_askable(rounds: Rounds, version: Version, reviewer: str) -> None:
    """The others may still finish the round in which the last rejection came."""
    stop = out_of_rounds(rounds, version)
    if any(answer.reviewer == reviewer for answer in rounds.rejections_of(version)):
        raise refusal(rounds, stop or fix_it(rounds, [reviewer], "prepare"))
    if stop and version not in rounds.rejected_versions():
        raise refusal(rounds, stop)


def rounds_of(repo: Repo, packet: Packet) -> Rounds:
    rounds = load_rounds(repo, packet.rounds)
    if rounds is None:
        prepare = packet.commands.line("prepare")
        raise Refused(f"The packet is too old. First run: {prepare}")
    return rounds


def require_open(rounds: Rounds, packet: Packet, reviewer: str) -> None:
    """Raises unless the reviewer may be sent this packet."""
    require_askable(rounds, packet.version, reviewer)
    done = Refused(
        f"{reviewer} has nothing more to review in this packet. "
        f"For the next step: {rounds.command('report')}"
    )
    if reviewer not in packet.reviewers:
        raise done
    known = packet.reviewers[reviewer].answers_before
    newer = rounds.answers_by(reviewer)[known:]
    if newer and newer[-1].version == packet.version:
        raise done
    if newer:
        raise Refused(
            f"{reviewer} has answered since the packet was made. "
            f"First run: {rounds.command('prepare')}"
        )
