"""Why a change is refused, in words that the commit gate and the range gate share."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from gates.change.kinds import CODE, TEST
from gates.decision.approvals import Approval, Role, RuleResult
from gates.decision.authors import is_the_only_person
from gates.decision.evidence import Cause, Ignored, Review
from gates.decision.rules import SETUP, Trigger
from gates.decision.submission import HOST
from gates.decision.verdict import Verdict
from gates.explain.faults import Fault, merge_findings
from gates.repo import next_commit
from gates.repo.git import Repo
from gates.system.text import count, plain, some
from gates.trust.lookup import Trust
from gates.trust.policy import TESTS_AND_CODE, Rule
from gates.trust.record import REPRODUCED, Finding, Record
from gates.trust.signers import SIGNERS_PATH, Person, has_address

UNKNOWN_KEY = "unknown key"

_FINDINGS_SHOWN = 10
_PLACES_SHOWN = 50
# Each cause's label, and what it says.
_IGNORED = {
    Cause.STRAY: (
        "not a record",
        "{path} does not belong under .reviews/: {complaint}",
    ),
    Cause.NEWER_FORMAT: ("newer format", "{path} is too new to read, so upgrade gates"),
    Cause.BAD_SIGNATURE: (
        "bad signature",
        "the record of {reviewer} was edited after it was signed",
    ),
    Cause.UNLISTED_KEY: (
        UNKNOWN_KEY,
        f"{{reviewer}} signed with a key that the base's {SIGNERS_PATH} does not list",
    ),
    Cause.REFUSED_LINE: (
        UNKNOWN_KEY,
        f"{{reviewer}} signed with a key whose line in {SIGNERS_PATH} OpenSSH would "
        "refuse; `gates doctor` says why",
    ),
    Cause.SOMEONE_ELSES_KEY: (
        UNKNOWN_KEY,
        "the key that signed as {reviewer} is listed for someone else",
    ),
    Cause.WRONG_KIND_OF_KEY: (
        "wrong key",
        "{reviewer} signed with the wrong kind of key: an agent key cannot sign as a "
        "person, and a person key cannot sign for an agent",
    ),
    Cause.EXPIRED_KEY: (
        "expired key",
        "{reviewer} signed with a key that is outside its valid-after and valid-before",
    ),
    Cause.LANDED_BEFORE: (
        "used",
        "this approval by {reviewer} has landed once, so the change needs a new one",
    ),
    Cause.COMMIT_IS_GONE: (
        "stale",
        "{reviewer} approved a commit that can no longer be fetched",
    ),
}


class Problem(NamedTuple):
    cause: str
    detail: str
    items: tuple[str, ...] = ()


def problem_lines(problems: Iterable[Problem], indent: str = "  ") -> list[str]:
    lines = []
    for cause, detail, items in dict.fromkeys(problems):
        lines.append(f"{indent}{cause}: {plain(detail)}")
        lines += [f"{indent}  - {plain(item)}" for item in items]
    return lines


def shortened(lines: Sequence[str], most: int) -> tuple[str, ...]:
    if len(lines) <= most:
        return tuple(lines)
    return (*lines[:most], f"and {len(lines) - most} more")


def finding_line(finding: Finding) -> str:
    proof = " (reproduced)" if finding.proof == REPRODUCED else ""
    return plain(f"{finding.severity} {finding.place}{proof}: {finding.message}")


def _fault_line(fault: Fault, name_reviewers: bool) -> str:
    seen_by = f" [{', '.join(fault.reviewers)}]" if name_reviewers else ""
    return finding_line(fault.finding) + seen_by


def _request_line(record: Record) -> str:
    said = f": {record.summary}" if record.summary.strip() else "."
    return f"{record.reviewer.name} requested changes{said}"


def rejections(requests: Sequence[Review]) -> list[Problem]:
    """Each reviewer's latest request, and then each fault once."""
    records = list({review.who: review.record for review in requests}.values())
    problems = [Problem("rejected", _request_line(one)) for one in records]
    faults = merge_findings(
        (record.reviewer.name, finding)
        for record in records
        for finding in record.findings
        if finding.is_open
    )
    if faults:
        lines = [_fault_line(fault, len(records) > 1) for fault in faults]
        problems[-1] = problems[-1]._replace(items=shortened(lines, _FINDINGS_SHOWN))
    return problems


def why_ignored(file: Ignored) -> Problem:
    label, wording = _IGNORED[file.cause]
    return Problem(label, wording.format(**file._asdict()))


def trigger_line(trigger: Trigger) -> str:
    def paths(kind: str | None = None) -> str:
        files = [file for file in trigger.files if kind in (None, *file.kinds)]
        return some([file.path for file in files], 3)

    if trigger.rule.when == TESTS_AND_CODE:
        return f"It changes tests ({paths(TEST)}) and code ({paths(CODE)})."
    if trigger.rule.when == SETUP:
        return f"It changes the review set-up ({paths()})."
    if trigger.weakenings:
        return f"It weakens tests ({paths()})."
    return f"It changes {paths()}."


def _weakened_places(trigger: Trigger) -> Problem:
    lines = [f"{one.path}:{one.line}: {one.description}" for one in trigger.weakenings]
    return Problem(
        "weakened", count(len(lines), "place"), shortened(lines, _PLACES_SHOWN)
    )


def agents_in_the_way(verdict: Verdict, due: Sequence[RuleResult]) -> set[str]:
    """Those that a refusal names. Nobody, where only a person will do."""
    needs_people = any(result.missing_people for result in due)
    if needs_people or any(request.person for request in verdict.requests):
        return set()
    missing = {name for result in due for name in result.missing_agents}
    return missing | {request.record.reviewer.name for request in verdict.requests}


def who_is_missing(result: RuleResult) -> str:
    if not result.missing_people:
        return f"{', '.join(result.missing_agents)}, or one person in their place"
    if result.rule.people:
        return count(result.missing_people, "listed person", "listed people")
    return "a listed person (the author will do, with a key that is already listed)"


def needs_colleague(trust: Trust, unmet: Iterable[RuleResult]) -> bool:
    """Whether the author's own approval would not do."""
    if not trust.signers.people or is_the_only_person(trust):
        return False
    return any(result.rule.people or result.rule.agents for result in unmet)


def is_outsider(repo: Repo, trust: Trust) -> bool:
    """Whether neither this clone's address nor this machine's keys are listed."""
    from gates.trust.keys import my_keys

    address = next_commit.author(repo, amend=False)
    if not trust.adopted or any(has_address(p, address) for p in trust.signers.people):
        return False
    listed = {signer.key for signer in trust.signers.lines}
    mine = [key for kind in ("agent", "person") for key in my_keys(repo, kind)]
    return not any(key.public in listed for key in mine)


def when_authors_count(rule: Rule) -> str:
    text = "an author's approval counts only when nobody else is listed"
    if rule.people:
        return text
    return (
        f"{text}, or when it overrules an agent's rejection with a reason (--summary)"
    )


def _changed_since(verdict: Verdict, result: RuleResult, latest: Review) -> list[str]:
    if result.unapproved:
        # Another reviewer may have approved less than this one.
        own = [review for review, _ in result.approvals if review.who == latest.who]
        chain = verdict.submission.chain(own, verdict.submission.scope(result.rule))
        unseen = set(chain.unapproved or result.unapproved)
        return [path for path in result.unapproved if path in unseen]
    now = {file.path: file.new for file in verdict.change.files}
    signed = {file.path: file.new for file in latest.record.files}
    dropped = [path for path in signed if path not in now]
    if dropped or latest.record.base_commit != verdict.change.base_commit:
        return dropped
    return [path for path in now if signed.get(path) != now[path]]


def _why_not_enough(
    verdict: Verdict, result: RuleResult, latest: Review, role: Role
) -> Problem:
    """The detail follows the reviewer's name."""
    if role is Role.AUTHOR and latest.record.reviewer.via == HOST:
        why = "wrote a commit of this change, so someone else must approve it"
        return Problem("author", why)
    if role is Role.AUTHOR:
        why = f"wrote this change, and {when_authors_count(result.rule)}"
        return Problem("author", why)
    if role is Role.OUTDATED:
        why = "approved it before the base's last change to .gates/"
        return Problem("outdated", f"{why}, so it needs a fresh review")
    has_merge = any(len(commit.parents) > 1 for commit in verdict.submission.commits)
    if latest.record.conflicts != verdict.change.conflicts and not has_merge:
        why = "A merge with conflicts is reviewed whole, and its review fits no other"
        return Problem("stale", f"approved another merge. {why}")
    if latest.record.conflicts and has_merge and not verdict.change.conflicts:
        rest = some(_changed_since(verdict, result, latest))
        return Problem("stale", f"approved a merge's resolution, but not all of {rest}")
    if changed := _changed_since(verdict, result, latest):
        why = f"approved an earlier version. Changed since: {some(changed)}"
        return Problem("stale", why)
    return Problem("stale", "approved these edits on another base")


def _approvals_that_fall_short(result: RuleResult) -> dict[Person | str, Approval]:
    """The latest of each reviewer whose approval could have helped to meet the rule."""
    counted = {review.who for review, _ in result.counted}
    needed_agents = () if result.missing_people else result.missing_agents
    latest: dict[Person | str, Approval] = {}
    for approval in result.approvals:
        who = approval.review.who
        is_uncounted_person = approval.review.person and who not in counted
        if who in needed_agents or approval.role is Role.AUTHOR or is_uncounted_person:
            latest[who] = approval
    return latest


def why_unmet(verdict: Verdict, result: RuleResult) -> Iterator[Problem]:
    """What is wrong with each approval that might have met it, and who is silent."""
    if result.trigger.weakenings:
        yield _weakened_places(result.trigger)
    latest = _approvals_that_fall_short(result)
    names: dict[Problem, list[str]] = {}
    for review, role in latest.values():
        problem = _why_not_enough(verdict, result, review, role)
        names.setdefault(problem, []).append(review.record.reviewer.name)
    for problem, reviewers in names.items():
        yield problem._replace(detail=f"{some(sorted(reviewers))} {problem.detail}")
    answered = {*latest, *(review.who for review in verdict.requests)}
    silent = [name for name in result.missing_agents if name not in answered]
    a_person_answered = any(review.person for review, _ in latest.values())
    if (silent or result.missing_people) and not a_person_answered:
        missing = result._replace(missing_agents=tuple(silent))
        yield Problem("missing", who_is_missing(missing))


def notice(result: RuleResult, when: str) -> str:
    """For a rule that does not block here, but will when the change is `when`."""
    return (
        f"gates: before it is {when}, this needs a review by {who_is_missing(result)}."
    )
