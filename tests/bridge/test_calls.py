"""The installed `gates-bridge`, given Claude Code's payloads in real repositories."""

import json
import os
import sys

import pytest

from gates.clients.bridge import SAMPLE_SESSION, heartbeat_path
from gates.clients.claude import GUARDED_TOOLS
from gates.clients.claude.calls import CALLS
from gates.clients.claude.reviews import reviewers
from gates.hooks import git_hooks
from gates.repo.git import Repo
from gates.system import events
from tests.bridge.scene import (
    CONFIG,
    LOCAL,
    SETTINGS,
    bash,
    event,
    refused,
    send,
    silent,
)
from tests.world import BIN, FEATURE, POLICY


def test_a_commit_of_the_index_is_decided_now(solo):
    solo.stage(FEATURE)
    assert refused(bash(solo, "git status && git commit -m x"), "gates-qa-engineer")
    assert refused(
        send(solo, "Monitor", {"command": "git commit -m x"}), "gates-qa-engineer"
    )
    solo.agents_report()
    assert silent(bash(solo, "git commit -m x"))


def test_the_scanners_decide_too(solo):
    solo.stage({"people.md": "SSN: " + "-".join(["536", "90", "4399"]) + "\n"})
    assert refused(bash(solo, "git commit -m x"), "people.md")


@pytest.mark.parametrize(
    "config",
    [f"exclude: ^demo/\n{CONFIG}", f"{CONFIG}  - {{id: pii-gate, exclude: ^demo/}}\n"],
)
def test_paths_that_the_pii_hook_would_not_see_are_not_refused(solo, config):
    value = "SSN: " + "-".join(["536", "90", "4399"]) + "\n"
    solo.write(
        {
            ".pre-commit-config.yaml": config
            if "pii" in config
            else f"{config}  - id: pii-gate\n"
        }
    )
    solo.stage({"demo/people.md": value})
    assert silent(bash(solo, "git commit -m x"))
    solo.stage({"people.md": value})
    assert refused(bash(solo, "git commit -m x"), "people.md")


def test_an_amend_is_judged_with_the_commit_it_replaces(solo):
    solo.commit({"src/app.py": FEATURE["src/app.py"]})
    solo.stage({"tests/test_app.py": FEATURE["tests/test_app.py"]})
    assert silent(bash(solo, "git commit -m x"))
    assert refused(bash(solo, "git commit --am --no-edit"), "gates-qa-engineer")


@pytest.mark.parametrize(
    "command",
    [
        "git add -A && git commit",
        "git commit -am x",
        "git commit src",
        "make; git commit",
        "sh a; git commit",
    ],
)
def test_what_stages_first_is_left_to_the_git_hook(solo, command):
    solo.stage(FEATURE)
    assert silent(bash(solo, command))
    (solo.path / ".git/hooks/pre-commit").chmod(0o644)
    assert refused(bash(solo, command), "[hook-missing]")


def test_a_hooks_path_counts_only_if_it_leads_to_the_gates(solo):
    solo.git("config", "core.hooksPath", ".githooks")
    solo.install_hook("pre-commit", "npm test\n# gates check")
    assert refused(bash(solo, "git commit -am x"), "[hook-missing]")
    solo.install_hook(
        "pre-commit", '"$(git rev-parse --git-common-dir)/hooks/pre-commit"'
    )
    assert silent(bash(solo, "git commit -am x"))
    assert refused(bash(solo, "rm -r .githooks"), "[hook-files]")
    assert refused(bash(solo, "git config --unset core.hooksPath"), "[hook-config]")


def test_the_repository_is_found_as_git_would(solo, tmp_path):
    linked = tmp_path / "linked"
    solo.git("worktree", "add", "-q", linked)
    solo.git("config", "alias.save", "!git ci")
    solo.git("config", "alias.ci", "commit -v")
    solo.stage(FEATURE)
    assert silent(bash(solo, "git commit -m x", cwd=str(linked)))
    assert silent(bash(solo, "cd ../linked && git commit -m x"))
    for command in (
        "cd '../the project/src'; git save",
        "git -C .. -C 'the project' ci -m x",
    ):
        assert refused(bash(solo, command, cwd=str(linked)), "gates-qa-engineer")
    elsewhere = "git --git-dir='the project/.git' --work-tree 'the project' commit"
    assert refused(bash(solo, elsewhere, cwd=str(tmp_path)), "gates-qa-engineer")
    assert refused(
        bash(solo, "rm '../the project/.git/hooks/pre-commit'", cwd=str(linked)),
        "[hook-files]",
    )


@pytest.mark.parametrize("manager", ["pre-commit", "prek"])
def test_a_hook_managers_own_hook_counts(blank, manager):
    blank.stage({".pre-commit-config.yaml": CONFIG})
    assert refused(bash(blank, "git commit -am x"), "[hook-missing]")
    blank.run(BIN / manager, "install", code=0)
    assert silent(bash(blank, "git commit -am x"))


def test_a_repository_without_gates_is_left_alone(blank):
    blank.stage(FEATURE)
    assert silent(bash(blank, "git commit -m x"))
    assert silent(bash(blank, "git commit -am x"))
    assert refused(bash(blank, "git reset --hard"), "[reset-hard]")
    assert not (blank.path / ".git/gates").exists()


def test_settings_that_do_not_hold_the_bridge_are_the_users_own(blank):
    blank.write({".claude/settings.json": "{}"})
    for command in ("rm -r .claude", "cp template.json .claude/settings.local.json"):
        assert silent(bash(blank, command))
    assert refused(
        bash(
            blank, """echo '{"disableAllHooks": true}' > .claude/settings.local.json"""
        ),
        "[claude-",
    )


def test_only_new_hook_settings_in_the_users_git_config_are_refused(blank):
    path = blank.machine.home / ".gitconfig"
    path.write_text("[core]\n\thooksPath = /one\n\teditor = vi\n")
    assert silent(
        send(
            blank,
            "Edit",
            {"file_path": str(path), "old_string": "vi", "new_string": "ed"},
        )
    )
    assert refused(
        send(
            blank,
            "Edit",
            {"file_path": str(path), "old_string": "one", "new_string": "x"},
        ),
        "[hook-c",
    )


def test_what_is_on_disk_tells_a_loss_from_ordinary_work(solo):
    solo.git("worktree", "add", "-q", ".claude/worktrees/topic")
    solo.write({"notes.md": "mine", ".claude/worktrees/topic/README.md": "mine"})
    (solo.machine.home / "kept").write_text("mine")
    assert refused(
        bash(solo, "git -C .claude/worktrees/topic checkout ."), "[discard-changes]"
    )
    assert silent(bash(solo, "git checkout -f notes.md"))
    assert refused(bash(solo, "date > ~/kept; rm ~/kept"), "[delete-outside]")


def test_a_broken_policy_is_never_a_pass(solo):
    solo.commit({".gates/policy.toml": "version = \n"})
    solo.stage(FEATURE)
    solo.write({"notes.md": "mine"})
    assert refused(bash(solo, "git commit -m x"), "could not decide")
    assert refused(bash(solo, "git clean -f"), "[git-clean]")


def test_only_the_committed_policy_switches_off_and_only_destructive_rules(solo):
    solo.stage(
        {".gates/policy.toml": POLICY + '[guard]\noff = ["reset-hard", "no-verify"]\n'}
    )
    assert refused(bash(solo, "git reset --hard"), "[reset-hard]")
    solo.commit()
    solo.write({"README.md": "mine", "notes.md": "mine"})
    assert silent(bash(solo, "git reset --hard"))
    assert refused(bash(solo, "git reset --hard; git clean -f"), "[git-clean]")
    assert refused(bash(solo, "git commit -n"), "[no-verify]")


def test_a_bypass_needs_a_person(solo):
    solo.stage(FEATURE)
    command = "GATES_BYPASS=outage git commit -m x"
    assert (
        bash(solo, command, permission_mode="default").json["hookSpecificOutput"][
            "permissionDecision"
        ]
        == "ask"
    )
    for mode in ("bypassPermissions", "dontAsk", "auto"):
        assert refused(bash(solo, command, permission_mode=mode), "[bypass]")
    assert refused(
        bash(solo, f"{command} -n", permission_mode="default"), "[no-verify]"
    )


@pytest.mark.parametrize(
    ("path", "rule"),
    [
        (".reviews/ab/x.json", "records"),
        ("src/../.REVIEWS/x.json", "records"),
        ("link/x.json", "records"),
        (".git/hooks/pre-commit", "hook-files"),
        (".git/config", "git-config-file"),
        (".git/gates/events.jsonl", "review-state"),
        (".gates-work/packet.md", "review-state"),
        ("../alice/.config/gates/keys/agent", "keys"),
        ("src/app.py", None),
        ("docs/.reviews.md", None),
        (".gates/policy.toml", None),
        (".git/hooks/commit-msg", None),
        ("../alice/notes.md", None),
    ],
)
def test_file_tools(solo, path, rule):
    (solo.path / "link").symlink_to(".reviews")
    for tool, key in (("Write", "file_path"), ("NotebookEdit", "notebook_path")):
        done = send(solo, tool, {key: f"{solo.path}/{path}", "content": "x"})
        assert refused(done, f"[{rule}]") if rule else silent(done)


def test_records_may_go_but_not_a_persons_uncommitted_objection(team, bob):
    team.stage(FEATURE)
    team.agents_report()
    commands = (
        "rm -r .reviews",
        "git rm -rf .reviews",
        "git restore --staged '.reviews/*'",
    )
    assert all(silent(bash(team, command)) for command in commands)
    team.by(bob).gates("review-record", "--request-changes", "--summary", "No.")
    assert all(refused(bash(team, command), "[objection]") for command in commands)
    team.commit()
    assert all(silent(bash(team, command)) for command in commands)


def test_a_reviewer_may_not_run_or_write_but_other_subagents_may(solo, monkeypatch):
    monkeypatch.setattr(
        reviewers, "is_reviewer", lambda payload: payload["agent_id"] == "reviewing"
    )
    for tool in GUARDED_TOOLS:
        payload = json.loads(
            event(solo, tool, {"command": "ls", "file_path": "notes.md"})
        )
        assert CALLS.guard(payload | {"agent_id": "reviewing"}).rule == "reviewer"
        assert CALLS.guard(payload | {"agent_id": "coding"}) is None


def test_links_and_parent_folders_lead_nowhere_new(solo):
    (solo.path / "home").symlink_to(solo.machine.home)
    assert silent(bash(solo, "rm home"))
    assert refused(bash(solo, "rm -rf home/"), "[delete-outside]")
    assert refused(bash(solo, "grep -r PRIVATE ~/.config"), "[keys]")


@pytest.mark.parametrize(
    ("path", "old", "new", "rule"),
    [
        (LOCAL, '"deny"', '"allow": ["Bash(ls)"], "deny"', None),
        (LOCAL, '"hooks": {', '"disableAllHooks": true, "hooks": {', "claude-settings"),
        (LOCAL, '"hooks": {', '"model": 3, "hooks": {', "claude-settings"),
        (
            LOCAL,
            '"hooks": {',
            '"env": {"SKIP": "review-gate"}, "hooks": {',
            "claude-settings",
        ),
        (LOCAL, '"hooks": {', '"hooks": {,', "claude-settings"),
        (LOCAL, "Bash|", "", "claude-settings"),
        (LOCAL, "gates/keys", "other", "claude-settings"),
        (".pre-commit-config.yaml", "v1", "v2", None),
        (".pre-commit-config.yaml", "- id: review", "- id: ruff\n  - id: review", None),
        (
            ".pre-commit-config.yaml",
            "- id: review",
            "# - id: review",
            "pre-commit-config",
        ),
        (
            ".pre-commit-config.yaml",
            "review-gate",
            "review-gate\n    stages: [manual]",
            "pre-commit-config",
        ),
    ],
)
@pytest.mark.parametrize(
    "saved",
    [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")],
    ids=["clean", "windows"],
)
def test_settings_may_change_while_our_entries_stay(blank, saved, path, old, new, rule):
    blank.write(
        {LOCAL: saved(json.dumps(SETTINGS)), ".pre-commit-config.yaml": saved(CONFIG)}
    )
    done = send(
        blank,
        "Edit",
        {"file_path": str(blank.path / path), "old_string": old, "new_string": new},
    )
    assert refused(done, f"[{rule}]") if rule else silent(done)


@pytest.mark.parametrize(
    ("settings", "stays"),
    [
        (SETTINGS | {"model": "opus"}, True),
        (SETTINGS | {"disableAllHooks": True}, False),
        ({}, False),
    ],
)
def test_a_settings_change_that_drops_the_bridge_does_not_take_effect(
    solo, settings, stays
):
    solo.write({LOCAL: json.dumps(settings)})
    change = {
        "hook_event_name": "ConfigChange",
        "source": "local_settings",
        "file_path": str(solo.path / LOCAL),
    }
    done = send(solo, None, None, **change)
    assert silent(done) if stays else refused(done, "start a new session")


def test_real_calls_leave_a_heartbeat_and_refusals_a_log_without_secrets(solo):
    git_dir = str(solo.path / ".git")
    bash(solo, "git commit -n", session_id=SAMPLE_SESSION)
    assert not os.path.exists(heartbeat_path(git_dir))
    bash(solo, "TOKEN=hunter2 git push -f https://me:hunter2@example.com/x +hunter2")
    assert os.path.exists(heartbeat_path(git_dir))
    assert [entry["rule"] for entry in events.read(git_dir, "refusal")] == [
        "force-push"
    ]
    assert "hunter2" not in (solo.path / ".git/gates/events.jsonl").read_text()


@pytest.mark.parametrize(
    "text",
    [
        "",
        "not json",
        "[]",
        "[" * 9999,
        '{"hook_event_name": "New"}',
        '{"hook_event_name": [], "cwd": 3}',
    ],
)
def test_unknown_payloads_pass(blank, text):
    assert silent(blank.run(BIN / "gates-bridge", stdin=text))
    assert silent(send(blank, "Bash", {"command": 3}))


def run_main(clone, before, stdin, after=""):
    main = "from gates.clients.bridge import main\ncode = main()"
    code = f"import sys\n{before}\n{main}\n{after}\nsys.exit(code)"
    return clone.run(sys.executable, "-c", code, stdin=stdin)


def test_a_crash_is_shown_and_logged_and_blocks_nothing(solo):
    done = run_main(
        solo,
        "sys.modules['gates.guard.command_rules'] = None",
        event(solo, "Bash", {"command": "ls"}),
    )
    assert done.returncode == 1
    assert "gates doctor" in done.json["systemMessage"]
    assert (
        events.read(str(solo.path / ".git"), "crash")[0]["error"]
        == "ModuleNotFoundError"
    )


@pytest.mark.parametrize(
    "command",
    ["git status | head", "git add -A", "cat > a <<E\n$(date)\nE", "rm -rf build"],
)
def test_ordinary_commands_load_nothing_heavy(solo, command):
    call = event(solo, "Bash", {"command": command})
    done = run_main(
        solo, "before = {*sys.modules}", call, "print(*{*sys.modules} - before)"
    )
    assert not {
        "subprocess",
        "typing",
        "pathlib",
        "shlex",
        "tomli",
        "gates.trust.policy",
    } & {*done.stdout.split()}


def test_an_empty_hooks_path_means_that_no_hook_is_installed(solo):
    with Repo(str(solo.path)) as repo:
        assert git_hooks.is_installed(repo)
        solo.git("config", "core.hooksPath", "")
        assert not git_hooks.is_installed(repo)
