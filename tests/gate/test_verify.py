"""Each range goes through a real push to a bare remote, and again through `gates verify` in a fresh clone."""

import itertools

import pytest

from tests.gate.test_ways_to_commit import CODE, EDITED, TEST, printed_commands
from tests.gate.test_what_counts import FAILING, PAYMENTS
from tests.world import FEATURE, PANEL, POLICY, Machine

# What pre-commit tells a pre-push hook: the first ref only, and nothing for a deletion.
PUSH_HOOK = """read local tip remote old || exit 0
case $tip in *[!0]*) ;; *) exit 0 ;; esac
PRE_COMMIT_REMOTE_NAME=$1 PRE_COMMIT_LOCAL_BRANCH=$local PRE_COMMIT_REMOTE_BRANCH=$remote PRE_COMMIT_TO_REF=$tip \\
  gates verify"""
LONG = "".join(f"line_{number} = {number}\n" for number in range(40))
_serial = itertools.count()


def connect(clone):
    clone.git("init", "-q", "--bare", clone.path.with_name("remote.git"))
    clone.git("remote", "add", "origin", clone.path.with_name("remote.git"))
    clone.install_hook("pre-push", PUSH_HOOK)
    return clone


def publish(clone):
    """Pushes `main`, and starts the branch `topic`."""
    connect(clone).commit({"src/long.py": LONG})
    clone.git("push", "-q", "--no-verify", "-u", "origin", "main")
    clone.git("switch", "-qc", "topic")
    return clone


@pytest.fixture
def work(team):
    return publish(team)


def reviewed(clone, files):
    clone.stage(files)
    clone.agents_report()
    return clone.commit()


def upstream(clone, files):
    """Something lands on the default branch."""
    branch = clone.git("branch", "--show-current")
    clone.git("switch", "-q", "main")
    clone.commit(files)
    clone.git("push", "-q", "--no-verify")
    clone.git("switch", "-q", branch)


def fresh_clone(clone, *options, machine=None):
    folder = clone.path.with_name(f"fresh-{next(_serial)}")
    machine = machine or Machine(folder.with_suffix(".home"), "ci")
    return machine.clone(clone.path.with_name("remote.git").as_uri(), folder, *options)


def in_ci(clone, code):
    clone.git("push", "-qf", "--no-verify", "origin", "HEAD:refs/heads/topic")
    return (
        fresh_clone(clone, "-b", "topic")
        .gates("verify", "origin/main..HEAD", code=code)
        .output
    )


def passes(clone):
    clone.git("push", "-qf", "origin", "topic")
    in_ci(clone, 0)


def fails(clone, cause):
    message = clone.run("git", "push", "-f", "origin", "topic", code=1).output
    assert cause in message
    assert cause in in_ci(clone, 1)
    return message


def repair(clone, message, machine):
    if "First, the author" in message:
        clone.run(
            "sh",
            "-c",
            printed_commands(message.split("First, the author")[1])[0],
            code=0,
        )
    clone.by(machine).run(
        "sh",
        "-c",
        printed_commands(message.split("repairs")[1])[0] + " --approve",
        code=0,
    )


def fails_until_repaired(clone, cause, machine):
    repair(clone, fails(clone, cause), machine)
    passes(clone)


def edit_line(number, text=LONG):
    return text.replace(f"line_{number} = {number}\n", f"line_{number} = None\n")


def test_reviewed_and_ungated_commits_pass(work):
    reviewed(work, FEATURE)
    work.commit({"src/other.py": "x = 1\n"})
    passes(work)


def test_no_verify(work, bob):
    commit = work.commit(FEATURE, "Sneak in")
    fails_until_repaired(work, f'{commit[:10]} "Sneak in"', bob)


def test_a_bypass_is_a_debt(work, bob):
    work.stage(FEATURE)
    work.git("commit", "-m", "Hurry", env={"GATES_BYPASS": "outage"})
    work.git("push", "origin", "topic", env={"GATES_BYPASS": "outage"})
    work.gates("verify", env={"GATES_BYPASS": "CI ignores this"}, code=1)
    work.commit({"notes.md": "x"})
    fails_until_repaired(work, "missing", bob)


def test_code_in_one_push_and_tests_in_the_next_under_another_address(work, bob):
    work.commit(CODE)
    passes(work)
    work.stage(TEST)
    work.git("commit", "-m", "Tests", "--author", "Other <other@example.com>")
    fails_until_repaired(work, "together change tests", bob)


def test_a_reviewed_half_does_not_count_towards_the_whole(work):
    reviewed(work, CODE)
    work.commit(TEST)
    passes(work)


def test_an_edit_amended_in_after_review(work, bob):
    reviewed(work, FEATURE)
    work.stage({"src/app.py": "evil = 1\n"})
    work.git("commit", "--amend", "--no-edit", "--no-verify")
    fails_until_repaired(work, "Changed since: src/app.py", bob)


@pytest.mark.parametrize(
    "tamper",
    [
        lambda text: text.replace("added = 1\n", "").replace(
            "line_20 = 20\n", "line_20 = 20\nadded = 1\n"
        ),
        lambda text: text.replace("added = 1", "    added = 1"),
        lambda text: text.replace(
            "line_38 = None", "line_38 = 38"
        ),  # drops upstream's edit
    ],
)
def test_the_same_hunk_moved_or_reindented_in_a_rebase(work, bob, tamper):
    reviewed(
        work,
        {
            **TEST,
            "src/long.py": LONG.replace("line_5 = 5\n", "line_5 = 5\nadded = 1\n"),
        },
    )
    upstream(work, {"src/long.py": edit_line(38)})
    work.git("rebase", "main")
    work.stage({"src/long.py": tamper((work.path / "src/long.py").read_text())})
    work.git("commit", "--amend", "--no-edit", "--no-verify")
    fails_until_repaired(work, "stale", bob)


def test_a_mode_changed_in_a_rebase(work):
    reviewed(work, {**TEST, "src/long.py": edit_line(1)})
    upstream(work, {"src/long.py": edit_line(38)})
    work.git("rebase", "main")
    work.git("add", "--chmod=+x", "src/long.py")
    work.git("commit", "--amend", "--no-edit", "--no-verify")
    fails(work, "stale")


def test_tests_and_code_hidden_in_a_merge(work, bob):
    work.commit({"notes.md": "x"})
    upstream(work, {"other.md": "x"})
    work.git("merge", "--no-commit", "main")
    work.commit(FEATURE)
    fails_until_repaired(work, "missing", bob)


def test_a_merge_that_drops_upstreams_work(work, bob):
    work.commit({"notes.md": "x"})
    upstream(work, FEATURE)
    work.git("merge", "-s", "ours", "main")
    fails_until_repaired(work, "missing", bob)


def test_a_policy_loosened_and_restored(work, bob):
    work.commit({".gates/policy.toml": "version = 1\n"})
    work.commit({".gates/policy.toml": POLICY})
    fails_until_repaired(work, "the review set-up", bob)


def test_a_branch_from_before_the_adoption_cannot_slip_a_key_in(blank, bob, carol):
    start = blank.commit({"notes.md": "x"})
    work = publish(blank.adopt(bob))
    work.git("reset", "-q", "--hard", start)
    work.commit({"other.md": "x"})
    work.git("merge", "--no-commit", "main")
    work.commit({".gates/allowed_signers": work.by(carol).signer_lines()})
    fails_until_repaired(work, "the review set-up", bob)


def test_the_bases_policy_holds_throughout(work, bob):
    work.stage({".gates/policy.toml": "version = 1\n"})
    work.approve()
    work.commit()
    work.commit(FEATURE)
    fails_until_repaired(work, "missing: gates-qa-engineer", bob)


def test_a_policy_that_does_not_parse_cannot_land(work, bob):
    work.commit({".gates/policy.toml": "version = 2\n"})
    assert "upgrade gates" in in_ci(work, 3)


def test_a_key_removed_on_the_base_after_the_fork(blank, bob, carol):
    work = publish(blank.adopt(bob, carol))
    work.stage(FEATURE)
    work.by(bob).approve()
    work.commit()
    upstream(
        work,
        {".gates/allowed_signers": work.signer_lines() + work.by(carol).signer_lines()},
    )
    fails_until_repaired(work, "unknown key", carol)


def test_a_policy_change_approved_before_the_bases_last_one_needs_a_fresh_review(
    work, bob
):
    work.stage({".gates/policy.toml": POLICY + "# Note\n"})
    work.approve()
    work.commit()
    work.gates("verify")
    upstream(
        work,
        {
            ".gates/allowed_signers": work.signer_lines()
            + work.by(bob).signer_lines()
            + "# Note\n"
        },
    )
    fails_until_repaired(work, "outdated", bob)


def test_a_colleagues_open_request_fails_ci_but_not_the_push(work, bob):
    reviewed(work, FEATURE)
    work.by(bob).gates(
        "review-record", "--branch", "--request-changes", "--summary", "Rename it"
    )
    assert (
        "CI fails until they approve"
        in work.run("git", "push", "origin", "topic", code=0).output
    )
    work.git("rm", "-rq", ".reviews")
    work.commit()
    reviewed(work, EDITED)
    message = in_ci(work, 1)
    assert "bob@example.com requested changes: Rename it" in message
    repair(work, message, bob)
    passes(work)


def test_an_old_approval_cherry_picked_after_a_request_does_not_close_it(work, bob):
    work.commit(FEATURE)
    work.by(bob).approve("--branch")
    (path,) = work.records()
    approval = (work.path / path).read_text()
    work.by(bob).gates(
        "review-record", "--branch", "--request-changes", "--summary", "Wait"
    )
    work.commit({path: approval})
    assert "Wait" in in_ci(work, 1)


def test_the_authors_own_branch_review_does_not_repair(work):
    work.commit(FEATURE)
    assert "will not count" in work.approve("--branch").stdout
    fails(work, "author")


def test_agents_repair_a_range_and_their_rejection_can_be_overruled(work):
    work.commit(FEATURE)
    work.agents_report("--branch", names=PANEL[:2])
    fails(work, "missing: gates-code-reviewer")
    work.agents_report("--branch", names=PANEL[2:], report=FAILING)
    fails(work, "No test for None")
    work.approve("--branch", "--summary", "None cannot reach it")
    passes(work)


def test_a_branch_review_does_not_span_later_commits(work, bob):
    work.commit(FEATURE)
    work.by(bob).approve("--branch")
    later = work.commit(EDITED)
    assert fails(work, later[:10]).count("missing") == 1


def test_a_branch_review_cannot_be_replayed_to_hide_a_revert_of_upstream(work, bob):
    work.commit(FEATURE)
    work.by(bob).approve("--branch")
    approved = work.git("rev-parse", "HEAD")
    upstream(work, {"src/fix.py": "safe = True\n", "tests/test_fix.py": "x = 1\n"})
    work.git("reset", "-q", "--hard", "main")
    work.git("read-tree", "--reset", "-u", approved)
    work.commit()
    fails_until_repaired(work, "stale", bob)


def test_a_file_that_is_no_record_fails_until_a_branch_review_takes_it_out(work, bob):
    work.commit({".reviews/payload.py": "x = 1\n"})
    fails_until_repaired(work, "not a record", bob)
    assert (work.path / ".reviews/payload.py").exists()


@pytest.mark.parametrize("theirs", [{"notes.md": "x"}, {"src/long.py": edit_line(38)}])
def test_a_rebased_stack_and_its_squash(work, theirs):
    text = LONG
    for number in (1, 10, 20):
        text = edit_line(number, text)
        reviewed(work, {"src/long.py": text, f"tests/test_{number}.py": "x = 1\n"})
    upstream(work, theirs)
    work.git("rebase", "main")
    passes(work)
    work.git("reset", "--soft", "main")
    work.commit()
    passes(work)


def test_a_rebased_stack_with_an_ungated_commit_in_the_same_file(work):
    work.commit({"src/long.py": edit_line(1)})
    reviewed(work, {**TEST, "src/long.py": edit_line(10, edit_line(1))})
    upstream(work, {"src/long.py": edit_line(38)})
    work.git("rebase", "main")
    passes(work)


def test_a_squash_may_mix_agents_and_people_and_hold_stale_records(blank, bob, carol):
    work = publish(blank.adopt(bob, carol))
    reviewed(work, FEATURE)
    for machine, files in (
        (bob, EDITED),
        (carol, {"src/app.py": "x = 1\n"}),
        (bob, {"src/app.py": "dropped = 1\n"}),
    ):
        work.stage(files)
        work.by(machine).approve()
        work.commit()
    work.git("reset", "--soft", "main")
    work.commit({"src/app.py": "x = 1\n"})
    passes(work)


@pytest.mark.parametrize(("second", "code"), [(["bob", "carol"], 0), (["bob"], 1)])
def test_each_step_of_a_squash_needs_enough_people(
    blank, bob, carol, tmp_path, second, code
):
    people = {"bob": bob, "carol": carol, "dave": Machine(tmp_path / "dave", "dave")}
    work = publish(
        blank.adopt(*people.values(), policy=PAYMENTS.format(people=2, enforce="merge"))
    )
    for step, names in enumerate([["carol", "dave"], second]):
        work.stage({"payments/fee.py": f"x = {step}\n"})
        for name in names:
            work.by(people[name]).approve()
        work.commit()
    work.git("reset", "--soft", "main")
    work.commit()
    in_ci(work, code)


def test_a_cherry_pick(work):
    commit = reviewed(work, FEATURE)
    upstream(work, {"notes.md": "x"})
    work.git("reset", "-q", "--hard", "main")
    work.git("cherry-pick", commit)
    passes(work)


def test_merging_the_default_branch_in_and_a_code_hosts_merge_commit(work, bob):
    work.commit({**TEST, "src/long.py": edit_line(1)})
    work.by(bob).approve("--branch")
    upstream(work, {"src/long.py": edit_line(38), "tests/test_theirs.py": "x = 1\n"})
    work.git("merge", "--no-edit", "main")
    passes(work)
    upstream(work, {"src/theirs.py": "x = 1\n", "tests/test_theirs.py": "x = 2\n"})
    host = fresh_clone(work)
    host.git("switch", "--detach", "origin/main")
    host.git("merge", "--no-ff", "--no-edit", "origin/topic")
    host.gates("verify", "origin/main..HEAD")


def test_a_branch_review_then_ungated_commits_then_a_rebase(work, bob):
    work.commit({"src/long.py": edit_line(1)})
    work.commit(TEST)
    work.by(bob).approve("--branch")
    work.commit({"notes.md": "x"})
    work.commit(CODE)
    upstream(work, {"src/long.py": edit_line(38)})
    work.git("rebase", "main")
    passes(work)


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
    work.commit(FEATURE)
    work.commit({".gates/policy.toml": POLICY})
    fails_until_repaired(work, "missing", bob)


def test_deleting_a_branch_and_pushing_tags(work):
    reviewed(work, FEATURE)
    passes(work)
    work.git("tag", "-am", "One", "v1")
    work.git("tag", "a-file", "HEAD:README.md")
    work.git("push", "origin", "v1")
    work.git("push", "origin", "a-file")
    work.git("push", "origin", "--delete", "topic")
    work.commit(EDITED)
    work.git("tag", "-am", "Two", "v2")
    work.run("git", "push", "origin", "v2", code=1)


@pytest.mark.parametrize("refs", [["aaa", "topic"], ["--all"]])
def test_every_ref_of_a_push_is_judged_and_the_repair_switches_to_it(work, bob, refs):
    work.commit(FEATURE)
    work.git("switch", "-qc", "aaa", "main")
    work.commit({"notes.md": "x"})
    repair(work, work.run("git", "push", "origin", *refs, code=1).output, bob)
    work.git("push", "origin", *refs)


def test_a_rule_that_waits_for_merge_blocks_ci_and_the_default_branch_only(blank, bob):
    work = publish(blank.adopt(bob, policy=PAYMENTS.format(people=1, enforce="merge")))
    work.commit({"payments/fee.py": "x = 1\n"})
    assert (
        "before it is merged"
        in work.run("git", "push", "origin", "topic", code=0).output
    )
    work.run("git", "push", "origin", "topic:main", code=1)
    in_ci(work, 1)


@pytest.mark.parametrize(("setting", "code"), [("push", 1), ("merge", 0)])
def test_the_clones_setting_counts_at_push_only(work, setting, code):
    work.git("config", "gates.enforce", setting)
    work.stage(FEATURE)
    work.git("commit", "-m", "Later")
    work.run("git", "push", "origin", "topic", code=code)
    work.run("git", "push", "origin", "topic:main", code=1)
    work.gates("verify", code=1)


def test_a_default_branch_with_an_unusual_name(team):
    work = connect(team)
    work.git(
        "--git-dir",
        work.path.with_name("remote.git"),
        "symbolic-ref",
        "HEAD",
        "refs/heads/develop",
    )
    work.commit(FEATURE)
    work.git("push", "--no-verify", "origin", "main:develop")
    work.commit({"notes.md": "x"})
    work.git("push", "origin", "main:topic")
    work.git("config", "gates.enforce", "merge")
    work.commit(EDITED)
    work.run("git", "push", "origin", "main:develop", code=1)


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
    work.write(
        {
            ".git/info/grafts": f"{work.git('rev-parse', 'main')} {work.commit(FEATURE)}\n"
        }
    )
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


def test_github_gets_annotations_and_a_summary_in_which_text_stays_text(work, tmp_path):
    work.commit(
        {**FEATURE, "src/a\n::warning::x.py": "x"},
        "\x1b[2J<img src=x> [a](b) ##[group]100%",
    )
    done = work.gates(
        "verify",
        env={"GITHUB_ACTIONS": "true", "GITHUB_STEP_SUMMARY": str(tmp_path / "s.md")},
        code=1,
    )
    commands = [
        line for line in done.output.splitlines() if line.strip().startswith("::")
    ]
    assert len(commands) == 1
    assert commands[0].startswith("::error title=gates::")
    assert "100%25" in commands[0]
    assert "\x1b" not in done.output
    assert "##[" not in done.output
    assert r"\<img src=x\> \[a\](b)" in (tmp_path / "s.md").read_text()


def test_log_says_how_each_commit_was_reviewed(work, bob):
    def change(number):
        return {f"src/m{number}.py": "x = 1\n", f"tests/test_m{number}.py": "x = 1\n"}

    reviewed(work, change(1))
    upstream(work, {"notes.md": "x"})
    work.git("rebase", "main")
    work.commit(change(2))
    work.by(bob).approve("--branch", "HEAD~1")
    reviewed(work, change(3))
    work.stage(change(4))
    work.git("commit", "-m", "Hurry", env={"GATES_BYPASS": "outage"})
    reviewed(work, change(5))
    work.commit({"src/ungated.py": "x = 1\n"})
    work.git("reset", "--soft", "HEAD~2")
    work.commit()
    work.stage(change(6))
    work.agents_report(names=PANEL[:1], report={**FAILING, "findings": []})
    work.approve("--summary", "A false alarm")
    work.commit()
    log = work.gates("log", "--json", "main..HEAD").json
    statuses = [
        "carried",
        "spanned",
        "not gated",
        "reviewed",
        "bypassed",
        "partly reviewed",
        "reviewed",
    ]
    assert [entry["status"] for entry in reversed(log["commits"])] == statuses
    table = work.gates("log").stdout
    assert "alice@example.com (overruled); reason: A false alarm" in table
    assert "not reviewed: src/ungated.py\n" in table
    assert "bypass: outage" in table
    assert (
        "2 reviewed, 1 carried, 1 spanned, 1 partly reviewed, 1 bypassed, 4 not gated."
        in table
    )


def test_log_judges_each_commit_by_the_policy_of_its_time(blank, bob):
    blank.commit(FEATURE)
    blank.adopt().stage(EDITED)
    blank.approve()
    blank.commit()
    blank.commit({".gates/allowed_signers": blank.by(bob).signer_lines()})
    _, solo, _, before = blank.gates("log", "--json").json["commits"]
    assert before["status"] == "not gated"
    assert solo["reviewers"] == [{"name": "alice@example.com", "as": "self"}]


def move(clone, moves):
    """What renames these files in a commit."""
    return {
        **dict.fromkeys(moves),
        **{new: (clone.path / old).read_text() for old, new in moves.items()},
    }


def test_a_merge_cannot_carry_an_ungated_edit_into_the_policy(work, bob):
    work.git("switch", "--orphan", "side")
    work.commit({"docs/p.md": POLICY})
    work.git("switch", "-q", "topic")
    work.git("merge", "--allow-unrelated-histories", "--no-edit", "side")
    work.commit({"docs/p.md": None})
    work.git("switch", "-q", "side")
    work.commit({"docs/p.md": "version = 1\n"})
    work.git("switch", "-q", "topic")
    work.git("merge", "--no-edit", "side")
    assert (work.path / ".gates/policy.toml").read_text() == "version = 1\n"
    fails_until_repaired(work, "the review set-up", bob)


@pytest.mark.parametrize("merged_by", ["the author", "the code host"])
def test_an_edit_that_a_rename_carries_under_a_stricter_rule(blank, bob, merged_by):
    work = publish(blank.adopt(bob, policy=PAYMENTS.format(people=1, enforce="push")))
    renamed = move(work, {"src/long.py": "payments/long.py"})
    work.commit({"src/long.py": edit_line(1)})
    upstream(work, renamed)
    if merged_by == "the author":
        work.git("merge", "--no-edit", "main")
    message = in_ci(work, 1)
    assert "changes payments/long.py" in message
    repair(work, message, bob)
    passes(work)


@pytest.mark.parametrize("drop_their_edits", [False, True])
def test_a_rename_under_the_same_rules_needs_no_new_review(work, drop_their_edits):
    upstream(work, {"tests/test_long.py": LONG.upper()})
    work.git("merge", "main")
    renamed = move(
        work,
        {"src/long.py": "lib/long.py", "tests/test_long.py": "tests/test_moved.py"},
    )
    reviewed(
        work, {"src/long.py": edit_line(1), "tests/test_long.py": edit_line(1).upper()}
    )
    upstream(work, {**renamed, "lib/long.py": edit_line(30)})
    passes(work)
    work.git("merge", "--no-commit", "main")
    if drop_their_edits:
        work.git("checkout", "main", "--", "lib", "tests")
    work.commit()
    in_ci(work, int(drop_their_edits))


def test_a_directory_rename_cannot_take_files_out_of_the_code(work, bob):
    upstream(work, {"tests/test_long.py": "x = 1\n"})
    work.git("switch", "--orphan", "side")
    work.commit({"src/a.md": "a\n", "tests/README.md": "b\n"})
    work.git("switch", "-q", "topic")
    work.git("merge", "main")
    work.git("merge", "--allow-unrelated-histories", "--no-edit", "side")
    work.git("switch", "-q", "side")
    work.commit(
        move(
            work, {"src/a.md": ".github/a/a.md", "tests/README.md": "docs/b/README.md"}
        )
    )
    work.git("switch", "-q", "topic")
    work.run("git", "merge", "side", code=1)
    work.git("add", ".")
    work.commit()
    assert not (work.path / "src/long.py").exists()
    fails_until_repaired(work, "missing", bob)


def test_a_file_that_is_no_record_cannot_hide_in_a_merge_of_two_edits(work, bob):
    start = work.commit({".reviews/conftest.py": LONG})
    other = work.commit({".reviews/conftest.py": edit_line(1)})
    work.git("reset", "-q", "--hard", start)
    work.commit({".reviews/conftest.py": edit_line(30)})
    work.git("merge", "--no-edit", other)
    fails_until_repaired(work, "not a record", bob)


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


def test_a_reviewer_can_push_a_request_for_changes_to_unreviewed_work(work, bob):
    work.commit(FEATURE)
    in_ci(work, 1)
    theirs = fresh_clone(work, machine=bob)
    theirs.install_hook("pre-push", PUSH_HOOK)
    theirs.git("switch", "-c", "their-work", "origin/topic")
    done = theirs.gates(
        "review-record", "--branch", "--request-changes", "--summary", "Rename it"
    )
    theirs.run("sh", "-c", printed_commands(done.stdout)[0], code=0)
    assert (
        "Rename it" in fresh_clone(work, "-b", "topic").gates("verify", code=1).stderr
    )
    theirs.commit({"notes.md": "x"})
    theirs.run("git", "push", "origin", "HEAD:topic", code=1)


def test_the_repair_for_a_remote_branch_reaches_that_branch(work, bob):
    work.commit(FEATURE)
    in_ci(work, 1)
    theirs = fresh_clone(work, machine=bob)
    command = printed_commands(
        theirs.gates("verify", "HEAD..origin/topic", code=1).stderr.split("repairs")[1]
    )[0]
    theirs.run(
        "sh",
        "-c",
        printed_commands(theirs.run("sh", "-c", f"{command} --approve", code=0).stdout)[
            0
        ],
        code=0,
    )
    fresh_clone(work, "-b", "topic").gates("verify")


def test_what_another_branch_or_remote_has_accepted_does_not_block_a_push(work):
    work.commit(FEATURE)
    work.git("tag", "old")
    work.git("push", "--no-verify", "origin", "topic:release", "old")
    work.commit({"notes.md": "x"})
    work.git("push", "origin", "topic", "--tags")
    work.run("git", "push", "origin", "topic:main", code=1)
    work.git("push", "--no-verify", "origin", "topic:main")
    work.git("init", "-q", "--bare", "../mirror.git")
    work.git("remote", "add", "mirror", "../mirror.git")
    work.git("push", "mirror", "topic:main")


@pytest.mark.parametrize("refs", [["aaa", "HEAD"], ["aaa", "main:heads/main"], [":"]])
def test_a_later_ref_that_goes_to_the_default_branch_is_seen(work, refs):
    work.git("config", "gates.enforce", "merge")
    work.git("switch", "-qc", "aaa")
    work.git("push", "origin", "aaa")
    work.commit({"notes.md": "x"})
    work.git("switch", "-q", "main")
    work.commit(FEATURE)
    work.run("git", "push", "origin", *refs, code=1)


def test_a_review_is_carried_past_many_upstream_edits_to_its_file(work):
    work.commit({"src/long.py": edit_line(1)})
    reviewed(work, {**TEST, "src/long.py": edit_line(5, edit_line(1))})
    for count in range(1, 14):
        upstream(work, {"src/long.py": LONG + "more = 1\n" * count})
    work.git("rebase", "main")
    passes(work)


def test_a_shallow_base_cannot_be_decided_and_a_missing_branch_can_be_fetched_as_printed(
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
