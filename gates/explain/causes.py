"""Why a rule is not met, in words: the part of a refusal that the commit gate and the range gate share."""

from collections.abc import Iterable, Iterator, Sequence

from gates.decision.evidence import Problem, Review
from gates.decision.matching import Matcher
from gates.decision.rules import PROTECTED, Touched
from gates.decision.standing import Case, Standing, last_words, matching, role
from gates.explain.reader import Reader
from gates.system.invocation import gates_command
from gates.system.text import count, plain, some
from gates.trust.policy import TESTS_AND_CODE, Rule
from gates.trust.record import Finding, Record
from gates.trust.signers import Signers

_FINDINGS_SHOWN = 10

# What to do, and the commands that do it.
Step = tuple[str, Sequence[str]]


def what_triggers(rule: Rule, files: Sequence[Touched]) -> str:
    def paths(*kinds: str) -> str:
        return some(
            list(dict.fromkeys(file.path for file in files if file.kind in kinds)), 3
        )

    if rule.when == TESTS_AND_CODE:
        return f"tests ({paths('test')}) and code ({paths('code')})"
    return (
        f"the review set-up ({paths(PROTECTED)})"
        if rule.when == PROTECTED
        else paths("test", "code", "other")
    )


def who_is_missing(standing: Standing) -> str:
    if standing.missing_people:
        if not standing.rule.people:
            return "a listed person (the author will do, with a key that is already listed)"
        return count(standing.missing_people, "listed person", "listed people")
    return f"{', '.join(standing.missing_agents)}, or one person in their place"


def needs_colleague(signers: Signers, unmet: Iterable[Standing]) -> bool:
    """Whether the author's own approval would not do."""
    return len(signers.people) > 1 and any(
        found.rule.people or found.rule.agents for found in unmet
    )


def finding_line(finding: Finding) -> str:
    place = f"{finding.path}:{finding.line}" if finding.line else finding.path
    return plain(f"{finding.severity} {place}: {finding.message}")


def rejection(record: Record) -> Problem:
    findings = [
        finding_line(finding) for finding in record.findings if finding.status == "open"
    ]
    if len(findings) > _FINDINGS_SHOWN:
        findings[_FINDINGS_SHOWN:] = [f"and {len(findings) - _FINDINGS_SHOWN} more"]
    return Problem(
        "rejected",
        "\n".join(
            [
                plain(f"{record.reviewer.name} requested changes: {record.summary}"),
                *findings,
            ]
        ),
    )


def changed_since(matcher: Matcher, case: Case, reviews: Sequence[Review]) -> list[str]:
    """The paths at which the change is not what these reviews saw."""
    made = {file.path for file in case.change.files}
    dropped = [file.path for file in reviews[-1].record.files if file.path not in made]
    return (
        matcher.uncovered(case.change, [review.record.files for review in reviews])
        + dropped
    )


def when_authors_count(rule: Rule) -> str:
    overruling = (
        ""
        if rule.people
        else ", or when it overrules an agent's rejection with a reason (--summary)"
    )
    return f"an author's approval counts only when nobody else is listed{overruling}"


def _of_reviewer(
    matcher: Matcher, rule: Rule, case: Case, reviews: Sequence[Review]
) -> tuple[str, str] | None:
    """The cause, and what follows the reviewer's name, when their approval does not count."""
    counts_as = role(reviews[-1], rule, case)
    if counts_as == "author":
        return "author", f"wrote this change, and {when_authors_count(rule)}"
    if counts_as == "outdated":
        return (
            "outdated",
            "approved it before the base's last change to .gates/, so it needs a fresh review",
        )
    if reviews[-1] in case.spanning or matching(matcher, case, reviews):
        return None
    if changed := changed_since(matcher, case, reviews):
        return "stale", f"approved an earlier version. Changed since: {some(changed)}"
    if case.change.conflicts or reviews[-1].record.conflicts:
        return (
            "stale",
            "approved another merge. A merge with conflicts is reviewed whole, and its review fits no other",
        )
    return "stale", "approved these edits on another base"


def explain(matcher: Matcher, case: Case, standing: Standing) -> Iterator[Problem]:
    """What is wrong with each review that might have met the rule, and who has not answered at all."""
    by_reviewer: dict[object, list[Review]] = {}
    for review in last_words(case.reviews + case.spanning):
        if review.person or (
            review.who in standing.missing_agents and not standing.missing_people
        ):
            by_reviewer.setdefault(review.who, []).append(review)
    names: dict[tuple[str, str], list[str]] = {}
    for reviews in by_reviewer.values():
        latest = reviews[-1]
        if latest.record.approved:
            if cause := _of_reviewer(
                matcher, standing.rule, case, [r for r in reviews if r.record.approved]
            ):
                names.setdefault(cause, []).append(latest.record.reviewer.name)
        elif latest in case.spanning or matching(
            matcher, case._replace(tree=None), [latest]
        ):
            yield rejection(latest.record)
        else:
            changed = some(changed_since(matcher, case, [latest]))
            cause = (
                "stale",
                f"requested changes to an earlier version, and must see this one. Changed since: {changed}",
            )
            names.setdefault(cause, []).append(latest.record.reviewer.name)
    for (label, what), reviewers in names.items():
        yield Problem(label, f"{some(reviewers)} {what}")
    silent = standing._replace(
        missing_agents=tuple(a for a in standing.missing_agents if a not in by_reviewer)
    )
    if not silent.met and not (
        names and any(reviews[0].person for reviews in by_reviewer.values())
    ):
        yield Problem("missing", who_is_missing(silent))


def problem_lines(problems: Sequence[Problem], indent: str = "  ") -> list[str]:
    lines = []
    for cause, detail in dict.fromkeys(problems):
        first, *rest = detail.split("\n") if cause == "rejected" else [plain(detail)]
        lines += [
            f"{indent}{cause}: {first}",
            *(f"{indent}  - {line}" for line in rest),
        ]
    return lines


def step_lines(steps: Iterable[Step]) -> list[str]:
    return [
        line
        for text, commands in steps
        for line in (text, *(f"    {command}" for command in commands))
    ]


def for_unknown_key(signers: Signers, reader: Reader) -> Iterator[Step]:
    gates = gates_command()
    yield (
        "A key counts once a listed person has added it, and this branch has that commit. Send them:",
        [f"{gates} trust show"],
    )
    if len(signers.people) < 2 and not reader.agent:
        replace = f'{gates} trust show | {gates} trust add - && GATES_BYPASS="lost key" git commit -m "New key" :/.gates'
        yield (
            "If the only listed key was yours, and is lost, add the new one past the gates:",
            [replace],
        )


def notices(
    waiting: Iterable[tuple[str, Standing]], requests: Sequence[Review]
) -> list[str]:
    """One line for each thing that does not block at this door, but will at a later one."""
    lines = [
        f"gates: before {when}, this needs a review by {who_is_missing(found)}."
        for when, found in waiting
    ]
    lines += [
        f"gates: {plain(r.record.reviewer.name)} requested changes, so CI fails until they approve."
        for r in requests
    ]
    return list(dict.fromkeys(lines))
