"""The plugin's hook on a machine where gates is not installed yet.

It runs from the plugin's copy of the source with a bare Python, which is enough for the
guard. In a repository that uses gates, what needs more is refused with the steps that
install it.
"""

import os
import sys

from gates.clients import registry
from gates.clients.bridge import parse, with_folder
from gates.clients.calls import Answer, Calls, calls_of
from gates.clients.client import Payload
from gates.guard.answer import Refusal
from gates.repo.discovery import find_project

_BIN = os.path.join(__file__.rpartition("/gates/clients/")[0], "bin")


def _install_steps(cwd: str) -> str:
    """Empty in a repository that does not use gates."""
    import subprocess

    project = find_project(cwd)
    if not project or not os.path.isdir(os.path.join(project[0], ".gates")):
        return ""
    done = subprocess.run([f"{_BIN}/gates"], capture_output=True, text=True)
    return f"This repository uses gates, but {done.stderr.strip()}"


def _answer(calls: Calls, payload: Payload) -> Answer | None:
    event = payload.get("hook_event_name")
    if event == calls.start_event and (steps := _install_steps(payload["cwd"])):
        return calls.greeting(steps) | {"systemMessage": steps}
    if event != calls.tool_event:
        return None
    try:
        return calls.guard(payload)
    except ModuleNotFoundError:
        steps = _install_steps(payload["cwd"])
        return Refusal("not-installed", steps) if steps else None


def main() -> int:
    # So that a refusal names `gates`, as the agent's shell finds it.
    os.environ["PATH"] = os.pathsep.join([*os.get_exec_path(), _BIN])
    payload = parse(sys.stdin.buffer.read())
    calls = calls_of(registry.sender_of(payload))
    return calls.reply(_answer(calls, with_folder(calls.read(payload))))
