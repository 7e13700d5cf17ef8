"""The installed `gates-bridge` against `python -c "import json"`, and a large call against a plain one."""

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
    "rm": "cd src && rm -rf build dist",
    "wrapped": "timeout 60 uv run pytest -q",
}
LARGE = {
    "1 MB heredoc, quoted": f"cat > big.py <<'EOF'\n{LINE * 23_000}EOF",
    "1 MB heredoc, unquoted": f"cat > big.py <<EOF\n{LINE * 23_000}EOF",
    "1 MB heredoc, unquoted, with a substitution": f"cat > big.py <<EOF\n$(date)\n{LINE * 23_000}EOF",
    "1 MB heredoc for python": f"python - <<'EOF'\n{LINE * 23_000}EOF",
    "refusing 5 MB": "echo " + "x" * 5_000_000,
    "refusing 200 nested substitutions": "echo " + "$(echo " * 200 + ")" * 200,
    "refusing 500,000 commands": "a;" * 500_000,
}


def payload(clone, tool, **tool_input):
    event = {
        "hook_event_name": "PreToolUse",
        "cwd": str(clone.path),
        "tool_name": tool,
        "tool_input": tool_input,
    }
    return json.dumps(event).encode()


def main():
    with tempfile.TemporaryDirectory() as folder:
        clone = Machine(Path(folder, "home"), "alice").new_repo(Path(folder, "project"))
        clone.commit({".gates/policy.toml": "version = 1\n", "src/app.py": "one\n"})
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
            assert clone.run(*BRIDGE, stdin=call.decode(), code=0).output == ""
            show(
                f"bridge, {name} / python",
                against_python(clone, BRIDGE, call, runs=60),
                "at most 1.35x",
            )
        for name, command in LARGE.items():
            call = payload(clone, "Bash", command=command)
            clone.run(
                *BRIDGE,
                stdin=call.decode(),
                code=2 if name.startswith("refusing") else 0,
            )
            ratios = (
                seconds(clone, BRIDGE, call) / seconds(clone, BRIDGE, calls["plain"])
                for _ in range(9)
            )
            show(f"bridge, {name} / plain", statistics.median(ratios), "under 10x")


if __name__ == "__main__":
    main()
