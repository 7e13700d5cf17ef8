"""`gates-bridge`: the one Claude Code hook command. It runs on every tool call, so each import here is paid for."""

import json
import os
import sys

from gates.clients.claude.reply import Answer, Payload
from gates.guard.answer import Refusal
from gates.repo.discovery import find_project

GUARDED_TOOLS = (
    "Bash",
    "Monitor",
    "PowerShell",
    "Write",
    "Edit",
    "MultiEdit",
    "NotebookEdit",
)
_AGENT_TOOLS = ("Agent", "Task")
_REVIEW_TOOLS = ("SendMessage", "TaskStop", "SubagentHandback")
_REVIEW_EVENTS = ("SubagentStart", "SubagentStop", "Stop", "StopFailure")

# The events to register, each with its matcher.
EVENTS: dict[str, str | None] = {
    "PreToolUse": "|".join(GUARDED_TOOLS + _AGENT_TOOLS + _REVIEW_TOOLS)
    + "|EnterWorktree",
    "PostToolUse": "|".join(_AGENT_TOOLS),
    "PostToolUseFailure": "|".join(_AGENT_TOOLS),
    **dict.fromkeys(("SessionStart", "ConfigChange", *_REVIEW_EVENTS)),
}
SAMPLE_SESSION = "gates-doctor"  # A payload with this session id leaves no heartbeat and no log entry.


def _handlers(event: object, tool: object) -> tuple[str, ...]:
    """The modules to ask, in order, until one answers."""
    if event == "PreToolUse":
        if tool in GUARDED_TOOLS:
            return ("guard",)
        if tool == "EnterWorktree":
            return ("roles",)
        return (
            ("roles", "reviews")
            if tool in _AGENT_TOOLS
            else ("reviews",)
            if tool in _REVIEW_TOOLS
            else ()
        )
    if event == "Stop":
        return ("reviews", "session")
    if event in _REVIEW_EVENTS or (
        event in ("PostToolUse", "PostToolUseFailure") and tool in _AGENT_TOOLS
    ):
        return ("reviews",)
    return (
        ("session",)
        if event == "SessionStart"
        else ("settings",)
        if event == "ConfigChange"
        else ()
    )


def _answer(payload: Payload) -> Answer | None:
    for name in _handlers(payload.get("hook_event_name"), payload.get("tool_name")):
        answer: Answer | None = __import__(
            f"gates.clients.claude.{name}", fromlist=["handle"]
        ).handle(payload)
        if answer is not None:
            return answer
    return None


def heartbeat_path(common_dir: str) -> str:
    """An empty file, whose time is that of the last real tool call that reached the bridge."""
    return os.path.join(common_dir, "gates", "heartbeat")


def _beat(common_dir: str) -> None:
    path = heartbeat_path(common_dir)
    try:
        os.utime(path)
    except FileNotFoundError:
        os.makedirs(os.path.dirname(path), exist_ok=True)
        open(path, "wb").close()


def _note(payload: Payload, event: str = "", **details: object) -> None:
    """Logs an event, or with none leaves a heartbeat. Repositories that do not use gates are left untouched."""
    try:
        project = (
            None
            if payload.get("session_id") == SAMPLE_SESSION
            else find_project(payload["cwd"])
        )
        if project is None or not any(
            map(os.path.isdir, (f"{project[0]}/.gates", f"{project[1]}/gates"))
        ):
            return
        if not event:
            _beat(project[1])
            return
        from gates.system import events

        events.log(
            project[1],
            event,
            hook=payload.get("hook_event_name"),
            tool=payload.get("tool_name"),
            **details,
        )
    except (OSError, ValueError):
        pass  # A read-only or full disk must not change the answer.


def _crashed(payload: Payload, error: BaseException) -> int:
    import traceback

    frames = [
        f"{os.path.basename(at.filename)}:{at.lineno}"
        for at in traceback.extract_tb(error.__traceback__)
    ]
    _note(
        payload, "crash", error=type(error).__name__, frames=frames[-8:]
    )  # Its text may quote the command.
    message = (
        f"gates-bridge failed ({type(error).__name__} at {frames[-1]}), so this call was not checked. "
        "The git hooks still apply. To look for the cause, run: gates doctor"
    )
    print(json.dumps({"systemMessage": message}))
    print(message, file=sys.stderr)
    return 1


def _read_payload() -> Payload:
    """What is not a payload becomes an empty one, which passes."""
    try:
        payload = json.loads(sys.stdin.buffer.read())
    except (ValueError, RecursionError):
        payload = None
    payload = payload if isinstance(payload, dict) else {}
    if not (isinstance(payload.get("cwd"), str) and payload["cwd"]):
        payload["cwd"] = os.getcwd()
    return payload


def main() -> int:
    if sys.argv[1:] or sys.stdin.isatty():
        print(
            "gates-bridge is run by Claude Code, with an event on standard input. Set it up with: gates init"
        )
        return 0
    payload: Payload = {}
    try:
        payload = _read_payload()
        if payload.get("hook_event_name") == "PreToolUse":
            _note(payload)
        answer = _answer(payload)
        if isinstance(answer, Refusal):
            _note(payload, "refusal", rule=answer.rule)
            sys.stderr.buffer.write(
                answer.reason.encode(errors="backslashreplace") + b"\n"
            )
            return 2
        if answer is not None:
            print(json.dumps(answer))
        return 0
    except (
        Exception,
        SystemExit,
    ) as error:  # Claude Code reads exit 2 as a refusal, so no failure may end with it.
        return _crashed(payload, error)
