"""The installed `gates-bridge` against `python -c "import json"`.

Ordinary calls, calls that look at the work tree, and large calls against a plain one.
"""

import json
import statistics
import tempfile
from pathlib import Path

from benchmarks.timing import against_python, seconds, show
from tests.world import BIN, Machine

BRIDGE = [BIN / "gates-bridge"]
LINE = "print('it costs $5', \"and so on\")  # rm -rf /\n"
ORDINARY = {
    "plain": "pytest -q tests/test_app.py",
    "piped": "grep -rn 'def add' src | sort | head -n 20 2>&1",
    "heredoc": f"cat > notes.py <<'EOF'\n{LINE * 30}EOF",
    "git status": "git status --short",
    "git add": "git add -A",
    "git switch": "git switch -c topic",
    "rm": "cd src && rm -rf build dist",
    "wrapped": "timeout 60 uv run pytest -q",
    "npm": "npm run build",
    "docker": "docker compose up -d",
}
# The first passes and the others are refused, in a tree with an untracked file.
LOOKING = {
    "git reset --hard": "git reset --hard",
    "git clean": "git clean -fd",
    "deleting a worktree": "rm -rf ../linked",
}
BIG = LINE * 23_000
LARGE = {
    "1 MB heredoc, quoted": f"cat > big.py <<'EOF'\n{BIG}EOF",
    "1 MB heredoc, unquoted": f"cat > big.py <<EOF\n{BIG}EOF",
    "1 MB heredoc, with a substitution": f"cat > big.py <<EOF\n$(date)\n{BIG}EOF",
    "1 MB heredoc for python": f"python - <<'EOF'\n{BIG}EOF",
    "refusing 5 MB": "echo " + "x" * 5_000_000,
    "refusing 200 nested substitutions": "echo " + "$(echo " * 200 + ")" * 200,
    "refusing 500,000 commands": "a;" * 500_000,
}
MANY_FILES = 100_000


def payload(clone, tool, **tool_input):
    event = {
        "hook_event_name": "PreToolUse",
        "cwd": str(clone.path),
        "tool_name": tool,
        "tool_input": tool_input,
    }
    return json.dumps(event).encode()


def checked(clone, call, refused=False):
    """The call, once the bridge has given the answer that is to be timed."""
    done = clone.run(*BRIDGE, stdin=call.decode(), code=2 if refused else 0)
    assert refused or done.output == ""
    assert "cannot be known" not in done.output
    return call


def project(folder):
    clone = Machine(Path(folder, "home"), "alice").new_repo(Path(folder, "work/app"))
    clone.commit({".gates/policy.toml": "version = 1\n", "src/app.py": "one\n"})
    clone.git("worktree", "add", "-q", "../linked")
    clone.write({"src/build/app.o": "", "notes.txt": "", "../linked/notes.txt": ""})
    return clone


def ordinary(clone):
    calls = {
        name: payload(clone, "Bash", command=command)
        for name, command in ORDINARY.items()
    }
    file = str(clone.path / "src/app.py")
    calls["Edit"] = payload(
        clone, "Edit", file_path=file, old_string="one", new_string="two"
    )
    calls["Write"] = payload(clone, "Write", file_path=file, content=LINE * 200)
    for name, call in calls.items():
        ratio = against_python(clone, BRIDGE, checked(clone, call), runs=60)
        show(f"bridge, {name} / python", ratio, "at most 1.3x")


def looking_calls(clone):
    for name, command in LOOKING.items():
        call = payload(clone, "Bash", command=command)
        yield name, checked(clone, call, refused=name != "git reset --hard")


def large_calls(clone):
    plain = payload(clone, "Bash", command=ORDINARY["plain"])
    for name, command in LARGE.items():
        call = payload(clone, "Bash", command=command)
        checked(clone, call, refused=name.startswith("refusing"))
        ratios = [
            seconds(clone, BRIDGE, call) / seconds(clone, BRIDGE, plain)
            for _ in range(9)
        ]
        show(f"bridge, {name} / plain", statistics.median(ratios), "under 10x")


def grow(clone):
    """Commits MANY_FILES files, twenty to a folder, and checks them out twice."""
    blob = clone.git("hash-object", "-w", "--stdin", stdin=LINE)
    entries = (
        f"100644 {blob}\tlib/{number // 2000}/{number // 20}/{number}.py\n"
        for number in range(MANY_FILES)
    )
    clone.git("update-index", "--index-info", stdin="".join(entries))
    commit = clone.commit()
    for folder in (".", "../linked"):
        clone.git("reset", "-q", "--hard", commit, cwd=folder)
    # git reads again each file that is as new as the index, until that is refreshed.
    for folder in (".", "../linked"):
        clone.git("update-index", "--really-refresh", "--force-write-index", cwd=folder)


def very_large(clone):
    grow(clone)
    status = statistics.median(seconds(clone, ["git", "status"]) for _ in range(5))
    show(f"git status, {MANY_FILES:,} files", status, unit="s")
    for name, call in looking_calls(clone):
        took = statistics.median(seconds(clone, BRIDGE, call) for _ in range(5))
        show(f"bridge, {name}, {MANY_FILES:,} files", took, unit="s")


def main():
    with tempfile.TemporaryDirectory() as folder:
        clone = project(folder)
        ordinary(clone)
        for name, call in looking_calls(clone):
            ratio = against_python(clone, BRIDGE, call)
            show(f"bridge, {name} / python", ratio, "at most 3x")
        large_calls(clone)
        very_large(clone)


if __name__ == "__main__":
    main()
