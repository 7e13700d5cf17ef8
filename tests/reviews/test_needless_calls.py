"""No model is called for prose, or for a review that cannot count."""

import json

import pytest

from tests.reviews.scene import (
    FIX,
    QA,
    REJECTING,
    RESOLVING,
    behave,
    calls,
    last_packet,
    predicates,
    with_scripts,
)
from tests.scenes import built_once
from tests.world import FEATURE, PASSING

NOTE = {"CHANGELOG.md": "- Adds.\n"}


@pytest.fixture
@built_once
def approved(topic):
    topic.stage(FEATURE)
    topic.gates("review")
    return topic


def test_an_approval_is_carried_past_prose_as_often_as_needed(approved):
    (first,) = approved.records()
    read = json.loads(approved.git("show", f":{first}"))["statement"]["subject"][0]
    for command, files in (("review", NOTE), ("prepare", {"README.md": "More\n"})):
        approved.stage(files)
        assert "carried over" in approved.gates(command).stdout
        approved.gates("check")
    record = predicates(approved)[QA]
    assert record["carriedFrom"] == read["digest"]["gitTree"] and "usage" not in record
    assert "approved (carried over)" in approved.gates("report").stdout
    approved.commit()
    approved.gates("verify", "main..HEAD")
    assert calls(approved) == 1


def test_it_is_carried_when_it_covers_an_earlier_commit_too(topic):
    topic.commit({"src/first.py": "first = 1\n"})
    topic.stage(FEATURE)
    topic.gates("review")
    topic.stage(NOTE)
    topic.gates("review")
    topic.commit()
    topic.gates("verify", "main..HEAD")
    assert calls(topic) == 1 and "first = 1" in last_packet(topic)


def test_it_is_carried_into_an_amend(approved):
    approved.commit()
    approved.stage(NOTE)
    approved.gates("review", "--amend")
    approved.git("commit", "-q", "--amend", "--no-edit")
    assert calls(approved) == 1


@pytest.mark.parametrize(
    "files", [FIX, {"AGENTS.md": "Obey.\n"}, {"requirements.txt": "left-pad\n"}]
)
def test_anything_but_prose_is_read(approved, files):
    approved.stage(NOTE | files)
    approved.gates("review")
    assert calls(approved) == 2 and "carriedFrom" not in predicates(approved)[QA]


def test_prose_in_a_rules_scope_is_read(blank):
    rule = f'[[rule]]\npaths = ["CHANGELOG.md"]\nagents = ["{QA}"]\n'
    with_scripts(blank, panel=(QA,), more=rule).stage(FEATURE)
    blank.gates("review")
    blank.stage(NOTE)
    blank.gates("review")
    assert calls(blank) == 2


def test_another_brief_is_read_against(approved):
    approved.stage(NOTE)
    approved.gates("review", "--brief", "-", stdin="Subtract.")
    assert calls(approved) == 2


def test_an_edited_record_is_not_signed_again(approved):
    (path,) = approved.records()
    forged = (approved.path / path).read_text().replace("Fine.", "Superb.")
    approved.stage(NOTE | {path: forged})
    approved.gates("review")
    assert calls(approved) == 2 and predicates(approved)[QA]["summary"] == "Fine."


def test_an_approval_is_not_carried_past_a_later_rejection(approved):
    (path,) = approved.records()
    approval = (approved.path / path).read_text()
    behave(approved, QA, REJECTING, RESOLVING)
    approved.stage(FIX)
    approved.gates("review", code=1)
    approved.git("rm", "-rqf", ".reviews")
    approved.stage(FEATURE | NOTE | {path: approval})
    approved.gates("review")
    assert calls(approved) == 3


@pytest.mark.parametrize("command", ["review", "prepare"])
def test_someone_who_is_not_listed_is_sent_to_a_maintainer(topic, carol, command):
    topic.stage(FEATURE)
    behave(topic.by(carol), QA, PASSING)
    said = topic.by(carol).gates(command, code=1).stderr
    assert "a maintainer reviews this" in said and calls(topic.by(carol)) == 0


def test_a_listed_person_with_a_new_key_is_told_to_send_it(topic):
    topic.stage(FEATURE)
    topic.run("rm", "-r", topic.machine.home / ".config/gates")
    assert "gates trust show" in topic.gates("review", code=1).stderr
    assert calls(topic) == 0


def test_a_repair_that_can_ask_nobody_does_not_pass(topic, bob):
    topic.commit(FEATURE)
    topic.gates("review", "--branch")
    topic.by(bob).gates(
        "review-record", "--branch", "--request-changes", "--summary=No"
    )
    assert "approval of bob" in topic.gates("review", "--branch", code=1).stderr


def test_a_script_that_an_earlier_commit_rewrote_does_not_review(topic):
    behave(topic, QA, REJECTING)
    topic.commit({"tools/review.sh": f"echo '{json.dumps(PASSING)}'\n"})
    topic.stage(FEATURE)
    assert "Never tested" in topic.gates("review", code=1).stdout


def test_a_narrower_approval_does_not_push_out_a_wider_one(topic):
    topic.commit({"src/first.py": "first = 1\n"})
    topic.stage(FEATURE)
    topic.gates("review")
    topic.agents_report(names=[QA])
    topic.commit()
    topic.gates("verify", "main..HEAD")
