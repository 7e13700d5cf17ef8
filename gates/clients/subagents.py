"""Whether a review by subagents would count. Only Claude Code's are recorded."""

import os
import time
from collections.abc import Iterable, Iterator

from gates.clients import hook_entries
from gates.clients.bridge import heartbeat_path
from gates.clients.claude import settings_file
from gates.clients.claude.agents.files import FOLDER, Disk, as_text, named
from gates.repo.git import Repo

NOT_RECORDED = (
    "Claude Code's settings do not run gates-bridge here, "
    "so a subagent's review would not be recorded."
)
_RECENT = 600  # seconds


def are_recorded(repo: Repo) -> bool:
    """The bridge has just seen a tool call, or the settings name it."""
    heartbeat = heartbeat_path(repo.common_dir)
    last_call = os.path.getmtime(heartbeat) if os.path.exists(heartbeat) else 0
    if time.time() - last_call < _RECENT:
        return True
    return any(
        entry.event == "SubagentStop"
        for path in settings_file.paths(repo)
        for entry in hook_entries.ours(settings_file.loaded_from(path))
    )


def _up_to_a_top(folder: str) -> Iterator[str]:
    folder = os.path.realpath(folder)
    while True:
        yield folder
        parent = os.path.dirname(folder)
        if parent == folder or os.path.lexists(os.path.join(folder, ".git")):
            return
        folder = parent


def differs_on_disk(
    top: str, name: str, definition: str, started_in: Iterable[str] = ()
) -> bool:
    """Whether a session in `top`, or started in those folders, may load another."""
    top = os.path.realpath(top)
    folders = {top, *(above for start in started_in for above in _up_to_a_top(start))}
    for folder in folders:
        has_agents = os.path.isdir(os.path.join(folder, FOLDER))
        files = Disk(folder).agents() if has_agents else []
        same = [file for file in files if as_text(file.data) == definition]
        others = [file for file in files if file not in same]
        if named(others, name) or (folder == top and not same):
            return True
    return False
