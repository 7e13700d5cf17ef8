"""Codex's hook calls. It takes `ask` for a broken hook, and runs the command."""

from gates.clients.calls import Calls

CALLS = Calls("codex")
