"""Ordinary habits cost no more calls to a reviewer than there are rounds of edits."""

import pytest

from tests.gate.scene import (
    EDITED,
    FAILING,
    LONG,
    TEST,
    edit_line,
    fresh_clone,
    packets,
    passes,
    publish,
    upstream,
    with_a_scripted_agent,
)
from tests.scenes import built_once
from tests.world import FEATURE, PASSING


@pytest.fixture
@built_once
def local(blank, bob):
    return with_a_scripted_agent(blank, bob)


@pytest.fixture
def work(local):
    return publish(local)


def reviewed(clone, files, message="Change"):
    """As the messages lead one to: review, check, commit."""
    clone.stage(files)
    clone.gates("review")
    clone.gates("check")
    return clone.commit(message=message)


def with_line(clone, number, path="src/long.py"):
    return {path: edit_line(number, (clone.path / path).read_text())}


@pytest.mark.parametrize("committed_first", [False, True])
def test_a_changelog_line_after_the_approval(work, committed_first):
    work.stage(FEATURE)
    work.gates("review")
    if committed_first:
        work.commit()
    reviewed(work, {"CHANGELOG.md": "- Adds.\n"})
    assert "prose that nobody read: CHANGELOG.md" in passes(work)
    assert len(packets(work)) == 1


def test_a_commit_of_code_alone_and_then_a_reviewed_one(work):
    work.commit({"src/first.py": "unseen_so_far = 1\n"})
    reviewed(work, FEATURE)
    work.git("commit", "--amend", "-m", "Reworded")
    passes(work)
    (packet,) = packets(work)
    assert "+unseen_so_far = 1" in packet
    upstream(work, {"src/theirs.py": "x = 1\n"})
    work.git("rebase", "main")
    work.gates("check", "--amend")


def test_an_edit_after_the_approval_costs_a_review_of_that_edit(work):
    reviewed(work, FEATURE)
    work.commit({"src/later.py": "later = 1\n"})
    work.gates("verify", code=1)
    for _ in range(2):
        work.gates("review", "--branch")
    passes(work)
    _, second = packets(work)
    assert "+later = 1" in second
    assert "+def add" not in second


def test_an_autosquash_onto_a_base_that_has_moved(work):
    reviewed(work, {**TEST, **with_line(work, 1)}, "First")
    reviewed(work, {"tests/test_b.py": "x = 1\n", **with_line(work, 10)}, "Second")
    reviewed(work, with_line(work, 20), "fixup! First")
    upstream(work, {"src/long.py": edit_line(38)})
    work.git("rebase", "--interactive", "--autosquash", "main")
    passes(work)
    assert len(packets(work)) == 3


def test_the_base_merged_in_three_times_and_once_with_a_conflict(work):
    reviewed(work, {**TEST, **with_line(work, 1)})
    upstream(work, {"src/long.py": edit_line(38)})
    work.git("merge", "--no-edit", "main")
    theirs = edit_line(38).replace("line_1 = 1\n", "line_1 = 'theirs'\n")
    upstream(work, {"src/long.py": theirs, "tests/test_app.py": "theirs = 1\n"})
    work.run("git", "merge", "main", code=1)
    reviewed(work, {**TEST, "src/long.py": edit_line(1, edit_line(38))})
    upstream(work, {"src/long.py": edit_line(30, theirs)})
    work.git("merge", "--no-edit", "main")
    passes(work)
    assert len(packets(work)) == 2


def test_a_backport_of_a_squash(work):
    work.git("push", "--no-verify", "origin", "main:release")
    upstream(work, {"src/long.py": edit_line(38)})
    work.git("merge", "main")
    reviewed(work, {**TEST, **with_line(work, 1)})
    reviewed(work, with_line(work, 10))
    upstream(work, {"src/long.py": edit_line(30, edit_line(38))})
    work.git("switch", "-q", "main")
    work.git("merge", "--squash", "topic")
    squash = work.commit({"CHANGELOG.md": "- Fixes.\n"})
    work.git("push")
    work.git("switch", "-qc", "backport", "origin/release")
    work.git("cherry-pick", squash)
    work.git("push", "origin", "backport")
    fresh_clone(work).gates("verify", "origin/release..origin/backport")
    assert len(packets(work)) == 2


def test_direct_pushes_by_one_person(blank):
    work = publish(with_a_scripted_agent(blank))
    work.git("switch", "-q", "main")
    work.commit(with_line(work, 1))
    reviewed(work, FEATURE)
    work.git("push")
    work.commit(with_line(work, 10))
    work.git("push")
    assert len(packets(work)) == 1


@pytest.mark.parametrize("branch", ["main", "topic"])
def test_a_repository_with_no_remote(local, branch):
    start = local.commit({"src/long.py": LONG})
    local.git("switch", "-qC", branch)
    reviewed(local, FEATURE)
    reviewed(local, {"tests/test_b.py": "x = 1\n", **with_line(local, 1)})
    local.gates("verify", f"{start}..HEAD")
    first, second = packets(local)
    assert "+def add" in first
    assert "+def add" not in second


def test_a_repair_that_no_agent_can_give_does_not_exit_0(blank, bob):
    work = publish(with_a_scripted_agent(blank, bob, rule="people = 1"))
    work.commit(FEATURE)
    for code in (0, 1):
        assert "1 listed person" in work.gates("review", "--branch", code=code).output
    assert len(packets(work)) == 1


def test_a_conflict_in_code_alone_is_reviewed_as_it_is_resolved(work):
    reviewed(work, {"src/long.py": edit_line(1), **TEST})
    upstream(work, {"src/long.py": LONG.replace("= 1\n", "= 7\n")})
    work.run("git", "merge", "main", code=1)
    reviewed(work, {"src/long.py": LONG.replace("= 1\n", "= 8\n")})
    passes(work)
    assert len(packets(work)) == 2


def test_a_resolved_finding_is_not_asked_about_after_a_later_edit(work):
    work.commit(FEATURE)
    work.agents_report("--branch", names=["qa"], report=FAILING)
    work.commit(EDITED)
    fixed = PASSING | {"earlier": [{"id": "qa-1.1", "resolved": True}]}
    work.agents_report("--branch", names=["qa"], report=fixed)
    reviewed(work, {path: text + "# later\n" for path, text in EDITED.items()})
    passes(work)
    assert len(packets(work)) == 1
