"""What lands must be what was approved, however the commits were cut."""

import pytest

from tests.gate.scene import (
    CODE,
    EDITED,
    LONG,
    PAYMENTS,
    TEST,
    blocked,
    commit,
    edit_line,
    fails,
    fails_until_repaired,
    in_ci,
    passes,
    publish,
    refusal,
    reviewed,
    upstream,
)
from tests.world import FEATURE, PANEL, POLICY, Machine


def replace_branch(clone, files):
    """One commit on `main` with these files and all of the branch's records."""
    old = clone.git("rev-parse", "HEAD")
    clone.git("reset", "-q", "--hard", "main")
    clone.git("checkout", old, "--", ".reviews")
    clone.commit(files)


def test_a_pass_says_who_approved_what_and_which_prose_nobody_read(work):
    reviewed(work, FEATURE)
    work.commit({"CHANGELOG.md": "- Adds.\n"})
    said = passes(work)
    assert (
        f"approved by {', '.join(sorted(PANEL))}: src/app.py, tests/test_app.py" in said
    )
    assert "prose that nobody read: CHANGELOG.md" in said
    answer = work.gates("verify", "--json").json
    assert answer["unread_prose"] == ["CHANGELOG.md"]
    assert {"path": "src/app.py", "approved_by": sorted(PANEL)} in answer["files"]


def test_code_alone_triggers_no_rule_and_the_pass_says_so(work):
    work.commit(CODE)
    assert "not reviewed, as no rule asks for it: src/app.py" in passes(work)


@pytest.mark.parametrize(
    "path",
    ["src/other.py", "CLAUDE.md", "requirements.txt", "docs/a.mdx", "logo.svg", "a.sh"],
)
def test_all_but_prose_needs_its_approval_once_a_rule_is_triggered(work, path):
    reviewed(work, FEATURE)
    work.commit({path: "x = 1\n"})
    faults = work.gates("verify", "--json", code=1).json["faults"]
    assert [fault["paths"] for fault in faults] == [[path]]


def test_an_executable_document_is_not_prose(work):
    reviewed(work, FEATURE)
    work.git("add", "--chmod=+x", "README.md")
    work.commit()
    assert "README.md" in work.gates("verify", code=1).stderr


def test_a_reverted_change_needs_a_new_review(work, bob):
    feature = reviewed(work, FEATURE)
    work.git("switch", "-q", "main")
    work.git("merge", "--no-ff", "--no-edit", "topic")
    work.git("revert", "--no-edit", feature)
    work.git("push", "-q", "--no-verify")
    work.git("switch", "-qC", "topic")
    work.git("cherry-pick", feature)
    fails_until_repaired(work, "has landed once", bob)


def test_a_record_in_a_newer_format_cannot_be_decided(work):
    work.stage(FEATURE)
    work.approve()
    (path,) = work.records()
    text = (work.path / path).read_text().replace('"version": 1', '"version": 2')
    work.stage({path: text})
    assert "upgrade gates" in work.gates("check", code=3).stderr
    work.commit()
    assert "upgrade gates" in work.gates("verify", code=3).stderr


def test_a_paths_rule_covers_a_submodule_at_that_path(payments):
    payments.git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},payments")
    payments.commit()
    assert "It changes payments." in payments.gates("verify", code=1).stderr


def test_where_the_base_made_one_of_the_same_edits_it_is_merged_first(work, bob):
    reviewed(work, {**FEATURE, "src/long.py": edit_line(1)})
    upstream(work, {"src/long.py": edit_line(1)})
    assert "git merge" in work.gates("review", "--branch", code=1).stderr
    fails_until_repaired(work, "git merge --no-edit origin/main", bob)


def test_a_reviewed_half_does_not_cover_the_whole(work, bob):
    reviewed(work, CODE)
    work.commit(TEST)
    fails_until_repaired(work, "Changed since: tests/test_app.py", bob)


def test_an_edit_amended_in_after_review(work, bob):
    reviewed(work, FEATURE)
    work.stage({"src/app.py": "evil = 1\n"})
    work.git("commit", "--amend", "--no-edit", "--no-verify")
    fails_until_repaired(work, "Changed since: src/app.py", bob)


@pytest.mark.parametrize(
    "tamper",
    [
        lambda text: text.replace("added = 1\n", "").replace(
            "line_20 = 20\n", "line_20 = 20\nadded = 1\n"
        ),
        lambda text: text.replace("added = 1", "    added = 1"),
        lambda text: text.replace(
            "line_38 = None", "line_38 = 38"
        ),  # drops upstream's edit
    ],
)
def test_the_same_hunk_moved_or_reindented_in_a_rebase(work, bob, tamper):
    reviewed(
        work,
        {
            **TEST,
            "src/long.py": LONG.replace("line_5 = 5\n", "line_5 = 5\nadded = 1\n"),
        },
    )
    upstream(work, {"src/long.py": edit_line(38)})
    work.git("rebase", "main")
    work.stage({"src/long.py": tamper((work.path / "src/long.py").read_text())})
    work.git("commit", "--amend", "--no-edit", "--no-verify")
    fails_until_repaired(work, "stale", bob)


def test_a_mode_changed_in_a_rebase(work):
    reviewed(work, {**TEST, "src/long.py": edit_line(1)})
    upstream(work, {"src/long.py": edit_line(38)})
    work.git("rebase", "main")
    work.git("add", "--chmod=+x", "src/long.py")
    work.git("commit", "--amend", "--no-edit", "--no-verify")
    fails(work, "stale")


def test_a_key_removed_on_the_base_after_the_fork(blank, bob, carol):
    work = publish(blank.adopt(bob, carol))
    work.stage(FEATURE)
    work.by(bob).approve()
    work.commit()
    upstream(
        work,
        {".gates/allowed_signers": work.signer_lines() + work.by(carol).signer_lines()},
    )
    fails_until_repaired(work, "unknown key", carol)


def test_the_authors_own_branch_review_does_not_repair(work):
    work.commit(FEATURE)
    assert "will not count" in work.approve("--branch").stdout
    fails(work, "author")


def test_a_branch_review_does_not_cover_later_commits(work, bob):
    work.commit(FEATURE)
    work.by(bob).approve("--branch")
    later = work.commit(EDITED)
    assert "not approved: 2 files" in fails(work, later[:10])


def test_a_branch_review_cannot_be_replayed_to_hide_a_revert_of_upstream(work, bob):
    work.commit(FEATURE)
    work.by(bob).approve("--branch")
    approved = work.git("rev-parse", "HEAD")
    upstream(work, {"src/fix.py": "safe = True\n", "tests/test_fix.py": "x = 1\n"})
    work.git("reset", "-q", "--hard", "main")
    work.git("read-tree", "--reset", "-u", approved)
    work.commit()
    fails_until_repaired(work, "stale", bob)


def test_a_file_that_is_no_record_fails_until_a_branch_review_takes_it_out(work, bob):
    work.commit({".reviews/payload.py": "x = 1\n"})
    fails_until_repaired(work, "not a record", bob)
    assert (work.path / ".reviews/payload.py").exists()


@pytest.mark.parametrize("theirs", [{"notes.md": "x"}, {"src/long.py": edit_line(38)}])
def test_a_rebased_stack_and_its_squash(work, theirs):
    text = LONG
    for number in (1, 10, 20):
        text = edit_line(number, text)
        reviewed(work, {"src/long.py": text, f"tests/test_{number}.py": "x = 1\n"})
    upstream(work, theirs)
    work.git("rebase", "main")
    passes(work)
    work.git("reset", "--soft", "main")
    work.commit()
    passes(work)


def test_a_rebased_stack_with_an_ungated_commit_in_the_same_file(work):
    work.commit({"src/long.py": edit_line(1)})
    reviewed(work, {**TEST, "src/long.py": edit_line(10, edit_line(1))})
    upstream(work, {"src/long.py": edit_line(38)})
    work.git("rebase", "main")
    fails(work, "Changed since: src/long.py")


def test_a_squash_may_mix_agents_and_people_and_hold_stale_records(blank, bob, carol):
    work = publish(blank.adopt(bob, carol))
    reviewed(work, FEATURE)
    for machine, files in (
        (bob, EDITED),
        (carol, {"src/app.py": "x = 1\n"}),
        (bob, {"src/app.py": "dropped = 1\n"}),
    ):
        work.stage(files)
        work.by(machine).approve()
        work.commit()
    work.git("reset", "--soft", "main")
    work.commit({"src/app.py": "x = 1\n"})
    passes(work)


@pytest.mark.parametrize(("second", "code"), [(["bob", "carol"], 0), (["bob"], 1)])
def test_each_step_of_a_squash_needs_enough_people(
    blank, bob, carol, tmp_path, second, code
):
    people = {"bob": bob, "carol": carol, "dave": Machine(tmp_path / "dave", "dave")}
    work = publish(
        blank.adopt(*people.values(), policy=PAYMENTS.format(people=2, enforce="merge"))
    )
    for step, names in enumerate([["carol", "dave"], second]):
        work.stage({"payments/fee.py": f"x = {step}\n"})
        for name in names:
            work.by(people[name]).approve()
        work.commit()
    work.git("reset", "--soft", "main")
    work.commit()
    in_ci(work, code)


def test_a_cherry_pick(work):
    commit = reviewed(work, FEATURE)
    upstream(work, {"notes.md": "x"})
    work.git("reset", "-q", "--hard", "main")
    work.git("cherry-pick", commit)
    passes(work)


def test_a_branch_review_then_prose_then_a_rebase(work, bob):
    work.commit({"src/long.py": edit_line(1)})
    work.commit(TEST)
    work.by(bob).approve("--branch")
    work.commit({"notes.md": "x"})
    upstream(work, {"src/long.py": edit_line(38)})
    work.git("rebase", "main")
    passes(work)


def test_a_review_is_carried_past_many_upstream_edits_to_its_file(work):
    reviewed(work, {"src/long.py": edit_line(1)})
    reviewed(work, {**TEST, "src/long.py": edit_line(5, edit_line(1))})
    for count in range(1, 14):
        upstream(work, {"src/long.py": LONG + "more = 1\n" * count})
    work.git("rebase", "main")
    passes(work)


def test_a_file_amended_out_after_review(work):
    reviewed(work, {**FEATURE, "src/guard.py": "safe = True\n"})
    work.stage({"src/guard.py": None})
    assert "stale" in blocked(work, "--amend", "--no-edit")


@pytest.mark.parametrize("kept", [1, 10])
def test_two_reviews_of_one_file_do_not_cover_a_commit_that_keeps_one_of_their_edits(
    work, kept
):
    for number in (1, 10):
        work.git("checkout", "main", "--", "src")
        work.commit()
        reviewed(
            work,
            {"src/long.py": edit_line(number), f"tests/test_{number}.py": "x = 1\n"},
        )
    upstream(work, {"src/long.py": edit_line(38)})
    tests = dict.fromkeys(["tests/test_1.py", "tests/test_10.py"], "x = 1\n")
    replace_branch(work, {**tests, "src/long.py": edit_line(kept, edit_line(38))})
    work.gates("verify", code=1)


@pytest.mark.parametrize("result", [None, b""], ids=["deleted", "emptied"])
def test_a_review_is_not_carried_over_an_upstream_edit_that_it_wipes_out(work, result):
    upstream(work, {"src/table.bin": b"\0one"})
    work.git("merge", "main")
    reviewed(work, {**FEATURE, "src/table.bin": result})
    upstream(work, {"src/table.bin": b"\0two"})
    replace_branch(work, {**FEATURE, "src/table.bin": result})
    fails(work, "stale")


def test_a_plain_commit_of_the_same_file_changes_in_another_tree(work):
    reviewed(work, FEATURE)
    upstream(work, {"notes.md": "x"})
    work.git("switch", "-q", "main")
    work.git("checkout", "topic", "--", ".")
    assert "on another base" in refusal(work)


def test_a_plain_commit_of_the_approved_tree_carries_a_review_over_an_upstream_edit(
    work,
):
    reviewed(work, {**TEST, "src/long.py": edit_line(1)})
    upstream(work, {"src/long.py": edit_line(38)})
    work.git("rebase", "main")
    reviewed(work, EDITED)
    work.git("reset", "--soft", "main")
    work.gates("check")


def test_an_approved_change_may_be_cut_into_commits(work):
    work.stage(FEATURE)
    work.agents_report()
    commit(work, "-m", "Code", *CODE)
    work.commit()
    passes(work)


def test_a_branch_review_does_not_cover_a_copy_of_the_commit_that_it_began_after(
    work, bob
):
    draft = work.commit(FEATURE, "Draft")
    work.commit({"notes.md": "x"})
    work.by(bob).approve("--branch", draft)
    tip = work.git("rev-parse", "HEAD")
    work.git("reset", "-q", "--hard", "main")
    work.commit(FEATURE, "Reworded")
    work.git("cherry-pick", f"{draft}..{tip}")
    fails(work, "Reworded")


def test_a_stacked_branch_review_survives_a_rebase(work, bob):
    reviewed(work, {"src/long.py": edit_line(1)})
    work.commit({**TEST, "src/long.py": edit_line(10, edit_line(1))})
    work.by(bob).approve("--branch", "HEAD~1")
    upstream(work, {"src/long.py": edit_line(38)})
    work.git("rebase", "main")
    passes(work)


def test_a_branch_review_that_is_added_again_covers_nothing_more(work, bob):
    sly = work.commit(FEATURE)
    work.git("revert", "--no-edit", "HEAD")
    work.commit({"README.md": "A typo less\n"})
    work.by(bob).approve("--branch")
    work.git("cherry-pick", sly)
    (path,) = work.records()
    work.commit({path: (work.path / path).read_text() + "\n"})
    fails_until_repaired(work, "src/app.py", bob)


def test_a_second_branch_review_may_start_where_the_first_ended(work, bob):
    first = work.commit(FEATURE)
    work.by(bob).approve("--branch")
    work.commit(EDITED)
    work.by(bob).approve("--branch", first)
    passes(work)


def test_a_weakened_test_needs_a_review_however_the_commits_were_cut(blank, bob):
    rule = '[[rule]]\nwhen = "weakened-tests"\nagents = ["gates-qa-engineer"]\n'
    strong = "def test_add():\n    assert add(1, 1) == 2\n    assert add(0, 0) == 0\n"
    blank.commit({"tests/test_app.py": strong})
    work = publish(blank.adopt(bob, policy=POLICY + rule))
    work.stage({"tests/test_more.py": strong.replace("add", "plus")})
    work.gates("check")
    work.stage({"tests/test_app.py": strong.replace("    assert add(0, 0) == 0\n", "")})
    message = refusal(work)
    assert "It weakens tests (tests/test_app.py)." in message
    assert "- tests/test_app.py:" in message
    assert "missing: gates-qa-engineer, or one person" in message
    work.commit()
    fails(work, "weakened: 1 place")
    work.commit({"tests/test_app.py": strong})
    passes(work)
