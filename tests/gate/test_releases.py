"""Pushes to a release branch, and of a backport that is meant for one."""

import pytest

from gates.repo.releases import is_a_release
from tests.gate.scene import packets, publish, with_a_scripted_agent
from tests.scenes import built_once
from tests.world import FEATURE

ADAPTED = {"src/app.py": FEATURE["src/app.py"] + "adapted = 1\n"}
UNSEEN = {"src/b.py": "b\n", "tests/test_b.py": "assert 1\n"}
# A branch that starts here has no upstream, and its reflog names no release.
WHERE_IT_WAS_CUT = "origin/release-1~0"


@pytest.fixture
@built_once
def work(blank, bob):
    """Two releases were cut, and then the branch `topic` landed on main."""
    work = publish(with_a_scripted_agent(blank, bob))
    work.git("push", "--no-verify", "origin", "main:release-1", "main:2.x")
    work.stage(FEATURE)
    work.gates("review")
    work.commit()
    work.git("push", "--no-verify", "origin", "HEAD:main")
    return work


def main_moves_on(clone):
    clone.git("switch", "-q", "--detach", "origin/main")
    clone.commit({"src/app.py": "later = 1\n"})
    clone.git("push", "--no-verify", "origin", "HEAD:main")


def push(clone, code=0):
    return clone.run("git", "push", "origin", "HEAD", code=code).output


@pytest.mark.parametrize("conflicts_with_main", [False, True])
@pytest.mark.parametrize("start", ["origin/release-1", WHERE_IT_WAS_CUT])
def test_a_backport_to_a_release_with_no_commit_of_its_own(
    work, conflicts_with_main, start
):
    work.git("push", "--no-verify", "origin", ":2.x")
    if conflicts_with_main:
        main_moves_on(work)
    work.git("switch", "-qc", "backport", start)
    work.git("cherry-pick", "-x", "topic")
    push(work)
    assert len(packets(work)) == 1

    work.commit(ADAPTED)
    said = push(work, code=1)
    assert "gates review --branch origin/release-1" in said and "git merge" not in said
    work.gates("review", "--branch", "origin/release-1")
    push(work)


@pytest.mark.parametrize("start", [["release-1"], ["-c", "backport", "--no-track"]])
def test_a_test_that_main_has_too_does_not_let_new_code_through(work, start):
    from_release = ["origin/release-1"] if "-c" in start else []
    work.git("switch", "-q", *start, *from_release)
    work.commit({"tests/test_app.py": FEATURE["tests/test_app.py"], "src/b.py": "b\n"})
    assert "missing" in push(work, code=1)


def test_a_push_to_a_release_is_judged_from_its_own_tip(work):
    main_moves_on(work)
    work.git("switch", "-q", "2.x")
    work.commit({"src/version.py": "VERSION = 2\n"})
    push(work)
    work.git("cherry-pick", "-x", "topic")
    push(work)
    work.stage({"src/fix.py": "fix = 1\n", "tests/test_fix.py": "assert 1\n"})
    work.gates("review")
    work.git("commit", "-m", "Fix")
    push(work)
    assert "def add" not in packets(work)[-1]


def test_what_a_release_takes_from_main_is_not_judged_again(work):
    main_moves_on(work)
    work.git("switch", "-q", "release-1")
    work.commit({"NOTES.md": "Ours\n"})
    push(work)
    work.git("merge", "--no-edit", "origin/main")
    push(work)


def test_a_merge_of_main_brings_no_new_code_past_the_releases_policy(work):
    work.git("switch", "-q", "release-1")
    work.commit(
        {".gates/policy.toml": 'version = 1\n[[rule]]\nwhen = "always"\npeople = 1\n'}
    )
    work.git("push", "--no-verify")
    work.git("merge", "--no-edit", "origin/main")
    work.commit({"src/unseen.py": "unseen = 1\n"})
    assert "1 listed person" in push(work, code=1)


def test_a_merge_of_main_does_not_reopen_what_the_release_has(work):
    work.git("switch", "-q", "release-1")
    for files in ({"src/own.py": "own = 1\n"}, {"tests/test_own.py": "assert 1\n"}):
        work.commit(files)
        push(work)
    work.git("merge", "--no-edit", "origin/main")
    push(work)


def test_a_backport_keeps_its_base_when_the_release_moves_on(work):
    work.git("push", "--no-verify", "origin", ":2.x")
    work.git("switch", "-q", "release-1")
    work.git("branch", "backport", WHERE_IT_WAS_CUT)
    work.commit({"NOTES.md": "Ours\n"})
    push(work)
    work.git("switch", "-q", "backport")
    work.git("cherry-pick", "-x", "topic")
    work.commit(ADAPTED)
    said = push(work, code=1)
    assert "--branch origin/release-1" in said and "origin/main" not in said


@pytest.mark.parametrize(
    "start",
    [
        ["release-1"],
        ["-c", "backport", "--track", "origin/release-1"],
        ["-c", "backport", "--no-track", "origin/release-1"],
        ["-c", "backport", WHERE_IT_WAS_CUT],
    ],
)
def test_commands_with_no_base_take_the_release_as_a_push_does(work, start):
    work.git("push", "--no-verify", "origin", ":2.x")
    main_moves_on(work)
    work.git("switch", "-q", *start)
    work.git("cherry-pick", "-x", "topic")
    assert "approved by" in work.gates("verify").output

    work.commit(ADAPTED)
    said = work.gates("verify", code=1).output
    assert "--branch origin/release-1" in said and "git merge" not in said
    work.gates("review", "--branch")
    work.gates("verify")
    push(work)
    work.gates("verify")


def test_in_ci_a_releases_name_does_not_choose_the_base(work):
    work.git("switch", "-qc", "release-3", "--no-track", "origin/main")
    work.commit(UNSEEN)
    work.git("push", "--no-verify", "origin", "HEAD")
    assert "missing" in work.gates("verify", env={"CI": "true"}, code=1).output


def test_a_topic_beside_a_release_is_still_verified_against_main(work):
    work.git("switch", "-qc", "other", WHERE_IT_WAS_CUT)
    work.commit(UNSEEN)
    assert "--branch origin/main" in work.gates("verify", code=1).output


def release_gains(clone, files):
    clone.git("switch", "-q", "release-1")
    clone.commit(files)
    clone.git("push", "--no-verify")


@pytest.mark.parametrize("is_behind_main", [True, False])
def test_a_branch_that_merges_a_release_into_main_is_judged_against_main(
    work, is_behind_main
):
    if not is_behind_main:
        work.git("push", "--no-verify", "origin", "origin/main:release-1")
    release_gains(work, UNSEEN)
    work.git("switch", "-qc", "merge-up", "origin/main")
    work.git("merge", "--no-ff", "--no-edit", "origin/release-1")
    assert "--branch origin/main" in work.gates("verify", code=1).output
    assert "--branch origin/main" in push(work, code=1)
    work.gates("review", "--branch")
    assert "What lands on origin/main has" in work.gates("verify", code=0).output


@pytest.mark.parametrize("head", [["-c", "second"], ["--detach"]])
def test_work_on_top_of_a_pushed_backport_is_for_the_release(work, head):
    release_gains(work, {"NOTES.md": "Ours\n"})
    work.git("switch", "-qc", "first")
    work.commit({"NOTES.md": "More\n"})
    push(work)
    work.git("switch", "-q", *head)
    work.commit(FEATURE)  # Against main, which has it, this would land nothing.
    assert "--branch origin/release-1" in work.gates("verify", code=1).output


@pytest.mark.parametrize("release", ["release-1", "2.x"])
def test_a_fix_keeps_the_release_that_it_started_from_once_it_is_pushed(work, release):
    main_moves_on(work)
    work.git("switch", "-qc", "fix", f"origin/{release}")
    work.commit({"src/app.py": "fixed = 1\n"})
    work.git("push", "-u", "origin", "HEAD")
    assert f"What lands on origin/{release} " in work.gates("verify", code=0).output


def test_a_rebase_moves_a_branch_between_a_release_and_main(work):
    release_gains(work, {"NOTES.md": "Ours\n"})
    work.git("switch", "-qc", "fix", "--no-track", "origin/2.x")
    work.commit(UNSEEN)
    for base in ("origin/release-1", "origin/main"):
        work.git("rebase", "--onto", base, "HEAD^")
        assert f"--branch {base}" in work.gates("verify", code=1).output
        assert f"--branch {base}" in push(work, code=1)


def test_a_branch_that_merges_one_release_into_the_next_is_for_the_next(work):
    release_gains(work, {"NOTES.md": "Ours\n"})
    work.git("switch", "-q", "--detach", "origin/main")
    work.commit(UNSEEN)
    work.git("push", "--no-verify", "origin", "HEAD:2.x")
    work.git("switch", "-qc", "merge-up")
    work.git("merge", "--no-edit", "origin/release-1")
    assert "What lands on origin/2.x " in work.gates("verify", code=0).output
    push(work)


def test_a_tag_of_a_release_lands_nothing(work):
    release_gains(work, UNSEEN)
    work.git("tag", "v1.0")
    work.git("push", "origin", "v1.0")
    assert "v1.0" in work.git("ls-remote", "--tags", "origin")


def test_a_tickets_number_is_no_version():
    names = ["support/1.x", "maint-5", "release-2027", "support-1234", "maint/512"]
    assert list(filter(is_a_release, names)) == names[:3]
