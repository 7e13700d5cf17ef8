"""The kinds of uncommitted work. The bridge names them without loading `subprocess`."""

STAGED, UNSTAGED, UNTRACKED = "staged", "unstaged", "untracked"
TRACKED = (STAGED, UNSTAGED)
EVERY_KIND = (*TRACKED, UNTRACKED)
