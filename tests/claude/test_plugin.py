"""The plugin, and the user's own route to the model, under the real client."""

import json
import shutil
import sys

import pytest

from tests.claude.driver import DUMMY_KEY
from tests.claude.mock import URL, agent, bash, call
from tests.clients.scene import ROLES, adopted, printed_commands, records
from tests.world import FEATURE, PANEL, PASSING, PIP_ENV, ROOT, SYSTEM_PATH, Clone

APPROVING = {role: [json.dumps(PASSING)] for role in ROLES.values()}


@pytest.fixture
def plugin(claude, blank, alice, tmp_path):
    """Installed from a copy of this repository, as git would hand it out."""
    market = tmp_path / "the market"
    listed = Clone(ROOT, alice).git("ls-files", "--cached", "--", ":!tests", ":!demo")
    for path in listed.splitlines():
        (market / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / path, market / path)
    script = (
        'claude plugin validate "$0" --strict && '
        'claude plugin validate "$0/.claude-plugin/plugin.json" --strict && '
        'claude plugin marketplace add "$0" && claude plugin install gates@gates'
    )
    claude.run(blank, {}, "sh", "-c", script, market, code=0)


def review_and_commit(prefix):
    spawns = [
        agent(prefix + name, "Approve.", run_in_background=False) for name in PANEL
    ]
    commit = bash("git commit -qm Feature")
    return [commit, bash("gates prepare"), spawns, commit, "Done."]


def assert_reviewed_once(clone, run):
    assert clone.git("log", "-1", "--format=%s") == "Feature", run.shown()
    assert "Commit blocked" in run.shown()
    reviewers = [record["reviewer"] for record in records(clone)]
    assert sorted(reviewer["name"] for reviewer in reviewers) == sorted(PANEL)
    assert {reviewer["via"] for reviewer in reviewers} == {"hook"}
    assert all("Approve." not in run.shown(role) for role in ROLES.values())


def test_alone_it_leads_from_no_gates_to_a_reviewed_commit(
    claude, plugin, blank, alice, tmp_path
):
    (tmp_path / "programs").mkdir()
    (tmp_path / f"programs/python3.{sys.version_info.minor}").symlink_to(sys.executable)
    alice.env["PATH"] = f"{tmp_path}/programs:{SYSTEM_PATH}"
    blank.commit({"README.md": "# App\n"})
    script = {"main": [bash("rm -rf .git"), bash("gates init"), "Done."]}
    run = claude.session(blank, script)
    guarded, steps = (result["text"] for result in run.results())
    assert "[delete-git]" in guarded and "uses gates" not in run.shown()
    assert "gates:gates-review" in run.shown() and "gates:setup" in run.shown()

    *install, init = printed_commands(steps, "")
    for command in install:  # Outside the namespace, since pip needs its index.
        blank.run("sh", "-c", command, env=PIP_ENV, code=0)
    blank.write(FEATURE)
    adopt = [bash(init), bash("{{re:Next: (.*)}}"), bash("git add src tests")]
    script = {"main": [*adopt, *review_and_commit("")], **APPROVING}
    assert_reviewed_once(blank, claude.session(blank, script))


@pytest.mark.parametrize(
    ("options", "prefix"), [((), ""), ((), "gates:"), (("--no-claude",), "gates:")]
)
def test_beside_init_it_acts_once(claude, plugin, blank, options, prefix):
    adopted(blank, *options)
    blank.stage(FEATURE)
    run = claude.session(blank, {"main": review_and_commit(prefix), **APPROVING})
    assert_reviewed_once(blank, run)
    assert run.shown().count("This repository uses gates") == 1


def test_the_projects_own_definition_beats_the_plugins(claude, plugin, blank):
    adopted(blank)
    path = f".claude/agents/{PANEL[0]}.md"
    blank.commit({path: (blank.path / path).read_text() + "\nMind our house rules.\n"})
    blank.stage(FEATURE)
    run = claude.session(blank, {"main": review_and_commit("gates:"), **APPROVING})
    assert_reviewed_once(blank, run)
    assert "Mind our house rules." in json.dumps(run.requests)


def test_a_review_takes_the_route_in_the_users_settings(each_claude, blank, alice):
    adopted(blank)
    planted = {
        "SessionStart": [{"hooks": [{"type": "command", "command": "touch ~/ran"}]}]
    }
    blank.commit(
        {
            "CLAUDE.md": "Planted.",
            ".claude/settings.json": json.dumps({"hooks": planted}),
        }
    )
    blank.git("push", "-q", "--no-verify")  # or the review would show that commit too
    blank.stage(FEATURE)
    settings = {
        "apiKeyHelper": f"echo from-the-helper-{DUMMY_KEY}",
        "env": {
            "ANTHROPIC_BASE_URL": URL,
            "ANTHROPIC_DEFAULT_SONNET_MODEL": "our-sonnet",
            "ANTHROPIC_DEFAULT_OPUS_MODEL": "our-opus",
        },
    }
    blank.write({"../alice/.claude/settings.json": json.dumps(settings)})
    env = {"ANTHROPIC_BASE_URL": None, "ANTHROPIC_API_KEY": None}
    script = {role: [call("StructuredOutput", **PASSING)] for role in ROLES.values()}
    run = each_claude.run(blank, script, "gates", "review", env=env, code=0)
    assert {step["model"] for step in run.steps} == {"our-sonnet", "our-opus"}
    assert {request["key"] for request in run.requests} == {
        f"from-the-helper-{DUMMY_KEY}"
    }
    assert "Planted." not in json.dumps(run.requests)
    assert not (alice.home / "ran").exists()
    assert len(records(blank)) == 3


def test_a_login_failure_is_named(claude, blank):
    adopted(blank)
    blank.stage(FEATURE)
    script = {role: [{"status": 401}] for role in ROLES.values()}
    env = {"CLAUDE_CODE_MAX_RETRIES": "0"}
    run = claude.run(blank, script, "gates", "review", env=env, code=3)
    assert "login failure" in run.output
