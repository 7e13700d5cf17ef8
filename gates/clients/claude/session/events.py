"""SessionStart: how commits work here, and what is not wired.

The audit of unpushed commits starts then too, and its result comes at the next Stop or
start. Stop comes after every turn, so it does not import what only a start needs.
"""

import os

from gates.clients.claude import CLIENT
from gates.clients.claude.roles import SKILL
from gates.clients.claude.session import audit
from gates.clients.client import Payload
from gates.repo.discovery import find_project


def _turn_ended(payload: Payload) -> Payload | None:
    project = find_project(payload["cwd"])
    unreviewed = audit.take(*project) if project else ""
    return {"systemMessage": unreviewed} if unreviewed else None


def _unfinished_plan(top: str) -> str:
    if not os.path.exists(os.path.join(top, SKILL)):
        return ""
    from gates.clients.claude.roles_note import next_task_note

    return next_task_note(top)


def _started(payload: Payload) -> Payload | None:
    from gates.clients.calling import reader_for
    from gates.clients.claude.settings_checks import faults
    from gates.clients.note import note_for

    note = note_for(payload["cwd"], reader_for(CLIENT.name), faults)
    if note is None:
        return None
    unreviewed = audit.take(note.top, note.common_dir)
    news = "\n".join(filter(None, (note.faults, unreviewed)))
    context = "\n".join(filter(None, (note.guidance, _unfinished_plan(note.top), news)))
    if payload.get("source") != "compact":
        audit.start(note.top)
    output = {"hookEventName": "SessionStart", "additionalContext": context}
    answer: Payload = {"hookSpecificOutput": output}
    if news:
        answer["systemMessage"] = news
    return answer


def handle(payload: Payload) -> Payload | None:
    if payload["hook_event_name"] == "Stop":
        return _turn_ended(payload)
    return _started(payload)
