import json
import os
import signal
import subprocess
import sys

import pytest
import yaml

from gates.setup.entries import pre_commit
from gates.setup.entries.framework import hook_entry
from gates.setup.source import installed_source
from gates.trust.hook_configs import Pin, read_config
from gates.trust.policy import parse_policy
from tests.setup.helpers import (
    CONFIG,
    COUNTER,
    LOCAL,
    SHARED,
    add_remote,
    adopt,
    blocked_commit,
    printed,
    staged,
    state,
    with_prek,
)
from tests.world import BIN, FEATURE, PANEL, POLICY, SYSTEM_PATH, Machine

REVIEWER = f".claude/agents/{PANEL[0]}.md"
STRANGER = {"type": "command", "command": "echo gates-bridge"}
SETTINGS = f"""{{
\t"permissions": {{"allow": ["Bash(ls)"], "deny": ["Read(.env)"]}},
\t"hooks": {{
\t\t"PreToolUse": [{{"matcher": "Bash", "hooks": [{json.dumps(STRANGER)}]}}]
\t}}
}}"""


def test_init_stages_its_files_and_the_gate_holds(blank):
    blank.write({"notes.md": "mine\n", "pyproject.toml": "[tool.pytest.ini_options]\n"})
    blank.gates("init", cwd=".")
    assert {
        CONFIG,
        ".gates/policy.toml",
        ".gates/allowed_signers",
        ".gitattributes",
        REVIEWER,
    } <= {*staged(blank)}
    assert parse_policy((blank.path / ".gates/policy.toml").read_bytes()).probe_command
    assert blank.git("check-attr", "linguist-generated", ".reviews/ab/c.json").endswith(
        "set"
    )
    blank.git("commit", "-qm", "Adopt gates")
    assert blank.git("status", "--porcelain") == "?? notes.md\n?? pyproject.toml"
    blocked_commit(blank)
    blank.approve()
    blank.git("commit", "-qm", "Add")


def test_twice_is_once_and_uninstall_is_exact(blank):
    blank.commit(
        {
            CONFIG: COUNTER,
            ".gitattributes": "* text=auto",
            SHARED: SETTINGS,
            "src/a.py": "",
        }
    )
    blank.write({LOCAL: SETTINGS, ".git/info/exclude": f"/{LOCAL}\n"})
    blank.run("pre-commit", "install", code=0)
    blank.install_hook("pre-push", "echo mine")
    before = state(blank)
    blank.gates("init", "--shared", "--pipeline", "--ci", "github", cwd="src")
    once = state(blank)
    blank.gates("init", "--shared", "--pipeline", "--ci", "github")
    assert state(blank) == once != before
    assert [
        path.read_text() for path in (blank.path / ".git/gates/backups").iterdir()
    ] == [SETTINGS] * 2
    blank.gates("uninstall")
    assert state(blank) == before


def test_uninstall_leaves_nothing_in_a_new_repository(blank):
    before = state(blank)
    blank.gates("init", "--no-claude")
    assert not (blank.path / LOCAL).exists() and REVIEWER in staged(blank)
    blank.gates("uninstall")
    assert state(blank) == before


def test_uninstall_keeps_records_and_edits_and_needs_no_key_or_policy(blank, bob):
    adopt(blank).stage(FEATURE)
    blank.approve()
    blank.commit({REVIEWER: "mine\n", ".gates/policy.toml": "broken"})
    records = blank.records()
    assert f"kept       {REVIEWER}" in blank.by(bob).gates("uninstall").stdout
    blank.git("commit", "-qm", "Remove gates")
    assert blank.git("ls-files").split() == [REVIEWER, *records, *FEATURE]
    assert not (bob.home / ".config").exists()


def test_init_after_uninstall_brings_back_what_was_committed(blank):
    pin = ("--repo", "https://example.com/gates", "--rev", "v1")
    blank.gates("init", *pin, "--ci", "github", "--pipeline")
    blank.commit({".gates/policy.toml": POLICY})
    blank.gates("uninstall")
    assert "This clone is set up" in blank.gates("init").stdout
    assert blank.git("status", "--porcelain") == ""


def test_init_does_not_call_a_clone_set_up_in_which_no_gate_fires(blank):
    adopt(blank).git("config", "core.hooksPath", ".elsewhere")
    last_line = blank.gates("init", code=1).stdout.splitlines()[-1]
    assert last_line.startswith("This clone is not gated yet")


def test_unstaged_edits_stay_unstaged(blank):
    blank.commit({CONFIG: COUNTER, ".gitattributes": "*.a binary\n"})
    blank.write(
        {
            CONFIG: f"# wip\n{COUNTER}",
            ".gitattributes": "*.wip binary\n",
            SHARED: '{"model": "wip"}',
        }
    )
    assert f"git add {CONFIG}" in blank.gates("init", "--shared").stdout
    assert "wip" not in blank.git("diff", "--cached", CONFIG, ".gitattributes", SHARED)
    assert "commit-gates" in blank.git("show", f":{CONFIG}")
    added = [
        line
        for line in blank.git("diff").splitlines()
        if line.startswith("+") and line[1] != "+"
    ]
    assert len(added) == 3 and all("wip" in line for line in added)


def test_autocrlf_and_an_executable_config(blank):
    blank.git("config", "core.autocrlf", "true")
    blank.write({CONFIG: COUNTER.replace("\n", "\r\n")})
    (blank.path / CONFIG).chmod(0o755)
    blank.git("add", CONFIG)
    blank.commit()
    adopt(blank)
    assert blank.git("ls-files", "--stage", "--eol", CONFIG).split()[::3] == [
        "100755",
        "i/lf",
        CONFIG,
    ]
    assert blank.git("status", "--porcelain") == ""


def test_a_colleagues_init_changes_no_tracked_file(blank, bob, tmp_path):
    adopt(blank, "--shared")
    theirs = bob.clone(blank.path, tmp_path / "theirs")
    off_path = {"PATH": SYSTEM_PATH}  # His gates is in a venv that is not active.
    said = theirs.gates("init", env=off_path).stdout
    assert theirs.signer_lines() in said
    assert theirs.git("status", "--porcelain") == ""
    theirs.stage(FEATURE)
    blocked = theirs.run("git", "commit", "-m", "Add", env=off_path, code=1).output
    assert printed(blocked, "trust show") == f"{BIN}/gates trust show"
    hooks = [
        json.loads((theirs.path / name).read_text())["hooks"]
        for name in (LOCAL, SHARED)
    ]
    assert hooks[0] == hooks[1]  # Claude Code runs equal commands once.
    theirs.gates("doctor", env=off_path)


def test_reviewers_are_staged_past_gitignore_and_never_overwritten(blank):
    blank.commit({".gitignore": ".claude/\n"})
    blank.write({REVIEWER: "mine\n"})
    assert "git ignores them" in blank.gates("init").stdout
    assert blank.git("show", f":{REVIEWER}") == "mine"
    assert LOCAL not in staged(blank)


def test_explicit_requests_add_files_to_an_adopted_project(blank):
    adopt(blank).write(
        {".gates/policy.toml": POLICY.replace('["', '["gates-pii-auditor", "')}
    )
    blank.gates("init", "--ci", "github", "--pipeline")
    wanted = {
        ".claude/agents/gates-pii-auditor.md",
        ".claude/skills/gates-pipeline/SKILL.md",
    }
    assert wanted | {".github/workflows/gates.yml"} <= {*staged(blank)}
    assert ".gates/policy.toml" not in staged(blank)


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({LOCAL: '{"hooks": {},}'}, "not valid JSON"),
        ({LOCAL: '{"model": 3}'}, "model must be a string"),
        ({LOCAL: '{"hooks": {"Stop": {}}}'}, "hooks.Stop must be a list"),
        ({CONFIG: "repos: ["}, "not valid YAML"),
        ({CONFIG: COUNTER.encode("utf-16")}, "not UTF-8"),
        ({".gates/policy.toml": "versoin = 1"}, "versoin"),
        ({"prek.toml": "[[repos"}, "prek.toml is not valid TOML"),
        ({"lefthook.yml": "- a"}, "not a table of hooks"),
    ],
)
def test_a_file_that_cannot_be_read_stops_init_before_any_change(blank, files, cause):
    blank.write(files)
    before = state(blank)
    done = blank.gates("init", code=None)
    assert done.returncode and cause in done.stderr
    assert state(blank) == before


def test_a_link_out_of_the_project_is_not_written_through(blank, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    (blank.path / ".claude").symlink_to(tmp_path / "elsewhere")
    assert "link" in blank.gates("init", code=1).stderr
    assert not list((tmp_path / "elsewhere").iterdir())


@pytest.mark.parametrize(
    "options",
    [["--repo", "x"], ["--rev", "v1"], ["--repo", "https://a:b@x/y", "--rev", "v1"]],
)
def test_bad_sources_are_usage_errors(blank, options):
    assert "--repo" in blank.gates("init", *options, code=2).stderr


@pytest.mark.parametrize(("asked", "rev"), [("v1.2.0", "v1.2.0"), ("main", "abc123")])
def test_the_source_is_where_pip_got_it(tmp_path, monkeypatch, asked, rev):
    info = tmp_path / "review_gates-1.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Name: review-gates\nVersion: 1\n")
    vcs = {"vcs": "git", "commit_id": "abc123", "requested_revision": asked}
    (info / "direct_url.json").write_text(
        json.dumps({"url": "https://token@example.com/gates", "vcs_info": vcs})
    )
    monkeypatch.syspath_prepend(tmp_path)
    assert installed_source() == Pin("https://example.com/gates", rev)


@pytest.mark.parametrize("framework", ["pre-commit", "prek"])
def test_other_hooks_run_when_they_did_and_the_push_gate_holds(blank, framework):
    # As in trailing-whitespace's manifest, which `default_stages` cannot overrule.
    blank.commit({CONFIG: f"{COUNTER}        stages: [pre-commit, pre-push, manual]\n"})
    blank.run(framework, "install", code=0)
    blank.install_hook("pre-push", "cat >> .git/pushed")
    add_remote(adopt(blank))
    assert "default_" not in (blank.path / CONFIG).read_text()
    blank.git("push", "-q", "origin", "main", "main:spare")
    assert (blank.path / ".git/runs").read_text() == "commit\n"
    assert len((blank.path / ".git/pushed").read_text().splitlines()) == 2
    blank.commit(FEATURE)
    assert (
        "review-record --branch"
        in blank.run("git", "push", "origin", ":spare", "main", code=1).output
    )
    blank.git("push", "-q", "origin", ":spare")
    blank.git("switch", "-qc", "old", "HEAD~2")  # from before gates
    blank.git("push", "-q", "origin", "old")


def test_a_branch_with_no_config_still_commits(blank):
    blank.commit()
    adopt(blank).git("switch", "-qc", "old", "HEAD~1")
    blank.git("commit", "--allow-empty", "-m", "On an old branch")


@pytest.mark.parametrize("way", ["|| exit", "/hooks'"])
def test_hooks_path_is_explained_and_both_ways_out_work(blank, way):
    blank.git("config", "core.hooksPath", "tools")
    blank.install_hook("pre-commit", "true")
    blank.install_hook("pre-push", "true")
    said = blank.gates("init", code=1).stdout
    assert (
        "core.hooksPath" in said
        and (blank.path / "tools/pre-commit").read_text() == "#!/bin/sh\ntrue\n"
    )
    line = printed(said, way)
    if line.startswith("git"):
        blank.run("sh", "-c", line, code=0)
    else:
        blank.install_hook("pre-commit", line)
        blank.install_hook("pre-push", line.replace("pre-commit", "pre-push"))
    blocked_commit(adopt(blank))


# Dies before its Nth rename or process: between any two steps that change something.
KILLED = """
import os, signal, sys
from gates.cli import main
left = int(sys.argv.pop(1))
def count(event, args):
    global left
    changes = event == "subprocess.Popen" and {"update-index", "install"} & set(args[1])
    if changes or event in ("os.rename", "os.link"):
        left -= 1
        if not left:
            os.kill(os.getpid(), signal.SIGKILL)
sys.addaudithook(count)
sys.exit(main())
"""


@pytest.mark.managers  # too slow for every run
def test_init_can_be_killed_at_any_step_and_repeated(alice, tmp_path):
    def project(name):
        clone = alice.new_repo(tmp_path / name)
        clone.commit({CONFIG: COUNTER})
        clone.install_hook("pre-push", "echo mine")
        return clone

    whole = project("whole")
    whole.gates("init")
    for step in range(1, 100):
        clone = project(f"killed-{step}")
        done = subprocess.run(
            [sys.executable, "-c", KILLED, str(step), "init"],
            cwd=clone.path,
            env=os.environ,
        )
        clone.gates("init")
        assert state(clone) == state(whole), step
        if done.returncode != -signal.SIGKILL:
            break
    assert step > 10


def test_a_hook_that_reads_another_config_is_reported_and_kept(blank):
    blank.commit({"ci/hooks.yaml": COUNTER})
    blank.run("pre-commit", "install", "--config", "ci/hooks.yaml", code=0)
    before = state(blank)
    assert "not set up" in blank.gates("uninstall").stdout
    assert "reads ci/hooks.yaml" in blank.gates("init", code=1).stdout
    blank.gates("uninstall")
    assert state(blank) == before


def test_the_printed_commit_leaves_the_users_staged_work_out(blank):
    blank.commit({".gitignore": ".claude/\n"})
    blank.stage(FEATURE)
    command = blank.gates("init", cwd="src").stdout.rpartition("Next: ")[2]
    blank.run("sh", "-c", command, cwd="src", code=0)
    assert staged(blank) == [*FEATURE]


def test_the_printed_removal_passes_ci_and_a_colleague_can_follow(blank, bob, tmp_path):
    theirs = bob.clone(adopt(blank).path, tmp_path / "theirs")
    theirs.run("pre-commit", "install", code=0)
    said = blank.gates("uninstall").stdout
    blank.run(
        "sh",
        "-c",
        f"""{printed(said, "review-record")} --approve && {printed(said, 'gates"')}""",
        code=0,
    )
    blank.gates("verify", "HEAD~..HEAD")
    theirs.git("pull", "-q")
    theirs.gates("uninstall")
    theirs.git("commit", "--allow-empty", "-m", "Without gates")


def test_uninstall_leaves_the_hooks_of_a_project_that_never_had_gates(blank):
    blank.commit()
    blank.run("pre-commit", "install", code=0)
    assert "not set up" in blank.gates("uninstall").stdout


def test_uninstall_in_a_linked_work_tree_keeps_the_main_ones_settings_out_of_git(blank):
    adopt(blank).git("worktree", "add", "-q", "../linked")
    blank.gates("uninstall", cwd="../linked")
    assert blank.git("status", "--porcelain") == ""


def test_a_version_can_be_pinned_later(blank):
    adopt(blank).gates("init", "--repo", "https://example.com/gates", "--rev", "v1")
    config = blank.git("show", f":{CONFIG}")
    assert staged(blank) == [CONFIG] and "rev: v1" in config and "local" not in config


def test_only_the_sole_signer_is_told_how_to_replace_a_lost_key(blank, bob, tmp_path):
    assert "lost" not in adopt(blank).by(bob).gates("init").stdout
    blank = blank.by(Machine(tmp_path / "new laptop", "alice"))
    blank.run("sh", "-c", printed(blank.gates("init").stdout, ":/.gates"), code=0)
    assert "This clone is set up" in blank.gates("init").stdout


def test_a_script_that_the_framework_never_filled_is_replaced(blank):
    blank.install_hook("pre-commit.legacy", "echo mine")
    blank.write({".git/hooks/pre-commit": ""})
    blank.gates("init")
    assert "mine" in blank.run("git", "commit", "-m", "Adopt gates", code=0).output


def test_the_frameworks_traceback_is_cut_to_its_cause(blank):
    blank.write({"a-file": ""})
    assert (
        "Not a directory"
        in blank.gates("init", env={"PRE_COMMIT_HOME": "a-file/store"}, code=3).stderr
    )


def test_a_clone_with_the_three_hooks_works_and_init_moves_it_to_one(blank):
    pasted = "repos:\n- repo: local\n  hooks:\n  - id: review-gate\n"
    three = pre_commit.with_gates(CONFIG, f"{pasted}    entry: gates\n", None)
    config = read_config(CONFIG, three)
    hooks = [hook_entry(config, hook.id, None) for hook in config.ours]
    entry = {**config.settings, "repos": [{"repo": "local", "hooks": hooks}]}
    adopt(with_prek(blank)).commit({CONFIG: yaml.safe_dump(entry)})
    assert "review gate" in blocked_commit(blank)
    blank.git("reset", "-q", "--hard")
    blank.gates("doctor")

    said = blank.gates("init").stdout
    assert staged(blank) == [CONFIG]
    sign = printed(said, "review-record")
    blank.run("sh", "-c", f"{sign} --approve && {said.rpartition('Next: ')[2]}", code=0)
    said = blocked_commit(blank)
    assert "commit gates" in said and "review gate" not in said


@pytest.mark.parametrize(("rev", "moves"), [("v0.1.0", False), ("v0.2.0", True)])
def test_a_pin_that_lacks_the_one_hook_keeps_the_three(solo, rev, moves):
    ids = "[{id: agents-gate}, {id: pii-gate}, {id: review-gate}, {id: push-gate}]"
    solo.commit({CONFIG: f"repos:\n- {{repo: a/gates, rev: {rev}, hooks: {ids}}}\n"})
    said = solo.gates("init").stdout
    assert (CONFIG in staged(solo)) == moves
    assert ("--rev REV" in said) != moves


def test_a_team_commits_and_pushes_branches_freely_and_ci_decides(blank):
    with_prek(blank)
    said = blank.gates("init", "--team").stdout
    assert ".github/workflows/gates.yml" in staged(blank) and "On GitHub" in said
    blank.git("commit", "-qm", "Adopt gates")
    add_remote(blank)
    blank.git("push", "-q", "origin", "main")
    blank.git("switch", "-qc", "feature")
    blank.stage(FEATURE)
    blank.git("commit", "-qm", "Add")
    blank.git("push", "-q", "origin", "feature")
    blank.gates("verify", "main..feature", code=1)
    blank.run("git", "push", "origin", "feature:main", code=1)


def test_team_keeps_a_policys_rules_and_comments(solo):
    more = (
        '\n# money\n[[rule]]\npaths = [\n  "pay/**",\n]\npeople = 1\nenforce = "push"\n'
    )
    solo.commit({".gates/policy.toml": POLICY + more})
    assert "review-record" in solo.gates("init", "--team").stdout
    expected = f'{POLICY}enforce = "merge"\n{more.replace("push", "merge")}'
    assert (solo.path / ".gates/policy.toml").read_text() == expected


def test_the_new_policy_has_the_qa_reviewer_read_a_weakened_test(blank):
    policy = parse_policy((adopt(blank).path / ".gates/policy.toml").read_bytes())
    rules = {rule.when: rule.agents for rule in policy.rules}
    assert rules == {"tests-and-code": tuple(PANEL), "weakened-tests": (PANEL[0],)}


def test_named_clients_alone_are_set_up_proved_and_undone(blank):
    before = state(blank)
    said = blank.gates("init", "--client", "gemini", "--client", "cursor").stdout
    assert ".gemini/" in said and ".cursor/" in said and LOCAL not in said
    assert blank.gates("doctor").stdout.count("refused a sample") == 2
    blank.gates("uninstall")
    assert state(blank) == before
    both = blank.gates("init", "--client", "claude", "--no-claude", code=2)
    assert "not both" in both.stderr


def test_a_shell_that_switches_hooks_off_does_not_mislead(blank):
    env = {"GIT_CONFIG_COUNT": "1", "GIT_CONFIG_KEY_0": "core.hooksPath"}
    env["GIT_CONFIG_VALUE_0"] = ""
    blank.gates("init", env=env)
    blank.gates("doctor", env=env)
