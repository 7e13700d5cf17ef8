"""Each time that a reviewer was sent a packet, and how that ended.

As it goes, a dispatch gains `agent` (its id), `started`, `sent_back`, `end` with `record` or `problem`, and `told`.
"""

import time

from gates.review import state
from gates.review.state import Json

# How one ends. GONE is only inferred, so a report that comes after all still counts: a rejection must not be lost.
ANSWERED, VOID, GONE = "answered", "void", "gone"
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


def may_answer(dispatch: Json) -> bool:
    return dispatch.get("end") in (None, GONE)


def since_last_answer(common_dir: str, case: str, reviewer: str, answers: int) -> list[Json]:
    known = load(common_dir).values()
    return [each for each in known if (each["case"], each["reviewer"], each["answers"]) == (case, reviewer, answers)]
