"""SessionStart: how commits work here, and what is not wired. The audit's result comes at the next Stop or start."""

import os

from gates.clients.claude.reply import Answer, Payload
from gates.repo.discovery import find_project


def handle(payload: Payload) -> Answer | None:
    project = find_project(payload["cwd"])
    if project is None or not os.path.isdir(os.path.join(project[0], ".gates")):
        return None
    from gates.clients.claude.session import audit

    unreviewed = audit.take(*project)
    if payload["hook_event_name"] == "Stop":
        return {"systemMessage": unreviewed} if unreviewed else None
    from gates.clients.claude.session.note import note

    context, faults = note(project[0])
    if payload.get("source") != "compact":
        audit.start(project[0])
    news = "\n".join(filter(None, (faults, unreviewed)))
    output = {
        "hookEventName": "SessionStart",
        "additionalContext": f"{context}\n{news}".strip(),
    }
    return {"hookSpecificOutput": output, **({"systemMessage": news} if news else {})}
