"""Timing whole commands against each other."""

import statistics
import subprocess
import sys
import time


def seconds(clone, argv, stdin=b"", env=None):
    start = time.perf_counter()
    subprocess.run(
        [str(word) for word in argv],
        cwd=clone.path,
        env=clone.machine.env | (env or {}),
        input=stdin,
        capture_output=True,
    )
    return time.perf_counter() - start


def against_python(clone, argv, stdin=b"", env=None, runs=40, before=None):
    """The command's median time over that of `python -c "import json"`.

    They run in turns, so that load on the machine hits both.
    """
    ours, bare = [], []
    for _ in range(runs):
        if before:
            before()
        ours.append(seconds(clone, argv, stdin, env))
        bare.append(seconds(clone, [sys.executable, "-c", "import json"]))
    return statistics.median(ours) / statistics.median(bare)


def show(label, value, target="", unit="x"):
    print(f"{label:68}{value:8.2f}{unit:5}{target}", flush=True)
