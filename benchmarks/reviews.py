"""Each bridge event of a review, and `gates prepare`, against a bare Python."""

import json
import shutil
import tempfile
from pathlib import Path

from benchmarks.timing import against_python, show
from tests.reviews.scene import QA, REJECTING, Replay, payload, with_reviewers
from tests.world import BIN, PASSING, Machine

RUNS = 25


def project(folder, files):
    """A staged change that edits `files` files, half of them tests."""
    clone = with_reviewers(
        Machine(folder / "home", "alice").new_repo(folder / "project")
    )
    names = [
        f"{'tests/test_' if n % 2 else 'src/'}m{n}.py" for n in range(files - 1)
    ] + ["src/app.py"]
    names[0] = "tests/test_m0.py"
    body = "".join(f"def f{n}(a):\n    assert a + {n}\n\n\n" for n in range(25))
    clone.commit({name: f"# {name}\n{body}" for name in names})
    clone.stage(
        {
            name: f"# {name}\n{body.replace('a + 7', 'a - 7')}def g():\n    assert 1\n"
            for name in names
        }
    )
    return clone


def restorer(clone):
    """Returns a function that puts the rounds and the index back as they are now."""
    state, index = clone.path / ".git/gates", clone.path / ".git/index"
    kept = {
        file: file.read_bytes() for file in [index, *state.rglob("*")] if file.is_file()
    }

    def restore():
        for folder in (state, clone.path / ".reviews"):
            shutil.rmtree(folder, ignore_errors=True)
        clone.write(kept)

    return restore


def events(clone, files):
    def measure(label, name, **fields):
        event, restore = (
            json.dumps(payload(name, clone, **fields)).encode(),
            restorer(clone),
        )
        ratio = against_python(
            clone, [BIN / "gates-bridge"], event, runs=RUNS, before=restore
        )
        show(f"{label}, {files} files", ratio, "target 5x")
        return restore

    client, call = Replay(clone), {"tool_use_id": "call"}
    who = {"agent_id": "a1", "agent_type": QA}
    measure("Agent, not a reviewer", "PreToolUse.Agent.main")
    measure(
        "Agent, a reviewer",
        "PreToolUse.Agent.main",
        **call,
        tool_input={"subagent_type": QA},
    )
    assert "still reviewing" in client.dispatch(QA, code=2).stderr
    measure("SubagentStart", "SubagentStart", **who)
    measure(
        "Agent returns",
        "PostToolUse.Agent.background",
        **call,
        tool_response={"status": "async_launched", "agentId": "a1"},
    )
    measure("SendMessage, refused", "PreToolUse.SendMessage", tool_input={"to": "a1"})
    for label, name, fields in (
        (
            "SubagentHandback, signed and staged",
            "PreToolUse.SubagentHandback",
            {"tool_input": {"message": json.dumps(REJECTING)}},
        ),
        (
            "SubagentStop, signed and staged",
            "SubagentStop",
            {"last_assistant_message": json.dumps(PASSING)},
        ),
    ):
        restore = measure(label, name, **who, **fields)
        assert len(clone.records()) == 1
        restore()
    client.stop(who, REJECTING)
    measure("Stop, with a report", "Stop")


def main():
    for files in (2, 200):
        with tempfile.TemporaryDirectory() as folder:
            clone = project(Path(folder), files)
            ratio = against_python(
                clone, [BIN / "gates", "prepare"], runs=RUNS, before=restorer(clone)
            )
            show(f"gates prepare, {files} files", ratio, "target 15x")
            assert "Spawn" in clone.gates("prepare").stdout
            events(clone, files)


if __name__ == "__main__":
    main()
