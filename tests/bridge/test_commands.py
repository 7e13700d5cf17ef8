"""Labelled commands get their answer.

Each set is judged in a project that does not exist, and in one with work to lose.
"""

import json
from pathlib import Path

import pytest

from gates.clients.explaining import explain
from gates.guard.reasons import PROTECT_DATA, PROTECT_THE_GATES
from tests.bridge.scene import project_with_work

HERE = Path(__file__).parent
# Where there is no file, these take nothing away.
NEED_A_PROJECT = ("echo '{}' > .claude/settings.local.json",)


def rows(name):
    return [json.loads(line) for line in (HERE / name).read_text().splitlines()]


def by_rule(name):
    label = None
    for line in (HERE / name).read_text().splitlines():
        if line.startswith("[") and line.endswith("]"):
            label = line[1:-1]
        elif line and label:
            yield line.replace("¶", "\n"), label


@pytest.fixture(params=["imagined", "real"])
def ask(request, monkeypatch, alice, tmp_path):
    project, home = "/repo", "/home/user"
    if request.param == "real":
        project = str(project_with_work(alice, tmp_path / "repo").path)
        home = str(alice.home)
    monkeypatch.setenv("HOME", home)

    def ask(command):
        pieces = command.replace("/home/user", home).split("../repo")
        moved = "../repo".join(piece.replace("/repo", project) for piece in pieces)
        needs_project = request.param == "imagined" and command in NEED_A_PROJECT
        return None if needs_project else explain(moved, project)

    return ask


def test_commands_by_kind(ask):
    wanted = {row["command"]: row["expect"] for row in rows("commands.jsonl")}
    assert len(wanted) == 225
    got = {command: ask(command).answer for command in wanted}
    refusals = {"skip": "refuse", "destructive": "refuse"}
    assert got == {
        command: refusals.get(kind, kind) for command, kind in wanted.items()
    }


@pytest.mark.parametrize("name", ["commands.txt", "blind.txt"])
def test_commands_by_rule(ask, name):
    answers = [(command, label, ask(command)) for command, label in by_rule(name)]
    assert [
        (command, got.rule or got.answer)
        for command, label, got in answers
        if got and label not in (got.answer, got.rule)
    ] == []


def test_commands_in_a_project_with_work_to_lose(alice):
    project = str(project_with_work(alice, alice.home / "app").path)
    labelled = {row["command"]: row["expect"] for row in rows("commands-dirty.jsonl")}
    got = {command: explain(command, project).answer for command in labelled}
    assert got == {
        command: label.replace("stop", "ask") for command, label in labelled.items()
    }


def test_every_rule_is_documented():
    manual = (HERE.parent.parent / "docs/guard.md").read_text()
    rules = PROTECT_THE_GATES | PROTECT_DATA
    assert [rule for rule in rules if f"`{rule}`" not in manual] == []
