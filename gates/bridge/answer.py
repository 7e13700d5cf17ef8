"""What a handler gives back. A handler is `handle(payload) -> Answer | None`, and None means silence."""

import os

TYPE_CHECKING = False  # Importing `typing` would cost the bridge most of its time budget.
if TYPE_CHECKING:
    from typing import Any

Payload = dict[str, "Any"]
UNKNOWN = "\0"  # Stands for text that only running a command would give. No shell word or path can hold it.


class Refusal:
    """Exit 2, with the reason on stderr. Only the rule id is logged: a reason may quote a secret."""

    def __init__(self, rule: str, reason: str) -> None:
        self.rule, self.reason = rule, reason


Answer = Refusal | Payload  # A dict is printed as JSON.


def ask(question: str) -> Payload:
    """Has Claude Code put the call to the user."""
    decision = {"permissionDecision": "ask", "permissionDecisionReason": question}
    return {"hookSpecificOutput": {"hookEventName": "PreToolUse", **decision}}


def _named_in(file: str, prefix: str = "") -> str | None:
    """The folder that one of git's one-line pointer files names."""
    try:
        with open(file, "rb") as pointer:
            line = os.fsdecode(pointer.readline(4096)).rstrip("\r\n")
    except OSError:
        return None
    return os.path.normpath(os.path.join(os.path.dirname(file), line.removeprefix(prefix)))


def find_project(cwd: str) -> tuple[str, str] | None:
    """The top of the work tree around `cwd` and its git common directory, found without starting git."""
    top = os.path.realpath(cwd)
    while True:
        entry = os.path.join(top, ".git")
        git_dir = entry if os.path.isdir(entry) else _named_in(entry, "gitdir: ")
        if git_dir and os.path.exists(os.path.join(git_dir, "HEAD")):
            return top, _named_in(os.path.join(git_dir, "commondir")) or git_dir
        top, name = os.path.split(top)
        if not name:
            return None
