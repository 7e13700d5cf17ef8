"""Each time that a reviewer was sent a packet, and how that ended.

As it goes, a dispatch gains `agent` (its id), `started`, `sent_back`, `end` with `record` or `problem`, and `told`.
"""

import os
import time

from gates.review import state
from gates.review.state import Json

# How one ends. GONE is only inferred, so a report that comes after all still counts: a rejection must not be lost.
ANSWERED, VOID, GONE = "answered", "void", "gone"
NO_REPORT = "it ended without a report"
MOST_UNANSWERED = 2
_MOST_KEPT = 60
_SECONDS_TO_START = 2
_TRANSCRIPT_TAIL = 4 << 20


def _file(common_dir: str) -> str:
    return state.path(common_dir, "dispatches.json")


def load(common_dir: str) -> dict[str, Json]:
    """By the id of the tool call, oldest first."""
    return state.load(_file(common_dir))


def new(top: str, packet: Json, reviewer: str) -> Json:
    return {
        "top": top,
        "packet": packet["id"],
        "case": packet["case"],
        "reviewer": reviewer,
        "answers": packet["reviewers"][reviewer][
            "answers"
        ],  # how many it had given before
        "report": f"{packet['gates']} report{packet['flags']}",
        "session": "",
        "client": os.environ.get("CLAUDE_PID"),
        "time": time.time(),
        "timeout": packet["timeout"],
    }


class Editing:
    """`with Editing(common_dir) as dispatches`: what is done to them is saved, and no other process comes between."""

    def __init__(self, common_dir: str) -> None:
        self.common_dir = common_dir

    def __enter__(self) -> dict[str, Json]:
        self.lock = state.lock(state.path(self.common_dir))
        self.dispatches = load(self.common_dir)
        return self.dispatches

    def __exit__(self, *_: object) -> None:
        with self.lock:
            state.save(
                _file(self.common_dir),
                dict(list(self.dispatches.items())[-_MOST_KEPT:]),
            )


def update(common_dir: str, call: str, **fields: object) -> None:
    with Editing(common_dir) as dispatches:
        dispatches.get(call, {}).update(fields)


def may_answer(dispatch: Json) -> bool:
    return dispatch.get("end") in (None, GONE)


def is_running(dispatch: Json) -> bool:
    """Whether the client that runs this process is still waiting for it."""
    patience = dispatch["timeout"] if dispatch.get("started") else _SECONDS_TO_START
    if dispatch.get("end") or time.time() > dispatch["time"] + patience:
        return False
    if dispatch["client"] != os.environ.get("CLAUDE_PID"):
        return False
    try:  # A background reviewer that runs out of turns sends no event, but the parent's transcript notes its end.
        with open(dispatch["transcript"], "rb") as file:
            file.seek(max(0, file.seek(0, os.SEEK_END) - _TRANSCRIPT_TAIL))
            return (
                f"<task-id>{dispatch.get('agent')}</task-id>".encode()
                not in file.read()
            )
    except OSError:
        return True


def still_reviewing(dispatch: Json) -> str:
    """Two at once would let the author commit on whichever approves first."""
    return f"{dispatch['reviewer']} is still reviewing. Wait for it, then run: {dispatch['report']}"
