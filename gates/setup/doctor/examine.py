"""All of doctor's checks, in the order that they are shown in."""

from collections.abc import Iterator

from gates.clients import wiring
from gates.hooks.checks import Check
from gates.repo.git import Repo
from gates.setup.doctor import hooks, trust
from gates.setup.doctor.versions import version
from gates.system.errors import Refused

_AREAS = {"policy": trust.checks, "git hooks": hooks.checks, "bridge": wiring.checks}


def examine(repo: Repo) -> Iterator[Check]:
    yield version("git", ["git", "--version"], (2, 38))
    yield version("OpenSSH", ["ssh", "-V"], (8, 9))
    for name, checks in _AREAS.items():
        try:
            yield from checks(repo)
        except Refused as error:
            yield Check(name, "fail", str(error), "Mend that, then run doctor again.")
