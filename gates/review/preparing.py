"""From a change to a packet: what `gates prepare` and `gates review` share."""

import os
from collections.abc import Callable
from typing import NamedTuple

from gates.change.change import signed_trees
from gates.explain.reader import Reader
from gates.hooks import other_hooks
from gates.probe import run_probe
from gates.repo.git import Repo
from gates.review import cases, freeze, rounds, state
from gates.review.missing import obstacle, panel_for, with_no_agent_left
from gates.review.packet import Brief
from gates.review.recording import put_in_place
from gates.review.state import Json
from gates.review.subject import Subject, require_changes, resolve
from gates.system.errors import Refused
from gates.system.invocation import gates_command
from gates.system.text import plain
from gates.trust import keys


class Request(NamedTuple):
    """What the author gives. A case keeps it, so that leaving it out of a later round cannot dodge a verdict on it."""

    brief: str = ""
    task: str = ""  # PLAN#ID, the plan's path being absolute
    claim: str = ""


class Prepared(NamedTuple):
    subject: Subject
    notes: list[str]
    packet: Json | None = (
        None  # None when no agent is needed; the notes then say what is
    )
    files: dict[str, str] = {}  # noqa: RUF012


def _brief(repo: Repo, subject: Subject, request: Request) -> Brief:
    if not request.task:
        return Brief(request.brief, claim=request.claim)
    from gates.tasks.brief import task_brief

    task = task_brief(repo, subject, request.task)
    return Brief(task.text, True, request.claim, task.outside, task.record)


def _restore_rejections(repo: Repo, subject: Subject, case: Json) -> None:
    """An author can overrule only a rejection that is committed with the change."""
    held = {file.path for file in subject.change.records}
    for answer in (
        cases.rejections_of(case, signed_trees(repo, subject.change))
        if subject.branch is None
        else ()
    ):
        if (text := answer.get("record")) and (path := answer["path"]) not in held:
            put_in_place(repo, path, text.encode())


def _key_notes(repo: Repo, subject: Subject) -> list[str]:
    """In a sandbox the key is hidden, and the bridge still signs; so only a key that is seen can be wrong."""
    listed = {
        signer.key for signer in subject.trust.signers.lines if signer.signs_as("agent")
    }
    try:
        unlisted = any(key.public not in listed for key in keys.my_keys(repo, "agent"))
    except (OSError, Refused):
        unlisted = False
    advice = (
        f"Send the lines from `{gates_command()} trust show` to someone who is listed."
    )
    return [
        f"This machine's agent key is not listed, so its records will not count. {advice}"
    ] * unlisted


def _with_what_is_kept(request: Request, case: Json) -> tuple[Request, list[str]]:
    if request.brief or request.task:
        return request, []
    kept = Request(*case.get("request", ()))
    what = (
        f"the task {plain(os.path.basename(kept.task))}" if kept.task else "the brief"
    )
    notes = (
        [f"This change keeps {what} that it was last prepared with."]
        if kept.brief or kept.task
        else []
    )
    return kept._replace(
        claim=request.claim or ("" if case["answers"] else kept.claim)
    ), notes


def prepare(
    repo: Repo,
    subject: Subject,
    request: Request,
    find_runner: Callable[[Repo], other_hooks.Runner | None],
    again: str,
    reader: Reader,
    retry: bool = False,
) -> Prepared:
    """`again` is the command that was typed. `retry` is as in `panel.obstacle`."""
    require_changes(subject)
    case = cases.current(repo, subject)
    request, notes = _with_what_is_kept(request, case)
    brief = _brief(repo, subject, request)
    panel = panel_for(repo, subject, brief.task)
    if not panel.agents and state.load(
        ready := state.ready_file(repo.common_dir, repo.top)
    ):
        state.save(ready, {})
    if not panel.missing:
        return Prepared(subject, [with_no_agent_left(repo, subject, panel, reader)])
    if not subject.trust.adopted:
        raise Refused(
            f"gates is not set up in this repository, so no review would count. Start with:\n    {gates_command()} init"
        )
    if stop := obstacle(repo, subject, case, panel.missing, reader, retry):
        _restore_rejections(repo, subject, case)
        raise rounds.refusal(case, stop)
    seats = freeze.seats(repo, subject, panel.missing)
    if other_hooks.are_due(repo, subject) and (runner := find_runner(repo)):
        other_hooks.run(repo, subject, runner, again)
        if resolve(repo, subject.amend).change.files != subject.change.files:
            raise Refused(
                f"A hook changed what is staged. Look it over, and go again:\n    {again}"
            )
    probe = run_probe(repo, subject.change, subject.trust.policy)
    with cases.lock(repo):  # A reviewer may have answered while the tests ran.
        answers = cases.load(repo, case["id"]).get("answers", [])
        case |= {"answers": answers, "request": request, "task": brief.task}
        cases.save(repo, case)
        cases.prune(repo)
        packet, files = freeze.freeze(repo, subject, case, seats, brief, probe)
    return Prepared(subject, notes + _key_notes(repo, subject), packet, files)
