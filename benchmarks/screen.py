"""The review screen: opening a small change and a huge one, and a huge diff."""

import statistics
import tempfile
import time
from pathlib import Path

from benchmarks.timing import show
from tests.screen.terminal import Terminal
from tests.world import Machine

RUNS = 7
SIZE = (120, 40)


def modules(count, answer):
    return {
        f"src/part{n // 100:02}/m{n:04}.py": f"def answer{n}():\n    return {answer}\n"
        for n in range(count)
    }


def long_file(operator):
    lines = (f"total{n} = price({n}) {operator} tax('{n}')\n" for n in range(10_000))
    return {"a.py": f"first = 1 {operator} 1\n", "long.py": "".join(lines)}


def staged(folder, before, after):
    clone = Machine(folder / "home", "alice").new_repo(folder / "project").adopt()
    clone.commit(before)
    clone.stage(after)
    return clone


def seconds_to_open(clone):
    start = time.perf_counter()
    with Terminal(clone, size=SIZE) as terminal:
        terminal.wait_for("answer0")
        return time.perf_counter() - start


def waits_in_long_diff(clone):
    """From each key to the first sight of what it brings."""
    steps = {
        "opening it": ("l", "total1"),
        "going to its end": ("G", "total9999"),
        "a page up": ("b", "total9940"),
        "a search": ("/total5000 \r", "total4999"),
        "the box for a finding": ("c", "Finding at"),
        "saving the finding": ("Wrong\r", "Saved in your draft"),
    }
    for draft in clone.path.glob(".git/gates/drafts/*"):
        draft.unlink()
    with Terminal(clone, size=SIZE) as terminal:
        terminal.wait_for("first")
        for label, (keys, sight) in steps.items():
            time.sleep(0.3)
            start = time.perf_counter()
            terminal.type(keys)
            terminal.wait_for(sight)
            yield label, time.perf_counter() - start


def main():
    with tempfile.TemporaryDirectory() as name:
        small, huge = (
            staged(Path(name, str(count)), modules(count, 1), modules(count, 2))
            for count in (5, 5000)
        )
        pairs = [(seconds_to_open(small), seconds_to_open(huge)) for _ in range(RUNS)]
        few, many = map(statistics.median, zip(*pairs, strict=True))
        show("the screen opens a change of 5 files", few, unit=" s")
        show("the screen opens 5,000 files, against 5", many / few, "target 2")
        long = staged(Path(name, "long"), long_file("+"), long_file("-"))
        runs = [dict(waits_in_long_diff(long)) for _ in range(RUNS)]
        for label in runs[0]:
            wait = statistics.median(run[label] for run in runs)
            show(f"a diff of 20,000 lines: {label}", 1000 * wait, unit=" ms")


if __name__ == "__main__":
    main()
