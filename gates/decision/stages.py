"""Where a rule first blocks: at commit, at push, or at the merge."""

from gates.repo.git import Repo
from gates.system.errors import Undecided
from gates.system.text import plain
from gates.trust.policy import STAGES, Rule

COMMIT, PUSH, MERGE = STAGES


def clone_setting(repo: Repo) -> str:
    value = (repo.config("gates.enforce") or COMMIT).lower()
    if value not in STAGES:
        raise Undecided(
            f"gates.enforce is {plain(value)}. Set it to commit, push or merge: "
            "git config gates.enforce merge"
        )
    return value


def blocks_at(stage: str, rule: Rule, setting: str) -> bool:
    """A rule waits until its own `enforce`, or the clone's `gates.enforce` if later."""
    return STAGES.index(stage) >= max(STAGES.index(rule.enforce), STAGES.index(setting))
