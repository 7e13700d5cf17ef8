import json
import shutil

import pytest

from gates.clients import shipped
from gates.clients.claude import roles
from gates.clients.claude.agents.files import in_work_tree
from tests.world import BIN

TEMPLATES = shipped.FOLDER / "pipeline"


@pytest.fixture
def piped(solo):
    shutil.copytree(TEMPLATES, solo.path / ".claude")
    return solo


def send(clone, tool_input, tool="Agent", caller=None, env=None):
    payload = {
        "hook_event_name": "PreToolUse",
        "cwd": str(clone.path),
        "tool_name": tool,
        "tool_input": tool_input,
    }
    payload |= {"agent_id": "a1", "agent_type": caller} if caller else {}
    return clone.run(BIN / "gates-bridge", stdin=json.dumps(payload), env=env)


def spawn(role, **more):
    return {"subagent_type": role, "prompt": "Go.", "description": "Work", **more}


def silent(done):
    return (done.returncode, done.output) == (0, "")


def test_the_shipped_roles(piped):
    found = {
        file.definition.name: file.definition for file in in_work_tree(str(piped.path))
    }
    assert set(found) == {roles.ORCHESTRATOR, *roles.LEAVES}
    assert all(
        role.model and role.effort and role.tools and role.max_turns
        for role in found.values()
    )
    assert [name for name, role in found.items() if "Agent" in role.tools] == [
        roles.ORCHESTRATOR
    ]
    assert "warning:" not in piped.gates("lint-agents", TEMPLATES / "agents").output
    assert (found["gates-stuck"].tools, found["gates-stuck"].max_turns) == (
        ("Read",),
        3,
    )


def test_silent_without_the_pipeline(solo):
    assert silent(
        send(solo, spawn("gates-explorer", model="opus"), caller="gates-implementer")
    )


@pytest.mark.parametrize("name", ["gates-explorer", "Gates_Explorer"])
def test_a_role_keeps_its_model_and_effort(piped, name):
    answer = send(piped, spawn(name, model="opus", effort="max", name="scout")).json[
        "hookSpecificOutput"
    ]
    assert answer == {
        "hookEventName": "PreToolUse",
        "updatedInput": spawn(name, name="scout"),
    }
    assert silent(send(piped, spawn(name))) and silent(
        send(piped, spawn("general-purpose", model="opus"))
    )


def test_a_forced_model_is_refused_unless_it_is_the_roles_own(piped):
    env = {
        "CLAUDE_CODE_SUBAGENT_MODEL_FORCE": "1",
        "CLAUDE_CODE_SUBAGENT_MODEL": "sonnet",
    }
    refused = send(piped, spawn("gates-explorer"), env=env)
    assert refused.returncode == 2 and "[role-model]" in refused.stderr
    assert silent(send(piped, spawn("gates-implementer"), env=env))


def test_only_the_orchestrator_spawns(piped):
    refused = send(piped, spawn("general-purpose"), caller="gates-implementer")
    assert refused.returncode == 2 and "[leaf-spawn]" in refused.stderr
    assert silent(send(piped, spawn("gates-implementer"), caller=roles.ORCHESTRATOR))


@pytest.mark.parametrize(
    ("tool", "tool_input"),
    [
        ("Agent", spawn("gates-implementer", isolation="worktree")),
        ("EnterWorktree", {"name": "more"}),
        ("Bash", {"command": "git worktree add ../more"}),
    ],
)
def test_a_second_worktree_is_asked_about(piped, tmp_path, tool, tool_input):
    assert silent(send(piped, tool_input, tool))
    piped.git("worktree", "add", "-q", tmp_path / "first")
    answer = send(piped, tool_input, tool).json["hookSpecificOutput"]
    assert (
        answer["permissionDecision"] == "ask"
        and "first" in answer["permissionDecisionReason"]
    )
    assert silent(
        send(
            piped, tool_input, tool, env={"CLAUDE_PROJECT_DIR": str(tmp_path / "first")}
        )
    )
    shutil.rmtree(tmp_path / "first")
    assert silent(send(piped, tool_input, tool))
