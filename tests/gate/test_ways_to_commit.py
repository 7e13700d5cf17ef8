"""The gate judges what git will really commit, however the commit is made."""

import os
import shutil
import sys

import pytest

from gates.repo.git import Repo
from tests.gate.scene import (
    CODE,
    EDITED,
    TEST,
    blocked,
    commit,
    diverge,
    printed_commands,
)
from tests.world import FEATURE


def blocked_until_reviewed(clone, **run):
    assert "missing: gates-qa-engineer" in blocked(clone, **run)
    clone.gates("review-record", "--approve", **run)
    commit(clone, **run)
    assert ".reviews/" in clone.git("show", "--name-only", "--diff-merges=first-parent")
    assert not clone.git("status", "--porcelain", ".reviews")


@pytest.mark.parametrize("files", [CODE, TEST, {"docs/guide.md": "Text\n", **CODE}])
def test_a_commit_that_needs_no_review_passes_in_silence(solo, files):
    solo.stage(files)
    assert commit(solo).output == ""


def test_tests_and_code_are_blocked_until_reviewed(solo):
    solo.stage(FEATURE)
    blocked_until_reviewed(solo)


def test_all_three_agents_are_needed(solo):
    solo.stage(FEATURE)
    solo.agents_report(names=["gates-qa-engineer", "gates-code-reviewer"])
    assert "missing: gates-security-auditor, or one person" in blocked(solo)
    solo.agents_report(names=["gates-security-auditor"])
    commit(solo)


def test_json_gives_the_outcome_and_each_kind(solo):
    solo.stage({**FEATURE, "notes.md": "x"})
    answer = solo.gates("check", "--json", code=1).json
    assert answer["outcome"] == "blocked"
    assert answer["files"] == [
        {"path": "notes.md", "kind": "other"},
        {"path": "src/app.py", "kind": "code"},
        {"path": "tests/test_app.py", "kind": "test"},
    ]


def test_dash_a_says_to_stage_first_and_that_works(solo):
    solo.commit(FEATURE)
    solo.write(EDITED)
    solo.run("sh", "-c", printed_commands(blocked(solo, "-am", "Change"))[0], code=0)
    solo.approve()
    commit(solo, "-am", "Change")
    assert not solo.git("status", "--porcelain")


def test_dash_a_with_more_than_was_reviewed_is_stale(solo):
    solo.stage(FEATURE)
    solo.approve()
    solo.write({"src/app.py": "evil = 1\n"})
    assert "Changed since: src/app.py" in blocked(solo, "-am", "Change")


def test_commit_path_leaves_the_records_out(solo):
    solo.stage(FEATURE)
    solo.approve()
    assert "left out" in blocked(solo, "-m", "Change", *FEATURE)
    commit(solo, "-m", "Change", *FEATURE, ".reviews")


def test_commit_path_is_judged_on_those_paths_alone(solo):
    solo.stage(FEATURE)
    commit(solo, "-m", "Change", "src/app.py")


def test_commit_path_of_part_of_the_index_names_the_rest(solo):
    solo.stage({**FEATURE, "notes.md": "x"})
    assert "commit or unstage notes.md first" in blocked(solo, "-m", "Change", *FEATURE)


def test_commit_dash_p_says_to_pick_the_hunks_again(solo):
    solo.commit(FEATURE)
    solo.write(EDITED)
    assert printed_commands(blocked(solo, "-pm", "Change", stdin="y\ny\n"))[
        0
    ].startswith("git add --patch -- src")


def test_partial_staging_is_judged_on_the_index(solo):
    solo.stage(FEATURE)
    solo.write(EDITED)
    blocked_until_reviewed(solo)
    assert solo.git("show", "HEAD:src/app.py") == FEATURE["src/app.py"].strip()


def test_intent_to_add_is_not_part_of_the_change(solo):
    solo.stage(CODE)
    solo.write(TEST)
    solo.git("add", "-N", *TEST)
    commit(solo)


def test_deletions_count(solo):
    solo.commit(FEATURE)
    solo.stage(dict.fromkeys(FEATURE))
    blocked_until_reviewed(solo)


def test_a_rename_counts_on_both_sides(solo):
    solo.commit(FEATURE)
    solo.git("mv", "tests/test_app.py", "src/moved.py")
    blocked_until_reviewed(solo)


def test_the_first_commit_is_judged_by_its_own_policy(blank, tmp_path, alice):
    policy = (
        alice.new_repo(tmp_path / "other").adopt().path / ".gates/policy.toml"
    ).read_text()
    blank.install_hook("pre-commit", "gates check")
    blank.stage(
        {
            **FEATURE,
            ".gates/policy.toml": policy,
            ".gates/allowed_signers": blank.signer_lines(),
        }
    )
    blocked_until_reviewed(blank)


def test_with_no_policy_the_first_step_is_init(blank):
    blank.stage(FEATURE)
    assert printed_commands(blank.gates("check", code=1).stderr)[0] == "gates init"


@pytest.mark.parametrize(
    "options", [["--amend", "--no-edit"], ["--amend", "-m", "Both"], ["--am", "-mBoth"]]
)
def test_tests_amended_into_code_are_blocked(solo, options):
    solo.commit(CODE)
    solo.stage(TEST)
    assert "gates review-record --amend" in blocked(solo, *options)
    solo.approve("--amend")
    commit(solo, *options)


def test_an_alias_that_amends_is_seen(solo):
    solo.commit(CODE)
    solo.stage(TEST)
    solo.run("git", "-c", "alias.fix=commit --amend --no-edit", "fix", code=1)
    if os.path.exists(dashed := os.path.join(solo.git("--exec-path"), "git-commit")):
        solo.run(dashed, "--amend", "--no-edit", code=1)


@pytest.mark.parametrize(
    "options", [["-m", "--amend"], ["--amend", "--no-amend", "-m", "x"], ["-C", "HEAD"]]
)
def test_what_only_looks_like_an_amend_is_not_one(solo, options):
    solo.commit(CODE)
    solo.stage(TEST)
    commit(solo, *options)


def test_rewording_a_reviewed_commit_passes_but_editing_it_does_not(solo):
    solo.stage(FEATURE)
    blocked_until_reviewed(solo)
    commit(solo, "--amend", "-m", "Better words")
    solo.stage({"src/app.py": "evil = 1\n"})
    assert "stale" in blocked(solo, "--amend", "--no-edit")


def test_a_merge_counts_only_what_was_resolved_by_hand(solo):
    solo.commit(FEATURE)
    diverge(
        solo, {"src/app.py": "ours = 1\n"}, {**EDITED, "src/app.py": "theirs = 1\n"}
    )
    solo.run("git", "merge", "topic", code=1)
    assert "conflicts" in solo.gates("check", code=3).stderr
    solo.stage({"src/app.py": "both = 1\n"})
    assert solo.gates("check", "--json").json["files"] == [
        {"path": "src/app.py", "kind": "code"}
    ]
    solo.stage({"tests/test_hidden.py": "x = 1\n"})
    blocked_until_reviewed(solo)
    commit(solo, "--amend", "-m", "Reworded")


def test_conflicts_resolved_with_dash_a_get_the_usual_message(solo):
    solo.commit(FEATURE)
    diverge(solo, EDITED, dict.fromkeys(FEATURE, "theirs = 1\n"))
    solo.run("git", "merge", "topic", code=1)
    solo.write(dict.fromkeys(FEATURE, "both = 1\n"))
    solo.run("sh", "-c", printed_commands(blocked(solo, "-am", "Merge"))[0], code=0)
    blocked_until_reviewed(solo)


def test_a_cherry_pick_without_a_commit_carries_its_review(solo):
    solo.git("switch", "-qc", "topic")
    solo.stage(FEATURE)
    blocked_until_reviewed(solo)
    solo.git("switch", "-q", "main")
    solo.commit({"notes.md": "Moved on\n"})
    solo.git("cherry-pick", "--no-commit", "topic")
    commit(solo)


def test_a_machine_without_keys_starts_with_init(team, bob):
    shutil.rmtree(bob.home / ".config")
    team.stage(FEATURE)
    assert printed_commands(blocked(team.by(bob)))[0] == "gates init"


def test_taking_one_side_of_a_conflict_is_a_change_whatever_the_attributes(solo):
    solo.commit(FEATURE)
    diverge(solo, EDITED, dict.fromkeys(FEATURE, "theirs = 1\n"))
    solo.write(
        {".git/info/attributes": "* merge=ours\n", ".gitattributes": "* merge=ours\n"}
    )
    solo.git("config", "merge.ours.driver", "true")
    solo.git("merge", "--no-commit", "topic")
    blocked_until_reviewed(solo)


def test_a_squash_merge_carries_reviews_but_a_plain_commit_does_not(solo):
    solo.git("switch", "-qc", "topic")
    for files in (FEATURE, EDITED):
        solo.stage(files)
        solo.agents_report()
        commit(solo)
    solo.git("switch", "-q", "main")
    solo.commit({"notes.md": "Moved on\n"})
    solo.git("checkout", "topic", "--", "src", "tests", ".reviews")
    assert "on another base" in blocked(solo)
    solo.git("reset", "-q", "--hard")
    solo.git("merge", "--squash", "topic")
    commit(solo)


def test_a_soft_reset_of_reviewed_commits_needs_no_new_review(solo):
    for files in (FEATURE, EDITED):
        solo.stage(files)
        blocked_until_reviewed(solo)
    solo.git("reset", "--soft", "HEAD~2")
    commit(solo)


def test_a_linked_worktree(solo, tmp_path):
    solo.git("worktree", "add", "-q", tmp_path / "linked")
    linked = type(solo)(tmp_path / "linked", solo.machine)
    linked.stage(FEATURE)
    blocked_until_reviewed(linked)
    assert not solo.records()


def test_a_subdirectory(solo):
    solo.stage(FEATURE)
    blocked_until_reviewed(solo, cwd="src")
    solo.write(EDITED)
    solo.run(
        "sh",
        "-c",
        printed_commands(blocked(solo, "-am", "Change", cwd="src"))[0],
        cwd="src",
        code=0,
    )
    assert not solo.git("diff")


def test_a_submodule_bump_counts_even_when_ignored(solo):
    solo.write(
        {".gitmodules": '[submodule "lib"]\npath = lib\nurl = ./lib\nignore = all\n'}
    )
    solo.git("add", ".gitmodules")
    solo.git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},lib")
    solo.commit()
    solo.git("update-index", "--cacheinfo", f"160000,{'2' * 40},lib")
    solo.stage(TEST)
    solo.approve()
    solo.git("update-index", "--cacheinfo", f"160000,{'3' * 40},lib")
    assert "Changed since: lib" in blocked(solo)
    solo.approve()
    commit(solo)


@pytest.mark.parametrize("index", ["--sparse-index", "--no-sparse-index"])
def test_sparse_checkout(solo, index):
    solo.commit({"far/away.py": "x = 1\n"})
    solo.git("sparse-checkout", "set", "--cone", index, "src", "tests")
    for files in (FEATURE, EDITED):
        solo.stage(files)
        blocked_until_reviewed(solo)
    assert len(solo.records()) == 2


@pytest.mark.parametrize("option", ["--object-format=sha256", "--ref-format=reftable"])
def test_other_repository_formats(alice, tmp_path, option):
    if (
        option.split("=")[0][2:]
        not in alice.new_repo(tmp_path / "ask").run("git", "init", "-h").output
    ):
        pytest.skip("this git lacks the format")
    clone = alice.new_repo(tmp_path / "repo", option).adopt()
    start = clone.commit(CODE)
    diverge(clone, {"src/app.py": "ours = 1\n"}, {"src/app.py": "theirs = 1\n"})
    clone.run("git", "merge", "topic", code=1)
    clone.stage(FEATURE)
    blocked_until_reviewed(clone)
    clone.commit(EDITED)
    clone.gates("verify", f"{start}..HEAD", code=1)
    clone.approve("--branch", start)
    clone.gates("verify", f"{start}..HEAD")


@pytest.mark.parametrize(
    "name",
    ["a b", "new\nline", os.fsdecode(b"caf\xe9"), "тест", "back\\x5c", "\x1b[31m", "*"],
)
def test_odd_paths(solo, name):
    if sys.platform == "darwin" and name.startswith("caf"):
        pytest.skip("APFS takes only UTF-8 names")
    files = {f"src/{name}.py": "x = 1\n", f"tests/test_{name}.py": "y = 1\n"}
    solo.commit(files)
    solo.write(dict.fromkeys(files, "z = 1\n"))
    message = blocked(solo, "-am", "Change")
    assert "\x1b" not in message
    solo.run("bash", "-c", printed_commands(message)[0], code=0)
    blocked_until_reviewed(solo)


def test_records_are_staged_past_ignore_rules_and_line_end_conversion(solo):
    solo.commit({".gitignore": "*.json\n", ".gitattributes": "* text eol=crlf\n"})
    solo.stage(FEATURE)
    solo.approve()
    commit(solo, "-am", "Change")


def test_checking_leaves_the_index_alone_and_ignores_its_lock(solo):
    solo.stage(FEATURE)
    before = (solo.path / ".git/index").read_bytes()
    solo.write({".git/index.lock": ""})
    solo.gates("check", code=1)
    assert (solo.path / ".git/index").read_bytes() == before
    assert not list(solo.path.glob(".git/gates-index*"))


def test_with_nothing_staged_it_says_what_ci_should_run(solo):
    assert "gates verify" in solo.gates("check").stdout


def test_many_warnings_from_git_do_not_hang_the_reader(solo):
    solo.git("tag", "main")
    with Repo(str(solo.path)) as repo:
        assert all(repo.read("main") for _ in range(3000))


def test_outside_a_repository_it_cannot_decide(blank):
    assert "work tree" in blank.gates("check", cwd="..", code=3).stderr
