"""What a push is judged against, and what it is let through with."""

import pytest

from tests.gate.scene import (
    CODE,
    EDITED,
    PAYMENTS,
    PUSH_HOOK,
    TEST,
    at_push,
    connect,
    edit_line,
    fails,
    fails_until_repaired,
    fresh_clone,
    in_ci,
    passes,
    printed_commands,
    publish,
    refusal,
    repair,
    reviewed,
    upstream,
)
from tests.world import FEATURE


def test_no_verify(work, bob):
    commit = work.commit(FEATURE, "Sneak in")
    fails_until_repaired(work, f'{commit[:10]} "Sneak in"', bob)


def test_a_bypass_is_a_debt(work, bob):
    work.stage(FEATURE)
    work.git("commit", "-m", "Hurry", env={"GATES_BYPASS": "outage"})
    work.git("push", "origin", "topic", env={"GATES_BYPASS": "outage"})
    work.gates("verify", env={"GATES_BYPASS": "CI ignores this"}, code=1)
    work.commit({"notes.md": "x"})
    fails_until_repaired(work, "missing", bob)


def test_code_in_one_push_and_tests_in_the_next_under_another_address(work, bob):
    work.commit(CODE)
    passes(work)
    work.stage(TEST)
    work.git("commit", "-m", "Tests", "--author", "Other <other@example.com>")
    fails_until_repaired(work, "It changes tests", bob)


def test_deleting_a_branch_and_pushing_tags(work):
    reviewed(work, FEATURE)
    passes(work)
    work.git("tag", "-am", "One", "v1")
    work.git("tag", "a-file", "HEAD:README.md")
    work.git("push", "origin", "v1")
    work.git("push", "origin", "a-file")
    work.git("push", "origin", "--delete", "topic")
    work.commit(EDITED)
    work.git("tag", "-am", "Two", "v2")
    work.run("git", "push", "origin", "v2", code=1)


@pytest.mark.parametrize("refs", [["aaa", "topic"], ["--all"]])
def test_every_ref_of_a_push_is_judged_and_the_repair_switches_to_it(work, bob, refs):
    work.commit(FEATURE)
    work.git("switch", "-qc", "aaa", "main")
    work.commit({"notes.md": "x"})
    repair(work, work.run("git", "push", "origin", *refs, code=1).output, bob)
    work.git("push", "origin", *refs)


def test_a_rule_that_waits_for_merge_blocks_ci_and_the_default_branch_only(blank, bob):
    work = publish(blank.adopt(bob, policy=PAYMENTS.format(people=1, enforce="merge")))
    work.commit({"payments/fee.py": "x = 1\n"})
    assert (
        "before it is merged"
        in work.run("git", "push", "origin", "topic", code=0).output
    )
    work.run("git", "push", "origin", "topic:main", code=1)
    in_ci(work, 1)


@pytest.mark.parametrize(("setting", "code"), [("push", 1), ("merge", 0)])
def test_the_clones_setting_counts_at_push_only(work, setting, code):
    work.git("config", "gates.enforce", setting)
    work.stage(FEATURE)
    work.git("commit", "-m", "Later")
    work.run("git", "push", "origin", "topic", code=code)
    work.run("git", "push", "origin", "topic:main", code=1)
    work.gates("verify", code=1)


def test_a_default_branch_with_an_unusual_name(team):
    work = connect(team)
    work.git(
        "--git-dir",
        work.path.with_name("remote.git"),
        "symbolic-ref",
        "HEAD",
        "refs/heads/develop",
    )
    work.commit(FEATURE)
    work.git("push", "--no-verify", "origin", "main:develop")
    work.commit({"notes.md": "x"})
    work.git("push", "origin", "main:topic")
    work.git("config", "gates.enforce", "merge")
    work.commit(EDITED)
    work.run("git", "push", "origin", "main:develop", code=1)


def test_a_reviewer_can_push_a_request_for_changes_to_unreviewed_work(work, bob):
    work.commit(FEATURE)
    in_ci(work, 1)
    theirs = fresh_clone(work, machine=bob)
    theirs.install_hook("pre-push", PUSH_HOOK)
    theirs.git("switch", "-c", "their-work", "origin/topic")
    done = theirs.gates(
        "review-record", "--branch", "--request-changes", "--summary", "Rename it"
    )
    theirs.run("sh", "-c", printed_commands(done.stdout)[0], code=0)
    assert (
        "Rename it" in fresh_clone(work, "-b", "topic").gates("verify", code=1).stderr
    )


def test_the_repair_for_a_remote_branch_reaches_that_branch(work, bob):
    work.commit(FEATURE)
    in_ci(work, 1)
    theirs = fresh_clone(work, machine=bob)
    message = theirs.gates("verify", "HEAD..origin/topic", code=1).stderr
    review = printed_commands(message)[-1]
    signed = theirs.run("sh", "-c", f"{review} --approve", code=0).stdout
    theirs.run("sh", "-c", printed_commands(signed)[0], code=0)
    fresh_clone(work, "-b", "topic").gates("verify")


def test_what_another_branch_or_remote_has_accepted_does_not_block_a_push(work):
    work.commit(FEATURE)
    work.git("tag", "old")
    work.git("push", "--no-verify", "origin", "topic:release", "old")
    work.commit({"notes.md": "x"})
    work.git("push", "origin", "topic", "--tags")
    work.run("git", "push", "origin", "topic:main", code=1)
    work.git("push", "--no-verify", "origin", "topic:main")
    work.git("init", "-q", "--bare", "../mirror.git")
    work.git("remote", "add", "mirror", "../mirror.git")
    work.git("push", "mirror", "topic:main")


@pytest.mark.parametrize("refs", [["aaa", "HEAD"], ["aaa", "main:heads/main"], [":"]])
def test_a_later_ref_that_goes_to_the_default_branch_is_seen(work, refs):
    work.git("config", "gates.enforce", "merge")
    work.git("switch", "-qc", "aaa")
    work.git("push", "origin", "aaa")
    work.commit({"notes.md": "x"})
    work.git("switch", "-q", "main")
    work.commit(FEATURE)
    work.run("git", "push", "origin", *refs, code=1)


def test_a_push_of_records_alone_passes(work):
    work.commit(FEATURE)
    work.git("push", "--no-verify", "origin", "topic")
    work.approve("--branch")
    assert "before it is merged" in at_push(work, 0)
    work.commit({"notes.md": "x"})
    assert "Push blocked" in at_push(work, 1)


def test_a_branch_is_judged_against_the_one_that_it_forked_from(work, bob):
    work.commit({"src/released.py": "x = 1\n", "tests/test_released.py": "x = 1\n"})
    work.git("push", "--no-verify", "origin", "topic:release")
    work.commit(FEATURE)
    message = at_push(work, 1)
    assert "released" not in message
    assert "gates review --branch origin/release" in printed_commands(message)
    repair(work, message, bob)
    at_push(work, 0)
    in_ci(work, 1)


def test_a_rewind_of_the_default_branch_is_a_change(work):
    upstream(work, FEATURE)
    done = work.run("git", "push", "--force", "origin", "topic:main", code=1)
    assert "src/app.py" in done.output
    assert "git merge --no-edit origin/main" in done.output


@pytest.mark.parametrize(
    "hook", ["gates verify", 'gates verify "$@"', "cat >/dev/null; gates verify"]
)
def test_a_hand_written_hook_judges_the_push_and_not_head(work, hook):
    work.install_hook("pre-push", hook)
    work.commit(FEATURE)
    work.git("switch", "-qc", "harmless", "main")
    work.commit({"notes.md": "x"})
    assert "Push blocked" in work.run("git", "push", "origin", "topic", code=1).output
    work.git("switch", "-q", "topic")
    work.git("push", "origin", "harmless")


def test_someone_who_is_not_listed_is_shown_how_to_push(work, carol):
    theirs = work.by(carol)
    theirs.stage(FEATURE)
    message = refusal(theirs)
    assert "a maintainer reviews this" in message
    assert "gates review" not in message
    theirs.commit()
    assert printed_commands(at_push(theirs, 1))[0] == printed_commands(message)[0]
    theirs.run("sh", "-c", printed_commands(message)[0], code=0)
    assert "before it is merged" in at_push(theirs, 0)


@pytest.mark.parametrize("source_is_pushed", [False, True])
def test_the_push_carries_a_review_only_if_ci_will(work, source_is_pushed):
    reviewed(work, {"tests/test_a.py": "x = 1\n", "src/long.py": edit_line(1)})
    second = reviewed(
        work, {"tests/test_b.py": "x = 1\n", "src/long.py": edit_line(20, edit_line(1))}
    )
    work.git("push", "origin", "topic:source" if source_is_pushed else "topic")
    work.git("reset", "-q", "--hard", "main")
    work.git("cherry-pick", second)
    passes(work) if source_is_pushed else fails(work, "stale")
