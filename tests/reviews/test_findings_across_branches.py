"""Each finding is shown once, with the status that it has on this branch."""

import json

import pytest

from gates.repo.git import Repo
from gates.review import subject as subjects
from gates.review.earlier import Earlier
from gates.review.recording import Context
from gates.review.same_change import rounds_for
from gates.review.verdicts import verdicts_on
from gates.screen.assigning import assign
from gates.trust.record import Reviewer
from tests.reviews.scene import (
    FINDING,
    FIX,
    INSISTING,
    QA,
    REJECTING,
    RESOLVING,
    SECURITY,
    behave,
    last_packet,
)
from tests.scenes import built_once
from tests.world import FEATURE, PASSING

BRANCH = "--branch", "main"
MORE = {"src/more.py": "more = 1\n"}
ANOTHER = {**FINDING, "path": "src/more.py", "line": 1, "message": "Too much"}


def review(clone, report, *options, code=0):
    behave(clone, QA, report)
    return clone.gates("review", *options, code=code).stdout


def statuses(clone, *options):
    document = clone.gates("report", "--json", *options, code=None).json
    return [(fault["message"], fault["status"]) for fault in document["faults"]]


def on_the_screen(clone):
    with Repo(str(clone.path)) as repo:
        subject = subjects.resolve(repo, branch="main")
        verdicts = verdicts_on(repo, subject)
        earlier = Earlier(repo, subject, rounds_for(repo, subject), verdicts)
        bob = Reviewer("bob@example.com", "person")
        shown = assign(repo, subject, bob, b"", earlier, Context(), "")
    return sorted(remark.text for remark in shown.remarks)


def forget_rounds(clone):
    """As in a fresh clone, or after an upgrade."""
    clone.run("rm", "-r", ".git/gates/reviews")


@pytest.fixture
@built_once
def rejected(topic):
    """The rejection of a staged change is committed with it."""
    topic.stage(FEATURE)
    review(topic, REJECTING, code=1)
    topic.commit()
    topic.git("branch", "sibling")
    return topic


@pytest.fixture
@built_once
def fixed(rejected):
    rejected.commit(FIX)
    review(rejected, RESOLVING, *BRANCH)
    return rejected


@pytest.mark.parametrize("has_rounds", [True, False])
def test_an_answered_rejection_of_one_commit_is_not_shown_again(rejected, has_rounds):
    if not has_rounds:
        forget_rounds(rejected)
    rejected.commit(FIX)
    said = review(rejected, RESOLVING, *BRANCH)
    assert said.count("Never tested") == 1 and "requested changes" not in said
    markdown = rejected.gates("report", "--markdown", *BRANCH).stdout
    assert markdown.count("Never tested") == 1 and "resolved" in markdown
    assert statuses(rejected, *BRANCH) == [("Never tested", "resolved")]
    assert rejected.gates("report", "--sarif", *BRANCH).json["runs"][0]["results"] == []
    assert on_the_screen(rejected) == []


def test_a_finding_that_stays_open_is_shown_once(rejected):
    rejected.commit(FIX)
    assert statuses(rejected, *BRANCH) == [("Never tested", "open")]
    said = review(rejected, INSISTING, *BRANCH, code=1)
    assert said.count("Never tested") == 1 and "one commit" not in said
    assert on_the_screen(rejected) == ["Never tested"]


def test_a_later_edit_does_not_open_it_again(fixed):
    fixed.stage({"src/app.py": FEATURE["src/app.py"] + "more = 1\n"})
    assert ("Never tested", "open") not in statuses(fixed)


def test_the_rejections_of_two_commits_are_both_shown(rejected):
    rejected.git("switch", "-qc", "other", "main")
    rejected.stage(MORE | {"tests/test_more.py": "assert 1\n"})
    review(rejected, {**REJECTING, "findings": [ANOTHER]}, code=1)
    rejected.commit()
    rejected.git("cherry-pick", "topic")
    assert on_the_screen(rejected) == ["Never tested", "Too much"]
    rejected.stage(FIX)
    assert sorted(statuses(rejected)) == [
        ("Never tested", "open"),
        ("Too much", "open"),
    ]


def test_a_branch_without_the_fix_is_still_asked_about_the_finding(fixed):
    fixed.git("switch", "-q", "sibling")
    fixed.commit(MORE)
    assert statuses(fixed, *BRANCH) == [("Never tested", "open")]
    declare = "review-record", "--reviewer", QA, "--report", "-", *BRANCH
    assert "1.1" in fixed.gates(*declare, stdin=json.dumps(PASSING), code=2).stderr
    assert "(resolved)" not in review(fixed, INSISTING, *BRANCH, code=1)
    assert "Never tested" in last_packet(fixed)

    fixed.git("switch", "-q", "topic")
    fixed.commit({"src/other.py": "other = 1\n"})
    assert statuses(fixed, *BRANCH) == [("Never tested", "resolved")]
    review(fixed, PASSING, *BRANCH)
    assert "Never tested" not in last_packet(fixed)


def test_a_stacked_branchs_finding_is_not_shown_below_it(scripted):
    scripted.git("switch", "-qc", "topic")
    scripted.commit()
    review(scripted, REJECTING, *BRANCH, code=1)
    scripted.git("switch", "-qc", "stacked")
    scripted.commit(MORE)
    behave(scripted, SECURITY, {**REJECTING, "findings": [ANOTHER]})
    review(scripted, INSISTING, *BRANCH, code=1)
    assert ("Too much", "open") in statuses(scripted, *BRANCH)
    scripted.git("switch", "-q", "topic")
    scripted.commit(FIX)
    assert statuses(scripted, *BRANCH) == [("Never tested", "open")]


def test_a_new_approval_of_a_tree_whose_old_one_has_landed_counts(topic):
    topic.stage(FEATURE)
    topic.gates("review")
    landed = topic.commit()
    topic.git("switch", "-q", "main")
    topic.git("merge", "--squash", landed)
    topic.commit(message="Landed")
    topic.git("revert", "--no-edit", "HEAD")
    topic.git("switch", "-q", "topic")
    assert "does not count: used" in topic.gates("report", *BRANCH).stdout
    assert "does not count" not in topic.gates("review", *BRANCH).stdout
    topic.gates("verify", "main..HEAD")


def test_what_another_clone_has_resolved_is_not_asked_again(rejected):
    rejected.run("cp", "-r", ".git/gates/reviews", ".git/as-it-was")
    rejected.commit(FIX)
    review(rejected, RESOLVING, *BRANCH)
    forget_rounds(rejected)
    rejected.run("mv", ".git/as-it-was", ".git/gates/reviews")
    rejected.commit(MORE)
    assert statuses(rejected, *BRANCH) == [("Never tested", "resolved")]
    review(rejected, PASSING, *BRANCH)


def test_a_rejection_from_elsewhere_does_not_undo_its_resolution(rejected):
    forget_rounds(rejected)
    rejected.commit(FIX | MORE)
    review(rejected, {**RESOLVING, "findings": [ANOTHER]}, *BRANCH, code=1)
    rejected.commit({"src/more.py": "less = 1\n"})
    review(rejected, {**PASSING, "earlier": [{"id": "2.1", "resolved": True}]}, *BRANCH)
    assert "Never tested" not in last_packet(rejected)


def test_rounds_that_an_amend_put_in_one_commit_keep_their_order(rejected):
    rejected.stage(FIX)
    review(rejected, RESOLVING, "--amend")
    rejected.git("commit", "-q", "--amend", "--no-edit")
    rejected.commit(MORE)
    assert statuses(rejected, *BRANCH) == [("Never tested", "resolved")]


def test_a_commits_overruled_rejection_is_marked_so_on_its_branch(topic):
    topic.stage(FEATURE)
    review(topic, REJECTING, code=1)
    topic.approve("--summary", "The finding is wrong.")
    topic.commit()
    assert "requested changes (overruled)" in topic.gates("report", *BRANCH).stdout
