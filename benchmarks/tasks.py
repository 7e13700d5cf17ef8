"""`gates task list` against `gates verify`, and a plan's cost at session start."""

import json
import tempfile
from pathlib import Path

from benchmarks.histories import reviewed_history
from benchmarks.timing import against_python, seconds, show
from gates.clients.claude.roles import SKILL
from gates.tasks.brief import mark
from gates.tasks.reading import parse_plan
from tests.world import BIN, Machine


def planned(machine, path, tasks, commits, every):
    """One commit in `every` is for a task."""
    text = "".join(
        f"## Task {n}: Part {n}\nGoal: Build {n}.\n"
        f"Write ownership: `src/part{n}/`\nAcceptance: It works.\n\n"
        for n in range(tasks)
    )
    plan, clone = parse_plan("plan.md", text), machine.new_repo(path)

    def extra(number):
        return (
            {}
            if (number + 1) % every
            else {"task": mark(plan, plan.tasks[number * tasks // commits])}
        )

    base = reviewed_history(clone, commits, extra, {"plan.md": text, SKILL: ""})
    assert f"{tasks} of {tasks} done" in clone.gates("task", "list", "plan.md").stdout
    return clone, base


def main():
    with tempfile.TemporaryDirectory() as folder:
        machine = Machine(Path(folder, "home"), "alice")
        for tasks, commits, every in (
            (3, 3, 1),
            (100, 1000, 10),
            (100, 1000, 1),
            (100, 10_000, 100),
        ):
            clone, base = planned(
                machine, Path(folder, f"{commits}-{every}"), tasks, commits, every
            )
            pair = (
                [BIN / "gates", "task", "list", "plan.md"],
                [BIN / "gates", "verify", f"{base}..main"],
            )
            ours, verify = map(
                min,
                zip(
                    *([seconds(clone, argv) for argv in pair] for _ in range(3)),
                    strict=True,
                ),
            )
            share = f"{commits // every:,} of {commits:,} commits"
            label = f"task list, {tasks} tasks in {share}: over verify"
            show(label, ours / verify, "at most 2")
            start = json.dumps(
                {
                    "hook_event_name": "SessionStart",
                    "source": "compact",
                    "cwd": str(clone.path),
                }
            )
            assert (
                "plan.md" in clone.run(BIN / "gates-bridge", stdin=start, code=0).stdout
            )
            with_plan = against_python(
                clone, [BIN / "gates-bridge"], start.encode(), runs=5
            )
            clone.write({SKILL: None})
            without = against_python(
                clone, [BIN / "gates-bridge"], start.encode(), runs=5
            )
            show(
                "  SessionStart: over the same without the pipeline",
                with_plan / without,
            )


if __name__ == "__main__":
    main()
