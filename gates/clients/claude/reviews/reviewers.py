"""Which subagents are reviewing.

The guard asks on each of a subagent's calls, so this imports next to nothing.
"""

import json
import os
import time

from gates.clients.client import Payload
from gates.repo.discovery import find_project
from gates.review import dispatches
from gates.review.dispatches import Dispatch

# The client writes transcripts in batches, and a quick reviewer can finish first.
_TRANSCRIPT_LAG = 5  # seconds from the dispatch
_TRANSCRIPT_TAIL = 4 << 20


class Session:
    """One session's dispatches, by the id of their tool call."""

    def __init__(self, common_dir: str, mine: dict[str, Dispatch]) -> None:
        self.common_dir = common_dir
        self.dispatches = mine


def in_session(payload: Payload) -> Session | None:
    """None if it has made none. They are found from a nested repository too."""
    session_id = payload.get("session_id")
    for folder in (payload["cwd"], os.environ.get("CLAUDE_PROJECT_DIR")):
        project = find_project(folder) if folder else None
        if project is None:
            continue
        _, common_dir = project
        known = dispatches.load(common_dir).items()
        mine = {call: each for call, each in known if each.session == session_id}
        if mine:
            return Session(common_dir, mine)
    return None


def client_process() -> str | None:
    return os.environ.get("CLAUDE_PID")


def is_running(dispatch: Dispatch) -> bool:
    """Whether the client that runs this process is still waiting for it."""
    if not dispatch.is_open() or dispatch.client_process != client_process():
        return False
    # A background reviewer that runs out of turns sends no event, but the session's
    # transcript notes its end.
    try:
        with open(dispatch.transcript, "rb") as file:
            size = file.seek(0, os.SEEK_END)
            file.seek(max(0, size - _TRANSCRIPT_TAIL))
            return f"<task-id>{dispatch.agent}</task-id>".encode() not in file.read()
    except OSError:
        return True


def _subagent_transcript(payload: Payload) -> str:
    if given := payload.get("agent_transcript_path"):
        return str(given)
    folder = str(payload.get("transcript_path")).removesuffix(".jsonl")
    return os.path.join(folder, "subagents", f"agent-{payload.get('agent_id')}.jsonl")


def _first_prompt(transcript: str) -> bytes | None:
    try:
        with open(transcript, "rb") as file:
            return next((line for line in file if b'"role":"user"' in line), None)
    except OSError:
        return None


def missed_its_packet(payload: Payload, dispatch: Dispatch) -> bool:
    """If the bridge dies as it dispatches, or another hook wins, the author prompts."""
    transcript = _subagent_transcript(payload)
    are_kept = os.path.isdir(os.path.dirname(transcript))
    first = _first_prompt(transcript)
    while first is None and are_kept and time.time() < dispatch.time + _TRANSCRIPT_LAG:
        time.sleep(0.02)
        first = _first_prompt(transcript)
    return first is not None and f"<<<{dispatch.packet}".encode() not in first


def _clients_note(payload: Payload) -> Payload:
    """What the client writes beside a subagent's transcript."""
    path = _subagent_transcript(payload).removesuffix(".jsonl") + ".meta.json"
    try:
        with open(path, "rb") as file:
            note = json.load(file)
    except (OSError, ValueError):
        return {}
    return note if isinstance(note, dict) else {}


def call_of(payload: Payload, session: Session) -> str | None:
    """The call that started the reviewer which sent this event.

    SubagentStart does not name the tool call, so the binding made there is a guess. The
    client's note does, and settles it: a skill that forks into a reviewer has no call.
    """
    agent = payload.get("agent_id")
    if not agent:
        return None
    note = _clients_note(payload)
    for call, dispatch in session.dispatches.items():
        is_its_call = call == note.get("toolUseId") if note else dispatch.agent == agent
        if is_its_call and dispatch.reviewer == payload.get("agent_type"):
            return call
    return None


def is_reviewer(payload: Payload) -> bool:
    session = in_session(payload)
    return session is not None and call_of(payload, session) is not None
