"""A person's ways through the local gates: GATES_BYPASS, and SKIP for one gate."""

import os
import sys
from collections.abc import Mapping

from gates.repo.git import Repo
from gates.repo.index import staged_tree
from gates.system import events
from gates.system.text import plain
from gates.trust.hook_names import PUSH_GATE, REVIEW_GATE

SKIP_VARIABLES = ("SKIP", "PREK_SKIP")
_NO_REASON = ("", "0", "1", "true", "false", "yes", "no", "y", "on", "off")


def listed_in(env: Mapping[str, object], variable: str) -> set[str]:
    return set(str(env.get(variable) or "").replace(" ", "").split(",")) - {""}


def skipped_ids(env: Mapping[str, object]) -> set[str]:
    return {name for variable in SKIP_VARIABLES for name in listed_in(env, variable)}


def skipping(ids: list[str]) -> dict[str, str]:
    """The variables that skip these hooks as well as those the user skips."""
    names = ",".join(sorted({*skipped_ids(os.environ), *ids}))
    return dict.fromkeys(SKIP_VARIABLES, names)


def take_bypass(repo: Repo, gate: str, commit: str | None = None) -> tuple[bool, str]:
    """Whether the staged tree, or a push of `commit`, goes through; and what to say.

    Call it before reading the policy, which may be what is broken.
    """
    reason = os.environ.get("GATES_BYPASS")
    if reason is None:
        return False, ""
    if reason.strip().lower() in _NO_REASON:
        example = 'GATES_BYPASS="outage, review follows"'
        return False, f"gates: GATES_BYPASS needs a reason, as in {example}."
    from gates.pii.masking import mask_prose

    reason = mask_prose(reason)
    subject = {"commit": commit} if commit else {"tree": staged_tree(repo)}
    events.log(repo.common_dir, "bypass", gate=gate, reason=reason, **subject)
    return True, f"gates: bypassed and logged: {plain(reason)}"


def bypassed(repo: Repo, gate: str, commit: str | None = None) -> bool:
    """For a gate that runs alone. Of several in one commit, only the last speaks."""
    passes, notice = take_bypass(repo, gate, commit)
    speaks = "PRE_COMMIT" not in os.environ or gate in (REVIEW_GATE, PUSH_GATE)
    if notice and speaks:
        print(notice, file=sys.stderr)
    return passes
