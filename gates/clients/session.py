"""How the session that runs this shell was started.

Its options and its folder decide where it sends code, and so must its reviewers'.
"""

import itertools
import os
import re
from typing import NamedTuple

from gates.guard.actions import CodingAgent
from gates.system.ancestors import Ancestor, ancestors

_INTERPRETERS = ("node", "bun")
# As in claude.exe or codex-x86_64-…, but no helper such as codex-linux-sandbox.
_BUILD_ENDING = re.compile(r"(\.exe|\.js|-(x86_64|aarch64)-.*)$")


class CallingSession(NamedTuple):
    words: list[str]  # after the program
    folder: str
    is_running: bool = True

    def option(self, long: str, short: str | None = None) -> str | None:
        """The last value that it was given."""
        options = itertools.takewhile(lambda word: word != "--", self.words)
        value = None
        for word, following in itertools.pairwise([*options, ""]):
            if word in (long, short):
                value = following
            elif word.startswith(f"{long}="):
                value = word.removeprefix(f"{long}=")
            elif short and word.startswith(short):
                value = word.removeprefix(short).removeprefix("=")
        return value


def _without_interpreter(command: list[str]) -> list[str]:
    if command and os.path.basename(command[0]) in _INTERPRETERS:
        return list(itertools.dropwhile(lambda word: word[:1] == "-", command[1:]))
    return command


def _as_session_of(agent: CodingAgent, process: Ancestor) -> CallingSession | None:
    program, *words = _without_interpreter(process.command) or [""]
    name = _BUILD_ENDING.sub("", os.path.basename(program))
    # Claude Code's own program can have any name, such as its version.
    pids = [os.environ.get(f"{each.upper()}_PID") for each in agent.programs]
    if name in agent.programs or str(process.pid) in pids:
        return CallingSession(words, process.folder)
    return None


def session_of(agent: CodingAgent, top: str) -> CallingSession:
    """Outside this agent's shell, a plain one at the top of the project."""
    if any(variable in os.environ for variable in agent.shell_variables):
        for process in ancestors():
            if session := _as_session_of(agent, process):
                return session
    return CallingSession([], top, is_running=False)
