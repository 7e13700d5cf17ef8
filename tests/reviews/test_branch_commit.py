"""The commit that holds a branch review, and dismissing a colleague's request."""

import re

import pytest

from tests.reviews.scene import (
    CODE,
    QA,
    REJECTING,
    SECURITY,
    behave,
    predicates,
    with_scripts,
)
from tests.scenes import built_once
from tests.world import FEATURE, PANEL, PASSING

BRANCH = ("--branch", "main")
DISMISS = ("--dismiss", "Bob@example.com", "--summary", "Away until May.")


@pytest.fixture
@built_once
def branch(blank, bob, carol):
    with_scripts(blank, bob, carol).git("switch", "-qc", "topic")
    blank.commit(FEATURE)
    return blank


def commits(clone):
    return int(clone.git("rev-list", "--count", "main..HEAD"))


def test_a_panel_leaves_one_conventional_commit_with_heads_author(branch, bob):
    for name in PANEL:
        behave(branch.by(bob), name, REJECTING if name == QA else PASSING)
    branch.write({"notes.txt": "Staged\n"})
    branch.git("add", "notes.txt")
    branch.by(bob).gates("review", *BRANCH, code=1)
    assert commits(branch) == 2 and len(branch.records()) == 3
    assert branch.git("log", "-1", "--format=%ae %ce%n%B").splitlines() == [
        "alice@example.com bob@example.com",
        "chore(review): record the branch review",
        "",
        f"Approved by {CODE}.",
        f"Approved by {SECURITY}.",
        f"Changes requested by {QA}.",
    ]
    assert branch.git("status", "--porcelain") == "A  notes.txt"


def test_it_is_signed_off_where_the_branch_is_and_the_policy_words_it(blank):
    setting = '[review]\ncommit_message = "ci: reviewed"\n'
    with_scripts(blank, panel=(QA,), more=setting).git("switch", "-qc", "topic")
    blank.commit(FEATURE, "feat: add\n\nSigned-off-by: alice <alice@example.com>")
    blank.gates("review", *BRANCH)
    assert blank.git("log", "-1", "--format=%B") == (
        "ci: reviewed\n\nSigned-off-by: alice <alice@example.com>"
    )


def test_reports_that_are_handed_in_share_a_commit_but_a_person_has_their_own(branch):
    branch.agents_report(*BRANCH)
    assert commits(branch) == 2
    branch.approve(*BRANCH)
    assert commits(branch) == 3


@pytest.mark.parametrize(
    "publish",
    [
        "git remote add origin ../remote && git push origin topic",
        "git remote add -t main origin ../remote && git push origin topic",
        "git push -u ../remote topic",
        "git tag reviewed",
    ],
)
def test_a_commit_that_may_be_elsewhere_is_never_replaced(branch, publish):
    branch.git("init", "-q", "--bare", "../remote")
    branch.agents_report(*BRANCH, names=[QA])
    published = branch.git("rev-parse", "HEAD")
    branch.run("sh", "-c", publish, code=0)
    branch.agents_report(*BRANCH, names=[CODE])
    assert branch.git("rev-parse", "HEAD^") == published


@pytest.fixture
@built_once
def objected(branch, bob):
    branch.by(bob).gates("review-record", *BRANCH, "--request-changes", "--summary=No")
    return branch


def test_a_colleague_dismisses_an_absent_persons_request(objected, carol):
    objected.by(carol).approve(*BRANCH)
    repair = objected.gates("verify", "main..HEAD", code=1).output
    objected.by(carol).run("sh", "-c", re.search(".*--dismiss.*", repair)[0], code=0)
    objected.gates("verify", "main..HEAD")
    assert predicates(objected)["carol@example.com"]["dismisses"] == ["bob@example.com"]
    assert "changes (dismissed)" in objected.gates("report", *BRANCH).stdout


def test_no_dismissal_is_advised_where_nobody_could_give_it(solo):
    solo.git("switch", "-qc", "topic")
    solo.commit(FEATURE)
    solo.gates("review-record", *BRANCH, "--request-changes", "--summary=No")
    repair = solo.gates("verify", "main..HEAD", code=1).output
    assert "Fix the findings" in repair and "--dismiss" not in repair


def test_an_author_dismisses_nobody(objected):
    said = objected.gates("review-record", *BRANCH, "--approve", *DISMISS, code=1)
    assert "not an author" in said.stderr and commits(objected) == 2


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--approve", *DISMISS[:2]], "needs --approve, and --summary"),
        (["--request-changes", *DISMISS], "needs --approve"),
        (["--approve", "--dismiss=rob", *DISMISS[2:]], "one by bob@example.com"),
    ],
)
def test_a_dismissal_needs_a_reason_and_a_request(objected, carol, options, words):
    said = objected.by(carol).gates("review-record", *BRANCH, *options, code=2)
    assert words in said.stderr


@pytest.mark.parametrize("setting", [None, "remote.pushDefault"])
def test_in_a_fork_the_printed_push_goes_to_the_fork(branch, setting):
    for remote in ("upstream", "origin", "mine"):
        branch.git("init", "-q", "--bare", f"../{remote}")
        branch.git("remote", "add", remote, f"../{remote}")
    branch.git("push", "--no-verify", "upstream", "main")
    branch.git("branch", "--set-upstream-to", "upstream/main")
    if setting:
        branch.git("config", setting, "mine")
    said = branch.gates("review-record", *BRANCH, "--approve", code=0).output
    assert f"git push -u {'mine' if setting else 'origin'} topic" in said
