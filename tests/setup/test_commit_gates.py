"""The one hook that runs the three commit gates, and the runner behind it."""

import json

import pytest

from gates.hooks.managers import gates_in_use
from gates.repo.git import Repo
from tests.scenes import built_once
from tests.setup.helpers import CONFIG, COUNTER, replace
from tests.world import BIN, FEATURE, PANEL

SSN = "-".join(["536", "90", "4399"])
PERSONAL = {"data/people.py": f'ssn = "{SSN}"\n'}
REVIEWER = f".claude/agents/{PANEL[0]}.md"


@built_once
def under(clone, framework):
    clone.write({CONFIG: "repos: []\n"})
    clone.run(framework, "install", code=0)
    clone.gates("init")
    clone.commit()
    return clone


def commit(clone, code, *options, **env):
    return clone.run(
        "git", "commit", "-m", "Change", *options, code=code, env=env
    ).output


def bridge(clone, command):
    call = {
        "hook_event_name": "PreToolUse",
        "cwd": str(clone.path),
        "tool_name": "Bash",
    }
    call["tool_input"] = {"command": command}
    return clone.run(BIN / "gates-bridge", stdin=json.dumps(call)).returncode


@pytest.mark.parametrize("framework", ["pre-commit", "prek"])
def test_a_quiet_commit_takes_one_line_and_a_notice_still_shows(blank, framework):
    under(blank, framework).stage({"a.py": ""})
    assert len(commit(blank, 0, "-q").splitlines()) == 1

    blank.git("config", "gates.enforce", "merge")
    blank.stage(FEATURE)
    blank.run("sh", "-c", "git commit -m Add >.git/log 2>&1", code=0)
    assert (blank.path / ".git/log").read_text().count("gates: ") == 1
    assert "gates: " not in commit(blank, 0, "--allow-empty")

    blank.install_hook("post-commit", "true")  # The user's own takes that place.
    blank.stage({"b.py": ""})
    assert "bypassed and logged" in commit(blank, 0, GATES_BYPASS="an outage")


def test_the_notice_of_a_commit_that_was_given_up_is_not_shown_later(blank):
    under(blank, "prek").stage({"a.py": ""})
    blank.run("git", "commit", "-m", "", code=1, env={"GATES_BYPASS": "an outage"})
    blank.stage({"b.py": ""})
    assert "bypassed" not in commit(blank, 0)


def test_every_gate_speaks_at_once_and_each_can_be_skipped(blank):
    replace(under(blank, "prek"), REVIEWER, "tools: Read", "tools: Bash, Read")
    blank.git("add", REVIEWER)
    blank.stage(FEATURE | PERSONAL)
    marks = {
        "agents-gate": "in agent definitions",
        "pii-gate": "personal data",
        "review-gate": "needs a review",
    }
    said = commit(blank, 1)
    assert all(mark in said for mark in marks.values()) and SSN not in said
    for gate, mark in marks.items():
        skipping = blank.gates("check", "--all-gates", code=1, env={"SKIP": gate})
        assert mark not in skipping.stderr
    commit(blank, 0, SKIP=",".join(marks))


def test_the_hook_and_the_bridge_agree(blank):
    under(blank, "prek").stage(PERSONAL)
    assert bridge(blank, "git commit -m x") == 2
    replace(blank, CONFIG, "exclude: ", "exclude: ^data/|")
    blank.git("add", CONFIG)
    assert bridge(blank, "git commit -m x") == 0
    commit(blank, 0)

    replace(blank, REVIEWER, "tools: Read", "tools: Bash, Read")
    blank.git("add", REVIEWER)
    blank.commit()
    assert bridge(blank, "git commit --amend -m x") == 2
    assert "in agent definitions" in commit(blank, 1, "--amend")


def test_a_run_on_all_files_reads_them_whole(blank):
    under(blank, "prek")
    assert "nothing is staged" in blank.run("prek", "run", "-a", code=0).output
    blank.commit(PERSONAL)
    assert "data/people.py" in blank.run("prek", "run", "-a", code=1).output
    blank.stage({"data/people.py": PERSONAL["data/people.py"] + "more = 1\n"})
    blank.run("prek", "run", code=0)


@pytest.mark.parametrize(
    ("hooks", "used"),
    [
        ("[{id: commit-gates}]", "agents-gate pii-gate review-gate"),
        ("[{id: pii-gate}, {id: review-gate, stages: [manual]}]", "pii-gate"),
        ("[{id: push-gate}, {id: pii-gate, stages: [manual]}]", "push-gate"),
        ("[{id: code-review-gate}, {id: pii-gate}]", ""),
    ],
)
def test_the_gates_in_use_are_those_that_the_hook_would_run(blank, hooks, used):
    url = "a/gates" if used else "a/stranger"
    blank.write({CONFIG: f"repos: [{{repo: {url}, rev: v1, hooks: {hooks}}}]\n"})
    with Repo(str(blank.path)) as repo:
        assert gates_in_use(repo) == tuple(used.split())


def test_prepare_does_not_run_the_gates_on_itself(blank):
    under(blank, "prek")
    replace(blank, CONFIG, "repos:\n", COUNTER)
    blank.git("add", CONFIG)
    blank.commit()
    blank.stage(FEATURE)
    blank.gates("prepare", env={"PREK_SKIP": "another"})
    assert (blank.path / ".git/runs").read_text() == "commit\n"
