"""`gates-bridge [--client NAME]`: the one hook command of every coding agent.

It runs on every tool call, so each import here is paid for.
"""

import atexit
import gc
import json
import os
import sys

from gates.clients import registry
from gates.clients.client import Payload
from gates.guard.answer import Refusal
from gates.repo.discovery import find_project
from gates.system.imports import TYPE_CHECKING

if TYPE_CHECKING:
    from gates.clients.calls import Calls

# A payload with this session id leaves no heartbeat and no entry in the log.
SAMPLE_SESSION = "gates-doctor"
_USAGE = (
    "gates-bridge is run by a coding agent, with an event on standard input. "
    "Set it up with: gates init"
)


def heartbeat_path(common_dir: str, client: str = registry.DEFAULT) -> str:
    """An empty file, whose time is that of the client's last real tool call."""
    name = "heartbeat" if client == registry.DEFAULT else f"heartbeat-{client}"
    return os.path.join(common_dir, "gates", name)


class _Clone:
    """What the bridge leaves in a clone. One that does not use gates gets nothing.

    A read-only or full disk must not change the answer, so failures here are dropped.
    """

    def __init__(self, payload: Payload, raw_payload: bytes) -> None:
        self.payload = payload
        self.raw_payload = raw_payload
        self.common_dir = ""
        try:
            top, common_dir = find_project(payload["cwd"]) or ("", "")
        except (OSError, ValueError):
            return
        if not top or payload.get("session_id") == SAMPLE_SESSION:
            return
        if os.path.isdir(f"{top}/.gates") or os.path.isdir(f"{common_dir}/gates"):
            self.common_dir = common_dir

    def beat(self, client: str) -> None:
        if not self.common_dir:
            return
        path = heartbeat_path(self.common_dir, client)
        try:
            if os.path.exists(path):
                os.utime(path)
            else:
                os.makedirs(os.path.dirname(path), exist_ok=True)
                open(path, "wb").close()
        except OSError:
            pass

    def is_my_call(self) -> bool:
        """False if the bridge is registered twice, and its twin got this call first."""
        from gates.clients import twins

        return not self.common_dir or twins.is_mine(self.common_dir, self.raw_payload)

    def log(self, event: str, **details: object) -> None:
        import contextlib

        from gates.system import events

        if not self.common_dir or not self.is_my_call():
            return
        hook, tool = self.payload.get("hook_event_name"), self.payload.get("tool_name")
        with contextlib.suppress(OSError):
            events.log(self.common_dir, event, hook=hook, tool=tool, **details)


def parse(raw_payload: bytes) -> Payload:
    """What is not a payload becomes an empty one, which passes."""
    try:
        payload = json.loads(raw_payload)
    except (ValueError, RecursionError):
        return {}
    return payload if isinstance(payload, dict) else {}


def with_folder(payload: Payload) -> Payload:
    cwd = payload.get("cwd")
    if isinstance(cwd, str) and cwd:
        return payload
    return payload | {"cwd": os.getcwd()}


def _report_crash(clone: _Clone, error: BaseException) -> None:
    import traceback

    frames = [
        f"{os.path.basename(frame.filename)}:{frame.lineno}"
        for frame in traceback.extract_tb(error.__traceback__)
    ]
    # Not the error's text, which may quote the command.
    clone.log("crash", error=type(error).__name__, frames=frames[-8:])
    message = (
        f"gates-bridge failed ({type(error).__name__} at {frames[-1]}), so this call "
        "was not checked. To look for the cause, run: gates doctor"
    )
    print(json.dumps({"systemMessage": message}))
    print(message, file=sys.stderr)


def _answer(calls: "Calls", payload: Payload, clone: _Clone) -> int:
    if payload.get("hook_event_name") == calls.tool_event:
        clone.beat(calls.name)
    if calls.keeps_state(payload) and not clone.is_my_call():
        return 0
    answer = calls.answer(payload)
    if isinstance(answer, Refusal):
        clone.log("refusal", rule=answer.rule)
    elif answer and not clone.is_my_call():  # Its twin asks the person.
        return 0
    return calls.reply(answer)


def _run() -> int:
    options = {f"--client {name}": name for name in registry.NAMES}
    name = options.get(" ".join(sys.argv[1:]))
    if (sys.argv[1:] and not name) or sys.stdin.isatty():
        print(_USAGE)
        return 0
    raw_payload = sys.stdin.buffer.read()
    payload = parse(raw_payload)
    name = name or registry.sender_of(payload)
    try:
        calls: Calls = registry.part(name, "calls", "CALLS")
        payload = with_folder(calls.read(payload))
        return _answer(calls, payload, _Clone(payload, raw_payload))
    except (Exception, SystemExit) as error:
        _report_crash(_Clone(with_folder(payload), raw_payload), error)
        # Claude Code shows exit 1 and goes on. Copilot would refuse every call.
        return 1 if name == registry.DEFAULT else 0


def _leave(code: int) -> None:
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(code)


def main() -> int:
    # Python's search for garbage during imports, and its freeing of every object at
    # exit, would each be a large part of what an ordinary call adds to its start.
    gc.disable()
    code = _run()
    atexit.register(_leave, code)
    return code
