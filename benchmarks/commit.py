"""The whole cost of `git commit`, with and without our hooks, under pre-commit and prek."""

import itertools
import statistics
import tempfile
from pathlib import Path

from benchmarks.timing import seconds, show
from tests.world import Machine

OTHER_HOOK = "repos:\n  - repo: local\n    hooks:\n      - {id: other, name: other, entry: 'true', language: system}\n"
_edits = itertools.count()


def project(machine, path, framework, gated):
    clone = machine.new_repo(path)
    clone.commit({".pre-commit-config.yaml": OTHER_HOOK})
    clone.run(framework, "install", code=0)
    if gated:
        clone.gates("init", "--no-claude")
        clone.git("commit", "-m", "Adopt gates")
    return clone


def one_commit(clone, paths, review):
    clone.stage(dict.fromkeys(paths, f"value = {next(_edits)}\n"))
    if review:
        clone.agents_report()
    taken = seconds(clone, ["git", "commit", "-m", "Change"])
    assert not clone.git("status", "--porcelain")
    return taken


def main():
    with tempfile.TemporaryDirectory() as folder:
        machine = Machine(Path(folder, "home"), "alice")
        for framework in ("pre-commit", "prek"):
            plain, gated = (
                project(machine, Path(folder, f"{framework}-{on}"), framework, on)
                for on in (False, True)
            )
            for label, paths in (
                ("no review", ["src/a.py"]),
                ("three records", ["src/a.py", "tests/test_a.py"]),
            ):
                pairs = [
                    (
                        one_commit(plain, paths, False),
                        one_commit(gated, paths, len(paths) > 1),
                    )
                    for _ in range(12)
                ]
                without, ours = map(statistics.median, zip(*pairs, strict=True))
                note = f"{without * 1000:.0f} ms to {ours * 1000:.0f} ms"
                show(
                    f"git commit under {framework}, {label}: over the same without gates",
                    ours / without,
                    note,
                )


if __name__ == "__main__":
    main()
