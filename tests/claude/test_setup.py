"""What init registers, as the real client loads it."""

import shutil

import pytest

from tests.claude.mock import bash, call
from tests.setup.helpers import LOCAL, adopt
from tests.world import BIN, FEATURE, SYSTEM_PATH


def test_the_bridge_fires_and_doctor_sees_it(each_claude, blank):
    adopt(blank).stage(FEATURE)
    run = each_claude.session(
        blank,
        {"main": [bash("git commit -nm Add"), bash("git commit -m Add"), "Done."]},
    )
    assert "This repository uses gates" in run.shown()
    skipped, gated = (result["text"] for result in run.results())
    assert "[no-verify]" in skipped and "gates prepare" in gated
    assert "warn" not in blank.gates("doctor").stdout


@pytest.mark.parametrize("cwd", [".", "src"])
def test_the_shared_registration_runs_once_with_gates_off_path(claude, blank, cwd):
    adopt(blank, "--shared").stage(FEATURE)
    script = {"main": [bash("git commit -nm Add"), "Done."]}
    run = claude.session(blank, script, cwd=cwd, env={"PATH": SYSTEM_PATH})
    assert "[no-verify]" in run.results()[0]["text"]
    assert (blank.path / ".git/gates/events.jsonl").read_text().count('"refusal"') == 1


def test_gates_in_a_path_with_spaces(each_claude, blank, tmp_path):
    folder = tmp_path / "my tools"
    folder.mkdir()
    for name in ("gates", "gates-bridge"):
        shutil.copy(BIN / name, folder)
    blank.run(folder / "gates", "init", code=0)
    assert "my tools" in (blank.path / LOCAL).read_text()
    run = each_claude.session(blank, {"main": [bash("git commit -nm Add"), "Done."]})
    assert "[no-verify]" in run.results()[0]["text"]


@pytest.mark.parametrize("moved", [False, True])
def test_the_deny_rules_keep_the_keys_from_the_read_tool(
    claude, blank, alice, tmp_path, moved
):
    folder = tmp_path / "config" if moved else alice.home / ".config"
    alice.env["XDG_CONFIG_HOME"] = str(folder)
    blank.gates("init")
    script = {
        "main": [call("Read", file_path=str(folder / "gates/keys/agent")), "Done."]
    }
    run = claude.session(blank, script, allow="Read")
    assert run.results()[0]["is_error"] and "denied" in run.results()[0]["text"]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("{", "\ufeff{"),
        ("\n", "\r\n"),
        ('"type": "command"', '"type": "comand"'),
        ('"type"', '"timeout": "5", "type"'),
    ],
    ids=["BOM", "CRLF", "unknown type", "timeout as text"],
)
def test_doctor_and_the_client_agree_on_a_settings_file(claude, blank, old, new):
    text = (adopt(blank).path / LOCAL).read_text()
    blank.write({LOCAL: text.replace(old, new, -1 if old == "\n" else 1)})
    run = claude.session(blank, {"main": [bash("git commit -nm Add"), "Done."]})
    blank.gates("doctor", code=0 if "[no-verify]" in run.results()[0]["text"] else 1)


def test_after_uninstall_nothing_fires(claude, blank):
    adopt(blank).gates("uninstall")
    run = claude.session(blank, {"main": [bash("git commit -nqm Remove"), "Done."]})
    assert (
        not run.results()[0]["is_error"]
        and "This repository uses gates" not in run.shown()
    )
