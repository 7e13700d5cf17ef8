import pytest

from tests.claude.mock import bash


@pytest.mark.parametrize("mode", [None, "bypassPermissions"])
def test_a_session_works_as_the_clones_machine(each_claude, blank, mode):
    blank.stage({"notes.md": "Hello\n"})
    script = {"main": [bash("git commit -qm Notes && gates --version"), "Done."]}
    run = each_claude.session(blank, script, mode=mode, code=0)
    assert run.stdout.strip() == "Done."
    assert run.results()[0]["text"] == blank.gates("--version").stdout.strip()
    assert blank.git("log", "--format=%ae %s") == "alice@example.com Notes"


def test_any_command_finds_the_client(claude, blank):
    run = claude.run(
        blank,
        {"main": ["Scripted."]},
        "sh",
        "-c",
        "claude -p",
        stdin="From a pipe.",
        code=0,
    )
    assert run.stdout.strip() == "Scripted."
    assert "From a pipe." in run.shown()


def test_the_interactive_ui_can_be_driven(claude, blank):
    run = claude.session(
        blank,
        {"main": ["Scripted."]},
        keys=[("Claude Code", "Hello\r"), (r"Scripted\.", "")],
    )
    assert "Hello" in run.shown()
