"""What the push and CI gate says: each failing commit's cause, then the one command that repairs the range."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gates.decision.evidence import STRAY, Problem
from gates.decision.matching import Matcher
from gates.decision.range_gate import Gap, Verdict
from gates.decision.rules import triggering
from gates.explain import causes
from gates.explain.reader import Reader
from gates.repo import history
from gates.repo.git import Repo
from gates.repo.remotes import Push
from gates.repo.trees import known_commit
from gates.system.invocation import gates_command
from gates.system.text import count, plain, quote, some

_FAULTS_SHOWN = 30


class Fault(NamedTuple):
    commits: tuple[str, ...]
    title: str
    problems: list[Problem]


def _fault(matcher: Matcher, gap: Gap) -> Fault:
    rule, ids = gap.standing.rule, tuple(one.commit.id for one in gap.commits)
    what = causes.what_triggers(
        rule, triggering(rule, [file for one in gap.commits for file in one.files])
    )
    if len(gap.commits) > 1:
        title = f"{some([commit[:10] for commit in ids])} together change {what}"
        return Fault(
            ids, title, [Problem("missing", causes.who_is_missing(gap.standing))]
        )
    one = gap.commits[0]
    ignored = [problem for _, problem in one.ignored if problem.cause != STRAY]
    title = f'{ids[0][:10]} "{plain(one.commit.subject[:72])}" changes {what}'
    return Fault(
        ids, title, [*ignored, *causes.explain(matcher, one.case, gap.standing)]
    )


def faults(matcher: Matcher, verdict: Verdict, door: str) -> Iterator[Fault]:
    yield from (_fault(matcher, gap) for gap in verdict.gaps)
    for one, problem in verdict.strays:
        yield Fault(
            (one.commit.id,),
            f"{one.commit.id[:10]} adds a file under .reviews/",
            [problem],
        )
    for review in verdict.requests if door == "ci" else ():
        title = f"{plain(review.record.reviewer.name)} has not approved since requesting changes"
        yield Fault((), title, [causes.rejection(review.record)])


def _switch_to(repo: Repo, sent: Push) -> list[str]:
    if known_commit(repo, "HEAD").id == sent.tip:
        return []
    name = sent.source.removeprefix("refs/heads/")
    for prefix, options in (("heads", ""), ("remotes", "--detach ")):
        if (found := repo.read(f"refs/{prefix}/{name}")) and found.id == sent.tip:
            return [f"git switch {options}{quote(name)}"]
    return [f"git switch -c review-{sent.tip[:7]} {sent.tip[:12]}"]


def _must_merge(repo: Repo, verdict: Verdict, base: str, tip: str) -> bool:
    """No review of the branch as it is can span a merge that the code host makes, or two places where it forks."""
    at_tip = [
        one.commit.parents
        for gap in verdict.gaps
        for one in gap.commits
        if one.commit.id == tip
    ]
    return (
        any(len(parents) > 1 and parents[0] == base for parents in at_tip)
        or len(history.merge_bases(repo, base, tip)) > 1
    )


def _who(verdict: Verdict, asked: Sequence[str], colleague: bool) -> str:
    people = max((gap.standing.missing_people for gap in verdict.gaps), default=0)
    if people > 1:
        return f"{people} listed people who did not write it each run"
    if asked:
        return f"{some(asked)} runs"
    return (
        "a listed colleague who did not write it runs"
        if colleague
        else "a listed person runs"
    )


def repair(
    repo: Repo, verdict: Verdict, door: str, sent: Push, reader: Reader
) -> list[str]:
    trust, gates, first, flags = (
        verdict.judged[0].trust,
        gates_command(),
        _switch_to(repo, sent),
        " --branch",
    )
    steps: list[causes.Step] = []
    if sent.base:
        relative = sent.base.name.startswith(
            ("HEAD", "@", "FETCH_HEAD")
        )  # It would mean another commit by then.
        base = quote(sent.base.commit[:12] if relative else sent.base.name)
        flags += f" {base}"
        if _must_merge(repo, verdict, sent.base.commit, sent.tip):
            steps.append(
                (
                    "First, the author merges the base in:",
                    [" && ".join([*first, f"git merge --no-edit {base}"])],
                )
            )
            first = []

    def command(name: str) -> list[str]:
        return [" && ".join([*first, f"{gates} {name}"])]

    if not trust.adopted:
        return causes.step_lines(
            [
                (
                    "gates is not set up in this repository yet. Start with:",
                    command("init"),
                )
            ]
        )
    asked = [review.record.reviewer.name for review in verdict.requests if door == "ci"]
    standings = [gap.standing for gap in verdict.gaps]
    colleague = causes.needs_colleague(trust.signers, standings)
    lead = f"A branch review repairs the whole range. On the branch, {_who(verdict, asked, colleague)}:"
    steps.append((lead, command(f"review-record{flags}")))
    if standings and not asked and not any(found.missing_people for found in standings):
        names = ", ".join(
            dict.fromkeys(name for found in standings for name in found.missing_agents)
        )
        by_an_agent = (
            f"Or run this, then spawn {names} in one message:",
            command(f"prepare{flags}"),
        )
        steps.append(
            by_an_agent
            if reader.agent
            else ("Or the agents review it:", command(f"review{flags}"))
        )
    if door != "ci" and colleague and not reader.agent:
        aside = (
            " && git switch -c for-review && git push -u origin HEAD"
            if door == "merge"
            else ""
        )
        why = "So that they can fetch it, let this clone push unreviewed work to any branch but the default one:"
        steps.append((why, [f"git config gates.enforce merge{aside}"]))
    return causes.step_lines(steps)


def blocked(found: list[Fault], door: str, repair_lines: list[str]) -> str:
    lines = [
        f"{'Verification failed' if door == 'ci' else 'Push blocked'}: {count(len(found), 'problem')}.",
        "",
    ]
    for fault in found[:_FAULTS_SHOWN]:
        lines += [f"  {fault.title}", *causes.problem_lines(fault.problems, "    ")]
    if len(found) > _FAULTS_SHOWN:
        lines.append(f"  and {len(found) - _FAULTS_SHOWN} more; --json lists them all")
    return "\n".join([*lines, "", *repair_lines])


def notices(verdict: Verdict) -> list[str]:
    """For a push that goes through, what CI will still ask for."""
    return causes.notices(
        [("it is merged", gap.standing) for gap in verdict.waiting], verdict.requests
    )
