"""`gates doctor`: a gate that is not wired blocks nothing and nobody notices, so each one is made to fire."""

from collections.abc import Iterator

from gates.clients.claude import doctor
from gates.hooks.checks import Check
from gates.repo.git import Repo
from gates.setup.doctor import hooks, programs, trust
from gates.system.errors import Refused


def examine(repo: Repo) -> Iterator[Check]:
    yield programs.version("git", ["git", "--version"], (2, 38))
    yield programs.version("OpenSSH", ["ssh", "-V"], (8, 9))
    for name, checks in (
        ("policy", trust.checks),
        ("git hooks", hooks.checks),
        ("bridge", doctor.checks),
    ):
        try:
            yield from checks(repo)
        except Refused as error:
            yield Check(name, "fail", str(error), "Mend that, then run doctor again.")
