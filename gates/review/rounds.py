"""The rules of rounds: a rejection sticks, and after too many a person decides."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from gates.repo.git import Repo
from gates.review import cases, dispatches
from gates.review.state import Json
from gates.system.errors import Refused
from gates.system.text import count, plain

if TYPE_CHECKING:
    from gates.trust.record import Finding

Version = tuple[str, str]  # the base and result trees, as a record names them


def command(case: Json, name: str) -> str:
    """A gates command for the same change."""
    return f"{case['gates']} {name}{case['flags']}"


def answers_by(case: Json, reviewer: str) -> list[Json]:
    return [answer for answer in case["answers"] if answer["reviewer"] == reviewer]


def findings_of(answer: Json | None) -> list["Finding"]:
    from gates.trust.record import Finding

    return [Finding(*fields) for fields in answer["findings"]] if answer else []


def asked_since_answering(repo: Repo, case: Json, reviewer: str) -> list[Json]:
    wanted = (case["id"], reviewer, len(answers_by(case, reviewer)))
    known = dispatches.load(repo.common_dir).values()
    return [
        each
        for each in known
        if (each["case"], each["reviewer"], each["answers"]) == wanted
    ]


def _signing(case: Json, lead: str) -> str:
    return f'{lead}, in their own terminal:\n    {command(case, "review-record")} --approve --summary "REASON"'


def _parking(case: Json) -> str:
    if case["whole_branch"]:
        return "To park it, leave this branch as it is, and do other work on another."
    if not case["can_stash"]:
        return "Until then, leave it staged as it is: git cannot stash a merge, a cherry-pick or a first commit."
    return (
        "To park the change and go on with other work (`git stash pop --index` brings it back):\n"
        '    git stash push --message "Parked until a person decides"'
    )


def _ask_a_person(case: Json, why: str, can_overrule: bool) -> str:
    who = (
        "They can overrule the agents, with a reason"
        if can_overrule
        else "No agent has rejected this very version, so its author can sign only if nobody else is listed.\n"
        "A listed person reads it and signs"
    )
    return f"{why}, so a person must decide. Stop, and ask them.\n{_signing(case, who)}\n{_parking(case)}"


def out_of_rounds(case: Json, version: Version) -> str | None:
    if len(rejected := cases.rejected_versions(case)) < case["max_rounds"]:
        return None
    why = f"The agents have rejected this change {count(len(rejected), 'time')}"
    return _ask_a_person(case, why, version in rejected)


def never_answered(repo: Repo, case: Json, reviewer: str) -> str | None:
    asked = asked_since_answering(repo, case, reviewer)
    silent = [
        each
        for each in asked
        if each.get("started") and each.get("end") in (dispatches.VOID, dispatches.GONE)
    ]
    if len(silent) < dispatches.MOST_UNANSWERED:
        return None
    why = f"{plain(reviewer)} was asked {count(len(silent), 'time')} and gave no report"
    retry = f"Or they can try the agents again, in their own terminal:\n    {command(case, 'review')}"
    return f"{_ask_a_person(case, why, False)}\n{retry}"


def fix_it(case: Json, rejecting: Sequence[str], then: str = "prepare") -> str:
    return (
        f"{plain(', '.join(rejecting))} rejected this very change, and cannot be asked about it again.\n"
        f"Fix the findings, {'commit' if case['whole_branch'] else 'stage'} the fix, then run:\n"
        f"    {command(case, then)}\n{_signing(case, 'Or a person can overrule the agents, with a reason')}"
    )


def refusal(case: Json, obstacle: str) -> Refused:
    return Refused(
        f"{obstacle}\nTo see what the reviewers said:\n    {command(case, 'report')}"
    )


def require_askable(case: Json, version: Version, reviewer: str) -> None:
    """The others may still finish the round in which one reviewer has used up the last rejection."""
    stop = out_of_rounds(case, version)
    if any(
        answer["reviewer"] == reviewer for answer in cases.rejections_of(case, version)
    ):
        raise refusal(case, stop or fix_it(case, [reviewer]))
    if stop and version not in cases.rejected_versions(case):
        raise refusal(case, stop)


def case_of(repo: Repo, packet: Json) -> Json:
    if not (case := cases.load(repo, packet["case"])):
        raise Refused(f"The packet is too old. First run: {command(packet, 'prepare')}")
    return case


def require_open(case: Json, packet: Json, reviewer: str) -> None:
    """Raises unless the reviewer may be sent this packet."""
    version, seat = (
        (packet["base_tree"], packet["tree"]),
        packet["reviewers"].get(reviewer),
    )
    require_askable(case, version, reviewer)
    since = answers_by(case, reviewer)[seat["answers"] :] if seat else []
    if seat is None or (since and tuple(since[-1]["trees"]) == version):
        raise Refused(
            f"{reviewer} has nothing more to review in this packet. For the next step: {command(case, 'report')}"
        )
    if since:
        raise Refused(
            f"{reviewer} has answered since the packet was made. First run: {command(case, 'prepare')}"
        )
