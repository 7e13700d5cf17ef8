"""What our hooks add to a whole `git commit`, under pre-commit and prek."""

import itertools
import resource
import statistics
import sys
import tempfile
from pathlib import Path

from benchmarks.timing import seconds, show
from tests.world import Machine

OTHER_HOOK = """\
repos:
  - repo: local
    hooks:
      - {id: other, name: other, entry: 'true', language: system}
"""
COMMITS = {
    "no review": (["src/a.py"], "at most 4"),
    "three records": (["src/a.py", "tests/test_a.py"], "at most 4.5"),
}
RUNS = 25
_edits = itertools.count()


def project(machine, path, framework, gated):
    clone = machine.new_repo(path)
    clone.commit({".pre-commit-config.yaml": OTHER_HOOK})
    clone.run(framework, "install", code=0)
    if gated:
        clone.gates("init", "--no-claude")
        clone.git("commit", "-m", "Adopt gates")
    return clone


def cpu_of_children():
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime


def timed(clone, argv):
    before = cpu_of_children()
    taken = seconds(clone, argv)
    return {"time": taken, "CPU": cpu_of_children() - before}


def one_commit(clone, paths, reviewed):
    clone.stage(dict.fromkeys(paths, f"value = {next(_edits)}\n"))
    if reviewed:
        clone.agents_report()
    taken = timed(clone, ["git", "commit", "-m", "Change"])
    assert not clone.git("status", "--porcelain")
    return taken


def compare(framework, plain, gated, label):
    """In turns, so that load hits all three."""
    paths, target = COMMITS[label]
    without, ours, python = [], [], []
    for _ in range(RUNS):
        without.append(one_commit(plain, paths, reviewed=False))
        ours.append(one_commit(gated, paths, reviewed=len(paths) > 1))
        python.append(timed(plain, [sys.executable, "-c", "import json"]))
    for measure in ("time", "CPU"):
        before, after, bare = (
            statistics.median(run[measure] for run in runs)
            for runs in (without, ours, python)
        )
        note = f"{target}; {before * 1000:.0f} ms to {after * 1000:.0f} ms"
        title = f"git commit under {framework}, {label}: {measure} added"
        show(title, (after - before) / bare, note)


def main():
    with tempfile.TemporaryDirectory() as folder:
        machine = Machine(Path(folder, "home"), "alice")
        for framework in ("pre-commit", "prek"):
            plain = project(machine, Path(folder, framework), framework, gated=False)
            gated = project(
                machine, Path(folder, f"{framework}+"), framework, gated=True
            )
            for label in COMMITS:
                compare(framework, plain, gated, label)


if __name__ == "__main__":
    main()
