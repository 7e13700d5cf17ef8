"""What a project's policy says about the guard."""

from gates.repo.git import GitError, Repo
from gates.system.errors import Undecided

_POLICY = "HEAD:.gates/policy.toml"
_LONGEST = 1 << 20


def _mentions_the_guard(repo: Repo) -> bool:
    """Loading the policy's reader takes longer than all the rest of a refusal."""
    policy = repo.read(_POLICY, _LONGEST)
    lines = policy.data.splitlines() if policy else []
    return any(b"guard" in line for line in lines if not line.startswith(b"#"))


def rules_switched_off(cwd: str) -> set[str]:
    """HEAD's policy counts, so an edit that nobody has reviewed switches off none."""
    try:
        with Repo(cwd) as repo:
            if not _mentions_the_guard(repo):
                return set()
            from gates.trust.lookup import trust_at

            return {*trust_at(repo, "HEAD").policy.guard_off}
    except (GitError, Undecided):
        return set()
