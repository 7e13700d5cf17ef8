"""`gates doctor`: a gate that is not wired blocks nothing and nobody notices, so each one is made to fire."""

from collections.abc import Iterator

from gates.bridge.wiring.checks import Check
from gates.core.errors import Refused
from gates.repo.git import Repo
from gates.setup.doctor import bridge, hooks, programs, trust


def examine(repo: Repo) -> Iterator[Check]:
    yield programs.version("git", ["git", "--version"], (2, 38))
    yield programs.version("OpenSSH", ["ssh", "-V"], (8, 9))
    for name, checks in (("policy", trust.checks), ("git hooks", hooks.checks), ("bridge", bridge.checks)):
        try:
            yield from checks(repo)
        except Refused as error:
            yield Check(name, "fail", str(error), "Mend that, then run doctor again.")
