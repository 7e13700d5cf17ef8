"""What the bridge would say to a command, for a person who asks."""

from gates.clients import registry
from gates.clients.calls import calls_of
from gates.guard import judge
from gates.guard.actions import Session


def session_in(cwd: str, client: str = registry.DEFAULT) -> Session:
    return calls_of(client).session({"cwd": cwd})


def explain(command: str, cwd: str) -> judge.Explained:
    """Nothing is run or logged."""
    return judge.explain(command, session_in(cwd))
