"""Asking one reviewer one question, outside a session.

Each client in `clients/` supplies an `Ask`. A reviewer that the policy gives a command
is asked here.
"""

import enum
import time
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from gates.review.spec import ReviewerSpec
from gates.system import processes
from gates.system.errors import Undecided
from gates.trust.record import Usage

_COMPLAINT_SHOWN = 500


class Question(NamedTuple):
    spec: ReviewerSpec
    prompt: str  # the packet, without the reviewer's role
    checkout: str  # a scratch folder that holds the change
    deadline: float  # by time.monotonic()
    schema: Mapping[str, object]  # the report's JSON Schema


class Reply(NamedTuple):
    text: str  # the report, alone or among prose
    usage: Usage = Usage()
    model: str | None = None  # the model that answered, where the client says


Ask = Callable[[Question], Reply]


class Failure(enum.Enum):
    NOT_INSTALLED = enum.auto()
    LOGIN = enum.auto()
    RATE_LIMIT = enum.auto()
    TIMEOUT = enum.auto()
    OTHER = enum.auto()


class NoReply(Undecided):
    """The message holds the client's own error, and the next step."""

    def __init__(self, failure: Failure, message: str) -> None:
        super().__init__(message)
        self.failure = failure


def run_reviewer(
    argv: Sequence[str],
    question: Question,
    stdin: str,
    env: Mapping[str, str] | None = None,
) -> processes.Finished:
    """Runs a program in the checkout. Raises unless it ends before the deadline."""
    seconds_left = max(0, question.deadline - time.monotonic())
    given = stdin.encode(errors="replace")
    try:
        done = processes.run(argv, question.checkout, seconds_left, given, env)
    except OSError as error:
        raise NoReply(
            Failure.NOT_INSTALLED,
            f"Cannot run {argv[0]}: {error.strerror}. Install it, or put it on PATH.",
        ) from error
    if done.code is None:
        raise NoReply(
            Failure.TIMEOUT, "It ran out of time. For longer, give --timeout SECONDS."
        )
    return done


def exit_message(done: processes.Finished, complaint: str = "") -> str:
    """How a program ended, with `complaint` or else the end of its output."""
    complaint = complaint or (done.stderr or done.stdout).decode(errors="replace")
    one_line = " ".join(complaint[-_COMPLAINT_SHOWN:].split())
    return f"It exited with {done.code}: {one_line or 'no message'}"


def ask_command(question: Question) -> Reply:
    """The policy's command gets the role and the packet on its standard input."""
    spec = question.spec
    stdin = f"{spec.role}\n\n{question.prompt}".lstrip()
    done = run_reviewer(spec.command, question, stdin)
    if done.code:
        raise NoReply(Failure.OTHER, exit_message(done))
    return Reply(done.stdout.decode("utf-8-sig", errors="replace"))
