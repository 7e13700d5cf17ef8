"""Whether Claude Code runs subagents on another model than their definitions name."""

import os
from collections.abc import Mapping

FORCE, MODEL = "CLAUDE_CODE_SUBAGENT_MODEL_FORCE", "CLAUDE_CODE_SUBAGENT_MODEL"
PARENTS = "inherit"  # the model of the session


def forced_model(env: Mapping[str, str] = os.environ) -> str | None:
    """The model that every subagent gets, or None when definitions decide."""
    if env.get(FORCE, "").strip().lower() not in ("1", "true", "yes", "on"):
        return None
    return env.get(MODEL, "").strip() or PARENTS
