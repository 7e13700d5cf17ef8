"""Labelled commands get their answer, in a project that does not exist and in one under a temp folder."""

import json
from pathlib import Path

import pytest

from gates.clients.claude.guard import explain
from tests.bridge.test_calls import SETTINGS

HERE = Path(__file__).parent


def by_rule(name):
    label = None
    for line in (HERE / name).read_text().splitlines():
        if line.startswith("[") and line.endswith("]"):
            label = line[1:-1]
        elif line and label:
            yield line.replace("¶", "\n"), label


@pytest.fixture(params=["imagined", "real"])
def ask(request, monkeypatch):
    project, home = "/repo", "/home/user"
    if request.param == "real":
        clone = request.getfixturevalue("alice").new_repo(
            request.getfixturevalue("tmp_path") / "repo"
        )
        clone.write(
            dict.fromkeys(
                (".claude/settings.json", ".claude/settings.local.json"),
                json.dumps(SETTINGS),
            )
        )
        project, home = str(clone.path), str(clone.machine.home)
    monkeypatch.setenv("HOME", home)

    def ask(command):
        moved = (
            command.replace("../repo", "../\0")
            .replace("/repo", project)
            .replace("../\0", "../repo")
        )
        return explain(moved.replace("/home/user", home), project)

    return ask


def test_commands_by_kind(ask):
    rows = map(json.loads, (HERE / "commands.jsonl").read_text().splitlines())
    wanted = {
        row["command"]: row["expect"]
        if row["expect"] in ("pass", "commit")
        else "refuse"
        for row in rows
    }
    assert len(wanted) == 225
    assert [
        (command, got)
        for command in wanted
        if (got := ask(command).answer) != wanted[command]
    ] == []


@pytest.mark.parametrize("name", ["commands.txt", "blind.txt"])
def test_commands_by_rule(ask, name):
    answers = [(command, label, ask(command)) for command, label in by_rule(name)]
    assert [
        (command, got.rule or got.answer)
        for command, label, got in answers
        if label not in vars(got).values()
    ] == []


def test_every_rule_is_documented():
    from gates.guard.rules.reasons import DESTRUCTIVE, FIXED

    manual = (HERE.parent.parent / "docs/guard.md").read_text()
    assert [rule for rule in FIXED | DESTRUCTIVE if f"`{rule}`" not in manual] == []
