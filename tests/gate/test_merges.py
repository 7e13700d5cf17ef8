"""Merges cannot turn an approval of one thing into a pass for another."""

import json

import pytest

from tests.gate.scene import (
    EDITED,
    LONG,
    PAYMENTS,
    TEST,
    beside,
    both,
    diverge,
    edit_line,
    fails,
    fails_until_repaired,
    fresh_clone,
    in_ci,
    octopus,
    passes,
    publish,
    refusal,
    reviewed,
    upstream,
)
from tests.world import FEATURE

UNSEEN = {"src/unseen.py": "x = 1\n", "tests/test_unseen.py": "y = 1\n"}


OURS = LONG.replace("line_1 = 1\n", "line_1 = 'ours'\n")


THEIRS = edit_line(30).replace(
    "line_1 = 1\n", "line_1 = 'theirs'\n"
)  # It also fixes line 30.


@pytest.fixture
def work(work):
    upstream(work, both(LONG))
    work.git("merge", "main")
    return work


def test_tests_and_code_hidden_in_a_merge(work, bob):
    work.commit({"notes.md": "x"})
    upstream(work, {"other.md": "x"})
    work.git("merge", "--no-commit", "main")
    work.commit(FEATURE)
    fails_until_repaired(work, "missing", bob)


def test_a_merge_that_drops_upstreams_work(work, bob):
    work.commit({"notes.md": "x"})
    upstream(work, FEATURE)
    work.git("merge", "-s", "ours", "main")
    fails_until_repaired(work, "missing", bob)


def test_merging_the_default_branch_in_and_a_code_hosts_merge_commit(work, bob):
    work.commit({**TEST, "src/long.py": edit_line(1)})
    work.by(bob).approve("--branch")
    upstream(work, {"src/long.py": edit_line(38), "tests/test_theirs.py": "x = 1\n"})
    work.git("merge", "--no-edit", "main")
    passes(work)
    upstream(work, {"src/theirs.py": "x = 1\n", "tests/test_theirs.py": "x = 2\n"})
    host = fresh_clone(work)
    host.git("switch", "--detach", "origin/main")
    host.git("merge", "--no-ff", "--no-edit", "origin/topic")
    host.gates("verify", "origin/main..HEAD")


def test_a_file_that_is_no_record_cannot_hide_in_a_merge_of_two_edits(work, bob):
    start = work.commit({".reviews/conftest.py": LONG})
    other = work.commit({".reviews/conftest.py": edit_line(1)})
    work.git("reset", "-q", "--hard", start)
    work.commit({".reviews/conftest.py": edit_line(30)})
    work.git("merge", "--no-edit", other)
    fails_until_repaired(work, "not a record", bob)


def test_a_commit_that_nobody_saw_cannot_be_a_merge_base_to_revert_upstream(work, bob):
    copy = work.commit(UNSEEN)
    work.commit({**dict.fromkeys(UNSEEN), "notes.md": "x"})
    work.by(bob).approve("--branch")
    approved = work.git("rev-parse", "HEAD")
    upstream(work, {**UNSEEN, "other.md": "x"})
    work.git("reset", "-q", "--hard", copy)
    work.git("merge", "--no-edit", "main")
    work.git("merge", "--no-edit", approved)
    assert not (work.path / "src/unseen.py").exists()
    fails_until_repaired(work, "src/unseen.py", bob)


def test_a_branch_review_cannot_be_replayed_from_a_side_commit(work, bob):
    hidden = work.commit(UNSEEN)
    work.commit({**dict.fromkeys(UNSEEN), **FEATURE})
    work.by(bob).approve("--branch")
    (path,) = work.records()
    record = (work.path / path).read_text()
    work.git(
        "merge",
        "--no-edit",
        work.git("commit-tree", "-p", hidden, "-m", "Empty", f"{hidden}^{{tree}}"),
    )
    work.commit({**UNSEEN, path: None})
    work.commit({path: record})
    in_ci(work, 1)


def test_two_reviews_that_share_a_commit_cannot_be_merged_to_drop_a_hunk(work, bob):
    shared = work.commit({"src/long.py": edit_line(1)})
    work.commit({**TEST, "src/long.py": edit_line(30, edit_line(1))})
    work.by(bob).approve("--branch")
    work.git("switch", "-qc", "other", shared)
    work.commit({"src/long.py": LONG, "notes.md": "x"})
    work.by(bob).approve("--branch")
    work.git("switch", "-q", "topic")
    work.git("merge", "--no-edit", "other")
    assert (work.path / "src/long.py").read_text() == edit_line(30)
    in_ci(work, 1)


def test_branch_reviews_made_side_by_side_can_be_merged(work, bob):
    tip = work.commit(FEATURE)
    work.by(bob).approve("--branch")
    theirs = work.git("rev-parse", "HEAD")
    work.git("reset", "--hard", tip)
    work.agents_report("--branch")
    work.git("merge", "--no-edit", theirs)
    passes(work)


def test_a_review_of_a_resolution_is_no_review_of_an_ordinary_commit(work, bob):
    work.git("switch", "-qc", "side")
    work.commit(both(THEIRS))
    work.git("switch", "-q", "topic")
    reviewed(work, both(OURS))
    work.run("git", "merge", "side", code=1)
    work.stage(both(edit_line(30, OURS)))
    work.by(bob).approve()
    work.git("merge", "--quit")
    work.commit()
    assert "approved another merge" in in_ci(work, 1)


def test_a_resolution_cannot_be_replayed_from_a_made_up_merge_base(work, bob):
    reviewed(work, both(OURS))
    upstream(work, both(THEIRS))
    work.git("switch", "-qc", "made-up")
    start = work.commit(both(edit_line(30)))
    theirs = work.commit(both(THEIRS))
    work.git("reset", "-q", "--hard", start)
    work.commit(both(OURS))
    work.run(
        "git", "merge", theirs, code=1
    )  # git drops the fix by itself, so no diff shows that.
    work.stage(both(edit_line(1)))
    work.by(bob).approve()
    resolved = work.commit()
    work.git("switch", "-q", "topic")
    work.run("git", "merge", "main", code=1)
    work.git("read-tree", "--reset", "-u", resolved)
    work.commit()
    in_ci(work, 1)


@pytest.mark.parametrize(
    ("ours", "theirs", "resolved"),
    [
        (OURS, THEIRS, edit_line(30, edit_line(1))),
        (OURS, THEIRS, OURS),
        (OURS, None, OURS),
        (None, THEIRS, None),
    ],
    ids=["by hand", "ours", "they deleted", "we deleted"],
)
def test_a_conflicted_merge_reviewed_at_commit_passes_everywhere(
    work, ours, theirs, resolved
):
    reviewed(work, both(ours))
    upstream(work, both(theirs))
    work.run("git", "merge", "main", code=1)
    work.stage(both(resolved))
    work.run("git", "commit", "--no-edit", code=1)
    work.agents_report()
    work.git("commit", "--no-edit")
    work.git("commit", "--amend", "-m", "Reworded")
    passes(work)


def test_reviews_of_an_edit_and_its_revert_do_not_cover_taking_one_side_of_a_conflict(
    solo,
):
    solo.commit(FEATURE)
    diverge(solo, EDITED, dict.fromkeys(FEATURE, "theirs = 1\n"))
    solo.git("switch", "-qc", "there-and-back")
    reviewed(solo, FEATURE)
    reviewed(solo, EDITED)
    solo.git("switch", "-q", "main")
    solo.run("git", "merge", "topic", code=1)
    solo.git("checkout", "there-and-back", "--", ".")
    refusal(solo)


def test_a_conflicted_file_is_signed_against_the_first_parent(solo):
    solo.commit(FEATURE)
    diverge(solo, EDITED, dict.fromkeys(FEATURE, "theirs = 1\n"))
    solo.run("git", "merge", "topic", code=1)
    solo.stage(FEATURE)
    solo.approve()
    files = json.loads((solo.path / solo.records()[0]).read_text())["statement"][
        "predicate"
    ]["files"]
    assert [file["old"] for file in files] == [
        f"100644 {solo.git('rev-parse', f'HEAD:{path}')}" for path in FEATURE
    ]


def test_config_from_the_environment_cannot_settle_a_conflict(solo):
    solo.commit(FEATURE)
    diverge(solo, EDITED, dict.fromkeys(FEATURE, "theirs = 1\n"))
    union = {
        "GIT_CONFIG_COUNT": "1",
        "GIT_CONFIG_KEY_0": "merge.default",
        "GIT_CONFIG_VALUE_0": "union",
    }
    solo.git("merge", "--no-commit", "topic", env=union)
    assert "missing" in refusal(solo, env=union)


def test_an_octopus_is_compared_with_the_merge_of_all_its_parents(work):
    work.commit({"notes.md": "x"})
    octopus(work, beside(work, FEATURE), beside(work, {"other.md": "x"}))
    passes(work)
    work.stage(EDITED)
    work.git("commit", "--amend", "--no-edit", "--no-verify")
    fails(work, "Octopus")


def test_an_ordinary_record_cannot_resolve_a_conflict(work, bob):
    first = reviewed(work, {**TEST, "src/long.py": edit_line(1)})
    second = reviewed(
        work,
        {"tests/test_app.py": "x = 1\n", "src/long.py": edit_line(2, edit_line(1))},
    )
    upstream(
        work,
        {"src/long.py": edit_line(30).replace("line_1 = 1\n", "line_1 = 'theirs'\n")},
    )
    work.git("reset", "-q", "--hard", first)
    work.run("git", "merge", "main", code=1)
    work.git("checkout", second, "--", "src", "tests", ".reviews")
    work.gates("check", code=1)
    work.commit()
    fails_until_repaired(work, "stale", bob)


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [(b"\0ours", b"\0theirs"), (b"\0ours", None), (None, b"\0theirs")],
)
def test_keeping_what_git_left_of_a_conflict_is_a_change(blank, bob, ours, theirs):
    blank.commit({"payments/rates.bin": b"\0base"})
    work = publish(blank.adopt(bob, policy=PAYMENTS.format(people=1, enforce="commit")))
    work.stage({"payments/rates.bin": ours})
    work.by(bob).approve()
    work.commit()
    upstream(work, {"payments/rates.bin": theirs})
    work.run("git", "merge", "main", code=1)
    work.git("add", "--all")
    assert "payments/rates.bin" in work.gates("check", code=1).stderr
    work.by(bob).approve()
    work.git("commit", "--no-edit")
    passes(work)


@pytest.mark.parametrize("who_renames", ["the branch", "the other side"])
def test_a_resolution_does_not_vouch_for_edits_that_a_rename_brought(
    work, bob, who_renames
):
    def renamed(text):
        return {"src/long.py": None, "src/moved.py": text}

    unseen = {"src/long.py": THEIRS}  # Line 30 is far from the conflict.
    if who_renames == "the branch":
        work.git("switch", "-qc", "side")
        work.commit(unseen)
        work.git("switch", "-q", "topic")
        reviewed(work, {**TEST, **renamed(OURS)})
    else:
        reviewed(work, TEST)
        work.commit(unseen)
        upstream(work, renamed(OURS))
        work.git("branch", "side", "main")
    work.run("git", "merge", "side", code=1)
    work.stage({"src/moved.py": edit_line(30, OURS)})
    work.by(bob).approve()
    work.commit()
    fails_until_repaired(work, "src/moved.py", bob)
