"""The gates that judges is the one that the base pins, so a change cannot pick it."""

import os
import subprocess
import sys
from typing import NamedTuple

from gates.hooks.requirement import requirement
from gates.repo.git import Repo
from gates.repo.listing import modes_by_path
from gates.system.errors import Undecided
from gates.system.invocation import path_for_a_ci_log, script
from gates.system.text import plain
from gates.trust.hook_entries import find_pin


class Judge(NamedTuple):
    program: str
    repo: Repo

    def verify(self, base: str, tip: str, approvals: str | None = None) -> int:
        """Returns the exit code of `gates verify`, which prints for itself."""
        command = [self.program, "verify", f"{base}..{tip}"]
        if approvals and self._reads_approvals():
            command += ["--approvals", approvals]
        sys.stdout.flush()
        env = _without_token() | {"PATH": path_for_a_ci_log(self.program)}
        return subprocess.call(command, cwd=self.repo.top, env=env)

    def _reads_approvals(self) -> bool:
        """The base may pin 0.1.0, as it does in the pull request that upgrades it."""
        if self.program == script():
            return True
        asked = subprocess.run([self.program, "verify", "--help"], capture_output=True)
        return b"--approvals" in asked.stdout


def judge_for(repo: Repo, base: str, scratch: str) -> Judge:
    """Installs what `base` pins into `scratch`, unless that is what is running."""
    pinned = pinned_requirement(repo, base)
    if pinned is None:
        print("gates: the base pins no version, so the job's own judges.")
        return Judge(script(), repo)
    print(f"gates: the base pins {plain(pinned)}", flush=True)
    if _same(pinned, os.environ.get("GATES_PACKAGE", "")):
        return Judge(script(), repo)
    return Judge(_install(pinned, os.path.join(scratch, "judge")), repo)


def pinned_requirement(repo: Repo, base: str) -> str | None:
    def read(path: str) -> bytes | None:
        found = repo.read(f"{base}:{path}")
        return found.data if found else None

    pin = find_pin(read, modes_by_path(repo, base))
    return requirement(*pin) if pin else None


def _same(one: str, other: str) -> bool:
    return one.replace(".git@", "@") == other.replace(".git@", "@")


def _without_token() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if name != "GITHUB_TOKEN"}


def _install(package: str, folder: str) -> str:
    # -I keeps Python from importing anything out of the current folder.
    create = [sys.executable, "-I", "-m", "venv", folder]
    install = [f"{folder}/bin/python", "-I", "-m", "pip", "install", "--quiet", package]
    for command in (create, install):
        if subprocess.call(command, env=_without_token()):
            raise Undecided(
                f"Cannot install {package}, which the base pins. "
                "Check that it exists, and can be read without a login."
            )
    return f"{folder}/bin/gates"
