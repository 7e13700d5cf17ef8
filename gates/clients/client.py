"""What each coding agent's folder says about it, in its `__init__.py`."""

from gates.guard.actions import CodingAgent
from gates.system.imports import TYPE_CHECKING

if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any

Payload = dict[str, "Any"]  # the JSON that a client sends its hook, or gets back


class Client:
    def __init__(
        self,
        title: str,
        protected: CodingAgent,
        *,
        sent: "Callable[[Payload], bool]",
        advice: str = "",
    ) -> None:
        self.name = protected.name  # its folder, and its name in flags and policies
        self.title = title
        self.protected = protected
        # Whether a payload is its own. Some clients also run Claude Code's hooks.
        self.sent = sent
        # What the agent must know for gates' and git's commands to work in its shell.
        self.advice = advice


def later(module: str, function: str) -> "Callable[[str], Sequence[object]]":
    """A function of a file's text, imported when it is first called.

    The bridge loads every client on every call, and few calls touch a hook file.
    """

    def call(text: str) -> "Sequence[object]":
        found = __import__(f"gates.clients.{module}", fromlist=[function])
        entries: Sequence[object] = getattr(found, function)(text)
        return entries

    return call
