"""Whose shell gates is running in."""

import os

from gates.clients.registry import CLIENTS, DEFAULT, OTHER_SHELLS
from gates.explain.reader import PERSON, Reader
from gates.guard.actions import CodingAgent
from gates.system.errors import Undecided
from gates.system.text import plain

# Claude Code's IDE extension sets this in the person's own terminals too.
_ALSO_IN_AN_IDE = "CLAUDECODE"


def _marker(agent: CodingAgent) -> str:
    """The variable that shows this to be the agent's shell, if one does."""
    at_a_terminal = any(os.isatty(stream) for stream in (0, 1, 2))
    for variable in agent.shell_variables:
        is_persons = variable == _ALSO_IN_AN_IDE and at_a_terminal
        if os.environ.get(variable) and not is_persons:
            return variable
    return ""


def calling_client() -> str | None:
    """One agent can start another, which inherits its variables.

    Then Claude Code comes last, as only it can follow the steps that it is given.
    """
    names = sorted(CLIENTS, key=lambda name: name == DEFAULT)
    return next((name for name in names if _marker(CLIENTS[name].protected)), None)


def reader_for(name: str) -> Reader:
    client = CLIENTS[name]
    return Reader(
        client.title,
        spawns_reviewers=name == DEFAULT,
        shown_by=_marker(client.protected),
        note=client.advice,
    )


def current_reader() -> Reader:
    name = calling_client()
    if name:
        return reader_for(name)
    for title, agent in OTHER_SHELLS.items():
        if variable := _marker(agent):
            return Reader(title, shown_by=variable)
    return PERSON


def require_no_sandbox(common_dir: str) -> None:
    """No variable tells whether a command is sandboxed, so this asks the disk."""
    name = calling_client()
    if name and not os.access(common_dir, os.W_OK):
        advice = CLIENTS[name].advice or "Ask the user to run this command."
        raise Undecided(f"This shell cannot write to {plain(common_dir)}. {advice}")
