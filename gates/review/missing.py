"""Which agents must still answer."""

from collections.abc import Mapping
from functools import partial
from typing import Any, NamedTuple

from gates.change.change import between
from gates.decision.evidence import Review
from gates.decision.panel import holds_a_task, missing_agents, panel_of, yet_to_read
from gates.decision.rules import Trigger
from gates.decision.verdict import Verdict, check_rules
from gates.explain import causes, steps
from gates.explain.commit_message import commit_message
from gates.explain.reader import Reader
from gates.repo.git import Repo
from gates.repo.trees import known_commit
from gates.review.subject import Subject
from gates.review.verdicts import Verdicts, only_prose_differs
from gates.system.text import plain
from gates.trust.policy import Rule

Task = Mapping[str, Any]  # a record's `task`


class Panel(NamedTuple):
    agents: tuple[str, ...]
    missing: tuple[str, ...]  # who must still approve, or a person in their place
    verdicts: Verdicts
    is_optional: bool = False  # No gate waits for those that are missing.


def _missing_for_a_task(
    verdict: Verdict, agents: tuple[str, ...], task: Task
) -> set[str]:
    """An agent's approval must be of this task, and of all its files."""

    def counts(review: Review) -> bool:
        record = review.record
        return bool(review.person) or record.task == task or not record.approved

    submission = verdict.submission.with_reviews(filter(counts, verdict.reviews))
    (result,) = check_rules(submission, [Trigger(Rule(agents=agents))]).results
    return set(result.missing_agents)


def _only_prose_since(repo: Repo, subject: Subject, review: Review) -> bool:
    since = between(repo, review.commit, subject.change.after)
    return only_prose_differs(repo, subject, since.files)


def _for_a_branch(
    repo: Repo, subject: Subject, found: Verdicts, task: Task | None
) -> Panel:
    (branch,) = found.all
    for_plan = bool(task) or holds_a_task(branch)
    agents = panel_of(found.all, for_plan)
    missing = set(missing_agents(found.all, subject.whole if for_plan else None))
    is_optional = not (missing or for_plan)
    if is_optional:  # A branch review is still given when it is asked for.
        missing = yet_to_read(branch, agents, partial(_only_prose_since, repo, subject))
    in_order = tuple(name for name in agents if name in missing)
    return Panel(agents, in_order, found, is_optional)


def panel_for(
    repo: Repo, subject: Subject, found: Verdicts, task: Task | None
) -> Panel:
    if found.staged is None:
        return _for_a_branch(repo, subject, found, task)
    own = found.staged.verdict
    if task:  # Its review signs only what is staged.
        found = Verdicts(found.staged, None, None)
    agents = panel_of(found.all, for_plan=bool(task))
    missing = set(missing_agents(found.all, None))
    if task:
        missing |= _missing_for_a_task(own, agents, task)
    return Panel(agents, tuple(name for name in agents if name in missing), found)


def _next_commit(
    repo: Repo, subject: Subject, panel: Panel, reader: Reader
) -> list[str]:
    staged = panel.verdicts.staged
    if staged is None:
        return []
    if subject.amend and subject.change.after == known_commit(repo, "HEAD").tree:
        return []
    if not staged.passed:
        return [commit_message(repo, staged, reader)]
    return steps.step_lines([steps.Step("Next:", [f"git commit{subject.flags}"])])


def still_needed(verdict: Verdict) -> list[str]:
    """In words."""
    wanted = [causes.who_is_missing(result) for result in verdict.unmet]
    for request in verdict.requests:
        wanted.append(f"the approval of {request.record.reviewer.name}")
    return list(dict.fromkeys(map(plain, wanted)))


def with_no_agent_left(
    repo: Repo, subject: Subject, panel: Panel, reader: Reader
) -> str:
    """What to say when no agent is missing."""
    if panel.agents:
        lines = ["This change has the agents' approval, or a person's in their place."]
    else:
        lines = ["This change needs no agent review."]
    wanted = still_needed(panel.verdicts.all[-1])
    if not wanted:
        return "\n".join(lines + _next_commit(repo, subject, panel, reader))
    lines += [f"It still needs {who}." for who in wanted]
    signing = steps.Commands(subject.flags).spell("review-record")
    step = steps.Step("A person signs in their own terminal:", signing)
    return "\n".join(lines + steps.step_lines([step]))
