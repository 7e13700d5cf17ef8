"""Public commits, with the bugs that later commits fixed. They are model-labelled."""

import json
import shutil
from pathlib import Path
from typing import NamedTuple

HALVES = ("tuning", "held-out")
# What the Python projects' tests import.
TEST_PACKAGES = """pytest<8.4 pytest-timeout pytest-xprocess<1 attrs cloudpickle
cryptography ephemeral-port-reserve greenlet hypothesis markupsafe pretend pympler
pyparsing pyyaml requests tomli-w watchdog""".split()  # noqa: SIM905


class Commit(NamedTuple):
    repo: str  # on GitHub
    commit: str
    half: str
    lines: int  # added and removed
    bug: str = ""  # empty where none is known
    path: str = ""
    line: int = 0
    fixed_by: str = ""
    true_finding: str = ""  # a fault that reviewers found in one with no known bug

    @property
    def name(self):
        return f"{self.repo.partition('/')[2]}-{self.commit[:7]}"

    def test_command(self, python):
        """Empty where the project's tests cannot be run here."""
        if self.repo == "expressjs/express":  # Each commit needs its own packages.
            return []
        if self.repo == "python-poetry/tomlkit":  # Its tests read a submodule.
            return []
        if self.repo == "go-chi/chi":
            return ["go", "test", "-count=1", "{tests}"] if shutil.which("go") else []
        return [python, "-m", "pytest", "-q", "-x", "{tests}"] if python else []


def load():
    listed = json.loads((Path(__file__).parent / "cases.json").read_text())
    return [Commit(**fields) for fields in listed]
