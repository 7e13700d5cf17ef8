"""Agent definitions: whether Claude Code loads them, and who can write."""
