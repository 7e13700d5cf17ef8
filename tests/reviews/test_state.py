"""Review state that is damaged, or from another version, is set aside."""

import json
import random
import re
import sys

import pytest

from gates.repo.git import Repo
from gates.review import dispatches, state
from gates.review.packet import ready_packet
from gates.review.rounds import all_rounds
from gates.trust.record import Usage, parse_record, serialise
from tests.reviews.scene import CODE, FIX, QA, REJECTING, payload, predicates
from tests.world import BIN

# The shapes that 0.1.0 wrote.
OLD = {
    "dispatches.json": {"call": {"session": "one", "reviewer": QA, "answers": 0}},
    "cases/1.json": {"id": "1", "answers": [], "time": 1.0},
}


def state_files(clone):
    return sorted((clone.path / ".git/gates/reviews").rglob("*.json"))


@pytest.mark.parametrize("command", ["prepare", "report"])
def test_another_versions_state_costs_one_line_once(project, client, command):
    ready = next(file for file in state_files(project) if file.name == "ready.json")
    later = json.loads(ready.read_text()) | {"version": state.VERSION + 1}
    old = {f".git/gates/reviews/{name}": json.dumps(OLD[name]) for name in OLD}
    project.write(old | {ready: json.dumps(later)})
    (notice,) = project.gates(command).stderr.splitlines()
    assert "set aside review state" in notice
    assert len(list(project.path.glob(".git/gates/**/*.set-aside"))) == 3
    assert project.gates(command).stderr == ""


def places_in(value):
    """Each list or object, with each of its keys."""
    if isinstance(value, list | dict):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from places_in(value[key])


def test_no_damage_to_any_field_raises(project, client):
    client.review(QA, REJECTING)
    sound = {file: file.read_text() for file in state_files(project)}
    dice, set_aside = random.Random(3), 0
    with Repo(str(project.path)) as repo:
        for file in list(sound) * 25:
            project.write(sound)
            document = json.loads(sound[file])
            holder, key = dice.choice(list(places_in(document)))
            holder[key] = dice.choice([None, 7, "x", [], [[]], {"a": 1}])
            file.write_text(json.dumps(document))
            packet, kept = ready_packet(repo), all_rounds(repo)
            assert packet is None or packet.pinned.change.files is not None
            assert all(rounds.rejected_versions() is not None for rounds in kept)
            for dispatch in dispatches.load(repo.common_dir).values():
                assert isinstance(dispatch.is_open(), bool)
            set_aside += not file.exists()
    assert set_aside > 50


def test_a_signed_rejection_outlives_the_state(project, client):
    client.review(QA, REJECTING)
    for file in state_files(project):
        file.write_bytes(b"\xff[")
    said = project.gates("prepare", code=1).stderr
    assert said.count("set aside") == 1 and "cannot be asked about it again" in said
    project.stage(FIX)
    project.gates("prepare")
    assert "Never tested" in client.start(QA)["prompt"]


def test_a_subagents_call_loads_nothing_heavy(project, client):
    client.start(CODE)
    event = payload("PreToolUse.Bash.subagent", project, tool_input={"command": "ls"})
    command = (sys.executable, "-X", "importtime", BIN / "gates-bridge")
    timings = project.run(*command, stdin=json.dumps(event), code=0).stderr
    loaded = {line.rpartition("|")[2].strip() for line in timings.splitlines()}
    assert "gates.review.dispatches" in loaded
    assert not loaded & {"typing", "dataclasses", "subprocess", "hashlib"}


def test_what_a_review_took_is_in_its_record(scripted):
    assert re.search(rf"{QA} approved \(\d+ s\)", scripted.gates("review").stderr)
    assert predicates(scripted)[QA]["usage"].keys() == {"milliseconds"}
    path = scripted.records()[0]
    record = parse_record(path, (scripted.path / path).read_bytes()).record
    costly = record._replace(usage=Usage(1200, 0, 35_000, 9))
    assert parse_record(path, serialise(costly, "")).record == costly
