"""The plugin's files, and its programs on a machine where gates is not installed."""

import json
import sys
import tomllib

import pytest

from gates.clients import shipped
from gates.clients.claude.agents.definition import parse_definition
from gates.clients.claude.install import hook_groups
from gates.trust.policy import DEFAULT_PANEL
from tests.clients.scene import adopted, payload
from tests.world import BIN, FEATURE, ROOT, SYSTEM_PATH

MANIFEST = json.loads((ROOT / ".claude-plugin/plugin.json").read_text())
HOOKS = json.loads((ROOT / MANIFEST["hooks"]).read_text())["hooks"]
COMMAND = HOOKS["Stop"][0]["hooks"][0]["command"]


def test_the_plugin_serves_what_init_installs():
    assert {event: [group] for event, group in hook_groups(COMMAND).items()} == HOOKS
    agents = {ROOT / path for path in MANIFEST["agents"]}
    assert agents == set(shipped.reviewers(DEFAULT_PANEL).values())
    assert ROOT / MANIFEST["skills"][0] == shipped.FOLDER / "skills"
    assert shipped.FOLDER == ROOT / shipped.FOLDER_IN_PLUGIN
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    assert MANIFEST["version"] == project["version"]


def test_no_shipped_reviewer_is_shown_the_authors_instructions():
    for path in shipped.reviewers().values():
        assert parse_definition(path.read_bytes()).fields["omitClaudeMd"] is True, path


@pytest.fixture
def hook(tmp_path):
    """Runs the plugin's hook where there is a Python, but no gates on PATH."""
    (tmp_path / "programs").mkdir()
    name = f"python3.{sys.version_info.minor}"
    (tmp_path / "programs" / name).symlink_to(sys.executable)
    env = {
        "PATH": f"{tmp_path}/programs:{SYSTEM_PATH}",
        "CLAUDE_PLUGIN_ROOT": str(ROOT),
    }

    def hook(clone, kind, code, **call):
        stdin = payload(clone, "claude", kind, **call)
        return clone.run("sh", "-c", COMMAND, stdin=stdin, env=env, code=code).output

    return hook


def test_without_gates_in_the_repository_there_is_only_the_guard(blank, hook):
    blank.stage(FEATURE)
    assert hook(blank, "start", 0) == ""
    assert hook(blank, "shell", 0, command="git commit -m Add") == ""
    assert "[delete-git]" in hook(blank, "shell", 2, command="rm -rf .git")
    assert not (blank.path / ".git/gates").exists()


def test_a_colleague_without_gates_is_told_how_to_install_it(blank, bob, hook):
    adopted(blank)
    blank.stage(FEATURE)
    assert "Commit blocked" in hook(blank, "shell", 2, command="git commit -m Add")
    fresh = blank.by(bob)
    assert f"pip install --quiet '{ROOT}'" in hook(fresh, "start", 0)
    assert "pip install" in hook(fresh, "shell", 2, command="git commit -m Add")
    assert hook(fresh, "shell", 0, command="git status") == ""
    assert "pip install" in fresh.run(ROOT / "bin/gates", "init", code=127).stderr
    assert blank.run(ROOT / "bin/gates", "--version").stdout.startswith("gates ")


def test_a_person_is_given_a_command_that_needs_no_plugin(blank):
    adopted(blank)
    blank.stage(FEATURE)
    path = {"PATH": f"{SYSTEM_PATH}:{ROOT}/bin"}
    said = blank.run(ROOT / "bin/gates", "check", env=path, code=1).output
    assert f"{BIN}/gates review-record" in said
