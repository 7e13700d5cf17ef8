import json
import time

import pytest

from tests.scenes import built_once
from tests.setup.helpers import (
    CONFIG,
    COUNTER,
    LOCAL,
    SHARED,
    add_remote,
    adopt,
    blocked_commit,
    doctor,
    replace,
    state,
)
from tests.world import BIN, FEATURE, PANEL, POLICY


@pytest.fixture
@built_once
def wired(blank):
    """Under prek, which starts in a tenth of pre-commit's time."""
    blank.write({CONFIG: "repos: []\n"})
    as_scripts = ("--git-dir", blank.path / ".git")  # not config hooks, on a new git
    blank.run(
        "prek", "install", "-t", "pre-commit", "-t", "pre-push", *as_scripts, code=0
    )
    blank.gates("init")
    blank.commit()
    return blank


def event(clone, name, **fields):
    payload = {"hook_event_name": name, "cwd": str(clone.path), **fields}
    done = clone.run(BIN / "gates-bridge", stdin=json.dumps(payload), code=0)
    return done.json if done.stdout else {}


def test_a_wired_clone_is_healthy_and_untouched(wired):
    wired.stage(FEATURE)
    wired.write({"src/app.py": "unstaged\n"})
    before = state(wired)
    assert "has not called the bridge" in doctor(wired, 0)["warn"]
    # Its own sample is no heartbeat.
    assert "has not called the bridge" in doctor(wired, 0)["warn"]
    event(wired, "PreToolUse", tool_name="Bash", tool_input={"command": "ls"})
    assert doctor(wired, 0) == {"warn": "", "fail": ""}
    assert state(wired) == before


MENDED_AS_PRINTED = {
    "pre-commit hook: not installed": lambda c: (
        c.path / ".git/hooks/pre-commit"
    ).chmod(0o644),
    "pre-push hook: not installed": lambda c: c.write({".git/hooks/pre-push": None}),
    "not registered": lambda c: c.write({LOCAL: None}),
    "PreToolUse(Bash)": lambda c: replace(c, LOCAL, '"Bash|', '"Bash(git commit*)|'),
    "`if`": lambda c: replace(c, LOCAL, '"type": ', '"if": "Bash(git *)", "type": '),
    "malformed entry": lambda c: replace(
        c, LOCAL, '"type": "command"', '"type": "comand"'
    ),
    "has no gates hooks": lambda c: c.write({CONFIG: COUNTER}),
    f"{CONFIG} has no": lambda c: c.write({CONFIG: None}),
    "/moved": lambda c: c.write(
        {SHARED: (c.path / LOCAL).read_text().replace(str(BIN), "/moved")}
    ),
    "hook's failure (exit 0)": lambda c: replace(
        c, ".git/hooks/pre-commit", "\n", "\nexit 0\n"
    ),
    "pre-push hook: it does not": lambda c: replace(
        c, ".git/hooks/pre-push", "\n", "\r\n"
    ),
    "core.hooksPath sends": lambda c: c.git("config", "core.hooksPath", "/dev/null"),
    "core.hooksPath is empty": lambda c: c.git("config", "core.hooksPath", ""),
    "exit 127": lambda c: replace(c, LOCAL, str(BIN), "/gone"),
}
MENDED_BY_HAND = {
    "sets SKIP": lambda c: c.write({SHARED: '{"env": {"SKIP": "ruff, review-gate"}}'}),
    "push gate: did not block": lambda c: replace(
        c, CONFIG, "-- verify", "-- --version"
    ),
    "disableAllHooks": lambda c: c.write({SHARED: '{"disableAllHooks": true}'}),
    "model must be a string": lambda c: replace(c, LOCAL, "{", '{"model": 3,'),
    "`stages` keeps push-gate": lambda c: replace(
        c, CONFIG, "stages: [pre-push]", "stages: [manual]"
    ),
    "did not block a sample": lambda c: replace(c, CONFIG, "-- check", "-- --version"),
    "unknown key": lambda c: c.commit({".gates/policy.toml": "versoin = 1"}),
    "SKIP": lambda c: c.machine.env.update(SKIP="review-gate"),
    "GATES_BYPASS": lambda c: c.machine.env.update(GATES_BYPASS="left over"),
}


@pytest.mark.parametrize("cause", [*MENDED_AS_PRINTED, *MENDED_BY_HAND])
def test_a_gate_that_would_not_fire(wired, cause):
    (MENDED_AS_PRINTED | MENDED_BY_HAND)[cause](wired)
    failed = [
        check
        for check in wired.gates("doctor", "--json", code=1).json["checks"]
        if check["status"] == "fail"
    ]
    assert cause in "\n".join(f"{check['name']}: {check['detail']}" for check in failed)
    if cause in MENDED_AS_PRINTED:
        for command in {
            check["fix"].splitlines()[0].removeprefix("Run: ") for check in failed
        }:
            wired.run("sh", "-c", command, code=0)
        doctor(wired, 0)


@pytest.mark.parametrize("framework", ["pre-commit", "prek"])
def test_the_trials_run_none_of_the_users_hooks(blank, framework):
    blank.commit({CONFIG: COUNTER})
    for hook in ("pre-commit", "pre-push"):
        blank.install_hook(hook, f"touch '{blank.path}/.git/runs'")
    blank.run(framework, "install", code=0)
    blank.gates("init")
    blank.git("switch", "-q", "--detach", blank.commit())
    assert "ok    push gate" in blank.gates("doctor").stdout
    assert not (blank.path / ".git/runs").exists()
    replace(blank, ".git/hooks/pre-push", "\n    exit\n", "\n    exit 0\n")
    assert "pre-push hook: it does not" in doctor(blank, 1)["fail"]


def test_a_conflict_is_no_wiring_fault(wired):
    wired.git("switch", "-qc", "side")
    wired.commit({"a.md": "side"})
    wired.git("switch", "-q", "main")
    wired.commit({"a.md": "main"})
    wired.run("git", "merge", "side", code=1)
    assert "conflicts" in wired.gates("doctor", code=3).stderr


def test_before_the_first_commit(blank):
    blank.gates("init")
    assert "not committed yet" in doctor(blank, 0)["warn"]


def test_a_disabled_config_hook_of_prek(wired):
    wired.write({".git/hooks/pre-commit": None})
    wired.git("config", "hook.prek-managed-pre-commit.enabled", "false")
    assert (
        "git config hook.prek-managed-pre-commit.enabled true"
        in wired.gates("doctor", code=1).stdout
    )


def test_what_weakens_the_bridge_or_hides_who_i_am(wired):
    settings = json.loads((wired.path / LOCAL).read_text())
    wired.write({LOCAL: None, SHARED: json.dumps({"hooks": settings["hooks"]})})
    wired.git("config", "user.email", "alice@example.org")
    warned = doctor(wired, 0)["warn"]
    assert all(
        cause in warned
        for cause in ("subfolder", "no deny rule", "commits by alice@example.org")
    )


def test_warnings(wired, bob):
    wired.commit({".gates/policy.toml": f"{POLICY}people = 2\n"})
    replace(wired, f".claude/agents/{PANEL[0]}.md", "tools: Read", "tools: Bash, Read")
    wired.write(
        {CONFIG: (wired.path / CONFIG).read_text() + COUNTER.removeprefix("repos:\n")}
    )
    wired.write(
        {SHARED: json.dumps({"env": {"CLAUDE_CODE_SUBAGENT_MODEL_FORCE": "1"}})}
    )
    warned = doctor(wired.by(bob), 0, env={"CLAUDE_CODE_SUBAGENT_MODEL": "haiku"})[
        "warn"
    ]
    for cause in (
        "2 people, and 1 can",
        "reviewers: ",
        "count would run after",
        "no rule asks for a review when a test is deleted",
        "my keys",
        "runs on haiku",
    ):
        assert cause in warned
    assert not (bob.home / ".config").exists()


def test_leaving_claude_out_is_no_fault(blank):
    assert doctor(adopt(blank, "--no-claude"), 0) == {"warn": "", "fail": ""}


def test_before_init(blank):
    assert "there is no .gates/policy.toml" in doctor(blank, 1)["fail"]


def test_explain(wired):
    assert wired.gates("doctor", "--explain", "git commit -n").stdout.startswith(
        "refuse (rule no-verify)"
    )
    assert (
        wired.gates("doctor", "--json", "--explain", "touch made").json["answer"]
        == "pass"
    )
    assert not (wired.path / "made").exists()


def test_a_session_is_told_the_rules_and_any_fault(wired):
    answer = event(wired, "SessionStart")
    assert all(
        word in answer["hookSpecificOutput"]["additionalContext"]
        for word in (*PANEL, "gates prepare")
    )
    assert "systemMessage" not in answer
    wired.git("config", "core.hooksPath", "/dev/null")
    answer = event(wired, "SessionStart")
    assert "core.hooksPath" in answer["systemMessage"]
    assert answer["systemMessage"] in answer["hookSpecificOutput"]["additionalContext"]


def test_a_session_elsewhere_hears_nothing(blank):
    assert event(blank, "SessionStart") == {}


def test_the_audit_is_shown_once(wired):
    add_remote(wired)
    wired.git("push", "-q", "--no-verify", "origin", "main")
    wired.commit(FEATURE)
    assert "systemMessage" not in event(wired, "SessionStart")
    deadline = time.monotonic() + 120
    while not (shown := event(wired, "Stop")) and time.monotonic() < deadline:
        time.sleep(0.1)
    assert "src/app.py" in shown["systemMessage"]
    wired.run("python", "-m", "gates.clients.claude.session.audit", wired.path, code=0)
    assert event(wired, "Stop") == {}


def test_a_session_is_told_of_an_unfinished_plan(wired):
    wired.gates("init", "--pipeline")
    wired.commit(
        {"PLAN.md": "# Plan\n\n## Task 1: Add\n\nGoal: add.\n\nAcceptance: it adds.\n"}
    )
    assert (
        "The plan PLAN.md"
        in event(wired, "SessionStart")["hookSpecificOutput"]["additionalContext"]
    )


def dispatch(clone, script):
    """Sends every repository's hooks through one script of the user's."""
    folder = clone.machine.home / "hooks"
    clone.git("config", "--global", "core.hooksPath", folder)
    folder.mkdir()
    for hook in ("pre-commit", "pre-push"):
        (folder / hook).write_text(f"#!/bin/sh\n{script}\n")
        (folder / hook).chmod(0o755)


def test_a_global_hook_that_finds_nothing_in_a_linked_work_tree(wired):
    dispatch(wired, 'own=.git/hooks/${0##*/}; [ ! -x "$own" ] || exec "$own" "$@"')
    wired.git("worktree", "add", "-q", "../linked")
    doctor(wired, 0)
    assert "nothing starts the gates" in doctor(wired, 1, cwd="../linked")["fail"]


def test_a_dispatcher_is_judged_by_running_it(wired):
    find = 'cd "$(git rev-parse --git-common-dir)" && cd hooks && pwd'
    dispatch(
        wired,
        f'git stash -qk; "$({find})/${{0##*/}}" "$@"; s=$?; git stash pop; exit $s',
    )
    wired.stage(FEATURE)
    wired.write({"src/app.py": "unstaged\n", ".gitattributes": "# unstaged\n"})
    before = state(wired)
    assert "systemMessage" in event(wired, "SessionStart")
    doctor(wired, 0)
    assert state(wired) == before
    assert "systemMessage" not in event(wired, "SessionStart")


def test_a_hook_that_drops_the_gates_status(wired):
    wired.install_hook("pre-commit", "gates check || true")
    assert "commit gate: did not block" in doctor(wired, 1)["fail"]


def test_a_prek_toml_that_overrides_the_yaml(wired):
    theirs = 'id = "late", name = "late", language = "system", entry = "true"'
    toml = f'[[repos]]\nrepo = "local"\nhooks = [{{ {theirs}, priority = 7 }}]\n'
    wired.commit({"prek.toml": toml})
    assert f"in place of {CONFIG}" in doctor(wired, 1)["fail"]
    wired.gates("init")
    wired.commit()
    assert "hook order" not in doctor(wired, 0)["warn"]
    blocked_commit(wired)
    replace(wired, "prek.toml", "priority = 7", "priority = 8")
    assert "late would run after" in doctor(wired, 0)["warn"]


def test_a_signer_line_that_openssh_refuses(wired):
    replace(wired, ".gates/allowed_signers", '="gates-person"', "=gates-person")
    wired.git("add", ".gates")
    wired.commit()
    assert "OpenSSH refuses" in doctor(wired, 1)["fail"]
