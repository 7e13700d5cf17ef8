"""A base without a policy."""

from tests.gate.scene import (
    EDITED,
    connect,
    fails,
    fails_until_repaired,
    fresh_clone,
    passes,
    publish,
    repair,
    reviewed,
)
from tests.world import FEATURE, POLICY


def test_the_first_push_of_a_new_repository(blank):
    blank.commit(FEATURE)
    work = connect(blank.adopt())
    work.commit(EDITED)
    repair(work, work.run("git", "push", "origin", "main", code=1).output, work.machine)
    reviewed(work, FEATURE)
    work.git("push", "origin", "main")
    fresh_clone(work).gates("verify", f"{'0' * 40}..HEAD")


def test_the_pull_request_that_adopts_gates(blank, bob):
    work = publish(blank)
    work.commit(FEATURE)
    assert "gates init" in fails(work, "missing")
    work.adopt(bob)
    passes(work)
    work.commit(EDITED)
    work.git("rm", "-q", ".gates/policy.toml")
    work.commit({".gates/policy.toml": POLICY})
    fails_until_repaired(work, "missing", bob)


def test_a_branch_from_before_the_adoption_is_not_exempt(blank, bob):
    start = blank.commit({"notes.md": "x"})
    work = publish(blank.adopt(bob))
    work.git("reset", "-q", "--hard", start)
    work.commit(FEATURE)
    fails(work, "missing")


def test_the_adopting_branch_cannot_drop_the_policy_for_one_commit(blank, bob):
    work = publish(blank).adopt(bob)
    work.commit({**FEATURE, ".gates/policy.toml": None}, "Unwatched")
    work.commit({".gates/policy.toml": POLICY})
    fails(work, "Unwatched")
