"""The task pipeline on the sample repository, under the real client."""

import json
import shutil

import pytest

from tests.claude.mock import agent, bash, call
from tests.clients.scene import ROLES
from tests.world import PANEL, ROOT

IMPLEMENTER, EXPLORER, ORCHESTRATOR = (
    "You build one task",
    "question about this codebase,",
    "You deliver one task",
)
NAMES = {"1": "discount", "2": "tax", "3": "fee"}
PLAN = "# Prices\n\nAmounts are whole cents.\n" + "".join(
    f"\n## Task {number}: Add {name}\n**Goal:** `{name}` takes a tenth.\n"
    f"**Depends on:** {int(number) - 1 or 'none'}\n"
    f"**Write ownership:** `src/checkout/{name}.py`, `tests/`\n"
    "**Acceptance:** It rounds down.\n"
    for number, name in NAMES.items()
)
APPROVING = {"spec": "pass", "quality": "pass", "summary": "Fine.", "findings": []}
FINDING = {
    "severity": "important",
    "path": "src/checkout/tax.py",
    "line": 2,
    "message": "It does not round down.",
}
# The script does not know its task: it takes the id that `gates task next` gave.
TASK = r"{{re:Task (\d) is (?:ready|rejected)}}"


@pytest.fixture
def shop(blank):
    shutil.copytree(
        ROOT / "sample-repo",
        blank.path,
        dirs_exist_ok=True,
        ignore=shutil.ignore_patterns("__pycache__"),
    )
    blank.git("add", ".")
    blank.commit()
    blank.gates("init", "--pipeline")
    blank.git("commit", "-qm", "Adopt gates")
    blank.git("switch", "-qc", "prices")
    blank.commit({"plan.md": PLAN}, "Plan")
    return blank


def builder(name, divide="//"):
    code = f"def {name}(cents):\n    return cents {divide} 10\n"
    test = (
        f"from checkout.{name} import {name}\n\n\n"
        f"def test_{name}():\n    assert {name}(100) == 10\n"
    )
    write = (
        f"cat > src/checkout/{name}.py <<'END'\n{code}END\n"
        f"cat > tests/test_{name}.py <<'END'\n{test}END\n"
    )
    return [
        call("Read", file_path=r"{{re:Brief: (.*\.md)}}"),
        bash(f"{write}git add src tests"),
        f"Built {name}.",
    ]


def panel():
    return [agent(name, "Review.", run_in_background=False) for name in PANEL]


def one_round():
    return [
        bash("gates task next plan.md"),
        bash(f"gates task brief plan.md {TASK}"),
        agent(
            "gates-implementer",
            r"Brief: {{re:(/.*/tasks/.*\.md)}}",
            run_in_background=False,
        ),
        bash(
            f"echo 'All tests pass.' | gates prepare --task 'plan.md#{TASK}' --claim -"
        ),
        panel(),
        bash(f"git commit -qm 'Task {TASK}'"),
    ]


def script(main, implementer=(), qa=APPROVING):
    reviewers = {
        ROLES[name]: [json.dumps(qa if name == PANEL[0] else APPROVING)]
        for name in PANEL
    }
    return {"main": main, IMPLEMENTER: list(implementer), **reviewers}


def states(clone):
    found = clone.gates("task", "list", "plan.md", "--json").json
    return [row["state"] for row in (*found["tasks"], found["branch_review"])]


def test_three_tasks_with_a_crash_and_a_rejection(each_claude, shop, carol, tmp_path):
    def session(*args, **options):
        return each_claude.session(
            shop,
            script(*args, **options),
            prompt="/gates-pipeline plan.md",
            timeout=300,
        )

    # The PID is the client's own, in the test's private namespace.
    first = session(
        [*one_round(), bash('kill -9 "${CLAUDE_PID:-$PPID}"'), "Still alive."],
        builder("discount"),
    )
    assert first.returncode != 0 and "Still alive." not in first.stdout
    assert "You are the controller of this plan: plan.md" in first.shown()
    brief = first.results(IMPLEMENTER)[0]["text"]
    assert "whole cents" in brief and "Add discount" in brief and "Add tax" not in brief
    assert all(
        text in first.shown(ROLES[PANEL[0]])
        for text in ("`discount` takes a tenth", "All tests pass.")
    )
    assert states(shop) == ["done", "ready", "waiting", "waiting"]

    second = session(
        one_round(),
        builder("tax", "/"),
        qa=APPROVING | {"spec": "fail", "findings": [FINDING]},
    )
    assert "Add tax" in second.results(IMPLEMENTER)[0]["text"]
    assert (
        "It does not round down." in second.results()[-1]["text"]
        and second.results()[-1]["is_error"]
    )
    assert states(shop) == ["done", "rejected", "waiting", "waiting"]

    session(
        one_round(),
        builder("tax"),
        qa=APPROVING | {"earlier": [{"id": "1.1", "resolved": True}]},
    )
    ending = [
        bash("gates task next plan.md"),
        bash("{{re:(gates prepare --branch --brief plan.md)}}"),
        panel(),
    ]
    session([*one_round(), *ending], builder("fee"))

    fresh = carol.clone(shop.path, tmp_path / "fresh")
    assert states(fresh) == ["done"] * 4
    assert fresh.git(
        "log", "--format=%s", "origin/main..", "--", "src"
    ).splitlines() == ["Task 3", "Task 2", "Task 1"]
    fresh.gates("verify", "origin/main..HEAD")


def test_a_new_session_hears_of_the_plan(claude, shop):
    # On a busy machine the search can run out of time, and then says nothing.
    starts = (
        claude.session(shop, {"main": ["Hello."]}, code=0).shown() for _ in range(5)
    )
    assert any(f"task next '{shop.path}/plan.md'" in shown for shown in starts)


def test_roles_run_as_defined_and_only_the_orchestrator_spawns(claude, shop):
    definition = shop.path / ".claude/agents/gates-implementer.md"
    definition.write_text(
        definition.read_text().replace("Write, Bash", "Write, Bash, Agent")
    )
    scout = agent("gates-explorer", "Look.", model="opus", run_in_background=False)
    build = agent(
        "gates-implementer",
        "Build.",
        model="opus",
        effort="max",
        run_in_background=False,
    )
    turns = {
        "main": [agent("gates-orchestrator", "Go.", run_in_background=False), "Done."],
        ORCHESTRATOR: [scout, build, "Done."],
        IMPLEMENTER: [scout, "Done."],
        EXPLORER: ["Found."],
    }
    run = claude.session(shop, turns, code=0)
    (explored,) = run.steps_of(EXPLORER)
    assert (
        "haiku" in explored["model"]
        and "[leaf-spawn]" in run.results(IMPLEMENTER)[0]["text"]
    )
    built = next(
        request
        for request in run.requests
        if IMPLEMENTER in json.dumps(request.get("system"))
    )
    assert "sonnet" in built["model"] and built["output_config"]["effort"] == "medium"


def test_a_second_worktree_needs_a_person(claude, shop):
    steps = [bash(f"git worktree add -q ../{name}") for name in ("one", "two")]
    steps.append(
        agent(
            "gates-implementer", "Build.", isolation="worktree", run_in_background=False
        )
    )
    results = claude.session(shop, {"main": [*steps, "Done."]}, code=0).results()
    assert ["add a worktree beside" in result["text"] for result in results] == [
        False,
        True,
        True,
    ]
    assert len(shop.git("worktree", "list").splitlines()) == 2
