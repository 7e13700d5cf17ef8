"""Each time that a reviewer was sent a packet, and how that ended.

As it goes, a dispatch gains `agent` (its id), `started`, `sent_back`, `end` with `record` or `problem`, and `told`.
"""

import time

from gates.review import state
from gates.review.state import Json

ANSWERED, UNANSWERED = "answered", "unanswered"
MOST_UNANSWERED = 2
_MOST_KEPT = 60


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
        "answers": packet["reviewers"][reviewer]["answers"],  # how many it had given before
        "report": f"{packet['gates']} report{packet['flags']}",
        "session": "",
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
            state.save(_file(self.common_dir), dict(list(self.dispatches.items())[-_MOST_KEPT:]))


def update(common_dir: str, call: str, **fields: object) -> None:
    with Editing(common_dir) as dispatches:
        dispatches.get(call, {}).update(fields)


def unanswered(common_dir: str, case: str, reviewer: str, answers: int) -> list[Json]:
    """Those since the reviewer's last answer that began and have not answered, whether or not they still run."""
    return [
        each
        for each in load(common_dir).values()
        if (each["case"], each["reviewer"], each["answers"]) == (case, reviewer, answers)
        and each.get("started")
        and each.get("end") != ANSWERED
    ]
