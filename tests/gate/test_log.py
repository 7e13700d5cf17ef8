"""`gates log` describes each commit."""

from tests.gate.scene import EDITED, FAILING, reviewed, upstream
from tests.world import FEATURE, PANEL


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
