"""`gates log` describes each commit."""

from tests.gate.scene import (
    CODE,
    EDITED,
    FAILING,
    LONG,
    PAYMENTS,
    TEST,
    edit_line,
    fresh_clone,
    in_ci,
    reviewed,
    upstream,
)
from tests.world import FEATURE, PANEL, POLICY


def test_log_says_how_each_commit_was_reviewed(work, bob):
    def change(number):
        return {f"src/m{number}.py": "x = 1\n", f"tests/test_m{number}.py": "x = 1\n"}

    reviewed(work, change(1))
    upstream(work, {"notes.md": "x"})
    work.git("rebase", "main")
    work.commit(change(2))
    work.by(bob).approve("--branch", "HEAD~1")
    reviewed(work, change(3))
    work.stage(change(4))
    work.git("commit", "-m", "Hurry", env={"GATES_BYPASS": "outage"})
    reviewed(work, change(5))
    work.commit({"src/ungated.py": "x = 1\n"})
    work.git("reset", "--soft", "HEAD~2")
    work.commit()
    work.stage(change(6))
    work.agents_report(names=PANEL[:1], report={**FAILING, "findings": []})
    work.approve("--summary", "A false alarm")
    work.commit()
    log = work.gates("log", "--json", "main..HEAD").json
    statuses = [
        "carried",
        "spanned",
        "not gated",
        "reviewed",
        "bypassed",
        "partly reviewed",
        "reviewed",
    ]
    assert [entry["status"] for entry in reversed(log["commits"])] == statuses
    table = work.gates("log").stdout
    assert "alice@example.com (overruled); reason: A false alarm" in table
    assert "not reviewed: src/ungated.py\n" in table
    assert "bypass: outage" in table
    assert (
        "2 reviewed, 1 carried, 1 spanned, 1 partly reviewed, 1 bypassed, 4 not gated."
        in table
    )


def test_log_judges_each_commit_by_the_policy_of_its_time(blank, bob):
    blank.commit(FEATURE)
    blank.adopt().stage(EDITED)
    blank.approve()
    blank.commit()
    blank.commit({".gates/allowed_signers": blank.by(bob).signer_lines()})
    _, solo, _, before = blank.gates("log", "--json").json["commits"]
    assert before["status"] == "not gated"
    assert solo["reviewers"] == [{"name": "alice@example.com", "as": "self"}]


def test_a_squashed_branch_review_is_the_commits_own(work, bob):
    work.commit(FEATURE)
    work.by(bob).approve("--branch")
    work.git("reset", "--soft", "main")
    work.commit()
    assert [
        entry["status"]
        for entry in work.gates("log", "--json", "main..HEAD").json["commits"]
    ] == ["reviewed"]


def test_a_rebased_stack_is_carried_in_a_fresh_clone_too(work):
    text = LONG
    for number in (1, 10, 20):
        text = edit_line(number, text)
        reviewed(work, {"src/long.py": text, f"tests/test_{number}.py": "x = 1\n"})
    upstream(work, {"src/long.py": edit_line(38)})
    work.git("rebase", "main")
    in_ci(work, 0)
    log = fresh_clone(work, "-b", "topic").gates("log", "--json", "origin/main..").json
    assert [entry["status"] for entry in log["commits"]] == ["carried"] * 3


def test_a_rebased_branch_review_still_spans_its_commits(work, bob):
    work.commit({**TEST, "src/long.py": edit_line(1)})
    work.commit(EDITED)
    work.by(bob).approve("--branch")
    upstream(work, {"src/long.py": edit_line(38)})
    work.git("rebase", "main")
    log = work.gates("log", "--json", "main..HEAD").json
    assert log["counts"]["spanned"] == 2


def test_log_counts_the_agents_reviews_and_how_many_were_overruled(work):
    work.stage(FEATURE)
    work.agents_report(names=PANEL[1:])
    work.agents_report(names=PANEL[:1], report=FAILING)
    work.approve("--summary", "None cannot reach it")
    work.commit()
    assert "Agents gave 3 reviews on record, and a person overruled 1." in (
        work.gates("log").stdout
    )


def test_a_preview_counts_what_has_landed_by_the_work_trees_policy(blank):
    def commit_on(day, files):
        blank.stage(files)
        date = {"GIT_COMMITTER_DATE": f"2026-03-{day:02}T12:00:00Z"}
        blank.git("commit", "-m", "Change", env=date)

    commit_on(1, {"README.md": "x"})
    blank.git("switch", "-qc", "topic")
    commit_on(2, CODE)
    commit_on(3, TEST)
    blank.git("switch", "-q", "main")
    date = {"GIT_COMMITTER_DATE": "2026-03-04T12:00:00Z"}
    blank.git("merge", "--no-ff", "--no-edit", "topic", env=date)
    commit_on(15, {"payments/fee.py": "x = 1\n"})
    said = blank.gates("log", "--preview").stdout
    assert "1 of 3 changes would have needed a review, over 2 weeks" in said
    blank.write({".gates/policy.toml": PAYMENTS.format(people=2, enforce="merge")})
    answer = blank.gates("log", "--preview", "--json").json
    assert [change["people"] for change in answer["changes"]] == [2, 0, 0]
    assert answer["reviews_a_week"] == 1


def test_log_allows_for_an_approval_on_github(blank):
    blank.adopt(policy=POLICY + '[github.approvers]\nbob = "bob@example.com"\n')
    blank.commit(FEATURE)
    assert "it may have been approved on GitHub" in blank.gates("log").stdout
