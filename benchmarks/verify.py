"""`gates verify` and `gates log` on long ranges, against git and signed commits."""

import sys
import tempfile
from pathlib import Path

from benchmarks.histories import reviewed_history, signed_history
from benchmarks.timing import seconds, show
from tests.world import BIN, Machine

PEAK_KILOBYTES = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:])
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
print(peak // 1024 if sys.platform == "darwin" else peak)
"""


def best(clone, *argv, runs=5):
    return min(seconds(clone, argv) for _ in range(runs))


class Range:
    """Reviewed commits on `main`, and three more branches that are made from them."""

    def __init__(self, machine, path, count):
        self.clone = clone = machine.new_repo(path)
        self.base = reviewed_history(clone, count)
        assert clone.gates("verify", "--json", self.to("main")).json["commits"] == count

        squash = clone.git("commit-tree", "-mSquash", f"-p{self.base}", "main^{tree}")
        clone.git("branch", "squashed", squash)
        clone.gates("verify", self.to("squashed"))

        clone.git("switch", "-qc", "edited")
        clone.commit({"src/area1/module1.py": "unseen = 1\n"})
        clone.gates("verify", self.to("edited"), code=1)

        # The squash, without a third of its records.
        clone.git("switch", "-qc", "holed", "squashed")
        clone.git("rm", "-rq", ".reviews/[0-4]?/*")
        clone.git("commit", "-q", "--amend", "--no-edit")
        clone.gates("verify", self.to("holed"), code=1)

    def to(self, branch):
        return f"{self.base}..{branch}"

    def time(self, branch, command="verify", runs=5):
        return best(self.clone, BIN / "gates", command, self.to(branch), runs=runs)

    def peak_megabytes(self):
        command = (BIN / "gates", "verify", self.to("main"))
        said = self.clone.run(sys.executable, "-c", PEAK_KILOBYTES, *command).stdout
        return int(said.split()[-1]) / 1024


def main():
    with tempfile.TemporaryDirectory() as folder:
        machine = Machine(Path(folder, "home"), "alice")
        signed = machine.new_repo(Path(folder, "signed"))
        signed_history(signed, 1000)
        assert signed.git("log", "--format=%G?").split() == ["G"] * 1000
        small = Range(machine, Path(folder, "small"), 1000)
        large = Range(machine, Path(folder, "large"), 10_000)

        git, ours = (
            best(signed, "git", "log", "--format=%G?", runs=2),
            small.time("main"),
        )
        label = "verify, 1,000 commits: times faster than git log --format=%G?"
        show(label, git / ours, "at least 20")
        label = "verify, blocked by one edit: over passing"
        show(label, small.time("edited") / ours, "at most 3")
        label = "verify, blocked with a third of the records gone: over passing"
        show(label, small.time("holed") / ours, "at most 3")
        show("log, 1,000 commits: over verify", small.time("main", "log") / ours)
        label = "verify, 10,000 commits: over 1,000"
        show(label, large.time("main", runs=2) / ours, "at most 12")
        squashes = large.time("squashed", runs=2) / small.time("squashed")
        show("verify, a squash of 10,000: over one of 1,000", squashes, "at most 12")
        label = "verify, 10,000 commits: peak memory"
        show(label, large.peak_megabytes(), "under 300", " MB")


if __name__ == "__main__":
    main()
