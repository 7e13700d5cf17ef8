"""Whose approvals count at commit, and the cause that each refusal names."""

import json

import pytest

from tests.gate.scene import (
    CODE,
    EDITED,
    FAILING,
    PAYMENTS,
    blocked,
    commit,
    keys_of,
    printed_commands,
    refusal,
)
from tests.signing import SoftKey
from tests.world import FEATURE, PANEL, POLICY


def test_an_edit_after_review_is_stale_and_names_the_file(solo):
    solo.stage(FEATURE)
    solo.approve()
    solo.stage({"src/app.py": "evil = 1\n"})
    assert (
        "stale: alice@example.com approved an earlier version. "
        "Changed since: src/app.py\n" in refusal(solo)
    )
    solo.approve()
    assert len(solo.records()) == len(list(solo.path.glob(".reviews/*/*"))) == 1
    commit(solo)


def test_a_stale_approval_names_only_what_its_reviewer_has_not_seen(solo):
    solo.stage(FEATURE)
    solo.agents_report(names=PANEL[1:])
    solo.stage({"src/app.py": "later = 1\n"})
    assert "Changed since: src/app.py\n" in refusal(solo)


@pytest.mark.parametrize(
    "step",
    [
        ["add", "notes.md"],
        ["rm", "--cached", "src/extra.py"],
        ["add", "--chmod=+x", "src"],
    ],
)
def test_one_file_more_or_fewer_or_a_new_mode_is_stale(solo, step):
    solo.write({"notes.md": "x"})
    solo.stage({**FEATURE, "src/extra.py": "x = 1\n"})
    solo.agents_report()
    solo.git(*step)
    assert "stale" in refusal(solo)


def test_in_a_team_the_author_cannot_approve_but_a_colleague_can(team, bob):
    team.stage(FEATURE)
    assert "will not count" in team.approve("--summary", "Trust me").stdout
    assert "author: alice@example.com wrote this change" in refusal(team)
    team.approve("--key", keys_of(bob) / "person")
    commit(team)


def test_a_second_laptop_or_address_is_still_the_author(blank, bob, tmp_path):
    laptop = type(bob)(tmp_path / "laptop", "ALICE")
    blank.adopt(bob, laptop).stage(FEATURE)
    blank.by(laptop).approve()
    assert "author" in refusal(blank)


def test_an_unlisted_address_does_not_make_the_author_their_own_colleague(team, bob):
    team.git("config", "user.email", "Alice@home.example")
    team.stage(FEATURE)
    assert "will not count" in team.approve().stdout
    assert "author: alice@example.com" in refusal(team)
    team.approve("--key", keys_of(bob) / "person")
    commit(team)


def test_the_same_tree_on_another_base_is_stale(solo):
    solo.stage(FEATURE)
    solo.approve()
    reviewed = solo.git("write-tree")
    solo.git("reset", "-q", "--hard")
    solo.commit({"src/security_fix.py": "safe = True\n"})
    solo.git("read-tree", "--reset", "-u", reviewed)
    assert "stale" in refusal(solo)


def test_the_author_overrules_only_a_rejection_of_this_change_and_only_with_a_reason(
    team,
):
    team.stage(FEATURE)
    team.agents_report(names=PANEL[:1], report=FAILING)
    team.agents_report(names=["not-on-the-panel"], report=FAILING)
    assert "important src/app.py:2: No test for None" in refusal(team)
    team.approve()
    assert "author" in refusal(team)
    team.approve("--summary", "None cannot reach it")
    team.gates("check")
    team.stage(EDITED)
    team.agents_report(
        names=["not-on-the-panel"],
        report={**FAILING, "earlier": [{"id": "1.1", "resolved": False}]},
    )
    team.approve("--summary", "None cannot reach it")
    assert "author" in refusal(team)


def test_overruling_does_not_make_the_author_one_of_the_people(blank, bob):
    blank.adopt(bob, policy=POLICY + "people = 1\n").stage(FEATURE)
    blank.agents_report(names=PANEL[:1], report=FAILING)
    blank.approve("--summary", "Because")
    assert "author" in refusal(blank)


def test_two_people_are_two_persons_not_two_keys_or_names(blank, bob, carol, tmp_path):
    laptop = type(bob)(tmp_path / "laptop", "bob")
    blank.adopt(bob, carol, laptop, policy=PAYMENTS.format(people=2, enforce="commit"))
    alias = blank.by(bob).signer_lines().replace("bob@", "robert@")
    blank.gates("trust", "add", "-", stdin=alias)
    blank.commit()
    blank.stage({"payments/fee.py": "x = 1\n"})
    blank.by(laptop).approve()
    blank.by(bob).git("config", "--global", "user.email", "robert@example.com")
    blank.by(bob).approve()
    assert len(blank.records()) == 2
    assert "missing: 1 listed person" in refusal(blank)
    blank.by(carol).approve()
    commit(blank)


def test_every_triggered_rule_must_be_met(blank, bob):
    blank.adopt(bob, policy=PAYMENTS.format(people=1, enforce="commit")).stage(
        {**FEATURE, "payments/a.md": "x"}
    )
    blank.agents_report()
    assert "It changes payments/a.md" in refusal(blank)
    blank.by(bob).approve()
    commit(blank)


@pytest.mark.parametrize(("enforce", "when"), [("push", "pushed"), ("merge", "merged")])
def test_a_rule_can_wait_with_one_line_of_notice(blank, bob, enforce, when):
    blank.adopt(bob, policy=PAYMENTS.format(people=1, enforce=enforce)).stage(
        {"payments/fee.py": "x = 1\n"}
    )
    assert (
        commit(blank).output
        == f"gates: before it is {when}, this needs a review by 1 listed person.\n"
    )


def test_a_clone_can_wait_as_the_message_says(work):
    work.stage(FEATURE)
    _, for_a_remote_colleague, _ = printed_commands(refusal(work))
    work.run("sh", "-c", for_a_remote_colleague, code=0)
    assert "before it is merged" in commit(work).output


def test_the_policy_can_override_kinds(blank):
    blank.adopt(
        policy=POLICY + '[paths]\ntest = ["checks/**"]\nother = ["tests/**"]\n'
    ).stage(FEATURE)
    blank.gates("check")
    blank.stage({"checks/a.py": "x = 1\n"})
    blank.gates("check", code=1)


def test_a_bypass_needs_a_reason_is_logged_and_survives_a_broken_policy(solo):
    solo.commit({".gates/policy.toml": "not toml"})
    solo.stage(CODE)
    assert "GATES_BYPASS" in solo.gates("check", code=3).stderr
    for no_reason in ("", " ", "1"):
        assert (
            "needs a reason"
            in solo.run(
                "git", "commit", "-m", "x", env={"GATES_BYPASS": no_reason}, code=1
            ).stderr
        )
    assert "\x1b" not in commit(solo, env={"GATES_BYPASS": "outage \x1b[2J"}).output
    assert (
        json.loads((solo.path / ".git/gates/events.jsonl").read_text())["reason"]
        == "outage \x1b[2J"
    )


def test_an_agent_is_told_to_prepare_and_spawn_the_policys_reviewers(blank):
    blank.adopt(policy=POLICY.replace("gates-qa-engineer", "our-tester")).stage(FEATURE)
    message = refusal(blank, env={"CLAUDECODE": "1"})
    assert "our-tester, gates-security-auditor, gates-code-reviewer" in message
    assert "spawn the reviewers that it names" in message
    assert printed_commands(message)[0] == "gates prepare"
    assert "gates.enforce" not in message


def test_the_author_cannot_overrule_an_agent_that_approved(team):
    team.stage(FEATURE)
    team.agents_report(names=PANEL[:1])
    team.approve("--summary", "One is enough")
    assert "author" in refusal(team)


def test_a_bots_agent_key_is_not_a_colleague(solo):
    bot = f'bot@example.com namespaces="gates-agent" {SoftKey().text}\n'
    solo.commit({".gates/allowed_signers": solo.signer_lines() + bot})
    solo.stage(FEATURE)
    solo.approve()
    commit(solo)


def test_an_amend_keeps_its_author_unless_it_names_another(team, bob):
    team.commit(FEATURE)
    assert "will not count" not in team.by(bob).approve("--amend").stdout
    assert "author: bob" in blocked(
        team.by(bob), "--amend", "--no-edit", "--reset-author"
    )
    commit(team.by(bob), "--amend", "--no-edit")
