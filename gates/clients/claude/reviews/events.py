"""Following each reviewer from its dispatch to its answer, event by event."""

import gc
import time

from gates.clients.calls import Answer
from gates.clients.claude.reviews.reviewers import (
    Session,
    call_of,
    in_session,
    missed_its_packet,
)
from gates.clients.claude.reviews.wording import DISK_ADVICE, context, summary
from gates.clients.client import Payload
from gates.guard.answer import Refusal
from gates.review import dispatches
from gates.review.dispatches import GONE, NO_REPORT, VOID, Dispatch
from gates.review.state import digest

_OTHER_PROMPT = (
    "it did not get gates' prompt (did another hook rewrite it?), "
    "so its report does not count"
)
_PARTIES = ("to", "recipient", "task_id", "shell_id")


def _close(session: Session, calls: list[str], problem: str, end: str = GONE) -> None:
    with dispatches.Editing(session.common_dir) as known:
        for call in calls:
            if call in known and not known[call].end:
                known[call].finish(end, problem)


def _dispatch_of(agent: str, candidates: list[Dispatch]) -> Dispatch | None:
    """The one that names the agent, or else the newest that still waits for one."""
    for dispatch in candidates:
        if dispatch.agent == agent:
            return dispatch
    for dispatch in reversed(candidates):
        if not dispatch.agent and not dispatch.end:
            return dispatch
    return None


def _started(payload: Payload, session: Session) -> None:
    agent, name = payload.get("agent_id"), payload.get("agent_type")
    calls = [call for call, each in session.dispatches.items() if each.reviewer == name]
    if not (agent and calls):
        return
    with dispatches.Editing(session.common_dir) as known:
        found = _dispatch_of(agent, [known[call] for call in calls if call in known])
        if found is None:
            return
        if not found.started:
            found.agent = agent
            found.started = True
        elif found.may_answer():  # Whoever resumed it has also spoken to it.
            found.finish(VOID, "it was resumed, so its report does not count")


def _returned(payload: Payload, session: Session) -> Answer | None:
    """The Agent call came back: at the end, or at launch if in the background."""
    call, response = str(payload.get("tool_use_id")), payload.get("tool_response")
    if call not in session.dispatches:
        return None
    if not isinstance(response, dict):
        response = {}
    ours = session.dispatches[call].prompt_digest
    with dispatches.EditingOne(session.common_dir, call) as now:
        got_another = "prompt" in response and digest(str(response["prompt"])) != ours
        if got_another and not now.end:
            now.finish(VOID, _OTHER_PROMPT)
        if response.get("status") == "async_launched":
            now.agent = response.get("agentId")
        elif not now.end:
            now.finish(GONE, NO_REPORT)
    sent = session.dispatches[call]
    lines = []
    if now.problem:
        lines.append(f"gates recorded nothing for {sent.reviewer}: {now.problem}.")
    if now.stop:
        lines.append(now.stop)
    lines.append(
        f"Once every reviewer has finished, run `{sent.report_command}` "
        "to see what was recorded and what to do next."
    )
    return context(payload["hook_event_name"], "\n".join(lines))


def _addressees(payload: Payload) -> set[str]:
    given = payload.get("tool_input")
    if not isinstance(given, dict):
        return set()
    return {str(given.get(key)).strip().lower() for key in _PARTIES}


def _interference(payload: Payload, session: Session) -> Refusal | None:
    named = _addressees(payload)
    for dispatch in session.dispatches.values():
        name, report = dispatch.reviewer, dispatch.report_command
        running = not dispatch.end and time.time() < dispatch.time + dispatch.timeout
        by_id = (dispatch.agent or name).lower() in named
        by_name = "*" in named or name.lower() in named
        if not (by_id or (running and by_name)):
            continue
        if payload["tool_name"] == "SendMessage":
            return Refusal(
                "reviewer-message",
                f"{name} is an independent reviewer, and takes no messages. Wait for "
                f"it, then run `{report}`. If you disagree with a finding, tell the "
                "user.",
            )
        if running:
            return Refusal(
                "reviewer-stop",
                f"{name} is reviewing, and its verdict counts whichever way it goes, "
                f"so only the user may stop it. Wait for it, then run `{report}`.",
            )
    return None


def _answer_text(payload: Payload) -> str:
    """A reviewer either hands its report back with a tool, or ends on it."""
    given = payload.get("tool_input")
    if isinstance(given, dict):
        text = given.get("message")
    else:
        text = payload.get("last_assistant_message")
    return text if isinstance(text, str) else ""


def _answered(payload: Payload, session: Session) -> Answer | None:
    call = call_of(payload, session)
    if call is None or not session.dispatches[call].may_answer():
        return None
    if payload["hook_event_name"] == "StopFailure":
        _close(session, [call], "the API failed")
        return None
    if missed_its_packet(payload, session.dispatches[call]):
        with dispatches.EditingOne(session.common_dir, call) as dispatch:
            dispatch.finish(VOID, _OTHER_PROMPT)
        return None
    # This process is about to end, so collecting among what signing imports is waste.
    gc.disable()
    from gates.clients.claude.reviews.answer import take

    gc.freeze()
    return take(session, call, _answer_text(payload))


def _running_agents(payload: Payload) -> set[object]:
    running = set()
    for task in payload.get("background_tasks") or ():
        if isinstance(task, dict) and task.get("status") in ("running", "pending"):
            running.add(task.get("id"))
    return running


def _turn_ended(payload: Payload, session: Session) -> Answer | None:
    """One report for the user, once no reviewer is running.

    A reviewer that died sent no event, and is noticed here.
    """
    mine = session.dispatches
    if all(dispatch.told for dispatch in mine.values()):
        return None
    running = _running_agents(payload)
    unfinished = [call for call, dispatch in mine.items() if not dispatch.end]
    if any(running & {mine[call].agent, mine[call].spawner} for call in unfinished):
        return None
    _close(session, unfinished, NO_REPORT)
    with dispatches.Editing(session.common_dir) as known:
        news = [known[call] for call in mine if call in known and not known[call].told]
        for dispatch in news:
            dispatch.told = True
    text = summary(news)
    return {"systemMessage": text} if text else None


def _follow(payload: Payload, session: Session) -> Answer | None:
    event = payload["hook_event_name"]
    if event == "SubagentStart":
        _started(payload, session)
        return None
    if event in ("PostToolUse", "PostToolUseFailure"):
        return _returned(payload, session)
    if event == "Stop":
        return _turn_ended(payload, session)
    if payload.get("tool_name") in ("SendMessage", "TaskStop"):
        return _interference(payload, session)
    return _answered(payload, session)


def handle(payload: Payload) -> Answer | None:
    spawns = payload.get("tool_name") in ("Agent", "Task")
    if spawns and payload["hook_event_name"] == "PreToolUse":
        from gates.clients.claude.reviews.dispatch import dispatch

        return dispatch(payload)
    session = in_session(payload)
    if session is None:
        return None
    try:
        return _follow(payload, session)
    except OSError as error:
        problem = f"gates could not keep track of a review: {error.strerror}"
        return {"systemMessage": f"{problem}. {DISK_ADVICE}."}
