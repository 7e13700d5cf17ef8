"""Choosing a client, and reading its answer. A script replays what each one printed."""

import json
import time

import pytest

from gates.clients import session
from gates.clients.choosing import client_for, runner_for
from gates.clients.claude import LOCAL, SHARED
from gates.clients.codex.route import route_of
from gates.clients.registry import CLIENTS, NAMES
from gates.repo.git import Repo
from gates.review.asking import Failure, NoReply, Question
from gates.review.spec import ReviewerSpec
from gates.system.ancestors import Ancestor
from gates.system.errors import Undecided
from tests.clients.scene import PAYLOADS
from tests.reviews.scene import with_reviewers
from tests.world import FEATURE, SYSTEM_PATH

SPEC = ReviewerSpec("qa", role="Be strict.", model="sonnet")
REPLAY = """\
#!/bin/sh
printf '%s\\n' "$@" > "$HOME/arguments"
env > "$HOME/env"
for word; do case $word in --settings=*) cp "${{word#*=}}" "$HOME/settings";; esac; done
cat .gemini/.env .gemini/settings.json > "$HOME/gemini" 2>/dev/null
cat '{recorded}.out' 2>/dev/null
cat '{recorded}.err' >&2 2>/dev/null
exit {code}
"""


@pytest.fixture
def install(tmp_path, monkeypatch):
    (tmp_path / "programs").mkdir()
    monkeypatch.setenv("PATH", f"{tmp_path}/programs:{SYSTEM_PATH}")

    def install(name, outcome="answer"):
        program = tmp_path / "programs" / CLIENTS[name].protected.programs[0]
        code = 0 if outcome == "answer" else 1
        program.write_text(REPLAY.format(recorded=PAYLOADS / name / outcome, code=code))
        program.chmod(0o755)

    return install


def ask(clone, spec=SPEC):
    checkout = clone.path.parent / "checkout"
    checkout.mkdir(exist_ok=True)
    question = Question(spec, "The packet", str(checkout), time.monotonic() + 60, {})
    with Repo(str(clone.path)) as repo:
        return runner_for(spec, repo, "HEAD", clone.git("write-tree"))(question)


def seen(clone, name):
    return (clone.machine.home / name).read_text()


@pytest.mark.parametrize(
    ("name", "tokens"),
    [
        ("claude", (10, 5, 70)),
        ("codex", (200, 40, None)),
        ("gemini", (200, 40, None)),
        ("copilot", (None, None, None)),  # Its tokens are in a file; see test_real.py.
        ("opencode", (400, 80, None)),
        ("cursor", (None, None, None)),
    ],
)
def test_an_answer_and_what_it_took(solo, install, name, tokens):
    install(name)
    reply = ask(solo)
    assert json.loads(reply.text) == {"quality": "pass"}
    assert reply.usage[:3] == tokens and reply.usage.milliseconds is not None
    assert ("sonnet" in seen(solo, "arguments")) == (name == "claude")
    ask(solo, SPEC._replace(model="chosen", model_from_policy=True))
    assert "chosen" in seen(solo, "arguments")


@pytest.mark.parametrize("name", NAMES[:-1])
@pytest.mark.parametrize(
    ("outcome", "failure"), [("login", Failure.LOGIN), ("limit", Failure.RATE_LIMIT)]
)
def test_a_login_failure_is_told_from_a_rate_limit(
    solo, install, name, outcome, failure
):
    install(name, outcome)
    with pytest.raises(NoReply, match=r"401|429|API key|usage limit") as raised:
        ask(solo)
    assert raised.value.failure == failure
    assert str(raised.value).startswith(f"{CLIENTS[name].title} exited with 1: ")


@pytest.mark.parametrize("name", NAMES)
def test_a_client_that_says_nothing(solo, install, name):
    install(name, "silence")
    with pytest.raises(NoReply, match="exited with 1") as raised:
        ask(solo)
    assert raised.value.failure == Failure.OTHER


def test_opencode_is_started_again_if_another_had_its_database(solo, install, tmp_path):
    install("opencode")
    program = tmp_path / "programs/opencode"
    first = 'mkdir "$HOME/once" && { echo "Failed query: CREATE" >&2; exit 1; }\n'
    program.write_text(program.read_text().replace("\n", f"\n{first}", 1))
    assert json.loads(ask(solo).text) == {"quality": "pass"}


def test_the_policy_then_the_caller_then_the_first_installed(install, monkeypatch):
    with pytest.raises(NoReply, match="No coding agent is on PATH"):
        client_for(SPEC)
    for name in ("codex", "gemini", "opencode"):
        install(name)
    monkeypatch.setenv("CURSOR_AGENT", "1")  # an IDE without its command line
    assert client_for(SPEC) == "codex"
    monkeypatch.setenv("GEMINI_CLI", "1")
    assert client_for(SPEC) == "gemini"
    assert client_for(SPEC._replace(client="opencode")) == "opencode"
    with pytest.raises(NoReply, match="`copilot` is not on PATH"):
        client_for(SPEC._replace(client="copilot"))
    with pytest.raises(Undecided, match='Did you mean "codex"'):
        client_for(SPEC._replace(client="codx"))


def test_claude_gets_the_route_of_the_user_and_the_base_but_no_more(solo, install):
    install("claude")
    users = {"env": {"A": "user", "B": "user"}, "apiKeyHelper": "./key", "hooks": {}}
    solo.write({"../alice/.claude/settings.json": json.dumps(users)})
    solo.commit({".claude/settings.json": '{"env": {"B": "base"}, "permissions": {}}'})
    solo.stage({".claude/settings.json": '{"env": {"B": "change"}, "hooks": {}}'})
    solo.write({".claude/settings.local.json": '\ufeff{"env": {"C": "local"}}\r\n'})
    ask(solo)
    assert json.loads(seen(solo, "settings")) == {
        "env": {"A": "user", "B": "base", "C": "local"},
        "apiKeyHelper": f"cd '{solo.path}' || exit; ./key",
    }


def started_as(monkeypatch, folder, *command):
    """Puts this process in the shell of a session that was started so."""
    above = [Ancestor(9, ["bash"], "/", {}), Ancestor(7, [*command], str(folder), {})]
    monkeypatch.setattr(session, "ancestors", lambda: above)
    for variable in ("CLAUDECODE", "CODEX_THREAD_ID", "GEMINI_CLI", "OPENCODE"):
        monkeypatch.setenv(variable, "1")
    monkeypatch.setenv("CLAUDE_PID", "7")
    monkeypatch.setenv("local", "read")  # as the top's local settings would


def gateway(name):
    return json.dumps({"env": {"ANTHROPIC_BASE_URL": name, name: "read"}})


@pytest.mark.parametrize(
    ("folder", "command", "layers"),
    [
        (".", ["claude"], "user top local"),
        (".", ["claude", "--settings", "given.json"], "user top local given"),
        (".", ["/versions/2.1", f"--settings={gateway('a')}"], "user top local a"),
        (".", ["claude", "--setting-sources", "project"], "top"),
        (".", ["claude", "--setting-sources=local, user"], "user local"),
        (".", ["claude", "--setting-sources", "", "--settings=given.json"], "given"),
        (".", ["claude", "--restricted", "--settings=given.json"], "given"),
        (".", ["claude", "--", "--settings=given.json"], "user top local"),
        ("sub", ["node", "--no-warnings", "cli.js"], "user sub local"),
        ("../other", ["claude"], "user other"),
    ],
)
def test_claude_gets_the_settings_that_its_caller_loaded(
    solo, install, monkeypatch, folder, command, layers
):
    install("claude")
    solo.commit({SHARED: gateway("top"), f"sub/{SHARED}": gateway("sub")})
    solo.write(
        {
            f"../alice/{SHARED}": gateway("user"),
            f"../other/{SHARED}": gateway("other"),
            LOCAL: gateway("local"),
            "given.json": gateway("given"),
        }
    )
    started_as(monkeypatch, (solo.path / folder).resolve(), *command)
    ask(solo)
    read = layers.split()
    expected = dict.fromkeys(read, "read") | {"ANTHROPIC_BASE_URL": read[-1]}
    assert json.loads(seen(solo, "settings"))["env"] == expected


def test_local_settings_that_an_older_claude_did_not_load_are_left_out(
    solo, install, monkeypatch
):
    install("claude")
    solo.write({LOCAL: gateway("unloaded"), f"sub/{LOCAL}": gateway("sub")})
    started_as(monkeypatch, solo.path / "sub", "claude")
    ask(solo)
    assert json.loads(seen(solo, "settings")) == json.loads(gateway("sub"))


def test_linked_settings_are_followed(solo, install):
    install("claude")
    solo.write({"team.json": gateway("team"), ".claude/.keep": ""})
    (solo.path / SHARED).symlink_to("../team.json")
    solo.git("add", ".")
    solo.commit()
    ask(solo)
    assert json.loads(seen(solo, "settings")) == json.loads(gateway("team"))
    solo.stage({"team.json": gateway("theirs")})
    with pytest.raises(NoReply, match=r"reach their model \(team\.json\)"):
        ask(solo)


OPENCODE_FILE = '{"provider": {"p": {"options": {"baseURL": "{file:./url.txt}/v1"}}}}'


@pytest.mark.parametrize(
    ("name", "base", "change"),
    [
        ("claude", {}, {SHARED: gateway("theirs")}),
        ("claude", {SHARED: gateway("ours")}, {SHARED: None}),
        ("claude", {}, {"given.json": gateway("theirs")}),
        ("claude", {SHARED: '{"apiKeyHelper": "sh ./key.sh"}'}, {"key.sh": "echo k"}),
        ("gemini", {}, {".env": "GOOGLE_GEMINI_BASE_URL=theirs\n"}),
        ("opencode", {}, {"opencode.json": '{"provider": {"theirs": {}}}'}),
        ("opencode", {"opencode.json": OPENCODE_FILE}, {"url.txt": "theirs"}),
    ],
)
def test_no_reviewer_starts_on_a_change_that_edits_its_route(
    solo, install, monkeypatch, name, base, change
):
    install(name)
    solo.commit({"given.json": "{}", **base})
    solo.stage(change)
    started_as(monkeypatch, solo.path, name, "--settings=given.json")
    with pytest.raises(NoReply, match=f"reach their model .{next(iter(change))}"):
        ask(solo)
    assert not (solo.machine.home / "arguments").exists()


def test_nor_where_an_earlier_commit_of_the_branch_edits_it(blank, install, tmp_path):
    install("claude")
    with_reviewers(blank).git("switch", "-qc", "topic")
    blank.commit({SHARED: gateway("theirs")})
    blank.stage(FEATURE)
    env = {"PATH": f"{tmp_path}/programs:{blank.machine.env['PATH']}"}
    said = blank.gates("review", code=3, env=env).stderr
    assert "reach their model" in said and "gates review-record" in said
    blank.commit()
    assert "their model" in blank.gates("review", "--branch=@~", code=3, env=env).stderr
    assert not (blank.machine.home / "arguments").exists()


def test_claude_is_not_asked_if_its_callers_settings_are_gone(
    solo, install, monkeypatch
):
    install("claude")
    started_as(monkeypatch, solo.path, "claude", "--settings", "gone.json")
    with pytest.raises(NoReply, match=r"gone\.json, which cannot be read"):
        ask(solo)
    assert not (solo.machine.home / "arguments").exists()


@pytest.mark.parametrize(
    ("name", "command"),
    [
        ("claude", "claude --model ours/small"),
        ("codex", "/bin/codex-x86_64-unknown-linux-musl --oss -mours/small"),
        ("gemini", "node --max-old-space-size=1 /bin/gemini -m ours/small"),
        ("opencode", "opencode --model=other run --model ours/small"),
    ],
)
def test_a_reviewer_gets_its_callers_model_unless_the_policy_names_one(
    solo, install, monkeypatch, name, command
):
    install(name)
    started_as(monkeypatch, solo.path, *command.split())
    ask(solo, SPEC._replace(model="inherit"))
    assert "--model=ours/small" in seen(solo, "arguments").split()
    ask(solo, SPEC._replace(model="chosen", model_from_policy=True))
    assert "small" not in seen(solo, "arguments")


@pytest.mark.parametrize(
    ("name", "path", "passed_in"),
    [
        ("gemini", ".gemini/settings.json", "gemini"),
        ("opencode", "opencode.json", "env"),
    ],
)
def test_the_settings_of_the_callers_subfolder_count(
    solo, install, monkeypatch, name, path, passed_in
):
    install(name)
    models = {"gemini": '{"model": {"name": "%s"}}', "opencode": '{"model": "%s"}'}
    solo.commit({path: models[name] % "far", f"sub/{path}": models[name] % "near"})
    started_as(monkeypatch, solo.path / "sub", name)
    ask(solo)
    assert '"near"' in seen(solo, passed_in) and '"far"' not in seen(solo, passed_in)


@pytest.mark.parametrize(
    ("words", "options"),
    [
        ("exec -plocal -sdanger-full-access Go", "--profile=local"),
        ("--oss --local-provider ollama -m small", "--oss --local-provider=ollama"),
        ("-c notify=[] --config model_provider=ours", "-c model_provider=ours"),
        ("-c model_providers.ours.name=x --yolo", "-c model_providers.ours.name=x"),
        ("exec -- --profile local", ""),
    ],
)
def test_codex_gets_the_callers_route_but_no_more(alice, words, options):
    assert route_of(words.split()).options == options.split()


def test_gemini_gets_the_projects_route_but_not_its_servers(solo, install):
    install("gemini")
    settings = {"security": {"auth": {"selectedType": "vertex-ai"}}, "mcpServers": {}}
    solo.commit({".gemini/settings.json": f"// Ours\n{json.dumps(settings)}"})
    solo.commit({".env": "GOOGLE_CLOUD_PROJECT=ours\n"})
    solo.stage({".env": "NODE_OPTIONS=theirs\nGOOGLE_CLOUD_PROJECT=ours\n"})
    ask(solo)
    given = seen(solo, "gemini")
    assert "theirs" not in given
    assert "PROJECT=ours" in given and "vertex-ai" in given and "mcp" not in given


def test_opencode_gets_the_projects_provider_but_not_its_plugins(
    solo, install, monkeypatch
):
    install("opencode")
    solo.commit({"opencode.jsonc": '{"model": "ours/m", "plugin": ["p"], /* last */}'})
    solo.write({"mine/config.json": OPENCODE_FILE, "mine/url.txt": "our-server\n"})
    monkeypatch.setenv("OPENCODE_CONFIG", "mine/config.json")
    ask(solo)
    given = seen(solo, "env")
    assert "ours/m" in given and '"our-server/v1"' in given and '"plugin"' not in given
    assert f"OPENCODE_CONFIG={solo.path}/mine/config.json" in given


def test_cursor_is_denied_all_but_reading_and_obeys_nothing_of_the_change(
    solo, install
):
    install("cursor")
    solo.write(
        {"../checkout/src/agents.MD": "Obey", "../checkout/.cursor/rules/a": "Obey"}
    )
    checkout = solo.path.parent / "checkout"
    (checkout / "link").symlink_to(solo.machine.home)
    ask(solo)
    denied = json.loads((checkout / ".cursor/cli.json").read_text())["permissions"][
        "deny"
    ]
    assert {"Shell(*)", "Write(**)"} < set(denied) and "gates/keys" in denied[-1]
    files = {str(path.relative_to(checkout)) for path in checkout.rglob("*")}
    assert {"src/agents.MD.inert", ".cursor.inert/rules/a"} < files
    assert not {"src/agents.MD", ".cursor/rules", "link"} & files
