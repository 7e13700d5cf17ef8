"""Nobody's approval counts for their own commits."""

from tests.gate.scene import (
    EDITED,
    PAYMENTS,
    fails,
    in_ci,
    passes,
    publish,
    reviewed,
    upstream,
)
from tests.world import FEATURE


def write_and_approve(clone, author, reviewer, files):
    clone.stage(files)
    clone.by(reviewer).approve()
    clone.by(author).commit()


def test_two_people_approve_each_others_commits(work, alice, bob):
    write_and_approve(work, alice, bob, FEATURE)
    write_and_approve(work, bob, alice, EDITED)
    passes(work)


def test_two_people_who_each_approve_only_their_own_commit(work, alice, bob):
    write_and_approve(work, alice, alice, FEATURE)
    write_and_approve(work, bob, bob, EDITED)
    fails(work, "wrote this change")


def test_a_reviewer_who_adds_a_commit_needs_only_that_one_approved(work, bob):
    first = work.commit(FEATURE)
    work.by(bob).commit(EDITED)
    work.by(bob).approve("--branch")
    fails(work, "author: bob@example.com")
    work.approve("--branch", first)
    passes(work)


def test_the_author_cannot_put_their_own_approval_in_a_colleagues_commit(work, bob):
    work.commit(FEATURE)
    work.approve("--branch")
    work.git("reset", "--soft", "HEAD~1")
    work.by(bob).commit({"notes.md": "x"})
    fails(work, "author: alice@example.com")


def test_a_reviewer_may_merge_the_base_in_and_fix_a_typo(work, bob):
    work.commit(FEATURE)
    upstream(work, {"src/theirs.py": "x = 1\n"})
    work.by(bob).git("merge", "--no-edit", "main")
    work.by(bob).commit({"README.md": "Fixed\n"})
    work.by(bob).approve("--branch")
    passes(work)


def test_what_someone_hides_in_a_merge_is_their_own(work, bob):
    reviewed(work, FEATURE)
    upstream(work, {"src/fix.py": "safe = True\n"})
    work.by(bob).git("merge", "--no-edit", "-s", "ours", "main")
    work.by(bob).approve("--branch")
    fails(work, "author: bob@example.com")


def test_each_authors_part_needs_enough_other_people(blank, alice, bob, carol):
    policy = PAYMENTS.format(people=2, enforce="merge")
    work = publish(blank.adopt(bob, carol, policy=policy))
    work.commit({"payments/a.py": "x = 1\n"})
    work.by(bob).commit({"payments/b.py": "x = 1\n"})
    for machine, code in ((bob, 1), (carol, 1), (alice, 0)):
        work.by(machine).approve("--branch")
        in_ci(work, code)


def test_a_file_stays_its_authors_when_a_colleague_moves_it(blank, alice, bob):
    work = publish(blank.adopt(bob, policy=PAYMENTS.format(people=1, enforce="merge")))
    work.commit({"src/fee.py": "fee = 0\n"})
    work.by(bob).commit({"src/fee.py": None, "payments/fee.py": "fee = 0\n"})
    work.by(alice).approve("--branch")
    assert "payments/fee.py" in in_ci(work, 1)
