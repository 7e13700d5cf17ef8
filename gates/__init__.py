"""Signed review records, checked by git hooks, a Claude Code bridge and CI."""

__version__ = "0.1.0"
