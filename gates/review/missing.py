"""Where a change stands with the agents: who must still answer, or why nobody can be asked."""

from typing import NamedTuple

from gates.change.change import signed_trees
from gates.decision.evidence import evidence_of
from gates.decision.standing import Standing, standing
from gates.explain.commit_message import commit_message
from gates.explain.reader import Reader
from gates.repo.git import Repo
from gates.repo.trees import known_commit
from gates.review import cases, rounds
from gates.review.recording import records_in
from gates.review.state import Json
from gates.review.subject import Subject, rules_of
from gates.system import events
from gates.system.invocation import gates_command
from gates.trust.policy import Rule


class Panel(NamedTuple):
    rules: list[Rule]
    agents: tuple[str, ...]
    missing: tuple[
        str, ...
    ]  # those whose approval, or a person's in its place, is still needed


def _unmet_rules(repo: Repo, subject: Subject) -> list[Standing]:
    """By the gate that will judge the subject."""
    if subject.branch is None:
        from gates.decision.commit_gate import check_staged

        return [
            found
            for found in check_staged(repo, subject.amend).standings
            if not found.met
        ]
    from gates.decision.range_gate import verify_range

    return [
        gap.standing
        for gap in verify_range(repo, subject.base, known_commit(repo, "HEAD").id).gaps
    ]


def _missing_from_commit(
    repo: Repo, subject: Subject, agents: tuple[str, ...], task: Json | None
) -> tuple[str, ...]:
    from gates.decision.commit_gate import check_staged
    from gates.decision.matching import Matcher

    case = check_staged(repo, subject.amend).case
    reviews = tuple(
        review
        for review in case.reviews
        if not task
        or review.person
        or review.record.task == task
        or not review.record.approved
    )
    return standing(
        Matcher(repo), Rule(agents=agents), case._replace(reviews=reviews)
    ).missing_agents


def _missing_from_branch(
    repo: Repo, subject: Subject, agents: tuple[str, ...]
) -> tuple[str, ...]:
    """A branch review is wanted even where each commit has reviews of its own."""
    trees = signed_trees(repo, subject.change)
    reviews = evidence_of(
        repo, subject.change, subject.trust.signers, events.now()
    ).reviews
    last = {
        r.who: r
        for r in reviews
        if r.record.branch and (r.record.base_tree, r.record.tree) == trees
    }
    approving = [review for review in last.values() if review.record.approved]
    if any(review.person for review in approving) and not any(
        u.missing_agents for u in _unmet_rules(repo, subject)
    ):
        return ()
    return tuple(
        name for name in agents if all(review.who != name for review in approving)
    )


def panel_for(repo: Repo, subject: Subject, task: Json | None) -> Panel:
    """A task, and a branch that holds one, go to the whole panel when they trigger no rule."""
    rules = rules_of(repo, subject)
    agents = tuple(dict.fromkeys(agent for rule in rules for agent in rule.agents))
    if not agents:
        held = (
            records_in(repo, subject.change).values()
            if subject.branch is not None
            else ()
        )
        if task or any(record and record.task for record in held):
            from gates.tasks.brief import task_panel

            agents = task_panel(subject.trust.policy, ())
    if not (agents and subject.change.records):
        return Panel(rules, agents, agents)
    if subject.branch is None:
        return Panel(rules, agents, _missing_from_commit(repo, subject, agents, task))
    return Panel(rules, agents, _missing_from_branch(repo, subject, agents))


def obstacle(
    repo: Repo,
    subject: Subject,
    case: Json,
    missing: tuple[str, ...],
    reader: Reader,
    retry: bool = False,
) -> str | None:
    """Why the missing agents cannot be asked, and what to do. With `retry`, a person has chosen to ask silent ones."""
    trees = signed_trees(repo, subject.change)
    rejecting = {answer["reviewer"] for answer in cases.rejections_of(case, trees)}
    for record in records_in(
        repo, subject.change
    ).values():  # Rounds do not travel with a clone, but records do.
        if record and not record.approved and (record.base_tree, record.tree) == trees:
            rejecting.add(record.reviewer.name)
    if stop := rounds.out_of_rounds(case, trees):
        return stop
    if rejecting.intersection(missing):
        return rounds.fix_it(
            case, [name for name in missing if name in rejecting], reader.review_command
        )
    silent = (rounds.never_answered(repo, case, name) for name in missing if not retry)
    return next(filter(None, silent), None)


def with_no_agent_left(
    repo: Repo, subject: Subject, panel: Panel, reader: Reader
) -> str:
    """What to say when no agent is missing."""
    from gates.explain.causes import who_is_missing

    lines = [
        "This change has the agents' approval, or a person's in their place."
        if panel.agents
        else "This change needs no agent review."
    ]
    unmet = _unmet_rules(repo, subject) if panel.rules else []
    if unmet:
        lines += dict.fromkeys(
            f"It still needs {who_is_missing(found)}." for found in unmet
        )
        lines.append(
            f"A person signs in their own terminal:\n    {gates_command()} review-record{subject.flags}"
        )
    elif subject.branch is None and not (
        subject.amend and subject.change.after == known_commit(repo, "HEAD").tree
    ):
        from gates.decision.commit_gate import check_staged

        checked = check_staged(repo, subject.amend) if subject.change.records else None
        lines.append(
            commit_message(repo, checked, reader)
            if checked and not checked.passed
            else f"Next:\n    git commit{subject.flags}"
        )
    return "\n".join(lines)
