"""What the push and CI gate says: each failing commit's cause, then the one command that repairs the range."""

from collections.abc import Iterator
from typing import NamedTuple

from gates.core import causes
from gates.core.evidence import STRAY, Problem
from gates.core.invocation import coding_agent, gates_command
from gates.core.matching import Matcher
from gates.core.needs import triggering
from gates.core.range_gate import Gap, Verdict
from gates.core.text import count, plain, quote, some

_FAULTS_SHOWN = 30


class Fault(NamedTuple):
    commits: tuple[str, ...]
    title: str
    problems: list[Problem]


def _fault(matcher: Matcher, gap: Gap) -> Fault:
    rule, ids = gap.standing.rule, tuple(one.commit.id for one in gap.commits)
    what = causes.what_triggers(rule, triggering(rule, [file for one in gap.commits for file in one.files]))
    if len(gap.commits) > 1:
        title = f"{some([commit[:10] for commit in ids])} together change {what}"
        return Fault(ids, title, [Problem("missing", causes.who_is_missing(gap.standing))])
    one = gap.commits[0]
    ignored = [problem for _, problem in one.ignored if problem.cause != STRAY]
    title = f'{ids[0][:10]} "{plain(one.commit.subject[:72])}" changes {what}'
    return Fault(ids, title, [*ignored, *causes.explain(matcher, one.case, gap.standing)])


def faults(matcher: Matcher, verdict: Verdict, door: str) -> Iterator[Fault]:
    yield from (_fault(matcher, gap) for gap in verdict.gaps)
    for one, problem in verdict.strays:
        yield Fault((one.commit.id,), f"{one.commit.id[:10]} adds a file under .reviews/", [problem])
    for review in verdict.requests if door == "ci" else ():
        title = f"{plain(review.record.reviewer.name)} has not approved since requesting changes"
        yield Fault((), title, [causes.rejection(review.record)])


def repair(verdict: Verdict, door: str, base: str | None, switch_to: str | None) -> list[str]:
    """`base` is as the user would type it. `switch_to` is the git command that puts the failing tip at HEAD."""
    trust, gates = verdict.judged[0].trust, gates_command()
    flags = f" --branch {quote(base)}" if base else " --branch"
    first = f"{switch_to} && " if switch_to else ""
    if not trust.adopted:
        return ["gates is not set up in this repository yet. Start with:", f"    {first}{gates} init"]
    asked = [review.record.reviewer.name for review in verdict.requests if door == "ci"]
    agents_will_do = verdict.gaps and not asked and not any(gap.standing.missing_people for gap in verdict.gaps)
    author_will_do = not causes.needs_colleague(trust.signers, [gap.standing for gap in verdict.gaps])
    who = some(asked) if asked else "a listed person" if author_will_do else "a listed colleague"
    lines = [
        f"One branch review repairs the whole range. On the branch, {who} runs:",
        f"    {first}{gates} review-record{flags}",
    ]
    if agents_will_do and coding_agent():
        names = ", ".join(dict.fromkeys(name for gap in verdict.gaps for name in gap.standing.missing_agents))
        lines += [f"Or run this, then spawn {names} in one message:", f"    {first}{gates} prepare{flags}"]
    elif agents_will_do:
        lines += ["Or the agents review it:", f"    {first}{gates} review{flags}"]
    if door != "ci" and not author_will_do and not coding_agent():
        aside = " && git switch -c for-review && git push -u origin HEAD" if door == "merge" else ""
        lines += ["So that they can fetch it, let this clone push unreviewed work to any branch but the default one:"]
        lines += [f"    git config gates.enforce merge{aside}"]
    return lines


def blocked(found: list[Fault], door: str, repair_lines: list[str]) -> str:
    lines = [f"{'Verification failed' if door == 'ci' else 'Push blocked'}: {count(len(found), 'problem')}.", ""]
    for fault in found[:_FAULTS_SHOWN]:
        lines += [f"  {fault.title}", *causes.problem_lines(fault.problems, "    ")]
    if len(found) > _FAULTS_SHOWN:
        lines.append(f"  and {len(found) - _FAULTS_SHOWN} more; --json lists them all")
    return "\n".join([*lines, "", *repair_lines])


def notices(verdict: Verdict) -> list[str]:
    """For a push that goes through, what CI will still ask for."""
    return causes.notices([("it is merged", gap.standing) for gap in verdict.waiting], verdict.requests)
