"""Which agents a review asks. A refusal that names them takes them from here too."""

from collections.abc import Callable, Iterable, Sequence

from gates.change.change import Change, signed_trees
from gates.decision.evidence import Review
from gates.decision.requests import covered
from gates.decision.verdict import Verdict
from gates.trust.policy import DEFAULT_PANEL, Policy, Rule


def _agents_of(rules: Iterable[Rule]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(agent for rule in rules for agent in rule.agents))


def task_panel(policy: Policy, rules: Iterable[Rule]) -> tuple[str, ...]:
    """The agents that the change needs anyway; where it needs none, the whole panel."""
    return _agents_of(rules) or policy.panel or DEFAULT_PANEL


def holds_a_task(branch: Verdict) -> bool:
    """Whether a review of this branch ends a plan."""
    return any(review.record.task for review in branch.reviews)


def _objecting(verdicts: Sequence[Verdict]) -> list[str]:
    requests = [request for verdict in verdicts for request in verdict.requests]
    return [one.record.reviewer.name for one in requests if not one.person]


def panel_of(verdicts: Sequence[Verdict], for_plan: bool) -> tuple[str, ...]:
    """A task, and a branch that holds one, are reviewed even with no rule."""
    rules = [result.rule for verdict in verdicts for result in verdict.results]
    policy = verdicts[-1].trust.policy
    agents = task_panel(policy, rules) if for_plan else _agents_of(rules)
    return tuple(dict.fromkeys([*agents, *_objecting(verdicts)]))


def yet_to_read(
    branch: Verdict, agents: Iterable[str], is_current: Callable[[Review], bool]
) -> set[str]:
    """Those with no current review of the branch, whatever its commits have."""
    readers = [
        review
        for review in branch.reviews
        if review.record.branch and review.record.approved and is_current(review)
    ]
    if any(review.person for review in readers):
        return set()
    return set(agents) - {review.who for review in readers}


def _yet_to_read_at_once(
    branch: Verdict, agents: Iterable[str], whole: Change
) -> set[str]:
    trees = signed_trees(branch.submission.repo, whole)
    return yet_to_read(
        branch, agents, lambda one: (one.record.base_tree, one.record.tree) == trees
    )


def missing_agents(verdicts: Sequence[Verdict], plan: Change | None) -> list[str]:
    """One review covers all that is outstanding, also under rules that block later.

    `verdicts` are the branch's and the staged change's, whichever there are. `plan` is
    the whole branch, where its review ends a plan.
    """
    agents = panel_of(verdicts, for_plan=plan is not None)
    results = [result for verdict in verdicts for result in verdict.results]
    missing = {name for result in results for name in result.missing_agents}
    missing.update(_objecting(verdicts))
    if plan is not None:
        missing |= _yet_to_read_at_once(verdicts[0], agents, plan)
    return [name for name in agents if name in missing]


def missing_after_a_fix(verdicts: Sequence[Verdict], plan: Change | None) -> list[str]:
    """With those whose approval goes stale when the rejected files are edited."""
    files = [file for verdict in verdicts for file in verdict.change.files]
    requests = [request for verdict in verdicts for request in verdict.requests]
    paths = {path for request in requests for path in covered(request, files)}
    results = [result for verdict in verdicts for result in verdict.results]
    stale = _agents_of(one.rule for one in results if paths.intersection(one.scope))
    return list(dict.fromkeys([*missing_agents(verdicts, plan), *stale]))
