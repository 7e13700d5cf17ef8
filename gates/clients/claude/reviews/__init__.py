"""The bridge's side of an agent review: following each reviewer from its dispatch to its answer."""

import gc
import time

from gates.clients.claude.reply import Answer, Payload
from gates.clients.claude.reviews.reviewers import (
    call_of,
    in_session,
    missed_its_packet,
)
from gates.guard.answer import Refusal
from gates.review import dispatches
from gates.review.dispatches import GONE, NO_REPORT, VOID, may_answer
from gates.review.state import Json, digest

Mine = dict[str, Json]
DISK_ADVICE = "Check the permissions and the free disk space, then try again"
_OTHER_PROMPT = "it did not get gates' prompt (did another hook rewrite it?), so its report does not count"
_PARTIES = ("to", "recipient", "task_id", "shell_id")


def context(event: str, text: str) -> Payload:
    """Words for the agent that made the call."""
    return {"hookSpecificOutput": {"hookEventName": event, "additionalContext": text}}


def _close(common_dir: str, calls: list[str], problem: str, end: str = GONE) -> None:
    with dispatches.Editing(common_dir) as known:
        for call in calls:
            if call in known and not known[call].get("end"):
                known[call].update(end=end, problem=problem)


def _started(payload: Payload, common_dir: str, mine: Mine) -> None:
    agent = payload.get("agent_id")
    if not agent or not any(
        each["reviewer"] == payload.get("agent_type") for each in mine.values()
    ):
        return
    with dispatches.Editing(common_dir) as known:
        alike = [
            known[call]
            for call in mine
            if call in known and known[call]["reviewer"] == payload["agent_type"]
        ]
        found = next((each for each in alike if each.get("agent") == agent), None)
        if found and found.get("started"):
            if may_answer(found):  # Whoever resumed it has also spoken to it.
                found.update(
                    end=VOID, problem="it was resumed, so its report does not count"
                )
        elif found := found or next(
            (e for e in reversed(alike) if not e.get("agent") and not e.get("end")),
            None,
        ):
            found.update(agent=agent, started=True)


def _returned(payload: Payload, common_dir: str, mine: Mine) -> Answer | None:
    """The Agent call came back: at launch for a background reviewer, and at the end for any other."""
    call, response = payload.get("tool_use_id"), payload.get("tool_response")
    if call not in mine:
        return None
    response = response if isinstance(response, dict) else {}
    if "prompt" in response and digest(str(response["prompt"])) != mine[call]["prompt"]:
        _close(common_dir, [call], _OTHER_PROMPT, VOID)
    if response.get("status") == "async_launched":
        dispatches.update(common_dir, call, agent=response.get("agentId"))
    else:
        _close(common_dir, [call], NO_REPORT)
    now = dispatches.load(common_dir)[call]
    news = (
        f"gates recorded nothing for {now['reviewer']}: {now['problem']}.\n"
        if now.get("problem")
        else ""
    )
    advice = f"Once every reviewer has finished, run `{now['report']}` to see what was recorded and what to do next."
    return context(
        payload["hook_event_name"],
        news + "\n".join(filter(None, (now.get("stop"), advice))),
    )


def _interference(payload: Payload, mine: Mine) -> Refusal | None:
    given = payload.get("tool_input")
    named = (
        {str(given.get(key)).strip().lower() for key in _PARTIES}
        if isinstance(given, dict)
        else set()
    )
    for each in mine.values():
        running = not each.get("end") and time.time() < each["time"] + each["timeout"]
        by_id = str(each.get("agent", each["reviewer"])).lower() in named
        meant = by_id or (
            running and not named.isdisjoint(("*", each["reviewer"].lower()))
        )
        if meant and payload["tool_name"] == "SendMessage":
            return Refusal(
                "reviewer-message",
                f"{each['reviewer']} is an independent reviewer, and takes no messages. Wait for it, then run "
                f"`{each['report']}`. If you disagree with a finding, tell the user.",
            )
        if meant and running:
            return Refusal(
                "reviewer-stop",
                f"{each['reviewer']} is reviewing, and its verdict counts whichever way it goes, so only the user may "
                f"stop it. Wait for it, then run `{each['report']}`.",
            )
    return None


def _answer(payload: Payload, common_dir: str, mine: Mine) -> Answer | None:
    call = call_of(payload, mine)
    if call is None or not may_answer(mine[call]):
        return None
    if payload["hook_event_name"] == "StopFailure":
        _close(common_dir, [call], "the API failed")
        return None
    if missed_its_packet(payload, mine[call]):
        dispatches.update(common_dir, call, end=VOID, problem=_OTHER_PROMPT)
        return None
    gc.disable()  # This process is about to end, and collecting among what signing imports would only cost time.
    from gates.clients.claude.reviews.answer import take

    gc.freeze()
    given = payload.get("tool_input")
    text = (
        given.get("message")
        if isinstance(given, dict)
        else payload.get("last_assistant_message")
    )
    return take(common_dir, call, mine[call], text if isinstance(text, str) else "")


def _turn_ended(payload: Payload, common_dir: str, mine: Mine) -> Answer | None:
    """One report for the user, once no reviewer is running. A reviewer that died sent no event, and is noticed here."""
    if all(each.get("told") for each in mine.values()):
        return None
    tasks = [
        task for task in payload.get("background_tasks") or () if isinstance(task, dict)
    ]
    running = {
        task.get("id") for task in tasks if task.get("status") in ("running", "pending")
    }
    unfinished = [call for call, each in mine.items() if not each.get("end")]
    if any(
        running & {mine[call].get("agent"), mine[call]["spawner"]}
        for call in unfinished
    ):
        return None
    from gates.clients.claude.reviews.summary import summary

    _close(common_dir, unfinished, NO_REPORT)
    with dispatches.Editing(common_dir) as known:
        new = [
            known[call]
            for call in mine
            if call in known and not known[call].get("told")
        ]
        for each in new:
            each["told"] = True
    return {"systemMessage": text} if (text := summary(new)) else None


def _follow(payload: Payload, common_dir: str, mine: Mine) -> Answer | None:
    event, tool = payload["hook_event_name"], payload.get("tool_name")
    if event == "SubagentStart":
        _started(payload, common_dir, mine)
        return None
    if event in ("PostToolUse", "PostToolUseFailure"):
        return _returned(payload, common_dir, mine)
    if event == "Stop":
        return _turn_ended(payload, common_dir, mine)
    if tool in ("SendMessage", "TaskStop"):
        return _interference(payload, mine)
    return _answer(payload, common_dir, mine)


def handle(payload: Payload) -> Answer | None:
    if payload["hook_event_name"] == "PreToolUse" and payload.get("tool_name") in (
        "Agent",
        "Task",
    ):
        from gates.clients.claude.reviews.dispatch import dispatch

        return dispatch(payload)
    common_dir, mine = in_session(payload)
    try:
        return _follow(payload, common_dir, mine) if mine else None
    except OSError as error:
        return {
            "systemMessage": f"gates could not keep track of a review: {error.strerror}. {DISK_ADVICE}."
        }
