"""Whose records count, and the cause that each refusal names."""

import json
import shutil

import pytest

from tests.gate.test_ways_to_commit import (
    CODE,
    EDITED,
    blocked,
    commit,
    printed_commands,
)
from tests.world import FEATURE, PANEL, POLICY

FAILING = {
    "spec": "no-brief",
    "quality": "fail",
    "summary": "Untested.",
    "findings": [
        {
            "severity": "important",
            "path": "src/app.py",
            "line": 2,
            "message": "No test for None",
        }
    ],
}
PAYMENTS = (
    POLICY
    + '\n[[rule]]\npaths = ["payments/**"]\npeople = {people}\nenforce = "{enforce}"\n'
)


def rewrite_record(clone, edit):
    (path,) = clone.records()
    clone.stage({path: edit((clone.path / path).read_text())})
    return path


def keys_of(machine):
    return machine.home / ".config/gates/keys"


def test_an_edit_after_review_is_stale_and_names_the_file(solo):
    solo.stage(FEATURE)
    solo.approve()
    solo.stage({"src/app.py": "evil = 1\n"})
    assert (
        "stale: alice@example.com approved an earlier version. Changed since: src/app.py\n"
        in blocked(solo)
    )
    solo.approve()
    assert len(solo.records()) == len(list(solo.path.glob(".reviews/*/*"))) == 1
    commit(solo)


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
    assert "stale" in blocked(solo)


def test_an_edited_record_has_a_bad_signature(solo):
    solo.stage(FEATURE)
    solo.gates("review-record", "--request-changes", "--summary", "No")
    rewrite_record(solo, lambda text: text.replace("changes-requested", "approved"))
    assert "bad signature" in blocked(solo)


@pytest.mark.parametrize(
    "edit",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: json.dumps(json.loads(text), indent="\t", ensure_ascii=False),
        lambda text: "\ufeff" + text + "\n\n",
    ],
)
def test_a_reformatted_record_still_counts(solo, edit):
    solo.stage(FEATURE)
    solo.approve("--summary", "Très bien ✓")
    rewrite_record(solo, edit)
    commit(solo)


def test_an_unlisted_key_is_named_and_its_owner_is_told(solo, bob):
    solo.stage(FEATURE)
    assert "will not count" in solo.by(bob).approve().stdout
    assert "unknown key: bob@example.com" in blocked(solo)


def test_a_key_added_in_the_same_commit_does_not_count(solo, bob):
    solo.gates("trust", "add", "-", stdin=solo.by(bob).signer_lines())
    solo.stage(FEATURE)
    solo.by(bob).approve()
    assert "unknown key" in blocked(solo)


def test_a_looser_rule_in_the_same_commit_does_not_count(solo):
    solo.stage({**FEATURE, ".gates/policy.toml": "version = 1\n"})
    message = blocked(solo)
    assert "the review set-up (.gates/policy.toml)" in message
    assert "missing: gates-qa-engineer" in message


def test_an_agent_key_cannot_sign_as_a_person_nor_a_person_key_for_an_agent(
    solo, alice
):
    solo.stage(FEATURE)
    assert "will not count" in solo.approve("--key", keys_of(alice) / "agent").stdout
    assert "an agent key cannot sign as a person" in blocked(solo)
    solo.agents_report("--key", keys_of(alice) / "person")
    assert "a person key cannot sign for an agent" in blocked(solo)


def test_in_a_team_the_author_cannot_approve_but_a_colleague_can(team, bob):
    team.stage(FEATURE)
    assert "will not count" in team.approve("--summary", "Trust me").stdout
    assert "author: alice@example.com wrote this change" in blocked(team)
    team.approve("--key", keys_of(bob) / "person")
    commit(team)


def test_a_second_laptop_or_address_is_still_the_author(blank, bob, tmp_path):
    laptop = type(bob)(tmp_path / "laptop", "ALICE")
    blank.adopt(bob, laptop).stage(FEATURE)
    blank.by(laptop).approve()
    assert "author" in blocked(blank)


def test_an_unlisted_address_does_not_make_the_author_their_own_colleague(team, bob):
    team.git("config", "user.email", "Alice@home.example")
    team.stage(FEATURE)
    assert "will not count" in team.approve().stdout
    assert "author: alice@example.com" in blocked(team)
    team.approve("--key", keys_of(bob) / "person")
    commit(team)


def test_someone_alone_who_lost_their_key_is_shown_the_way_back(solo, alice):
    shutil.rmtree(keys_of(alice))
    solo.stage(FEATURE)
    solo.run("sh", "-c", printed_commands(solo.approve().stdout)[1], cwd="src", code=0)
    solo.approve()
    commit(solo)


def test_the_same_tree_on_another_base_is_stale(solo):
    solo.stage(FEATURE)
    solo.approve()
    reviewed = solo.git("write-tree")
    solo.git("reset", "-q", "--hard")
    solo.commit({"src/security_fix.py": "safe = True\n"})
    solo.git("read-tree", "--reset", "-u", reviewed)
    assert "stale" in blocked(solo)


@pytest.mark.parametrize(
    "path", [".reviews/payload.py", ".reviews/ab/cdef.json", ".reviews"]
)
def test_a_file_that_is_no_record_is_blocked_and_the_printed_command_removes_it(
    solo, path
):
    solo.stage({path: "{}\n"})
    message = blocked(solo)
    assert f"not a record: {path} does not belong" in message
    solo.run("sh", "-c", printed_commands(message)[0], code=0)
    commit(solo, "--allow-empty", "-m", "Change")


def test_a_record_at_another_path_or_with_unsigned_extras_is_no_record(solo):
    solo.stage(FEATURE)
    solo.approve()
    path = rewrite_record(solo, lambda text: text.replace("{", '{"extra": 1,', 1))
    assert "more than a statement" in blocked(solo)
    solo.approve()
    solo.git("mv", path, path + ".json")
    assert "edited or moved" in blocked(solo)


def test_a_link_to_a_record_is_no_record(solo):
    solo.stage(FEATURE)
    solo.approve()
    (path,) = solo.records()
    solo.git(
        "update-index",
        "--cacheinfo",
        f"120000,{solo.git('rev-parse', f':{path}')},{path}",
    )
    assert "not a record" in blocked(solo)


def test_records_may_be_deleted_and_then_count_for_nothing(solo):
    solo.stage(FEATURE)
    solo.approve()
    commit(solo)
    solo.git("rm", "-rq", ".reviews")
    commit(solo)


def test_a_rejection_shows_its_findings(team, bob):
    team.stage(FEATURE)
    team.agents_report()
    finding = "critical:src/app.py:2:Overflow: see 1:2"
    team.by(bob).gates(
        "review-record",
        "--request-changes",
        "--summary",
        "Not yet",
        "--finding",
        finding,
    )
    message = blocked(team)
    assert "rejected: bob@example.com requested changes: Not yet" in message
    assert "critical src/app.py:2: Overflow: see 1:2" in message
    team.stage(EDITED)
    assert "CI fails until they approve" not in blocked(team)
    team.agents_report()
    assert "CI fails until they approve" in team.gates("check").stderr
    team.by(bob).approve()
    (path,) = [path for path in team.records() if "bob" in path]
    findings = json.loads((team.path / path).read_text())["statement"]["predicate"][
        "findings"
    ]
    assert [finding["status"] for finding in findings] == ["resolved"]
    assert commit(team).output == ""


def test_the_author_overrules_only_a_rejection_of_this_change_and_only_with_a_reason(
    team,
):
    team.stage(FEATURE)
    team.agents_report(names=PANEL[:1], report=FAILING)
    team.agents_report(names=["not-on-the-panel"], report=FAILING)
    assert "important src/app.py:2: No test for None" in blocked(team)
    team.approve()
    assert "author" in blocked(team)
    team.approve("--summary", "None cannot reach it")
    team.gates("check")
    team.stage(EDITED)
    team.agents_report(
        names=["not-on-the-panel"],
        report={**FAILING, "earlier": [{"id": "1.1", "resolved": False}]},
    )
    team.approve("--summary", "None cannot reach it")
    assert "author" in blocked(team)


def test_after_a_rejection_the_whole_panel_is_to_see_the_fix(solo):
    solo.stage(FEATURE)
    solo.agents_report(names=PANEL[1:])
    solo.agents_report(names=PANEL[:1], report=FAILING)
    assert f"spawn {', '.join(PANEL)} in one message" in blocked(
        solo, env={"CLAUDECODE": "1"}
    )


def test_overruling_does_not_make_the_author_one_of_the_people(blank, bob):
    blank.adopt(bob, policy=POLICY + "people = 1\n").stage(FEATURE)
    blank.agents_report(names=PANEL[:1], report=FAILING)
    blank.approve("--summary", "Because")
    assert "author" in blocked(blank)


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
    assert "missing: 1 listed person" in blocked(blank)
    blank.by(carol).approve()
    commit(blank)


def test_every_triggered_rule_must_be_met(blank, bob):
    blank.adopt(bob, policy=PAYMENTS.format(people=1, enforce="commit")).stage(
        {**FEATURE, "payments/a.md": "x"}
    )
    blank.agents_report()
    assert "It changes payments/a.md" in blocked(blank)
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


def test_a_clone_can_wait_as_the_message_says(team):
    team.stage(FEATURE)
    team.run("sh", "-c", printed_commands(blocked(team))[-1], code=0)
    assert "before it is merged" in commit(team).output


def test_the_policy_needs_a_person_and_the_author_will_do(team):
    team.stage({".gates/policy.toml": POLICY + "# A note\n"})
    team.agents_report()
    assert "missing: a listed person" in blocked(team)
    team.approve()
    commit(team)


def test_where_a_rule_has_people_the_policy_needs_them_too(blank, bob):
    blank.adopt(bob, policy=PAYMENTS.format(people=1, enforce="commit")).stage(
        {".gates/policy.toml": POLICY}
    )
    blank.approve()
    assert "author" in blocked(blank)
    blank.by(bob).approve()
    commit(blank)


@pytest.mark.parametrize(
    ("path", "text", "guarded"),
    [
        ("gates-qa-engineer.md", "anything", True),
        ("deep/zzz.md", "---\r\nname: 'Gates-QA-Engineer'\r\n---\r\n", True),
        ("helper.md", "---\nname: helper\n---\nAsk gates-qa-engineer.\n", False),
    ],
)
def test_a_reviewers_definition_needs_a_person_under_any_file_name(
    solo, path, text, guarded
):
    solo.stage({f".claude/agents/{path}": text})
    solo.gates("check", code=int(guarded))


def test_a_reverted_key_cannot_be_cherry_picked_back(solo, bob):
    solo.gates("trust", "add", "-", stdin=solo.by(bob).signer_lines())
    solo.approve()
    commit(solo)
    added = solo.git("rev-parse", "HEAD")
    solo.git("revert", "--no-edit", "HEAD")
    solo.git("cherry-pick", "--no-commit", added)
    assert "outdated" in blocked(solo)
    assert "outdated" in blocked(solo, env={"GIT_LITERAL_PATHSPECS": "1"})
    solo.approve()
    commit(solo)


@pytest.mark.parametrize("path", [".gates/policy.toml", ".gates/allowed_signers"])
def test_a_policy_or_signers_file_that_does_not_parse_cannot_be_committed(solo, path):
    solo.stage({path: "version = 1\n[[rules]]\n"})
    assert path in solo.gates("check", code=3).stderr


@pytest.mark.parametrize(
    ("option", "counts"),
    [
        ('valid-before="20200101Z"', False),
        ('valid-after="20990101"', False),
        ('valid-after="202001011200Z"', True),
    ],
)
def test_a_key_counts_only_while_it_is_valid(solo, option, counts):
    solo.commit(
        {
            ".gates/allowed_signers": solo.signer_lines().replace(
                "namespaces", f"{option},namespaces"
            )
        }
    )
    solo.stage(FEATURE)
    solo.approve()
    assert ("expired key" in solo.gates("check", code=int(not counts)).stderr) != counts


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
    message = blocked(blank, env={"CLAUDECODE": "1"})
    assert (
        "spawn our-tester, gates-security-auditor, gates-code-reviewer in one message"
        in message
    )
    assert printed_commands(message)[0] == "gates prepare"
    assert "gates.enforce" not in message
