"""Each time that a reviewer was sent a packet, and how that ended.

The bridge reads these on each of a subagent's calls. They are plain classes, since
importing `typing` or `dataclasses` would slow every one.
"""

import time

from gates.review import state
from gates.system.locks import lock

# How one ends. GONE is only inferred, so a report that comes after all still counts:
# a rejection must not be lost.
ANSWERED, VOID, GONE = "answered", "void", "gone"
NO_REPORT = "it ended without a report"

_MOST_KEPT = 60
_SECONDS_TO_START = 2


class Dispatch:
    # What was sent.
    top: str
    packet: str
    rounds: str
    reviewer: str
    answers_before: int  # how many the reviewer had given
    report_command: str
    time: float
    timeout: int
    # Known only for a subagent.
    session: str = ""
    client_process: str | None = None
    transcript: str = ""  # the session's
    spawner: str | None = None  # the subagent that made the call, if one did
    model: str | None = None
    prompt_digest: str = ""
    # What became of it.
    agent: str | None = None
    started: bool = False
    sent_back: bool = False  # for a malformed report
    end: str | None = None
    problem: str = ""  # why nothing was recorded
    approved: bool = False
    outcome: str = ""  # the record, in one line
    findings: str = ""  # the open ones, as JSON
    stop: str | None = None  # what to say if it used up the last round
    told: bool = False  # whether the user has heard how it ended

    def finish(self, end: str, problem: str = "") -> None:
        self.end = end
        self.problem = problem

    def may_answer(self) -> bool:
        return self.end in (None, GONE)

    def gave_no_report(self) -> bool:
        return self.started and self.end in (VOID, GONE)

    def is_open(self) -> bool:
        patience = self.timeout if self.started else _SECONDS_TO_START
        return not self.end and time.time() <= self.time + patience

    def still_reviewing(self) -> str:
        """Two at once would let the author commit on whichever approves first."""
        return (
            f"{self.reviewer} is still reviewing. "
            f"Wait for it, then run: {self.report_command}"
        )


def _file(common_dir: str) -> str:
    return state.path(common_dir, "dispatches.json")


def _dispatches(saved: object) -> dict[str, Dispatch]:
    if not isinstance(saved, dict):
        raise TypeError(saved)
    return {call: state.filled(Dispatch(), fields) for call, fields in saved.items()}


def load(common_dir: str) -> dict[str, Dispatch]:
    """By the id of the tool call, oldest first."""
    return state.load(_file(common_dir), _dispatches) or {}


class Editing:
    """`with Editing(common_dir) as dispatches` locks them, and saves what is done.

    Whoever needs the rounds' lock too takes that one first.
    """

    def __init__(self, common_dir: str) -> None:
        self._common_dir = common_dir

    def __enter__(self) -> dict[str, Dispatch]:
        self._lock = lock(state.path(self._common_dir))
        self._dispatches = load(self._common_dir)
        return self._dispatches

    def __exit__(self, *_: object) -> None:
        newest = list(self._dispatches.items())[-_MOST_KEPT:]
        with self._lock:
            fields = {call: vars(dispatch) for call, dispatch in newest}
            state.save(_file(self._common_dir), fields)


class EditingOne:
    """The same for one dispatch. If it is no longer kept, nothing is saved of it."""

    def __init__(self, common_dir: str, call: str) -> None:
        self._all = Editing(common_dir)
        self._call = call

    def __enter__(self) -> Dispatch:
        return self._all.__enter__().get(self._call) or Dispatch()

    def __exit__(self, *_: object) -> None:
        self._all.__exit__()
