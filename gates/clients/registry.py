"""The table of coding agents. To add one, add its folder and its line here.

A folder holds `__init__.py` (CLIENT), `calls.py` (CALLS), `install.py` (SETUP) and
`headless.py` (runner). All but the first are imported only when they are needed.
"""

from gates.clients import claude, codex, copilot, cursor, gemini, opencode
from gates.clients.client import Payload
from gates.guard.actions import CodingAgent
from gates.system.imports import TYPE_CHECKING

if TYPE_CHECKING:
    from typing import Any

# `gates review` takes the first that is installed.
CLIENTS = {
    client.name: client
    for client in (
        claude.CLIENT,
        codex.CLIENT,
        gemini.CLIENT,
        copilot.CLIENT,
        opencode.CLIENT,
        cursor.CLIENT,
    )
}
NAMES = tuple(CLIENTS)
DEFAULT = claude.CLIENT.name

# Agents that have no bridge, by title. gates only knows their shells from a person's.
OTHER_SHELLS = {
    "Cline": CodingAgent("cline", shell_variables=("CLINE_ACTIVE",)),
    "a coding agent": CodingAgent("agent", shell_variables=("AI_AGENT",)),
}
PROTECTED = (*(each.protected for each in CLIENTS.values()), *OTHER_SHELLS.values())


def part(name: str, module: str, attribute: str) -> "Any":
    found = __import__(f"gates.clients.{name}.{module}", fromlist=[attribute])
    return getattr(found, attribute)


def sender_of(payload: Payload) -> str:
    for name, client in CLIENTS.items():
        if client.sent(payload):
            return name
    return DEFAULT
