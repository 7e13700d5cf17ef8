"""How long the first commit waits while pre-commit or prek installs our hook."""

import statistics
import tempfile
from pathlib import Path

from benchmarks.timing import seconds, show
from tests.setup.helpers import publish
from tests.world import PIP_ENV, Machine

RUNS = 3


def first_commit(folder, framework, url, rev):
    """On a machine with nothing in its caches."""
    machine = Machine(folder / "home", "alice")
    machine.env |= PIP_ENV
    clone = machine.new_repo(folder / "project")
    clone.write({".pre-commit-config.yaml": "repos: []\n"})
    clone.run(framework, "install", code=0)
    clone.gates("init", "--repo", url, "--rev", rev)
    taken = seconds(clone, ["git", "commit", "-m", "Adopt gates"])
    assert not clone.git("status", "--porcelain")
    return taken


def main():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        url, rev = publish(Machine(folder / "home", "maintainer"), folder / "gates")
        for framework in ("pre-commit", "prek"):
            waits = [
                first_commit(folder / f"{framework}-{run}", framework, url, rev)
                for run in range(RUNS)
            ]
            show(f"first commit under {framework}", statistics.median(waits), unit="s")


if __name__ == "__main__":
    main()
