"""A request for changes stands until a later approval ends it."""

import json

import pytest

from tests.gate.scene import (
    CODE,
    EARLY,
    EDITED,
    FAILING,
    LATE,
    at_push,
    blocked,
    commit,
    fails,
    in_ci,
    passes,
    printed_commands,
    publish,
    refusal,
    repair,
    reviewed,
    sign,
    take_record,
)
from tests.world import FEATURE, PANEL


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
    message = refusal(team)
    assert "rejected: bob@example.com requested changes: Not yet" in message
    assert "critical src/app.py:2: Overflow: see 1:2" in message
    team.stage(EDITED)
    team.agents_report()
    assert "Have bob@example.com read the fix" in refusal(team)
    team.by(bob).approve()
    (path,) = [path for path in team.records() if "bob" in path]
    findings = json.loads((team.path / path).read_text())["statement"]["predicate"][
        "findings"
    ]
    assert [finding["status"] for finding in findings] == ["resolved"]
    assert commit(team).output == ""


def test_after_a_rejection_the_whole_panel_is_to_see_the_fix(solo):
    solo.stage(FEATURE)
    solo.agents_report(names=PANEL[1:])
    solo.agents_report(names=PANEL[:1], report=FAILING)
    assert f"also asks {', '.join(PANEL[1:])}," in blocked(solo)


def test_a_colleagues_open_request_fails_ci_but_not_the_push(work, bob):
    reviewed(work, FEATURE)
    work.by(bob).gates(
        "review-record", "--branch", "--request-changes", "--summary", "Rename it"
    )
    assert (
        "CI fails until they approve"
        in work.run("git", "push", "origin", "topic", code=0).output
    )
    work.git("rm", "-rq", ".reviews")
    work.commit()
    reviewed(work, EDITED)
    message = in_ci(work, 1)
    assert "bob@example.com requested changes: Rename it" in message
    repair(work, message, bob)
    passes(work)


def test_an_old_approval_cherry_picked_after_a_request_does_not_close_it(work, bob):
    work.commit(FEATURE)
    work.by(bob).approve("--branch")
    (path,) = work.records()
    approval = (work.path / path).read_text()
    work.by(bob).gates(
        "review-record", "--branch", "--request-changes", "--summary", "Wait"
    )
    work.commit({path: approval})
    assert "Wait" in in_ci(work, 1)


def test_agents_repair_a_range_and_their_rejection_can_be_overruled(work):
    work.commit(FEATURE)
    work.agents_report("--branch", names=PANEL[:2])
    fails(work, "missing: gates-code-reviewer")
    work.agents_report("--branch", names=PANEL[2:], report=FAILING)
    assert "No test for None" in in_ci(work, 1)
    work.approve("--branch", "--summary", "None cannot reach it")
    passes(work)


def test_an_agents_later_rejection_takes_back_its_approval(work):
    reviewed(work, FEATURE)
    work.agents_report("--branch", names=PANEL[:1], report=FAILING)
    assert "CI fails until they approve" in at_push(work, 0)
    assert "No test for None" in in_ci(work, 1)


@pytest.mark.parametrize("approval_first", [False, True])
def test_later_goes_by_commits_and_never_by_a_clock(work, bob, approval_first):
    theirs = work.by(bob)
    theirs.stage(FEATURE)
    theirs.approve()
    record = take_record(theirs)
    work.commit()
    for time, approved in ((LATE, approval_first), (EARLY, not approval_first)):
        sign(theirs, record._replace(time=time, approved=approved))
        work.commit()
    work.gates("verify", code=int(approval_first))


def request_changes(clone, machine):
    options = ("--branch", "--request-changes", "--summary", "Rename it")
    clone.by(machine).gates("review-record", *options)


@pytest.mark.parametrize("approval_first", [False, True])
def test_in_a_squash_a_record_names_the_requests_that_it_answers(
    work, bob, approval_first
):
    work.commit(FEATURE)
    if approval_first:
        work.by(bob).approve("--branch")
        work.commit({"notes.md": "x"})
    request_changes(work, bob)
    if not approval_first:
        work.commit(EDITED)
        work.by(bob).approve("--branch")
    work.git("reset", "--soft", "main")
    work.commit()
    work.gates("verify", code=int(approval_first))


def test_a_request_stands_though_no_rule_is_triggered(work):
    work.stage(FEATURE)
    work.agents_report(names=PANEL[:1], report=FAILING)
    work.git("restore", "--staged", "tests")
    assert "No test for None" in refusal(work)
    work.commit()
    assert "No test for None" in in_ci(work, 1)
    work.git("mv", "src/app.py", "src/renamed.py")
    work.commit()
    assert "No test for None" in in_ci(work, 1)
    work.commit({"src/renamed.py": None})
    in_ci(work, 0)


def test_an_approval_that_does_not_land_ends_no_request(work, bob):
    work.commit(CODE)
    request_changes(work, bob)
    fix = work.commit({"src/app.py": "fixed = 1\n"})
    work.by(bob).approve("--branch")
    work.gates("verify")
    work.git("revert", "--no-edit", fix)
    assert "Rename it" in work.gates("verify", code=1).stderr


def test_an_approval_of_other_files_ends_no_request(work, bob):
    reviewed(work, FEATURE)
    request_changes(work, bob)
    work.stage({"src/other.py": "x = 1\n"})
    work.by(bob).approve()
    work.commit()
    assert "Rename it" in work.gates("verify", code=1).stderr


def test_an_ended_request_stays_ended_when_others_approve_what_follows(work, bob):
    work.commit(FEATURE)
    request_changes(work, bob)
    work.by(bob).approve("--branch")
    reviewed(work, EDITED)
    work.commit({"README.md": "More\n"})
    passes(work)


def test_a_colleague_who_is_no_author_can_dismiss_a_request(blank, bob, carol):
    work = publish(blank.adopt(bob, carol))
    reviewed(work, FEATURE)
    request_changes(work, bob)
    work.by(carol).approve("--branch")
    dismiss = printed_commands(work.gates("verify", code=1).stderr)[-1]
    work.run("sh", "-c", dismiss)
    work.gates("verify", code=1)
    work.by(carol).run("sh", "-c", dismiss, code=0)
    work.gates("verify")


def test_after_a_colleagues_request_the_fix_can_be_pushed(work, bob):
    reviewed(work, FEATURE)
    request_changes(work, bob)
    work.commit(EDITED)
    assert "CI fails until they approve" in at_push(work, 0)
    assert "Fix the findings, commit and push" in in_ci(work, 1)


def test_the_authors_own_request_takes_nothing_through_the_push(work):
    work.commit(FEATURE)
    request_changes(work, work.machine)
    assert "Push blocked" in at_push(work, 1)


def test_a_request_that_ended_in_a_squash_does_not_bind_a_branch_on_top(work, bob):
    reviewed(work, FEATURE)
    work.by(bob).gates("review-record", "--branch", "--request-changes", "--summary=No")
    reviewed(work, EDITED)
    work.by(bob).approve("--branch")
    work.git("switch", "-q", "main")
    work.git("merge", "-q", "--squash", "topic")
    work.commit()
    work.git("push", "-q", "--no-verify")
    work.git("switch", "-q", "topic")
    work.git("merge", "-q", "--no-edit", "--no-verify", "main")
    reviewed(work, {path: text + "# on top\n" for path, text in EDITED.items()})
    passes(work)
