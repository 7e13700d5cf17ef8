"""`gates check` against a bare Python start, with few files and with 50,000."""

import tempfile
from pathlib import Path

from benchmarks.timing import against_python, show
from tests.world import BIN, FEATURE, Machine

CHECK = [BIN / "gates", "check"]


def measure(clone, size, target):
    clone.stage({"README.md": "Edited.\n"})
    show(f"check, {size}, nothing to review", against_python(clone, CHECK))
    clone.stage(FEATURE)
    clone.gates("check", code=1)
    show(f"check, {size}, blocked", against_python(clone, CHECK))
    clone.agents_report()
    clone.gates("check")
    show(f"check, {size}, three valid records", against_python(clone, CHECK), target)
    as_hook = {"GIT_INDEX_FILE": ".git/index"}
    show(
        f"check, {size}, three valid records, as git's hook",
        against_python(clone, CHECK, env=as_hook),
    )
    show(
        f"review-record, {size}",
        against_python(clone, [BIN / "gates", "review-record", "--approve"], runs=10),
    )


def main():
    with tempfile.TemporaryDirectory() as folder:
        machine = Machine(Path(folder, "home"), "alice")
        measure(machine.new_repo(Path(folder, "small")).adopt(), "small", "at most 4")
        large = machine.new_repo(Path(folder, "large"))
        large.write(
            {
                f"src/area{n % 50}/part{n % 1000}/module{n}.py": f"VALUE = {n}\n"
                for n in range(50_000)
            }
        )
        large.git("add", ".")
        large.adopt().git("gc", "-q")
        measure(large, "50,000 files", "at most 8")


if __name__ == "__main__":
    main()
