"""A plan of each other tool, run to its end by the real client and a scripted model."""

import json
import shutil

import pytest

from tests.claude.mock import agent, bash, call
from tests.tasks.layouts import IDS, LAYOUTS
from tests.world import PANEL, ROOT

IMPLEMENTER = "You build one task"
REVIEWERS = (
    "You are the QA engineer",
    "You are the security auditor",
    "You are the code reviewer",
)
APPROVING = {"spec": "pass", "quality": "pass", "summary": "Fine.", "findings": []}
# The script does not know its task: it takes the first id that `gates task next` gave.
TASK = r"{{re:Task (\S+) is ready}}"
TICK = r"sed -i 's/\[ \]/[x]/' plan.md && git add plan.md"


def builds(name):
    code = f"def {name}(cents):\n    return cents // 10\n"
    test = (
        f"from checkout.{name} import {name}\n\n\n"
        f"def test_{name}():\n    assert {name}(100) == 10\n"
    )
    return (
        f"cat > src/checkout/{name}.py <<'END'\n{code}END\n"
        f"cat > tests/test_{name}.py <<'END'\n{test}END\ngit add src tests"
    )


def panel():
    return [agent(name, "Review.", run_in_background=False) for name in PANEL]


def one_task():
    brief = r"Brief: {{re:(/.*/tasks/.*\.md)}}"
    return [
        bash("gates task next plan.md | head -1"),
        bash(f"gates task brief plan.md {TASK}"),
        agent("gates-implementer", brief, run_in_background=False),
        bash(f"gates prepare --task 'plan.md#{TASK}'"),
        panel(),
        bash(f"git commit -qm 'Task {TASK}'"),
    ]


def script(main, work):
    read = call("Read", file_path=r"{{re:Brief: (.*\.md)}}")
    reviewers = {role: [json.dumps(APPROVING)] for role in REVIEWERS}
    return {"main": main, IMPLEMENTER: [read, bash(work), "Built."], **reviewers}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_plan_runs_to_its_end(claude, blank, layout):
    junk = shutil.ignore_patterns("__pycache__")
    shutil.copytree(ROOT / "sample-repo", blank.path, dirs_exist_ok=True, ignore=junk)
    blank.git("add", ".")
    blank.commit()
    blank.gates("init", "--pipeline")
    blank.git("commit", "-qm", "Adopt gates")
    blank.git("switch", "-qc", "prices")
    blank.commit({"plan.md": LAYOUTS[layout]}, "Plan")
    ending = [
        bash("gates task next plan.md"),
        bash("{{re:(gates prepare --branch --brief plan.md)}}"),
        panel(),
    ]
    sessions = {
        "Add discount": script(one_task(), builds("discount")),
        "Add tax": script(one_task(), builds("tax")),
        "Check it all": script([*one_task(), *ending], TICK),
    }
    for title, turns in sessions.items():
        run = claude.session(
            blank, turns, prompt="/gates-pipeline plan.md", timeout=300
        )
        brief = run.results(IMPLEMENTER)[0]["text"]
        assert [other for other in sessions if other in brief] == [title]
        assert "whole cents" in brief and title in run.shown(REVIEWERS[0])

    ledger = blank.gates("task", "list", "plan.md", "--json").json
    rows = [*ledger["tasks"], ledger["branch_review"]]
    assert [row["state"] for row in rows] == ["done"] * 4
    subjects = blank.git("log", "--reverse", "--format=%s", "--grep=^Task", "main..")
    assert subjects.splitlines() == [f"Task {task_id}" for task_id in IDS[layout]]
    blank.gates("verify", "main..HEAD")
