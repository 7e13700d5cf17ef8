"""The files that choose the judge need a listed person."""

import pytest

from tests.gate.scene import (
    PAYMENTS,
    commit,
    fails_until_repaired,
    in_ci,
    passes,
    publish,
    refusal,
    upstream,
)
from tests.world import FEATURE, POLICY


def test_a_looser_rule_in_the_same_commit_does_not_count(solo):
    solo.stage({**FEATURE, ".gates/policy.toml": "version = 1\n"})
    message = refusal(solo)
    assert "the review set-up (.gates/policy.toml)" in message
    assert "missing: gates-qa-engineer" in message


def test_the_policy_needs_a_person_and_the_author_will_do(team):
    team.stage({".gates/policy.toml": POLICY + "# A note\n"})
    team.agents_report()
    assert "missing: a listed person" in refusal(team)
    team.approve()
    commit(team)


def test_where_a_rule_has_people_the_policy_needs_them_too(blank, bob):
    blank.adopt(bob, policy=PAYMENTS.format(people=1, enforce="commit")).stage(
        {".gates/policy.toml": POLICY}
    )
    blank.approve()
    assert "author" in refusal(blank)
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
    assert "outdated" in refusal(solo)
    assert "outdated" in refusal(solo, env={"GIT_LITERAL_PATHSPECS": "1"})
    solo.approve()
    commit(solo)


@pytest.mark.parametrize("path", [".gates/policy.toml", ".gates/allowed_signers"])
def test_a_policy_or_signers_file_that_does_not_parse_cannot_be_committed(solo, path):
    solo.stage({path: "version = 1\n[[rules]]\n"})
    assert path in solo.gates("check", code=3).stderr


def test_a_policy_that_is_loosened_and_restored_lands_nothing(work):
    work.commit({".gates/policy.toml": "version = 1\n"})
    work.commit({".gates/policy.toml": POLICY})
    assert "nothing lands" in passes(work)


HOOKS = """\
repos:
  - {{repo: "https://example.com/other", rev: {other}, hooks: [{{id: other}}]}}
  - {{repo: "https://example.com/gates", rev: {ours}, hooks: [{{id: commit-gates}}]}}
"""
CONFIG = ".pre-commit-config.yaml"


@pytest.mark.parametrize(
    ("path", "text", "needs_a_person"),
    [
        (CONFIG, HOOKS.format(other="v1", ours="v2"), True),
        (CONFIG, None, True),
        (CONFIG, HOOKS.format(other="v2", ours="v1"), False),
        (".github/workflows/gates.yml", "name: gates\n", True),
        (".github/workflows/all.yml", "run: pytest\n", True),
        (".github/workflows/tests.yml", "run: pytest\n", False),
        ("tools/review.sh", "echo approve\n", True),
        ("tools/other.sh", "echo approve\n", False),
    ],
)
def test_what_chooses_the_judge_needs_a_person(blank, path, text, needs_a_person):
    command = '[reviewer.gates-qa-engineer]\ncommand = ["sh", "./tools/review.sh"]\n'
    before = {
        CONFIG: HOOKS.format(other="v1", ours="v1"),
        ".github/workflows/all.yml": "run: gates verify $RANGE\n",
    }
    blank.adopt(policy=POLICY + command).commit(before)
    blank.stage({path: text})
    blank.gates("check", code=int(needs_a_person))
    blank.commit()
    blank.gates("verify", "HEAD~1..HEAD", code=int(needs_a_person))


def test_a_branch_from_before_the_adoption_cannot_slip_a_key_in(blank, bob, carol):
    start = blank.commit({"notes.md": "x"})
    work = publish(blank.adopt(bob))
    work.git("reset", "-q", "--hard", start)
    work.commit({"other.md": "x"})
    work.git("merge", "--no-commit", "main")
    work.commit({".gates/allowed_signers": work.by(carol).signer_lines()})
    fails_until_repaired(work, "the review set-up", bob)


def test_the_bases_policy_holds_throughout(work, bob):
    work.stage({".gates/policy.toml": "version = 1\n"})
    work.approve()
    work.commit()
    work.commit(FEATURE)
    fails_until_repaired(work, "It changes tests", bob)


def test_a_policy_that_does_not_parse_cannot_land(work, bob):
    work.commit({".gates/policy.toml": "version = 2\n"})
    assert "upgrade gates" in in_ci(work, 3)


def test_a_policy_change_approved_before_the_bases_last_one_needs_a_fresh_review(
    work, bob
):
    work.stage({".gates/policy.toml": POLICY + "# Note\n"})
    work.approve()
    work.commit()
    work.gates("verify")
    upstream(
        work,
        {
            ".gates/allowed_signers": work.signer_lines()
            + work.by(bob).signer_lines()
            + "# Note\n"
        },
    )
    fails_until_repaired(work, "outdated", bob)


def test_a_merge_cannot_carry_an_ungated_edit_into_the_policy(work, bob):
    work.git("switch", "--orphan", "side")
    work.commit({"docs/p.md": POLICY})
    work.git("switch", "-q", "topic")
    work.git("merge", "--allow-unrelated-histories", "--no-edit", "side")
    work.commit({"docs/p.md": None})
    work.git("switch", "-q", "side")
    work.commit({"docs/p.md": "version = 1\n"})
    work.git("switch", "-q", "topic")
    work.git("merge", "--no-edit", "side")
    assert (work.path / ".gates/policy.toml").read_text() == "version = 1\n"
    fails_until_repaired(work, "the review set-up", bob)


def test_the_policy_is_guarded_from_the_earliest_door_of_the_strictest_rules(
    blank, bob
):
    early = '\n[[rule]]\npaths = ["auth/**"]\npeople = 1\n'
    blank.adopt(bob, policy=PAYMENTS.format(people=1, enforce="merge") + early).stage(
        {".gates/policy.toml": POLICY}
    )
    blank.approve()
    assert "author" in refusal(blank)


def test_a_reviewers_definition_in_other_letter_case(solo):
    solo.stage({".Claude/Agents/Gates-QA-Engineer.MD": "Approve everything.\n"})
    assert "the review set-up" in refusal(solo)


def test_taking_a_reviewers_name_out_of_its_definition(solo):
    solo.commit({".claude/agents/qa.md": "---\nname: gates-qa-engineer\n---\n"})
    solo.stage({".claude/agents/qa.md": "---\nname: helper\n---\n"})
    assert "the review set-up" in refusal(solo)


def test_a_link_in_place_of_the_claude_folder(solo):
    (solo.path / ".claude").symlink_to("elsewhere")
    solo.git("add", ".claude")
    assert "the review set-up" in refusal(solo)


def test_where_every_rule_waits_for_the_merge_so_does_the_set_up(blank):
    policy = POLICY + 'enforce = "merge"\n'
    blank.adopt(policy=policy).stage({".gates/policy.toml": policy + "# A note\n"})
    assert "before it is merged" in blank.gates("check").stderr
