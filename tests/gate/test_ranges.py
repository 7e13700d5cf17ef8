"""Naming a range, and clones that cannot give all of it."""

import pytest

from gates.repo import trees
from gates.repo.git import GitError, Repo
from tests.gate.scene import (
    LONG,
    TEST,
    at_push,
    edit_line,
    fails,
    fails_until_repaired,
    fresh_clone,
    in_ci,
    passes,
    printed_commands,
    reviewed,
    upstream,
)
from tests.world import FEATURE


def test_a_colleague_reviews_in_their_own_clone_and_keeps_their_work(work, bob):
    work.commit(FEATURE)
    in_ci(work, 1)
    theirs = fresh_clone(work, "-b", "topic", machine=bob)
    theirs.stage({"staged.py": "x = 1\n"})
    theirs.write({"src/app.py": "unstaged = 1\n"})
    before = theirs.git("status", "--porcelain")
    theirs.run(
        "sh", "-c", printed_commands(theirs.approve("--branch").stdout)[0], code=0
    )
    assert theirs.git("status", "--porcelain") == before
    assert theirs.git("show", "--name-only", "--format=") == theirs.records()[0]
    fresh_clone(work, "-b", "topic").gates("verify")


def test_a_shallow_clone_that_cuts_the_range_cannot_decide(work):
    work.commit(FEATURE)
    work.commit({"notes.md": "x"})
    in_ci(work, 1)
    shallow = fresh_clone(work, "--depth=1", "-b", "topic")
    assert "git fetch --unshallow" in shallow.gates("verify", code=3).stderr
    assert (
        "git fetch --unshallow"
        in shallow.gates("verify", "origin/main..HEAD", code=3).stderr
    )
    shallow.git("fetch", "--depth=1", "origin", "main:refs/remotes/origin/main")
    assert (
        "fetch-depth: 0" in shallow.gates("verify", "origin/main..HEAD", code=3).stderr
    )
    assert (
        "fetch-depth: 0"
        in shallow.gates("review-record", "--approve", "--branch", code=3).stderr
    )
    shallow.git("fetch", "--deepen=2")
    shallow.gates("verify", "origin/main..HEAD", code=1)


def test_an_unknown_revision_cannot_be_decided_and_half_a_range_is_wrong_usage(work):
    assert "git fetch" in work.gates("verify", "nowhere..HEAD", code=3).stderr
    assert "git fetch" in work.gates("verify", f"main..{'1' * 40}", code=3).stderr
    assert "main..HEAD" in work.gates("verify", "main", code=2).stderr


def test_replace_refs_cannot_hide_a_commit(work):
    honest = work.commit({"notes.md": "x"})
    work.git("reset", "-q", "--hard", "main")
    work.git("replace", work.commit(FEATURE), honest)
    work.gates("verify", code=1)


def test_grafts_cannot_hide_a_commit(work):
    graft = f"{work.git('rev-parse', 'main')} {work.commit(FEATURE)}\n"
    work.write({".git/info/grafts": graft})
    work.gates("verify", code=1)


def test_pre_commits_from_ref_and_to_ref(work):
    work.commit(FEATURE)
    work.commit({"notes.md": "x"})
    work.gates(
        "verify", env={"PRE_COMMIT_FROM_REF": "HEAD~1", "PRE_COMMIT_TO_REF": "HEAD"}
    )
    work.gates(
        "verify",
        env={"PRE_COMMIT_FROM_REF": "HEAD~2", "PRE_COMMIT_TO_REF": "HEAD"},
        code=1,
    )


def test_names_and_subjects_stay_text_in_a_refusal(work):
    work.commit({**FEATURE, "src/a\n::warning::x.py": "x"}, "\x1b[2J ##[group]")
    message = work.gates("verify", code=1).output
    assert not [line for line in message.splitlines() if line.strip().startswith("::")]
    assert "\x1b" not in message
    assert "##[" not in message


def test_a_branch_that_forks_in_two_places_is_told_to_merge_first(work, bob):
    lower = work.commit({"lower.md": "x"})
    work.commit(FEATURE)
    upstream(work, {"notes.md": "x"})
    work.git("merge", "--no-edit", "main")
    work.git("switch", "-q", "main")
    work.git("merge", "--no-ff", "--no-edit", lower)
    work.git("push", "-q")
    work.git("switch", "-q", "topic")
    assert (
        "git merge --no-edit origin/main"
        in work.by(bob).gates("review-record", "--approve", "--branch", code=2).stderr
    )
    fails_until_repaired(work, "missing", bob)


def test_a_missing_base_is_fetched_as_printed_and_a_shallow_one_is_undecided(
    work,
):
    work.commit({"notes.md": "x"})
    upstream(work, {"other.md": "x"})
    in_ci(work, 0)
    clone = fresh_clone(work, "--single-branch", "-b", "topic")
    advice = (
        clone.gates("verify", "origin/main..HEAD", code=3)
        .stderr.split("with: ")[1]
        .strip()
    )
    clone.run("sh", "-c", f"{advice} --depth=1", code=0)
    assert (
        "git fetch --unshallow"
        in clone.gates("verify", "origin/main..HEAD", code=3).stderr
    )


def test_a_commit_that_git_skips_is_an_error_and_not_an_empty_diff(solo):
    with (
        Repo(str(solo.path)) as repo,
        pytest.raises(GitError, match="missing from this clone"),
    ):
        list(trees.diff_commits(repo, ["1" * 40, solo.git("rev-parse", "HEAD")]))


def test_a_branch_review_against_a_lagging_local_branch_counts(work, bob):
    upstream(work, {"src/theirs.py": "x = 1\n"})
    work.git("merge", "main")
    work.git("branch", "--force", "main", "main~1")
    work.commit(FEATURE)
    work.by(bob).approve("--branch", "main~0")
    fails(work, "stale")
    work.by(bob).approve("--branch", "main")
    passes(work)


@pytest.mark.parametrize("text", ["", "..", "..HEAD", "main..", "main...", " ..HEAD"])
def test_an_empty_end_of_a_range_is_wrong_usage(work, text):
    assert "unset variable" in work.gates("verify", text, code=2).stderr


def test_a_conflict_with_the_base_cannot_be_decided_but_may_be_pushed(work):
    reviewed(work, {**TEST, "src/long.py": edit_line(1)})
    upstream(work, {"src/long.py": LONG.replace("line_1 = 1", "line_1 = 2")})
    at_push(work, 0)
    assert printed_commands(in_ci(work, 3)) == ["git merge --no-edit origin/main"]


def test_a_blobless_clone_judges_a_merge_and_a_rebase(work):
    reviewed(work, {**TEST, "src/long.py": edit_line(1)})
    upstream(work, {"src/long.py": edit_line(38)})
    work.git("rebase", "main")
    upstream(work, {"src/long.py": edit_line(30, edit_line(38))})
    in_ci(work, 0)
    remote = work.path.with_name("remote.git")
    work.git("--git-dir", remote, "config", "uploadpack.allowFilter", "true")
    blobless = fresh_clone(work, "--filter=blob:none", "--no-checkout", "-b", "topic")
    assert "approved by" in blobless.gates("verify", "origin/main..HEAD").stdout


@pytest.mark.parametrize("command", ["ci", "verify"])
@pytest.mark.parametrize("kind", ["tag", "branch"])
def test_a_ref_named_like_the_base_does_not_stand_in_for_it(work, command, kind):
    work.commit(FEATURE)
    work.git(kind, "origin/main")
    said = work.gates(command, "origin/main..HEAD", code=3).stderr
    assert "refs/remotes/origin/main" in said
    work.gates(command, "refs/remotes/origin/main..HEAD", code=1)
