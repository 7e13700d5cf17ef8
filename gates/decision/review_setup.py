"""The review set-up: the files that choose who judges a change, and by what rules."""

import posixpath
import re

from gates.repo.git import Repo
from gates.repo.trees import REGULAR, Entry, FileChange
from gates.system.files import MB
from gates.trust.agent_files import defines_reviewer
from gates.trust.hook_names import is_hook_config
from gates.trust.lookup import FOLDER
from gates.trust.policy import Policy

_WORKFLOWS = ".github/workflows/"
_OUR_WORKFLOW = f"{_WORKFLOWS}gates.yml"
_RUNS_GATES = rb"""(?m)^[^#\n]*(?:\bgates["']? +(?:verify|ci)\b|\buses:.*gates)"""


def _named_by_commands(policy: Policy) -> list[str]:
    """Every word of a reviewer's command, taken as a path."""
    words = [word for command in policy.reviewer_commands.values() for word in command]
    values = [word.partition("=")[2] for word in words if word.startswith("-")]
    return [posixpath.normpath(word) for word in words + values if word]


def is_setup_path(path: str, policy: Policy) -> bool:
    """By the name alone. A link in place of a folder replaces all that is in it."""
    if path.partition("/")[0] == FOLDER or path == _OUR_WORKFLOW:
        return True
    return any(
        f"{named}/".startswith(f"{path}/") for named in _named_by_commands(policy)
    )


def _text(repo: Repo, side: Entry) -> bytes | None:
    return repo.blob(side.id, MB) if side.mode in REGULAR else None


def _is_our_ci_job(repo: Repo, file: FileChange) -> bool:
    if not (file.path.startswith(_WORKFLOWS) or file.path == ".gitlab-ci.yml"):
        return False
    texts = [_text(repo, side) or b"" for side in (file.old, file.new)]
    return any(re.search(_RUNS_GATES, text) for text in texts)


def _changes_our_hooks(repo: Repo, file: FileChange) -> bool:
    """Our entries or their pin, but not another hook in the same config."""
    if not is_hook_config(file.path):
        return False
    from gates.trust.hook_entries import changes_gates_entries

    return changes_gates_entries(
        file.path, _text(repo, file.old), _text(repo, file.new)
    )


def is_setup(repo: Repo, file: FileChange, policy: Policy) -> bool:
    return (
        is_setup_path(file.path, policy)
        or defines_reviewer(repo, file, policy.panel)
        or _is_our_ci_job(repo, file)
        or _changes_our_hooks(repo, file)
    )
