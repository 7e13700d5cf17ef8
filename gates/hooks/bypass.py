"""GATES_BYPASS: a person's way through the local gates."""

import os
import sys

from gates.repo.git import Repo
from gates.repo.index import staged_tree
from gates.system import events
from gates.system.text import plain

_NO_REASON = ("", "0", "1", "true", "false", "yes", "no", "y", "on", "off")


def bypassed(repo: Repo, gate: str, commit: str | None = None) -> bool:
    """Whether `gate` must let the staged tree, or a push of `commit`, through. Call it before reading the policy."""
    reason = os.environ.get("GATES_BYPASS")
    if reason is None:
        return False

    def say(text: str) -> None:
        if "PRE_COMMIT" not in os.environ or gate in (
            "review-gate",
            "push-gate",
        ):  # once for each commit or push
            print(f"gates: {text}", file=sys.stderr)

    if reason.strip().lower() in _NO_REASON:
        say('GATES_BYPASS needs a reason, as in GATES_BYPASS="outage, review follows".')
        return False
    from gates.pii import mask

    reason = mask(reason)
    subject = {"commit": commit} if commit else {"tree": staged_tree(repo)}
    events.log(repo.common_dir, "bypass", gate=gate, reason=reason, **subject)
    say(f"bypassed and logged: {plain(reason)}")
    return True
