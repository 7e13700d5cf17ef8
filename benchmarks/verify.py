"""`gates verify` and `gates log` on long ranges, against git verifying as many SSH-signed commits."""

import sys
import tempfile
from pathlib import Path

from benchmarks.histories import reviewed_history, signed_history
from benchmarks.timing import seconds, show
from tests.world import BIN, Machine

PEAK = "import resource as r, subprocess as s, sys; s.run(sys.argv[1:]); print(r.getrusage(r.RUSAGE_CHILDREN).ru_maxrss)"


def best(clone, *argv, runs=5):
    return min(seconds(clone, argv) for _ in range(runs))


def reviewed(machine, path, count):
    clone = machine.new_repo(path)
    span = f"{reviewed_history(clone, count)}..main"
    assert clone.gates("verify", "--json", span).json["commits"] == count
    return clone, span


def main():
    with tempfile.TemporaryDirectory() as folder:
        machine = Machine(Path(folder, "home"), "alice")
        signed = machine.new_repo(Path(folder, "signed"))
        signed_history(signed, 1000)
        assert signed.git("log", "--format=%G?").split() == ["G"] * 1000
        small, small_span = reviewed(machine, Path(folder, "small"), 1000)
        large, large_span = reviewed(machine, Path(folder, "large"), 10_000)

        git = best(signed, "git", "log", "--format=%G?", runs=3)
        ours = best(small, BIN / "gates", "verify", small_span)
        show(
            "verify, 1,000 commits: times faster than git log --format=%G?",
            git / ours,
            "at least 12",
        )
        show(
            "log, 1,000 commits: over verify",
            best(small, BIN / "gates", "log", small_span) / ours,
        )
        longer = best(large, BIN / "gates", "verify", large_span, runs=3)
        show("verify, 10,000 commits: over 1,000", longer / ours, "at most 12")
        peak = int(
            large.run(
                sys.executable, "-c", PEAK, BIN / "gates", "verify", large_span
            ).stdout.split()[-1]
        )
        show(
            "verify, 10,000 commits: peak memory",
            peak / (1 << (20 if sys.platform == "darwin" else 10)),
            "under 300",
            " MB",
        )


if __name__ == "__main__":
    main()
