"""init, doctor and uninstall for the clients other than Claude Code."""

import contextlib
import json

import pytest

from gates.clients import wiring
from gates.clients.installing import setup_of
from gates.clients.registry import NAMES
from gates.repo.edits import Edits
from gates.repo.git import Repo
from tests.clients.scene import adopted, payload, send
from tests.setup.helpers import state
from tests.world import SYSTEM_PATH

OTHERS = NAMES[1:]
EVERY = [f"--client={name}" for name in OTHERS]
FILES = {name: setup_of(name).path for name in OTHERS}
GEMINI = FILES["gemini"]


def findings(clone, status):
    with Repo(str(clone.path)) as repo:
        return [check for check in wiring.checks(repo) if check.status == status]


@contextlib.contextmanager
def editing(clone):
    with Repo(str(clone.path)) as repo:
        edits = Edits(repo)
        yield edits
        wiring.back_up(edits)
        edits.apply()


def install(clone, *names, shared=False):
    """Only the clients' part of `gates init`."""
    with editing(clone) as edits:
        wiring.install(edits, names, shared)
        wiring.remember(edits.repo, names)


def uninstall(clone):
    with editing(clone) as edits:
        wiring.uninstall(edits)
        wiring.forget(edits.repo)


def test_each_is_set_up_proved_and_undone(blank, alice):
    before = state(blank)
    said = blank.gates("init", *EVERY).stdout
    assert all(path in said for path in FILES.values())
    assert "trust" in said and "prefix_rule" in said
    assert not any((alice.home / f".{name}").exists() for name in NAMES)
    assert not blank.git("ls-files", "--others", "--exclude-standard")
    assert not (blank.path / ".claude/settings.local.json").exists()
    wired = state(blank)
    blank.gates("init", "--no-claude")
    assert state(blank) == wired

    assert not findings(blank, "fail")
    assert len(findings(blank, "warn")) == len(OTHERS)  # None has called yet.
    for name in OTHERS:
        send(blank, payload(blank, name, "shell"))
    assert not findings(blank, "warn")

    blank.gates("uninstall")
    assert state(blank) == before


def test_plain_init_sets_up_what_it_finds(blank, alice, tmp_path):
    (alice.home / ".codex").mkdir()
    (blank.path / ".cursor").mkdir()
    blank.write({"../programs/gemini": "#!/bin/sh\n"})
    (tmp_path / "programs/gemini").chmod(0o755)
    blank.gates("init", env={"PATH": f"{tmp_path}/programs:{alice.env['PATH']}"})
    made = [name for name, path in FILES.items() if (blank.path / path).exists()]
    assert made == ["codex", "gemini", "cursor"]
    assert "gates-bridge" in (alice.home / GEMINI).read_text()
    assert (blank.path / ".claude/settings.local.json").exists()


def test_doctor_tells_a_client_that_was_left_out_from_a_new_one(blank, alice):
    (alice.home / ".codex").mkdir()
    install(blank, "copilot")
    (alice.home / ".gemini").mkdir()
    warned = {check.name: check.fix for check in findings(blank, "warn")}
    assert "Codex" not in warned
    assert warned["Gemini CLI"] == "Run: gates init --client gemini"


def test_a_projects_own_hooks_and_layout_stay(blank):
    theirs = (
        '{\r\n\t"hooks": {"BeforeTool": [{"hooks": [{"command": "lint"}]}]}\r\n}\r\n'
    )
    blank.commit({GEMINI: theirs})
    install(blank, "gemini")
    staged = json.loads(blank.git("show", f":{GEMINI}"))
    assert len(staged["hooks"]["BeforeTool"]) == 2
    uninstall(blank)
    assert (blank.path / GEMINI).read_bytes() == theirs.encode()


EMPTY = {
    ".claude/settings.local.json": "{}",
    FILES["codex"]: "",
    GEMINI: '{\r\n  "hooks": {"BeforeTool": []}\r\n}\r\n',
    FILES["cursor"]: '{"version": 1, "hooks": {}}\n',
    FILES["copilot"]: '{"mine": 1, "hooks": {}}\n',
}


@pytest.mark.parametrize("is_tracked", [False, True])
def test_uninstall_leaves_what_was_there_but_empty(blank, is_tracked):
    blank.write(EMPTY)
    if is_tracked:
        shared = {path: EMPTY[path] for path in EMPTY if "local" not in path}
        blank.commit(shared | {".claude/settings.json": '{"permissions": {}}\n'})
    before = state(blank)
    install(blank, *NAMES, shared=is_tracked)
    uninstall(blank)
    files, index, _ = state(blank)
    del files[".git/info/exclude"], before[0][".git/info/exclude"]
    assert (files, index) == before[:2]


def test_uninstall_keeps_an_edit_from_after_init(blank):
    blank.write({GEMINI: "{}\n"})
    install(blank, "gemini")
    settings = json.loads((blank.path / GEMINI).read_text())
    blank.write({GEMINI: json.dumps(settings | {"ui": 1})})
    uninstall(blank)
    assert json.loads((blank.path / GEMINI).read_text()) == {"ui": 1}


class TestGeminiInASubfolder:
    MINE = '{\n\t"ui": {"theme": "dark"}\n}\n'

    @pytest.fixture
    def user_file(self, blank, alice):
        blank.write({alice.home / GEMINI: self.MINE, "src/app.py": ""})
        return alice.home / GEMINI

    def test_the_users_entry_acts_only_where_the_projects_is_not_loaded(
        self, blank, alice, user_file, tmp_path
    ):
        assert str(user_file) in adopted(blank, "--client=gemini")
        (group,) = json.loads(user_file.read_text())["hooks"]["BeforeTool"]
        call = payload(blank, "gemini", "shell", command="git commit -n")

        def answer(folder):
            command = group["hooks"][0]["command"]
            return blank.run("sh", "-c", command, stdin=call, cwd=folder, code=0).output

        blank.git("worktree", "add", "-q", "../linked")
        assert "[no-verify]" in answer("src") and "[no-verify]" in answer("../linked")
        other = alice.new_repo(tmp_path / "other")
        assert answer(".") == answer(other.path) == answer(tmp_path) == ""
        with Repo(str(other.path)) as repo:
            assert not setup_of("gemini").is_installed(repo)

    def test_no_agent_may_remove_it(self, blank, user_file):
        adopted(blank, "--client=gemini")
        write = json.loads(payload(blank, "gemini", "write"))
        write["tool_input"] = {"file_path": str(user_file), "content": self.MINE}
        assert "[gemini-settings]" in send(blank, json.dumps(write)).stdout

    def test_the_last_clone_to_uninstall_takes_it_out(
        self, blank, alice, user_file, tmp_path
    ):
        other = alice.new_repo(tmp_path / "other")
        install(blank, "gemini")
        install(other, "gemini")
        uninstall(other)
        assert "gates-bridge" in user_file.read_text()
        uninstall(blank)
        assert user_file.read_text() == self.MINE

    def test_settings_with_comments_are_left_with_a_step(self, blank, user_file):
        user_file.write_text("// Mine\n{}\n")
        said = blank.gates("init", "--client=gemini").stdout
        assert user_file.read_text() == "// Mine\n{}\n"
        assert any("subfolder" in one.detail for one in findings(blank, "warn"))
        user_file.write_text(
            "// Mine" + said[said.index("\n{\n") : said.index("\n}") + 2]
        )
        assert not any("subfolder" in one.detail for one in findings(blank, "warn"))


@pytest.mark.parametrize("text", ['// Mine\n{"ui": {}}\n', "{", '{"hooks": []}'])
def test_a_file_that_cannot_be_edited_is_left_with_a_step(blank, text):
    blank.write({GEMINI: text})
    said = blank.gates("init", code=1).stdout
    assert "Gemini CLI is not set up" in said
    assert setup_of("gemini").live_commands(
        said[said.index("\n{\n") : said.index("\n}") + 2]
    )
    assert (blank.path / GEMINI).read_text() == text
    assert findings(blank, "fail")


def test_a_bom_that_makes_a_client_ignore_its_hooks_is_a_fault(blank):
    blank.write({FILES["codex"]: "\ufeff{}\n"})
    assert "BOM" in blank.gates("init", "--client=codex", code=1).stdout
    assert any("BOM" in check.detail for check in findings(blank, "fail"))


def test_a_file_in_place_of_a_clients_folder_stops_only_that_client(blank):
    blank.write({".codex": ""})
    assert ".codex is a file" in blank.gates("init", "--client=codex", code=1).stdout
    blank.gates("uninstall")


def test_ignored_settings_are_not_put_under_git(blank):
    blank.write({".gitignore": ".gemini/\n", GEMINI: '{"token": "mine"}\n'})
    said = blank.gates("init", "--client=gemini", "--shared", code=1).stderr
    assert f"git ignores {GEMINI}" in said
    assert not blank.git("ls-files", GEMINI)


def test_shared_files_pass_for_a_colleague_without_gates(blank, bob):
    adopted(blank, "--shared", "--client=claude", *EVERY)
    assert set(FILES.values()) < set(blank.git("ls-files").split())
    assert str(blank.path.parent) not in blank.git("show")
    hooks = json.loads((blank.path / ".claude/settings.json").read_text())["hooks"]
    command = hooks["PreToolUse"][0]["hooks"][0]["command"]
    call = payload(blank, "copilot", "shell", command="git commit -n")
    options = {"stdin": call, "env": {"PATH": SYSTEM_PATH}, "code": 0}
    assert blank.by(bob).run("sh", "-c", command, **options).output == ""
    assert "[no-verify]" in blank.run("sh", "-c", command, **options).stdout


@pytest.mark.parametrize(
    ("path", "old", "new", "cause"),
    [
        (GEMINI, '"hooks": [', '"matcher": "glob", "hooks": [', "every tool call"),
        (GEMINI, "{", '{"hooksConfig": {"enabled": false},', "hooksConfig"),
        (FILES["codex"], "{", "{,", "every tool call"),
        (FILES["opencode"], "throw", "trow", "every tool call"),
        (FILES["copilot"], "{", '{"disableAllHooks": true,', "disableAllHooks"),
    ],
)
def test_doctor_names_what_keeps_a_hook_from_firing(blank, path, old, new, cause):
    adopted(blank, *EVERY)
    blank.write({path: (blank.path / path).read_text().replace(old, new, 1)})
    (failed,) = findings(blank, "fail")
    assert cause in failed.detail


def test_doctor_fails_a_bridge_that_is_gone(blank, alice, monkeypatch):
    adopted(blank, "--client=codex")
    monkeypatch.setenv("PATH", SYSTEM_PATH)
    (alice.home / ".local/share/gates/bin/gates-bridge").unlink()
    (failed,) = findings(blank, "fail")
    assert "let a sample through" in failed.detail
