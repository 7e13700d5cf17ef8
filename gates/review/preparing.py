"""From a change to a packet: what `gates prepare` and `gates review` share."""

import os
from collections.abc import Callable, Sequence
from typing import NamedTuple

from gates.change.change import Change
from gates.explain.reader import Reader
from gates.probe.run import run_probe
from gates.repo.git import Repo
from gates.repo.index import staged_tree
from gates.repo.trees import REVIEWS, tree_without
from gates.review import obstacles
from gates.review.brief import Brief
from gates.review.building import Built, build_packet
from gates.review.carrying import carry_approvals
from gates.review.earlier import Earlier
from gates.review.listed import require_listed_agent_key
from gates.review.missing import Panel, panel_for, with_no_agent_left
from gates.review.next_round import obstacle_to, subject_for_agents
from gates.review.packet import make_ready, withdraw_packet
from gates.review.proof import run_open_checks
from gates.review.recording import put_in_place
from gates.review.rounds import (
    Request,
    Rounds,
    load_rounds,
    lock_rounds,
    prune_rounds,
    save_rounds,
    version_of,
)
from gates.review.same_change import rounds_for
from gates.review.spec import ReviewerSpec
from gates.review.subject import Subject, require_changes, resolve
from gates.review.verdicts import verdicts_on
from gates.system.errors import Refused
from gates.system.text import plain
from gates.trust.record import Finding, Reviewer


class Caller(NamedTuple):
    """What the command supplies, mostly from folders that this one cannot import."""

    run: str  # names this run of the command
    reader: Reader
    say: Callable[[str], None]
    task_brief: Callable[[Subject, str], Brief]  # for PLAN#ID
    specs: Callable[[Subject, Sequence[str]], dict[str, ReviewerSpec]]
    run_hooks: Callable[[], None]  # the project's formatters; raises if they fail
    require_no_pii: Callable[[Change], None]
    retry: bool = False  # as in `obstacle_to`


def _with_saved_request(request: Request, rounds: Rounds, caller: Caller) -> Request:
    if request.brief or request.task:
        return request
    kept = rounds.request
    if kept.task or kept.brief:
        task = plain(os.path.basename(kept.task))
        what = f"the task {task}" if kept.task else "the brief"
        caller.say(f"This change keeps {what} that it was last prepared with.")
    if request.claim or rounds.answers:  # The saved claim was of an older version.
        return kept._replace(claim=request.claim)
    return kept


def _brief(subject: Subject, request: Request, caller: Caller) -> Brief:
    if request.task:
        return caller.task_brief(subject, request.task)._replace(claim=request.claim)
    return Brief(request.brief, claim=request.claim)


def _restore_rejections(repo: Repo, subject: Subject, rounds: Rounds) -> None:
    """An author can overrule only a rejection that is committed with the change."""
    if subject.branch is not None:
        return
    held = {file.path for file in subject.change.records}
    for answer in rounds.rejections_of(version_of(repo, subject.change)):
        if answer.record_text and answer.record_path not in held:
            put_in_place(repo, answer.record_path, answer.record_text.encode())


def _run_earlier_checks(
    repo: Repo, subject: Subject, rounds: Rounds, panel: Panel
) -> None:
    earlier = Earlier(repo, subject, rounds, panel.verdicts)
    findings: list[Finding] = []
    for name in panel.missing:
        findings += earlier.findings_of(Reviewer(name, "agent"))
    run_open_checks(repo, subject, findings)


def _require_no_obstacle(
    repo: Repo, subject: Subject, rounds: Rounds, panel: Panel, caller: Caller
) -> None:
    stop = obstacle_to(repo, subject, rounds, panel, caller.reader, caller.retry)
    if stop:
        _restore_rejections(repo, subject, rounds)
        _run_earlier_checks(repo, subject, rounds, panel)
        raise obstacles.refusal(rounds, stop)


def _nobody_to_ask(repo: Repo, subject: Subject, panel: Panel, caller: Caller) -> None:
    if not panel.agents:
        withdraw_packet(repo)
    words = with_no_agent_left(repo, subject, panel, caller.reader)
    # This is the repair that a refusal prints, so it must not seem to have worked.
    if subject.branch is not None and (panel.verdicts.unmet or panel.verdicts.requests):
        raise Refused(words)
    caller.say(words)


def _formatters_restaged(repo: Repo, subject: Subject, caller: Caller) -> bool:
    """Some stage their own fixes and pass, and a commit would go on with those."""
    if subject.branch is not None:
        return False
    caller.run_hooks()
    staged = tree_without(repo, staged_tree(repo), REVIEWS)
    return staged != version_of(repo, subject.change).tree


def _with_carried_approvals(
    repo: Repo,
    subject: Subject,
    rounds: Rounds,
    panel: Panel,
    brief: Brief,
    caller: Caller,
) -> Panel:
    carried = list(carry_approvals(repo, subject, rounds, panel, brief, caller.run))
    if not carried:
        return panel
    names = ", ".join(carried)
    caller.say(f"Only prose has changed, so the approval of {names} is carried over.")
    return panel_for(repo, subject, verdicts_on(repo, subject), brief.task)


def _make_packet(
    repo: Repo,
    subject: Subject,
    rounds: Rounds,
    panel: Panel,
    brief: Brief,
    caller: Caller,
) -> Built:
    caller.require_no_pii(subject.change)
    specs = caller.specs(subject, panel.missing)
    probe = run_probe(repo, subject.change, subject.trust.policy)
    _run_earlier_checks(repo, subject, rounds, panel)
    with lock_rounds(repo):
        # A reviewer may have answered while the tests ran.
        saved = load_rounds(repo, rounds.id)
        rounds = rounds._replace(answers=saved.answers if saved else ())
        save_rounds(repo, rounds)
        prune_rounds(repo)
        built = build_packet(
            repo, subject, rounds, panel.verdicts, specs, brief, probe, caller.run
        )
        make_ready(repo, built.packet, built.files, subject.trust.policy.panel)
    return built


def prepare(
    repo: Repo, resolved: Subject, request: Request, caller: Caller
) -> Built | None:
    """Makes a packet ready. If no agent is needed, says what is, and gives None."""
    verdicts = verdicts_on(repo, resolved)
    subject = subject_for_agents(repo, resolved, verdicts, bool(request.task))
    require_changes(subject)
    rounds = rounds_for(repo, subject)
    request = _with_saved_request(request, rounds, caller)
    brief = _brief(subject, request, caller)
    rounds = rounds._replace(request=request, task=brief.task)
    panel = panel_for(repo, subject, verdicts, brief.task)
    if panel.missing:
        require_listed_agent_key(repo, subject, caller.reader)
        _require_no_obstacle(repo, subject, rounds, panel, caller)
        if _formatters_restaged(repo, subject, caller):
            caller.say("A hook has changed what is staged. That is what is reviewed.")
            once = caller._replace(run_hooks=lambda: None)
            return prepare(repo, resolve(repo, subject.amend), request, once)
        panel = _with_carried_approvals(repo, subject, rounds, panel, brief, caller)
    if not panel.missing:
        _nobody_to_ask(repo, subject, panel, caller)
        return None
    return _make_packet(repo, subject, rounds, panel, brief, caller)
