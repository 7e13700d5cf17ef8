"""Signed review records, checked by git hooks, a bridge for coding agents, and CI."""

__version__ = "0.2.0"
