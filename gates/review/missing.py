"""Which agents must still answer."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from gates.change.change import between, signed_trees
from gates.decision.evidence import Review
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
from gates.trust.policy import DEFAULT_PANEL, Policy, Rule

Task = Mapping[str, Any]  # a record's `task`


class Panel(NamedTuple):
    agents: tuple[str, ...]
    missing: tuple[str, ...]  # who must still approve, or a person in their place
    verdicts: Verdicts


def _agents_of(rules: Iterable[Rule]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(agent for rule in rules for agent in rule.agents))


def task_panel(policy: Policy, rules: Iterable[Rule]) -> tuple[str, ...]:
    """The agents that the change needs anyway; where it needs none, the whole panel."""
    return _agents_of(rules) or policy.panel or DEFAULT_PANEL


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


def _has_read_the_branch(
    repo: Repo, subject: Subject, review: Review, all_at_once: bool
) -> bool:
    record = review.record
    if not (record.branch and record.approved):
        return False
    if all_at_once:
        return (record.base_tree, record.tree) == signed_trees(repo, subject.whole)
    since = between(repo, review.commit, subject.change.after)
    return only_prose_differs(repo, subject, since.files)


def _yet_to_read_the_branch(
    repo: Repo,
    subject: Subject,
    verdict: Verdict,
    agents: Iterable[str],
    for_plan: bool,
) -> set[str]:
    """A branch review is given when asked for, even if each commit has its own."""
    readers = [
        review
        for review in verdict.reviews
        if _has_read_the_branch(repo, subject, review, for_plan)
    ]
    if any(review.person for review in readers):
        return set()
    return set(agents) - {review.who for review in readers}


def panel_for(
    repo: Repo, subject: Subject, found: Verdicts, task: Task | None
) -> Panel:
    """A task, and a branch that holds one, are reviewed even with no rule."""
    if task and found.staged:  # Its review signs only what is staged.
        found = Verdicts(found.staged, None, None)
    objecting = [one.record.reviewer.name for one in found.requests if not one.person]
    rules = [result.rule for result in found.results]
    has_task = any(review.record.task for review in found.reviews)
    for_plan = bool(task) or (has_task and not found.staged)
    agents = task_panel(subject.trust.policy, rules) if for_plan else _agents_of(rules)
    agents = tuple(dict.fromkeys([*agents, *objecting]))
    missing = {name for result in found.results for name in result.missing_agents}
    missing.update(objecting)
    if found.staged and task:
        missing |= _missing_for_a_task(found.staged.verdict, agents, task)
    elif not found.staged and (for_plan or not missing):
        missing |= _yet_to_read_the_branch(
            repo, subject, found.all[0], agents, for_plan
        )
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
