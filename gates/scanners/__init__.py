"""Checks that call no model: PII and agent definitions."""
