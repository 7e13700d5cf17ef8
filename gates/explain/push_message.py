"""What the push gate says."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gates.decision.push_gate import PushVerdict, judge_push
from gates.explain import causes, range_message, steps
from gates.explain.reader import Reader
from gates.explain.repair import Refusal, repair
from gates.explain.steps import Step
from gates.repo.git import Repo
from gates.repo.pushes import PushedRef
from gates.system import events
from gates.system.text import plain

_ON_A_BRANCH = "git switch -c for-review && git push -u origin HEAD"


class PushOutcome(NamedTuple):
    passed: bool
    message: str  # the block message, or notices, or nothing


def _notices(push: PushVerdict) -> list[str]:
    """What CI will still ask for."""
    lines = [causes.notice(result, "merged") for result in push.verdict.unmet]
    for request in push.verdict.requests:
        name = plain(request.record.reviewer.name)
        lines.append(
            f"gates: {name} requested changes, so CI fails until they approve."
        )
    return list(dict.fromkeys(lines))


def _next_steps(repo: Repo, push: PushVerdict, reader: Reader) -> Iterator[Step]:
    trust = push.verdict.trust
    let_it_go = steps.LET_CI_DECIDE
    if push.to_default:
        let_it_go += f" && {_ON_A_BRANCH}"
    if push.due and causes.is_outsider(repo, trust):
        yield steps.to_leave_it_to_a_maintainer(reader)._replace(commands=[let_it_go])
        return
    refusal = Refusal(push.landing, push.verdict, push.due, push.base, push.ref.source)
    yield from repair(repo, refusal, reader)
    if causes.needs_colleague(trust, push.due) and not reader.agent:
        yield Step(
            "So that they can fetch it, let this clone push unreviewed work to any "
            "branch but the default one:",
            [let_it_go],
        )


def push_lines(repo: Repo, push: PushVerdict, reader: Reader) -> list[str]:
    if push.passed:
        return _notices(push)
    found = list(range_message.objections(push.verdict, push.due))
    todo = steps.step_lines(_next_steps(repo, push, reader))
    return [*range_message.blocked_lines("Push blocked", found), *todo]


def check_push(
    repo: Repo, remote: str, refs: Sequence[PushedRef], reader: Reader
) -> PushOutcome:
    judged = [judge_push(repo, remote, ref, events.now()) for ref in refs]
    pushes = [push for push in judged if push]
    messages = ["\n".join(push_lines(repo, push, reader)) for push in pushes]
    return PushOutcome(
        all(push.passed for push in pushes),
        "\n\n".join(dict.fromkeys(filter(None, messages))),
    )
