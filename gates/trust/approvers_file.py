"""Taking a person out of the policy's `[github.approvers]`, and nothing else."""

import os
import re

from gates.repo.git import Repo
from gates.repo.index import stage_file
from gates.system.errors import UsageError
from gates.system.files import write_atomically
from gates.system.text import some
from gates.trust.policy import POLICY_PATH, parse_policy
from gates.trust.signers import Person, has_address


def _logins_of(person: Person, policy: bytes) -> list[str]:
    approvers = parse_policy(policy).github_approvers
    return [login for login in approvers if has_address(person, approvers[login])]


def remove(repo: Repo, person: Person) -> None:
    path = os.path.join(repo.top, POLICY_PATH)
    with open(path, "rb") as file:
        policy = file.read()
    logins = _logins_of(person, policy)
    for login in logins:
        line = rf"""(?im)^[ \t]*["']?{re.escape(login)}["']?[ \t]*=[ \t]*["'].*@.*\n?"""
        policy = re.sub(line.encode(), b"", policy)
    if left := _logins_of(person, policy):
        raise UsageError(
            f"First delete {some(left)} from [github.approvers] in {POLICY_PATH}. "
            "Nothing was removed."
        )
    if logins:
        write_atomically(path, policy)
        stage_file(repo, POLICY_PATH)
