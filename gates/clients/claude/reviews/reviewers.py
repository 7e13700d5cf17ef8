"""Which subagents are reviewing. The guard asks on each of a subagent's calls, so this imports next to nothing."""

import os
import time

from gates.clients.claude.reply import Payload
from gates.repo.discovery import find_project
from gates.review import dispatches
from gates.review.state import Json, load

_TRANSCRIPT_LAG = 5  # seconds from the dispatch. The client writes in batches, and a quick reviewer can finish first.


def in_session(payload: Payload) -> tuple[str, dict[str, Json]]:
    """The git common directory and this session's dispatches, even once the agent has gone into a nested repository."""
    for folder in filter(None, (payload["cwd"], os.environ.get("CLAUDE_PROJECT_DIR"))):
        if project := find_project(folder):
            known = dispatches.load(project[1]).items()
            if mine := {
                call: each
                for call, each in known
                if each["session"] == payload.get("session_id")
            }:
                return project[1], mine
    return "", {}


def _transcript(payload: Payload) -> str:
    """The subagent's."""
    folder = os.path.join(
        str(payload.get("transcript_path")).removesuffix(".jsonl"), "subagents"
    )
    return str(
        payload.get("agent_transcript_path")
        or os.path.join(folder, f"agent-{payload.get('agent_id')}.jsonl")
    )


def _first_prompt(transcript: str) -> bytes | None:
    try:
        with open(transcript, "rb") as file:
            return next((line for line in file if b'"role":"user"' in line), None)
    except OSError:
        return None


def missed_its_packet(payload: Payload, dispatch: Json) -> bool:
    """If the bridge dies as it dispatches, or another hook wins, the reviewer runs on the author's prompt."""
    transcript = _transcript(payload)
    kept = os.path.isdir(os.path.dirname(transcript))
    while (
        (first := _first_prompt(transcript)) is None
        and kept
        and time.time() < dispatch["time"] + _TRANSCRIPT_LAG
    ):
        time.sleep(0.02)
    return first is not None and f"<<<{dispatch['packet']}".encode() not in first


def call_of(payload: Payload, mine: dict[str, Json]) -> str | None:
    """The dispatch that started the subagent which sent this event.

    SubagentStart does not name the tool call, so the binding made there is a guess. The client's own note beside the
    transcript does, and settles it: a skill that forks into a reviewer has no call, and its author's prompt.
    """
    agent = payload.get("agent_id")
    if note := load(_transcript(payload).removesuffix(".jsonl") + ".meta.json"):
        call = note.get("toolUseId")
    else:
        call = next(
            (
                call
                for call, each in mine.items()
                if agent and each.get("agent") == agent
            ),
            None,
        )
    return (
        call
        if agent
        and call in mine
        and mine[call]["reviewer"] == payload.get("agent_type")
        else None
    )


def is_reviewer(payload: Payload) -> bool:
    mine = in_session(payload)[1]
    return bool(mine) and call_of(payload, mine) is not None
