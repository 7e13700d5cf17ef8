"""What an approval on GitHub covers, and whose counts."""

import json

import pytest

from tests.gate.scene import publish
from tests.world import FEATURE, POLICY

APPROVERS = '\n[github.approvers]\n"bob-gh" = "bob@example.com"  # since May\n'


@pytest.fixture
def work(blank, bob):
    return publish(blank.adopt(bob, policy=POLICY + APPROVERS))


def test_an_approval_does_not_grow_when_the_base_takes_in_a_reverted_commit(work):
    check = work.commit({"src/check.py": "CHECK = True\n"})
    work.commit({"src/check.py": None, **FEATURE})
    approval = {
        "user": {"login": "bob-gh"},
        "state": "APPROVED",
        "commit_id": work.git("rev-parse", "HEAD"),
        "submitted_at": "2090-01-01T00:00:00Z",
    }
    reviews = work.path.with_name("reviews.json")
    reviews.write_text(json.dumps([approval]))
    verify = ("verify", "main..topic", "--approvals", reviews)
    work.gates(*verify, code=0)

    work.git("switch", "-q", "main")
    later = {"GIT_COMMITTER_DATE": "2091-01-01T00:00:00Z"}
    work.run("git", "merge", "--no-ff", "--no-verify", "-mLand", check, env=later)
    assert "src/check.py" in work.gates(*verify, code=1).stderr


def test_a_person_who_is_removed_no_longer_approves_on_github(work):
    work.gates("trust", "remove", "bob@example.com")
    staged = work.git("show", ":.gates/policy.toml")
    assert staged == f"{POLICY}\n[github.approvers]"
