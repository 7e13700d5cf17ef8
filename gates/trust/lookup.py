"""The policy and signers that judge a change.

They come from the base, so that a change cannot vouch for itself.
"""

from typing import NamedTuple

from gates.change.change import Change
from gates.repo.git import Repo
from gates.system.errors import Undecided
from gates.system.files import MB
from gates.trust.policy import POLICY_PATH, Policy, parse_policy
from gates.trust.signers import SIGNERS_PATH, Signers, parse_signers

FOLDER = ".gates"


class Trust(NamedTuple):
    policy: Policy = Policy()
    signers: Signers = Signers()
    # Without a policy, the default rule applies and nobody is trusted.
    adopted: bool = False


def has_policy(repo: Repo, tree: str | None) -> bool:
    return tree is not None and repo.read(f"{tree}:{POLICY_PATH}", MB) is not None


def trust_at(repo: Repo, tree: str | None) -> Trust:
    """`tree` is a tree, a commit, or a name for one."""
    policy = repo.read(f"{tree}:{POLICY_PATH}", MB) if tree else None
    if policy is None:
        return Trust()
    signers = repo.read(f"{tree}:{SIGNERS_PATH}", MB)
    return Trust(
        parse_policy(policy.data),
        parse_signers(signers.data if signers else b""),
        adopted=True,
    )


def trust_between(repo: Repo, base: str | None, result: str) -> Trust:
    """The base's; only where it has no policy, the result's own."""
    try:
        trust = trust_at(repo, base)
    except Undecided as error:
        raise Undecided(
            f"{error}\nThat file is already committed. "
            'Fix it, then commit and push with GATES_BYPASS="repair .gates".'
        ) from error
    return trust if trust.adopted else trust_at(repo, result)


def trust_for(repo: Repo, change: Change) -> Trust:
    return trust_between(repo, change.base_commit, change.after)
