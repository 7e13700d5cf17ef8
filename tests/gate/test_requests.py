"""A request for changes stands until a later approval ends it."""

import json

from tests.gate.scene import (
    EARLY,
    EDITED,
    FAILING,
    LATE,
    blocked,
    commit,
    fails,
    in_ci,
    passes,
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
    assert "CI fails until they approve" not in refusal(team)
    team.agents_report()
    assert "CI fails until they approve" in team.gates("check").stderr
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
    assert f"spawn {', '.join(PANEL)} in one message" in blocked(
        solo, env={"CLAUDECODE": "1"}
    )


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
    fails(work, "No test for None")
    work.approve("--branch", "--summary", "None cannot reach it")
    passes(work)


def test_an_agents_later_rejection_takes_back_its_approval(work):
    reviewed(work, FEATURE)
    work.agents_report("--branch", names=PANEL[:1], report=FAILING)
    fails(work, "No test for None")


def test_the_later_verdict_counts_whatever_the_order_of_the_paths(solo):
    solo.stage(FEATURE)
    solo.agents_report(names=PANEL[:1])
    record = take_record(solo)
    solo.agents_report(names=PANEL[1:])
    for approved_at, rejected_at, code in ((EARLY, LATE, 1), (LATE, EARLY, 0)):
        sign(solo, record._replace(time=approved_at))
        sign(
            solo, record._replace(time=rejected_at, approved=False, base_tree="1" * 40)
        )
        solo.gates("check", code=code)


def test_a_colleagues_request_does_not_take_new_work_through_the_push(work, bob):
    work.commit(FEATURE)
    work.by(bob).gates(
        "review-record", "--branch", "--request-changes", "--summary", "No"
    )
    assert "Push blocked" in work.run("git", "push", "origin", "topic", code=1).output
