"""gates against other tools that do a like job, on the same input.

`benchmarks/install.sh` installs them. git is timed in `verify`, and mutmut in `probe`.
"""

import shutil
import statistics
import tempfile
from pathlib import Path

from benchmarks.bridge import BRIDGE, ORDINARY, payload
from benchmarks.pii import PII, real_code
from benchmarks.timing import seconds, show
from tests.agents.cases import definition
from tests.world import BIN, ROOT, Machine

FROM_NPM = ROOT / ".tools/peers/node_modules/.bin"


def compare(clone, job, ours, theirs, stdin=b"", runs=15):
    """Both must pass the input, or else they did not do the same work."""
    name = Path(theirs[0]).name
    if not shutil.which(theirs[0]):
        print(f"{job}: {name} is not installed")
        return
    for argv in (ours, theirs):
        clone.run(*argv, stdin=stdin.decode(), code=0, real=True)
    pairs = [
        (seconds(clone, ours, stdin), seconds(clone, theirs, stdin))
        for _ in range(runs)
    ]
    our_time, their_time = map(statistics.median, zip(*pairs, strict=True))
    show(f"{job}: times faster than {name}", their_time / our_time, "at least 2")


def guard(clone):
    peer = [FROM_NPM / "cc-safety-net", "hook", "--claude-code"]
    for name in ("plain", "heredoc", "git status", "rm"):
        call = payload(clone, "Bash", command=ORDINARY[name])
        compare(clone, f"guard, {name}", BRIDGE, peer, call)


def agents(clone):
    ours, peer = [BIN / "gates", "lint-agents"], [FROM_NPM / "cclint", "agents"]
    for size in (3, 300):
        names = [f"agent-{number}" for number in range(size)]
        clone.write({f".claude/agents/{n}.md": definition(name=n) for n in names})
        compare(clone, f"lint-agents, {size} agents", ours, peer, runs=5)


def scanning(clone):
    """It looks for secrets, not personal data, but is the usual hook of that kind."""
    peer = [BIN / "detect-secrets-hook", "--no-verify"]
    code = real_code()
    for folder in ("json", "asyncio"):
        files = {path: code[path] for path in code if path.startswith(f"{folder}/")}
        clone.stage(files)
        job = f"pii, {len(files)} whole files"
        compare(clone, job, [*PII, *files], [*peer, *files], runs=5)


def main():
    with tempfile.TemporaryDirectory() as folder:
        clone = Machine(Path(folder, "home"), "alice").new_repo(Path(folder, "project"))
        if node := shutil.which("node"):
            clone.machine.env["PATH"] += f":{Path(node).parent}"
        clone.commit({".gates/policy.toml": "version = 1\n"})
        guard(clone)
        agents(clone)
        scanning(clone)


if __name__ == "__main__":
    main()
