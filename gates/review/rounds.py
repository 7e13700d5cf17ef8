"""The rules of rounds: a rejection sticks, and after too many a person decides."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from gates.core.errors import Refused
from gates.core.text import count, plain
from gates.repo.git import Repo
from gates.review import cases, dispatches
from gates.review.state import Json

if TYPE_CHECKING:
    from gates.core.record import Finding

Trees = Sequence[str]  # base and result, as a record names them


def answers_by(case: Json, reviewer: str) -> list[Json]:
    return [answer for answer in case["answers"] if answer["reviewer"] == reviewer]


def findings_of(answer: Json | None) -> list["Finding"]:
    from gates.core.record import Finding

    return [Finding(*fields) for fields in answer["findings"]] if answer else []


def rejections_of(repo: Repo, trees: Trees) -> list[Json]:
    """Of these very trees, on any branch of this work tree."""
    answers = (answer for case in cases.load(repo).values() for answer in case["answers"])
    return [answer for answer in answers if not answer["approved"] and answer["trees"] == list(trees)]


def rejected_rounds(case: Json) -> set[tuple[str, ...]]:
    """The versions that were rejected since the last one that the whole panel approved."""
    panel = {answer["reviewer"] for answer in case["answers"]}
    rejected: set[tuple[str, ...]] = set()
    approvers: dict[tuple[str, ...], set[str]] = {}
    for answer in case["answers"]:
        trees = tuple(answer["trees"])
        if not answer["approved"]:
            rejected.add(trees)
        elif trees not in rejected:
            approvers.setdefault(trees, set()).add(answer["reviewer"])
            if approvers[trees] == panel:
                rejected.clear()
    return rejected


def ask_a_person(why: str, gates: str, flags: str, can_overrule: bool = True) -> str:
    if "--branch" in flags:
        park = "To park it, leave this branch as it is, and do other work on another."
    else:
        park = (
            "To park the change and go on with other work (`git stash pop --index` brings it back):\n"
            '    git stash push --message "Parked until a person decides"'
        )
    who = (
        "They can overrule the agents, with a reason, in their own terminal:"
        if can_overrule
        else "No agent has rejected this very version, so its author can sign only if nobody else is listed.\n"
        "A listed person reads it and signs, in their own terminal:"
    )
    return (
        f"{why}, so a person must decide. Stop, and ask them. The findings are in: {gates} report{flags}\n"
        f'{who}\n    {gates} review-record{flags} --approve --summary "REASON"\n{park}'
    )


def out_of_rounds(case: Json, trees: Trees, most: int, gates: str, flags: str) -> str | None:
    if len(rejected := rejected_rounds(case)) < most:
        return None
    why = f"The agents have rejected this change {count(len(rejected), 'time')}"
    return ask_a_person(why, gates, flags, tuple(trees) in rejected)


def never_answered(repo: Repo, case: Json, reviewer: str, gates: str, flags: str) -> str | None:
    asked = dispatches.since_last_answer(repo.common_dir, case["id"], reviewer, len(answers_by(case, reviewer)))
    silent = [each for each in asked if each.get("started") and each.get("end") in (dispatches.VOID, dispatches.GONE)]
    if len(silent) < dispatches.MOST_UNANSWERED:
        return None
    why = f"{plain(reviewer)} was asked {count(len(silent), 'time')} and gave no report"
    retry = f"Or they can try the agents again, in their own terminal:\n    {gates} review{flags}"
    return f"{ask_a_person(why, gates, flags, False)}\n{retry}"


def fix_it(rejecting: Sequence[str], gates: str, flags: str) -> str:
    keep = "commit" if "--branch" in flags else "stage"
    return (
        f"{plain(', '.join(rejecting))} rejected this very change, and cannot be asked about it again.\n"
        f"Fix the findings (`{gates} report{flags}` lists them), {keep} the fix, then run:\n"
        f"    {gates} prepare{flags}\n"
        "Or a person can overrule the agents, with a reason, in their own terminal:\n"
        f'    {gates} review-record{flags} --approve --summary "REASON"'
    )


def require_askable(repo: Repo, case: Json, trees: Trees, reviewer: str, most: int, gates: str, flags: str) -> None:
    """The others may still finish the round in which one reviewer has used up the last rejection."""
    stop = out_of_rounds(case, trees, most, gates, flags)
    if any(answer["reviewer"] == reviewer for answer in rejections_of(repo, trees)):
        raise Refused(stop or fix_it([reviewer], gates, flags))
    if stop and tuple(trees) not in rejected_rounds(case):
        raise Refused(stop)


def case_of(repo: Repo, packet: Json) -> Json:
    case = cases.load(repo).get(packet["case"])
    if case is None:
        raise Refused(f"The packet is too old. First run: {packet['gates']} prepare{packet['flags']}")
    return case


def require_open(repo: Repo, packet: Json, reviewer: str) -> None:
    """Raises unless the reviewer may be sent this packet."""
    case, trees = case_of(repo, packet), [packet["base_tree"], packet["tree"]]
    gates, flags, seat = packet["gates"], packet["flags"], packet["reviewers"].get(reviewer)
    require_askable(repo, case, trees, reviewer, packet["max_rounds"], gates, flags)
    since = answers_by(case, reviewer)[seat["answers"] :] if seat else []
    if seat is None or (since and since[-1]["trees"] == trees):
        raise Refused(f"{reviewer} has nothing more to review in this packet. For the next step: {gates} report{flags}")
    if since:
        raise Refused(f"{reviewer} has answered since the packet was made. First run: {gates} prepare{flags}")


def require_answering(repo: Repo, packet: Json, reviewer: str) -> None:
    if stop := never_answered(repo, case_of(repo, packet), reviewer, packet["gates"], packet["flags"]):
        raise Refused(stop)
