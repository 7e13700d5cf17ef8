"""Merges cannot turn an approval of one thing into a pass for another, and honest ones go through."""

import pytest

from tests.gate.test_verify import (
    LONG,
    edit_line,
    fails_until_repaired,
    in_ci,
    passes,
    publish,
    reviewed,
    upstream,
)
from tests.gate.test_ways_to_commit import TEST
from tests.world import FEATURE

UNSEEN = {"src/unseen.py": "x = 1\n", "tests/test_unseen.py": "y = 1\n"}
OURS = LONG.replace("line_1 = 1\n", "line_1 = 'ours'\n")
THEIRS = edit_line(30).replace(
    "line_1 = 1\n", "line_1 = 'theirs'\n"
)  # It also fixes line 30.


def both(text):
    return {"src/long.py": text, "tests/test_long.py": text and text + text[:3]}


@pytest.fixture
def work(team):
    clone = publish(team)
    upstream(clone, both(LONG))
    clone.git("merge", "main")
    return clone


def test_a_commit_inside_a_span_cannot_serve_as_a_merge_base_to_revert_upstream(
    work, bob
):
    copy = work.commit(UNSEEN)
    work.commit({**dict.fromkeys(UNSEEN), "notes.md": "x"})
    work.by(bob).approve("--branch")
    approved = work.git("rev-parse", "HEAD")
    upstream(work, {**UNSEEN, "other.md": "x"})
    work.git("reset", "-q", "--hard", copy)
    work.git("merge", "--no-edit", "main")
    work.git("merge", "--no-edit", approved)
    assert not (work.path / "src/unseen.py").exists()
    fails_until_repaired(work, "fork from the middle", bob)


def test_a_span_cannot_be_replayed_from_a_side_commit(work, bob):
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


def test_two_spans_that_share_a_commit_cannot_be_merged_to_drop_a_hunk(work, bob):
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
