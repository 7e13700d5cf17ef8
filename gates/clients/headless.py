"""What the clients share in running a reviewer without a session."""

import contextlib
import json
import os
import re
from collections.abc import Collection, Iterable, Iterator, Mapping

from gates.clients.hook_entries import Settings
from gates.review.asking import Failure, NoReply, exit_message
from gates.system.processes import Finished

_RENAMED = ".inert"
_LONGEST_SEARCHED = 500
_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_STATUS = r"(?<!\w:)\b{}\b(?!:\d)"  # not a line in a stack trace
_RATE_LIMIT = re.compile(
    rf"{_STATUS.format(429)}|rate.?limit|usage limit|quota|too many requests"
    r"|resource.exhausted",
    re.IGNORECASE,
)
_LOGIN = re.compile(
    rf"{_STATUS.format(401)}|unauthori[sz]ed|authenticat|api.?key|not logged in"
    r"|/login|\blog ?in\b",
    re.IGNORECASE,
)


def merged(weaker: Mapping[str, object], stronger: Mapping[str, object]) -> Settings:
    """Settings, with tables merged at every depth."""
    result = dict(weaker)
    for key, value in stronger.items():
        old = result.get(key)
        if isinstance(old, dict) and isinstance(value, dict):
            result[key] = merged(old, value)
        else:
            result[key] = value
    return result


def only(settings: Settings, keys: Collection[str]) -> Settings:
    return {key: value for key, value in settings.items() if key in keys}


def _free_name(path: str) -> str:
    while os.path.lexists(path):
        path += _RENAMED
    return path


def make_inert(checkout: str, names: Collection[str]) -> str:
    """Renames what a client would obey, and removes links out of the checkout.

    Returns what the reviewer must know of that.
    """
    hidden = {name.lower() for name in names}
    inside = os.path.join(os.path.realpath(checkout), "")
    has_renamed = False
    for folder, folders, files in os.walk(checkout, topdown=False):
        for name in folders + files:
            path = os.path.join(folder, name)
            has_renamed |= name.endswith(_RENAMED)  # by an earlier try
            if os.path.islink(path) and not os.path.realpath(path).startswith(inside):
                os.unlink(path)
            elif name.lower() in hidden:
                os.rename(path, _free_name(path))
                has_renamed = True
    if not has_renamed:
        return ""
    return (
        f"\nFiles and folders that instruct a coding agent have `{_RENAMED}` added to "
        "their names here. Report their paths without it.\n"
    )


def where_it_is(checkout: str) -> str:
    """For a reviewer that runs in an empty folder."""
    return (
        f"\nThe top of the project is {checkout}\n"
        "Read its files there, and report their paths relative to it.\n"
    )


def total(tables: Iterable[Settings], key: str) -> int:
    """The sum of a count that some of the tables may lack."""
    counts = (table.get(key) for table in tables)
    return sum(count for count in counts if isinstance(count, int))


def json_lines(output: bytes) -> Iterator[Settings]:
    for line in output.splitlines():
        with contextlib.suppress(ValueError, RecursionError):
            event = json.loads(line)
            if isinstance(event, dict):
                yield event


def last_result(output: bytes) -> Settings:
    """The event that ends a run, in Claude Code's format. Empty if there is none."""
    results = [event for event in json_lines(output) if event.get("type") == "result"]
    return results[-1] if results else {}


def failure(
    done: Finished, title: str, login: str, complaint: str = "", status: object = None
) -> NoReply:
    """The client's own error, and the next step. `login` is how one logs in to it."""
    printed = (done.stderr or done.stdout).decode(errors="replace")
    complaint = _COLOUR.sub("", complaint or printed)[-_LONGEST_SEARCHED:]
    message = exit_message(done, complaint).replace("It", title, 1).rstrip(".")
    if status == 429 or (not status and _RATE_LIMIT.search(complaint)):
        advice = "That is a rate limit. Wait, then try again."
        return NoReply(Failure.RATE_LIMIT, f"{message}. {advice}")
    if status == 401 or _LOGIN.search(complaint):
        advice = f"That is a login failure. A person mends it with: {login}"
        return NoReply(Failure.LOGIN, f"{message}. {advice}")
    return NoReply(Failure.OTHER, f"{message}.")
