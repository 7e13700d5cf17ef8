"""A refusal names exactly the agents that its command then asks."""

import re

import pytest

from tests.reviews.scene import (
    CODE,
    FIX,
    QA,
    REJECTING,
    RESOLVING,
    SECURITY,
    behave,
    with_scripts,
)
from tests.scenes import built_once
from tests.world import FEATURE, PANEL

AUTH = {"auth/login.py": "allowed = False\n"}
RULE = f'[[rule]]\npaths = ["auth/**"]\nagents = ["{SECURITY}"]\n'


@pytest.fixture
@built_once
def branch(blank):
    with_scripts(blank, more=RULE)
    blank.git("switch", "-qc", "topic")
    return blank


def named_in(refusal):
    return {name for name in PANEL if name in refusal.output}


def asked(clone, *options):
    said = clone.gates("review", *options).stderr
    return set(re.search(r"Asking (.*), for up to", said)[1].split(", "))


def test_a_staged_change_alone_asks_only_its_own_rules_agent(branch):
    branch.stage(AUTH)
    assert named_in(branch.gates("check", code=1)) == asked(branch) == {SECURITY}


def test_the_block_message_names_those_whom_the_branch_needs(branch):
    branch.commit(FEATURE)
    branch.stage(AUTH)
    refusal = branch.gates("check", code=1)
    assert f"also asks {QA}, {CODE}," in refusal.output
    assert named_in(refusal) == asked(branch) == set(PANEL)


def test_the_repair_names_those_whose_approval_the_fix_makes_stale(branch):
    branch.commit(FEATURE)
    behave(branch, QA, REJECTING, RESOLVING)
    branch.gates("review", "--branch", "main", code=1)
    refusal = branch.gates("verify", "main..HEAD", code=1)
    branch.commit(FIX)
    assert named_in(refusal) == asked(branch, "--branch", "main") == set(PANEL)


def test_an_agent_is_never_told_to_spawn_a_command(branch):
    branch.stage(FEATURE)
    in_a_session = {"CLAUDECODE": "1"}
    refusal = branch.gates("check", code=1, env=in_a_session).output
    assert "spawn the reviewers that it names" in refusal
    assert "Spawn" not in branch.gates("prepare", env=in_a_session).stdout


def test_the_report_asks_for_no_review_of_a_branch_that_passes(branch):
    branch.stage(FEATURE)
    branch.gates("review")
    branch.commit()
    branch.gates("verify", "main..HEAD")
    report = branch.gates("report", "--json", "--branch", "main").json
    assert report["missing"] == [] and "gates review" not in report["next"]


def test_after_a_rebase_the_report_asks_for_the_fix_before_another_round(branch):
    branch.commit(FEATURE)
    behave(branch, QA, REJECTING)
    branch.gates("review", "--branch", "main", code=1)
    branch.git("switch", "-q", "main")
    branch.commit({"NOTES.md": "News\n"})
    branch.git("rebase", "-q", "main", "topic")
    assert "Fix the findings" in branch.gates("report", "--branch", "main").stdout
    branch.commit(FIX)
    assert "Fix the findings" not in branch.gates("report", "--branch", "main").stdout
