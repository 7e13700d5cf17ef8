"""The bridge for a Gemini that starts in a subfolder, or in a new worktree.

There it loads none of the project's settings, and its shell runs no git hook, so only
an entry in the user's own settings can gate it. Gemini runs that too only in a folder
that the user trusts. One entry serves every clone, and does nothing anywhere else.
"""

import contextlib
import json
import os
import shutil

from gates.clients import hook_entries
from gates.clients.gemini import CLIENT, SETTINGS
from gates.clients.gemini.settings import home, hook_items
from gates.clients.hook_entries import BRIDGE, CHOSEN_CLIENTS, Entry, Settings
from gates.clients.installing import rewritten, text_at
from gates.repo.edits import Edits, with_line, without_line
from gates.repo.git import Repo
from gates.system.errors import UsageError

COMMAND = (
    f"git config {CHOSEN_CLIENTS} | grep -qw {CLIENT.name} "
    f"&& ! grep -qs {BRIDGE} {SETTINGS} || exit 0; "
    f"{hook_entries.portable_command(CLIENT.name)}"
)
# The clones that need the entry, one on each line. The last to leave takes it out.
_CLONES = "~/.local/share/gates/gemini-clones"


def user_file() -> str:
    return os.path.join(home(), SETTINGS)


def _is_ours(hook: object) -> bool:
    return isinstance(hook, dict) and hook.get("command") == COMMAND


def entries(settings: Settings) -> list[Entry]:
    return list(hook_entries.ours(settings, _is_ours))


def without_command(text: str) -> str:
    return text.replace(json.dumps(COMMAND), '""')


def _is_needed(repo: Repo) -> bool:
    """Not if this machine has no Gemini, or it runs the bridge everywhere already."""
    has_run = os.path.isdir(os.path.dirname(user_file()))
    if not has_run and not shutil.which("gemini"):
        return False
    is_at_home = os.path.realpath(home()) == os.path.realpath(repo.top)
    is_everywhere = BRIDGE in without_command(text_at(user_file()))
    return not is_at_home and not is_everywhere


def are_ungated(repo: Repo) -> bool:
    settings = hook_entries.parse_leniently(text_at(user_file()), comments=True)
    return _is_needed(repo) and not entries(settings)


def _parse(text: str | None) -> Settings:
    """Raises UsageError if the file cannot be edited."""
    folder = os.path.dirname(os.path.realpath(user_file()))
    if os.path.exists(folder) and not (
        os.path.isdir(folder) and os.access(folder, os.W_OK)
    ):
        raise UsageError(f"gates cannot write to {folder}.")
    return hook_entries.parse(text, user_file(), CLIENT.title)


def _with_entry(text: str | None) -> str:
    items = hook_items(COMMAND)
    return rewritten(text, hook_entries.added(_parse(text), SETTINGS, items, _is_ours))


def _without_entry(text: str | None) -> str | None:
    if not text or text == without_command(text):
        return text
    return rewritten(text, hook_entries.removed(_parse(text), _is_ours))


def by_hand() -> str:
    settings = hook_entries.added({}, SETTINGS, hook_items(COMMAND))
    text = json.dumps(settings, indent=2)
    return f"Add this to {user_file()}, which gates cannot edit:\n{text}"


def can_be_edited() -> bool:
    try:
        _with_entry(text_at(user_file()))
    except UsageError:
        return False
    return True


def install(edits: Edits) -> list[str]:
    """Returns the file, if it has the entry then. If not, doctor says what to do."""
    if not _is_needed(edits.repo):
        return []
    try:
        edits.local(user_file(), _with_entry)
    except UsageError:
        return []
    edits.local(os.path.expanduser(_CLONES), with_line(edits.repo.common_dir))
    return [user_file()]


def uninstall(edits: Edits) -> list[str]:
    """Returns the file, if it loses the entry."""
    clones = os.path.expanduser(_CLONES)
    edits.local(clones, without_line(edits.repo.common_dir))
    if clones in edits.written and edits.after(clones) is None:
        with contextlib.suppress(UsageError):  # An entry that stays does nothing.
            edits.local(user_file(), _without_entry)
    return [user_file()] if user_file() in edits.written else []
