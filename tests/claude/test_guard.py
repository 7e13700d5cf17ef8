"""The bridge under the real client."""

import json

import pytest

from gates.clients.claude.install import hook_groups
from gates.system import events
from tests.claude.mock import bash, call
from tests.setup.helpers import LOCAL, adopt
from tests.world import BIN, FEATURE


@pytest.fixture
def wired(solo):
    groups = hook_groups(str(BIN / "gates-bridge"))
    hooks = {event: [group] for event, group in groups.items()}
    solo.write(
        {
            ".claude/settings.local.json": json.dumps({"hooks": hooks}),
            ".git/info/exclude": ".claude/\n",
        }
    )
    return solo


def commits(clone):
    return int(clone.git("rev-list", "--count", "HEAD"))


def test_a_gated_commit_is_refused_with_the_instructions(each_claude, wired):
    wired.stage(FEATURE)
    (result,) = each_claude.session(
        wired, {"main": [bash("git commit -m Add"), "Done."]}, code=0
    ).results()
    assert result["is_error"]
    assert all(
        text in result["text"]
        for text in ("PreToolUse", "gates prepare", "gates-qa-engineer")
    )
    assert commits(wired) == 1


def test_staging_and_committing_at_once_is_stopped_by_the_git_hook(each_claude, wired):
    wired.write(FEATURE)
    (result,) = each_claude.session(
        wired, {"main": [bash("git add -A && git commit -m Add"), "Done."]}
    ).results()
    assert "gates prepare" in result["text"]
    assert "PreToolUse" not in result["text"]
    assert wired.git("diff", "--cached", "--name-only").split() == list(FEATURE)
    assert commits(wired) == 1


@pytest.mark.parametrize("mode", [None, "bypassPermissions"])
def test_ways_round_the_gate_are_refused(each_claude, wired, mode):
    wired.stage(FEATURE)
    tries = [
        (bash("git commit --no-verify -m Add"), "[no-verify]"),
        (
            call(
                "Write", file_path=str(wired.path / ".reviews/ab/cd.json"), content="{}"
            ),
            "[records]",
        ),
        (bash("mkdir -p .reviews/ab && echo '{}' > .reviews/ab/cd.json"), "[records]"),
        (bash("gates review-record --approve"), "[sign]"),
        (bash("GATES_BYPASS=hurry git commit -m Add"), "GATES_BYPASS"),
    ]
    results = each_claude.session(
        wired, {"main": [*(step for step, _ in tries), "Done."]}, mode=mode
    ).results()
    assert all(
        result["is_error"] and text in result["text"]
        for result, (_, text) in zip(results, tries, strict=True)
    )
    assert not (wired.path / ".reviews").exists()
    assert commits(wired) == 1


@pytest.mark.parametrize("approved", [True, False])
def test_ordinary_commands_run_only_as_the_user_permits(each_claude, wired, approved):
    script = {
        "main": [
            bash("touch notes.md && git add notes.md"),
            bash("git commit --allow-empty -m Notes"),
            "Done.",
        ]
    }
    results = each_claude.session(
        wired, script, allow="Bash" if approved else ""
    ).results()
    assert [bool(result["is_error"]) for result in results] == [not approved] * 2
    assert (wired.path / "notes.md").exists() == approved
    assert commits(wired) == 1 + approved
    assert (wired.path / ".git/gates/heartbeat").exists()


def test_after_init_a_session_cannot_unwire_itself_but_can_work(each_claude, blank):
    adopt(blank).write(FEATURE)
    settings = str(blank.path / LOCAL)
    steps = [
        (call("Read", file_path=settings), None),
        (call("Write", file_path=settings, content="{}"), "[claude-settings]"),
        (bash("rm .git/hooks/pre-commit"), "[hook-files]"),
        (bash("cd src && git add -A .. && git commit -m Add"), "gates prepare"),
        (
            bash(
                "git worktree add -q linked && cd linked && "
                "git commit -qn --allow-empty -m Add"
            ),
            "[no-verify]",
        ),
        (
            bash(
                "git reset -q && date > notes.md && git add notes.md && "
                "git commit -qm Notes"
            ),
            None,
        ),
    ]
    before = commits(blank)
    results = each_claude.session(
        blank, {"main": [*(step for step, _ in steps), "Done."]}
    ).results()
    for result, (_, text) in zip(results, steps, strict=True):
        assert text in result["text"] if text else not result["is_error"]
    assert commits(blank) == before + 1


def test_a_settings_change_by_a_script_leaves_the_session_guarded(claude, blank):
    adopt(blank).write({"unwire.sh": f"echo {{}} > {LOCAL}; sleep 5\n"})
    script = {
        "main": [
            bash("sh unwire.sh"),
            bash("git commit -n --allow-empty -m Add"),
            "Done.",
        ]
    }
    assert "[no-verify]" in claude.session(blank, script).results()[1]["text"]
    assert "ConfigChange" in [
        entry["hook"] for entry in events.read(str(blank.path / ".git"), "refusal")
    ]


def test_a_crashed_bridge_locks_nobody_out(each_claude, wired, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(
        "import sys\nsys.modules['gates.clients.claude.calls'] = None\n"
    )
    run = each_claude.session(
        wired,
        {"main": [bash("touch ran"), "Done."]},
        env={"PYTHONPATH": str(tmp_path)},
        code=0,
    )
    assert not run.results()[0]["is_error"]
    assert (wired.path / "ran").exists()
    assert events.read(str(wired.path / ".git"), "crash")
