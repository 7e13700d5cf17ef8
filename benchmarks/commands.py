"""Every command that needs no model, in a copy of sample-repo or of a named clone."""

import shutil
import sys
import tempfile
from pathlib import Path

from benchmarks.timing import against_python, show
from tests.world import BIN, FEATURE, ROOT, Machine

PLAN = "## Task 1: Add\n\nGoal: Add numbers.\n\nAcceptance: The test passes.\n"
COMMANDS = (
    "--version; init; doctor; trust list; check; pii; pii --all; lint-agents; "
    "probe; prepare; review-record --approve; report; verify; log; task list plan.md"
)


def copy_of(machine, folder, source):
    if source:
        clone = machine.clone(source, folder, "--shared")
    else:
        clone = machine.new_repo(folder)
        shutil.copytree(ROOT / "sample-repo", folder, dirs_exist_ok=True)
        clone.git("add", ".")
        clone.commit()
    clone.git("switch", "-c", "timing")
    # The project's own hooks and tests are not what is timed.
    clone.commit({".pre-commit-config.yaml": "repos: []\n", "plan.md": PLAN})
    clone.gates("init")
    policy = (clone.path / ".gates/policy.toml").read_text()
    clone.commit({".gates/policy.toml": policy.partition("[probe]")[0]})
    clone.stage(FEATURE)
    return clone


def main():
    with tempfile.TemporaryDirectory() as folder:
        clone = copy_of(
            Machine(Path(folder, "home"), "alice"),
            Path(folder, "copy"),
            next(iter(sys.argv[1:]), None),
        )
        size = len(clone.git("ls-files").splitlines())
        for command in COMMANDS.split("; "):
            assert clone.gates(*command.split(), code=None).returncode in (0, 1), (
                command
            )
            show(
                f"{command}, {size:,} files",
                against_python(clone, [BIN / "gates", *command.split()], runs=3),
            )


if __name__ == "__main__":
    main()
