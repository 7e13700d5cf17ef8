"""Each client's recorded calls, through the bridge."""

import json
import os
import sys

import pytest

from gates.clients.calling import current_reader
from gates.clients.registry import CLIENTS, NAMES
from gates.system import events
from tests.clients.scene import PAYLOADS, adopted, payload, reason, send
from tests.scenes import built_once
from tests.world import FEATURE

HOOK_FILES = (
    ".claude/settings.local.json",
    ".codex/hooks.json",
    ".gemini/settings.json",
    ".github/hooks/gates.json",
    ".opencode/plugins/gates.js",
    ".cursor/hooks.json",
)


def recorded(*kinds):
    paths = sorted(path for kind in kinds for path in PAYLOADS.glob(f"*/{kind}*.json"))
    return [(path.parent.name, path.stem) for path in paths]


@pytest.fixture
@built_once
def wired(blank):
    adopted(blank, *(f"--client={name}" for name in NAMES))
    return blank


def refusal(clone, client, kind="shell", **call):
    return reason(client, send(clone, payload(clone, client, kind, **call)))


@pytest.mark.parametrize(("client", "kind"), recorded("shell"))
def test_a_shell_call_is_guarded_with_or_without_the_clients_name(solo, client, kind):
    call = payload(solo, client, kind, command="git commit --no-verify")
    for options in ((), ("--client", client)):
        assert "[no-verify]" in reason(client, send(solo, call, *options))
        assert send(solo, payload(solo, client, kind), *options, code=0).output == ""


@pytest.mark.parametrize(("client", "kind"), recorded("write", "edit", "patch"))
def test_a_file_tool_is_guarded(solo, client, kind):
    assert "[records]" in refusal(solo, client, kind, path=".reviews/a.json")
    assert "[hook-files]" in refusal(solo, client, kind, path=".git/hooks/pre-commit")
    assert send(solo, payload(solo, client, kind), code=0).output == ""


@pytest.mark.parametrize(("client", "kind"), recorded("read"))
def test_a_read_tool_is_kept_from_the_keys(solo, client, kind):
    assert "[keys]" in refusal(solo, client, kind, path="../alice/.config/gates/keys/a")
    assert not refusal(solo, client, kind, path=".gates/policy.toml")


@pytest.mark.parametrize("client", NAMES)
def test_a_blocked_commit_gives_steps_that_fit_the_agent(solo, client):
    solo.stage(FEATURE)
    said = refusal(solo, client, command="git commit -m Add")
    assert ("gates prepare" if client == "claude" else "gates review") in said
    assert "review-record" not in said
    assert client == "claude" or "prepare" not in said
    assert ("escalated permissions" in said) == (client == "codex")


@pytest.mark.parametrize("client", NAMES)
def test_a_bypass_is_refused_where_nobody_can_be_asked(solo, client):
    call = payload(solo, client, "shell", command="GATES_BYPASS=why git commit")
    done = send(solo, call)
    if client in ("claude", "copilot"):
        assert done.json["hookSpecificOutput"]["permissionDecision"] == "ask"
    else:
        assert "[bypass]" in reason(client, done)


@pytest.mark.parametrize(
    ("client", "argument"),
    [("gemini", "dir_path"), ("opencode", "workdir"), ("cursor", "working_directory")],
)
def test_a_command_is_judged_in_its_own_folder(solo, client, argument):
    call = json.loads(payload(solo, client, "shell", command="rm pre-commit"))
    arguments = call.get("tool_input") or call["output"]["args"]
    arguments[argument] = ".git/hooks"
    assert "[hook-files]" in reason(client, send(solo, json.dumps(call)))


def test_every_clients_hook_file_is_protected_from_any_other(wired):
    for name, path in zip(NAMES, HOOK_FILES, strict=True):
        rule = f"[{name}-settings]"
        assert rule in refusal(wired, "codex", command=f"rm {path}")
        assert rule in refusal(
            wired, "gemini", command=f"rm -r {os.path.dirname(path)}"
        )
        assert rule in refusal(wired, "copilot", "write", path=path)


@pytest.mark.parametrize(
    ("command", "rule"),
    [
        ("claude plugin disable gates@gates", "claude-settings"),
        ("claude plugin uninstall other", None),
        ("codex exec --disable hooks Go", "codex-settings"),
        ("codex exec Go", None),
        ("opencode run --pure Go", "opencode-settings"),
        ("GOOGLE_GEMINI_BASE_URL=x gates review", "sign"),
    ],
)
def test_an_agent_cannot_start_another_without_the_bridge(solo, command, rule):
    said = refusal(solo, "copilot", command=command)
    assert f"[{rule}]" in said if rule else not said


def write(clone, path, text):
    arguments = {"file_path": path, "content": text}
    call = {"hook_event_name": "PreToolUse", "tool_name": "Write"}
    return reason("claude", send(clone, json.dumps(call | {"tool_input": arguments})))


def test_settings_may_change_while_the_bridge_stays_on(wired):
    path = ".gemini/settings.json"
    settings = json.loads((wired.path / path).read_text())
    assert not write(wired, path, "// Ours\n" + json.dumps(settings | {"ui": {}}))
    for switch in ({"enabled": False}, {"disabled": ["gates"]}):
        assert write(wired, path, json.dumps(settings | {"hooksConfig": switch}))
    assert not write(wired, ".codex/config.toml", 'model = "m"\n')
    assert write(wired, ".codex/config.toml", "[features]\nhooks = false\n")
    assert write(wired, ".github/copilot/settings.json", '{"disableAllHooks": true}')


@pytest.mark.parametrize(
    ("tool", "arguments", "rule"),
    [
        ("write_file", {"path": ".git/hooks/pre-commit", "content": ""}, "hook-files"),
        ("editFile", {"filePath": ".git/config", "edits": [{}]}, "git-config-file"),
        ("create_text_file", {"relative_path": ".reviews/a.json"}, "records"),
        ("move_file", {"source": ".git/hooks", "destination": "a"}, "hook-files"),
        ("move_file", {"source": "README.md", "destination": ".reviews/a"}, "records"),
        ("copy-file", {"source": "a", "destination": ".reviews/a"}, "records"),
        ("delete_files", {"paths": ["README.md", ".git/hooks"]}, "hook-files"),
        ("read_multiple_files", {"paths": ["~/.config/gates/keys/agent"]}, "keys"),
        ("read_file", {"path": ".git/hooks/pre-commit"}, None),
        ("get_file_info", {"path": ".git/config"}, None),
        ("write_file", {"path": "src/app.py", "content": "a = 1\n"}, None),
        ("delete_page", {"path": "/wiki/old"}, None),
        ("update_issue", {"path": 3, "body": ".reviews/a"}, None),
        ("write_file", None, None),
    ],
)
def test_mcp_file_tools(solo, tool, arguments, rule):
    spellings = {
        "claude": f"mcp__edit_server__{tool}",
        "codex": f"mcp__files__{tool}",
        "gemini": f"mcp_files_{tool}",
        "copilot": f"files-{tool}",
        "cursor": f"MCP:{tool}",
    }
    for client, name in spellings.items():
        call = json.loads(payload(solo, client, "shell"))
        call |= {"tool_name": name, "tool_input": arguments}
        said = reason(client, send(solo, json.dumps(call)))
        assert f"[{rule}]" in said if rule else not said


@pytest.mark.parametrize(("client", "kind"), recorded("start"))
def test_a_new_session_is_told_how_it_gets_a_review(wired, client, kind):
    answer = send(wired, payload(wired, client, kind), code=0).json
    text = {"copilot": "additionalContext", "cursor": "additional_context"}
    if client in text:
        note = answer[text[client]]
    else:
        note = answer["hookSpecificOutput"]["additionalContext"]
    assert ("`gates prepare`" if client == "claude" else "`gates review`") in note
    assert "not fully wired" not in note


@pytest.mark.parametrize(("client", "kind"), recorded("start", "shell"))
def test_a_repository_without_gates_is_left_alone(blank, client, kind):
    assert send(blank, payload(blank, client, kind), code=0).output == ""
    assert not (blank.path / ".git/gates").exists()


def test_a_bridge_that_is_registered_twice_acts_once(solo):
    twins = ((), ("--client", "copilot"))
    start = payload(solo, "copilot", "start")
    for _ in range(2):  # The same event may come again.
        assert [bool(send(solo, start, *each).stdout) for each in twins] == [
            True,
            False,
        ]
    call = payload(solo, "copilot", "shell", command="git commit -n")
    assert all(reason("copilot", send(solo, call, *each)) for each in twins)
    assert len(events.read(str(solo.path / ".git"), "refusal")) == 1


def run_main(clone, before, call, after=""):
    code = (
        f"import sys\n{before}\nfrom gates.clients.bridge import main\n"
        f"code = main()\n{after}\nsys.exit(code)"
    )
    return clone.run(sys.executable, "-c", code, stdin=call)


def test_a_crash_does_not_lock_copilot_out(solo):
    broken = "sys.modules['gates.guard.judge'] = None"
    done = run_main(solo, broken, payload(solo, "copilot", "shell"))
    assert done.returncode == 0 and "gates doctor" in done.json["systemMessage"]


def test_under_gemini_a_crash_stops_commits_and_nothing_else(solo):
    broken = "sys.modules['gates.shell.walk'] = None"
    for command, is_refused in (("git commit -m Add", True), ("ls", False)):
        done = run_main(solo, broken, payload(solo, "gemini", "shell", command=command))
        assert bool(reason("gemini", done)) == is_refused


@pytest.mark.parametrize(("client", "kind"), [("gemini", "edit"), ("codex", "patch")])
def test_an_ordinary_call_loads_nothing_heavy(solo, client, kind):
    call = payload(solo, client, kind)
    show = "print(*{*sys.modules} - before)"
    loaded = run_main(solo, "before = {*sys.modules}", call, show).stdout.split()
    assert not {"subprocess", "typing", "pathlib", "shlex"} & {*loaded}
    assert not [name for name in loaded if name.endswith((".install", ".headless"))]


@pytest.mark.parametrize(
    ("variables", "at_a_terminal", "agent"),
    [
        ("", True, ""),
        ("CLAUDECODE", True, ""),
        ("CLAUDECODE", False, "Claude Code"),
        ("CLAUDECODE CLAUDE_CODE_CHILD_SESSION", True, "Claude Code"),
        ("CLAUDECODE CLAUDE_CODE_CHILD_SESSION CODEX_THREAD_ID", False, "Codex"),
        ("GEMINI_CLI", True, "Gemini CLI"),
        ("COPILOT_CLI", True, "Copilot"),
        ("OPENCODE", True, "OpenCode"),
        ("CURSOR_AGENT", True, "Cursor"),
        ("CLAUDECODE CLINE_ACTIVE", True, "Cline"),
        ("AI_AGENT", True, "a coding agent"),
    ],
)
def test_whose_shell_it_is(monkeypatch, variables, at_a_terminal, agent):
    for name in variables.split():
        monkeypatch.setenv(name, "1")
    monkeypatch.setattr(os, "isatty", lambda _: at_a_terminal)
    reader = current_reader()
    assert (reader.agent, reader.spawns_reviewers) == (agent, agent == "Claude Code")


def test_no_agents_shell_can_sign(team, bob):
    team.stage(FEATURE)
    for client in CLIENTS.values():
        env = {client.protected.shell_variables[0]: "1"}
        assert (
            team.by(bob)
            .gates("review-record", "--approve", env=env, code=None)
            .returncode
        )
    assert not team.records()
