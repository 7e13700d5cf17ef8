"""Claude Code events, shell reading and guard rules."""
