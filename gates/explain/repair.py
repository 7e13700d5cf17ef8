"""The commands that repair a refused range."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gates.decision.approvals import RuleResult
from gates.decision.landing import Landing, from_merge_base
from gates.decision.outstanding import needs_base_merged
from gates.decision.panel import holds_a_task, missing_after_a_fix
from gates.decision.submission import HOST
from gates.decision.verdict import Verdict
from gates.explain import causes, steps
from gates.explain.reader import Reader
from gates.explain.steps import Commands, Step
from gates.repo.git import Repo
from gates.repo.remotes import Base
from gates.repo.trees import read_commit
from gates.system.text import plain, quote, some
from gates.trust.github_reviews import address_behind
from gates.trust.signers import has_address


class Refusal(NamedTuple):
    landing: Landing
    verdict: Verdict
    due: Sequence[RuleResult]
    base: Base | None
    source: str  # the branch, as it was named


def _switch_to(repo: Repo, source: str, tip: str) -> list[str]:
    head = read_commit(repo, "HEAD")
    if head is None or head.id == tip:  # With no checkout, it is run elsewhere.
        return []
    name = source.removeprefix("refs/heads/")
    for folder, options in (("heads", ""), ("remotes", "--detach ")):
        found = repo.read(f"refs/{folder}/{name}")
        if found and found.id == tip:
            return [f"git switch {options}{quote(name)}"]
    return [f"git switch -c review-{tip[:7]} {tip[:12]}"]


def base_name(base: Base) -> str:
    """A name such as `HEAD~2` would mean another commit by the time it is used."""
    is_relative = base.name.startswith(("HEAD", "@", "FETCH_HEAD"))
    return quote(base.commit[:12] if is_relative else base.name)


def merge_command(repo: Repo, base: Base, source: str, tip: str) -> str:
    merge = f"git merge --no-edit {base_name(base)}"
    return " && ".join([*_switch_to(repo, source, tip), merge])


def _who_signs(refusal: Refusal) -> str:
    people = max((result.missing_people for result in refusal.due), default=0)
    if people > 1:
        return f"{people} listed people who did not write it each read it and sign"
    if causes.needs_colleague(refusal.verdict.trust, refusal.due):
        return "a listed colleague who did not write it reads it and signs"
    return "a listed person reads it and signs"


def _also_asked(repo: Repo, refusal: Refusal) -> list[str]:
    """By the command that the message prints, besides those that it names."""
    verdict, landing, plan = refusal.verdict, refusal.landing, None
    if holds_a_task(verdict):
        plan = from_merge_base(repo, landing.base, landing.tip).change
    named = causes.agents_in_the_way(verdict, refusal.due)
    return [name for name in missing_after_a_fix([verdict], plan) if name not in named]


def _anyone_could_dismiss(verdict: Verdict, requesters: Sequence[str]) -> bool:
    involved = {*requesters, *_authors(verdict)}
    return any(
        not any(has_address(person, address) for address in involved)
        for person in verdict.trust.signers.people
    )


def _after_a_request(
    verdict: Verdict, people: Sequence[str], commands: Commands
) -> Iterator[Step]:
    yield Step(
        f"Fix the findings, commit and push. Then {some(people)} reads the fix:",
        commands.spell("review-record"),
    )
    if not _anyone_could_dismiss(verdict, people):
        return
    dismiss = " ".join(f"--dismiss {quote(address)}" for address in people)
    yield Step(
        "If they are away, a listed person who did not write it can end the request:",
        commands.spell("review-record", f'--approve {dismiss} --summary "REASON"'),
    )


def _authors(verdict: Verdict) -> set[str]:
    """Their addresses, and those that GitHub's no-reply addresses stand for."""
    approvers = verdict.trust.policy.github_approvers
    authors = {commit.author.lower() for commit in verdict.submission.commits}
    return authors | {
        (address_behind(one, approvers) or one).lower() for one in authors
    }


def _is_by_outsiders(repo: Repo, verdict: Verdict) -> bool:
    """Whether the signers file lists neither an author nor the one who reads this."""
    people = verdict.trust.signers.people
    if any(has_address(one, author) for one in people for author in _authors(verdict)):
        return False
    return causes.is_outsider(repo, verdict.trust)


def _host_approvers(verdict: Verdict) -> list[str]:
    """The logins of those who wrote none of it."""
    approvers, authors = verdict.trust.policy.github_approvers, _authors(verdict)
    return [login for login in approvers if approvers[login].lower() not in authors]


def _by_a_maintainer(
    repo: Repo, refusal: Refusal, commands: Commands, reader: Reader
) -> Iterator[Step]:
    agents = causes.agents_in_the_way(refusal.verdict, refusal.due)
    yield Step(
        "No author of this is a listed reviewer, so ask a maintainer for a review."
    )
    if logins := _host_approvers(refusal.verdict):
        yield Step(f"An approval on GitHub counts, from: {some(logins)}.")
    if agents and not reader.agent:
        yield Step(
            "A maintainer can have the agents review it:", commands.spell("review")
        )
        yield from steps.also_asked(_also_asked(repo, refusal))
    if not reader.agent:
        yield from steps.to_ask_a_person(
            _who_signs(refusal), commands, reader, not agents
        )


def _review(
    repo: Repo, refusal: Refusal, commands: Commands, reader: Reader
) -> Iterator[Step]:
    requests = refusal.verdict.requests
    people = [one.record.reviewer.name for one in requests if one.person]
    if people and all(one.record.reviewer.via == HOST for one in requests):
        yield Step(
            f"Fix it and push. Then {some(people)} approves on GitHub, or their review "
            "is dismissed there."
        )
        return
    if people and not reader.agent:
        each_once = list(dict.fromkeys(people))
        yield from _after_a_request(refusal.verdict, each_once, commands)
        return
    if requests:
        yield Step("Fix the findings, and commit the fix.")
    if _is_by_outsiders(repo, refusal.verdict):
        yield from _by_a_maintainer(repo, refusal, commands, reader)
        return
    yield Step("One review of the branch repairs all of it.")
    agents = causes.agents_in_the_way(refusal.verdict, refusal.due)
    if agents:
        yield from steps.to_ask_agents(commands, reader, _also_asked(repo, refusal))
    yield from steps.to_ask_a_person(_who_signs(refusal), commands, reader, not agents)
    if logins := _host_approvers(refusal.verdict):
        yield Step(f"An approval on GitHub counts too, from: {some(logins)}.")
    if agents and requests and not reader.agent:
        yield steps.to_overrule(commands)


def repair(repo: Repo, refusal: Refusal, reader: Reader) -> Iterator[Step]:
    landing, base = refusal.landing, refusal.base
    if not refusal.verdict.trust.adopted:
        yield steps.to_set_up(f"on {plain(base.name)}") if base else steps.to_set_up()
        return
    flags = f" --branch {base_name(base)}" if base else " --branch"
    commands = Commands(flags, _switch_to(repo, refusal.source, landing.tip))
    if base and needs_base_merged(refusal.verdict, landing):
        yield Step(
            "First, the author merges the base in. No review can match until then:",
            [merge_command(repo, base, refusal.source, landing.tip)],
        )
        commands = Commands(flags)
    yield from _review(repo, refusal, commands, reader)
