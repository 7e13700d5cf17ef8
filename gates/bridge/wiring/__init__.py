"""How the gates are wired into git and Claude Code: reading the files that say so, and checking them."""
