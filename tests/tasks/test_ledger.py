import contextlib
import io
import json
import shlex

import pytest

from gates.cli import command_parser
from gates.clients.claude.roles import SKILL
from gates.clients.claude.roles_note import next_task_note
from gates.repo.git import Repo
from gates.review.recording import Context, record_review
from gates.review.report import Report
from gates.review.subject import resolve
from gates.tasks.brief import task_brief
from gates.trust.record import Reviewer
from tests.reviews.scene import with_reviewers
from tests.scenes import built_once
from tests.tasks.layouts import IDS, LAYOUTS
from tests.world import FEATURE, PANEL, PASSING

PLAN = """# Shop

Use whole cents.

## Task 1: Add
Goal: Add numbers.
Write ownership: `src/app.py`, `tests/`
Acceptance: It adds.

## Task 2: Document
Goal: Explain it.
Write ownership: `docs/`
Acceptance: It is clear.

## Task 3: Subtract
Goal: Subtract numbers.
Depends on: 1
Write ownership: `src/**`
Acceptance: It subtracts.
"""
WORK = {
    "1": FEATURE,
    "2": {"docs/add.md": "It adds.\n"},
    "3": {
        "src/app.py": FEATURE["src/app.py"] + "\n\ndef sub(a, b):\n    return a - b\n"
    },
}


@built_once
def start(clone):
    clone.git("switch", "-qc", "work")
    clone.commit({"plan.md": PLAN}, "Plan")
    return clone


@pytest.fixture
def shop(solo):
    return start(solo)


def review(clone, name=None, against=(), names=PANEL, **subject_options):
    with Repo(str(clone.path)) as repo:
        subject = resolve(repo, **subject_options)
        task = None
        if name:
            task = task_brief(repo, subject, f"{clone.path}/plan.md#{name}").record
        for agent in names:
            report = Report("fail" if agent in against else "pass", "pass", "Read.")
            record_review(
                repo, subject, Reviewer(agent, "agent"), report, Context(task=task)
            )


@built_once
def stage_reviewed(clone, name, **options):
    clone.stage(WORK[name])
    review(clone, name, **options)


@built_once
def finish_one(clone, name):
    stage_reviewed(clone, name)
    clone.commit(message=f"Task {name}")


def finish(clone, *names):
    for name in names:
        finish_one(clone, name)


def asked(clone, action):
    """`gates task ACTION plan.md --json`, in this process."""
    args = command_parser("task").parse_args([action, "plan.md", "--json"])
    with contextlib.chdir(clone.path), contextlib.redirect_stdout(io.StringIO()) as out:
        assert args.run(args) == 0
    return json.loads(out.getvalue())


def rows(clone):
    found = asked(clone, "list")
    return [*found["tasks"], found["branch_review"]]


def states(clone):
    return ", ".join(row["state"] for row in rows(clone))


def upcoming(clone):
    return [task["id"] for task in asked(clone, "next")["tasks"]]


def squash(clone):
    clone.git("switch", "-q", "main")
    clone.git("merge", "-q", "--squash", "work")
    clone.commit()
    return fresh(clone)


def fresh(clone):
    return clone.machine.clone(
        clone.path, clone.path.parent / "fresh", "--no-local", "--single-branch"
    )


def test_a_plan_from_start_to_branch_review(shop):
    assert (states(shop), upcoming(shop)) == (
        "ready, ready, waiting, waiting",
        ["1", "2"],
    )
    assert "a worktree each" in shop.gates("task", "next", "plan.md").stdout
    stage_reviewed(shop, "1", against=PANEL[:1])
    assert (states(shop), upcoming(shop)) == (
        "rejected, ready, waiting, waiting",
        ["2"],
    )
    assert (
        "gates prepare --task 'plan.md#1'"
        in shop.gates("task", "next", "plan.md").stdout
    )
    shop.stage({"tests/test_more.py": "def test_more():\n    assert 2\n"})
    review(shop, "1")
    assert states(shop) == "in review, ready, waiting, waiting"
    shop.git("commit", "-qm", "Add")
    assert (states(shop), upcoming(shop)) == ("done, ready, ready, waiting", ["2", "3"])
    finish(shop, "2", "3")  # Neither triggers a rule.
    assert states(shop) == "done, done, done, ready"
    review(shop, branch="main", against=PANEL[1:2])
    assert rows(shop)[-1]["note"] == f"by {PANEL[1]}" and states(shop).endswith(
        "rejected"
    )
    shop.commit({"docs/sub.md": "It subtracts.\n"})
    review(shop, branch="main", names=PANEL[:2])
    assert states(shop).endswith("in review")
    review(shop, branch="main", names=PANEL[2:])
    assert states(shop) == "done, done, done, done"
    assert (
        shop.gates("task", "next", "plan.md").stdout
        == "Every task and the branch review are done.\n"
    )


def test_tasks_that_share_paths_are_not_offered_together(shop):
    shop.write({"plan.md": PLAN.replace("Depends on: 1\n", "")})
    assert upcoming(shop) == ["1", "2"]
    shop.write({"plan.md": PLAN.replace("Write ownership: `docs/`\n", "")})
    assert upcoming(shop) == ["1"]


def test_it_survives_a_rebase_over_the_same_file_and_a_fresh_clone(solo):
    lines = "".join(f"n{number} = {number}\n" for number in range(20))
    solo.commit({"src/app.py": lines})
    start(solo)
    for name, files in (
        ("1", {"src/app.py": lines + "a = 1\n"}),
        ("3", {"src/app.py": lines + "a = 1\nb = 2\n"}),
    ):
        solo.stage(files)
        review(solo, name)
        solo.commit()
    finish(solo, "2")
    review(solo, branch="main")
    solo.git("switch", "-q", "main")
    solo.commit({"src/app.py": "import os\n" + lines})
    solo.git("rebase", "-q", "main", "work")
    assert states(fresh(solo)) == "done, done, done, done"


@pytest.mark.parametrize("reviewed", [False, True])
def test_a_squash_holds_several_tasks(shop, reviewed):
    finish(shop, "1", "2", "3")
    if reviewed:
        shop.commit({"src/other.py": "x = 1\n"})
        review(shop, branch="main")
    assert (
        states(squash(shop)) == f"done, done, done, {'done' if reviewed else 'ready'}"
    )


def test_a_merged_worktree_counts(shop, tmp_path):
    shop.git("worktree", "add", "-qb", "side", tmp_path / "side")
    finish(type(shop)(tmp_path / "side", shop.machine), "2")
    finish(shop, "1")
    assert states(shop) == "done, ready, ready, waiting"
    shop.git("merge", "-q", "--no-edit", "side")
    assert states(shop) == "done, done, ready, waiting"


def test_a_task_of_several_commits_is_done_by_a_branch_review_of_it(shop):
    for path, text in FEATURE.items():
        shop.commit({path: text})
    review(shop, "1", branch="main", names=PANEL[:2])
    assert states(shop).startswith("ready")
    review(shop, "1", branch="main", names=PANEL[2:])
    assert states(shop) == "done, ready, ready, waiting"
    shop.write({"plan.md": PLAN.partition("## Task 2")[0]})
    assert states(shop) == "done, done"


def test_a_branch_review_before_the_last_task_does_not_end_the_plan(shop):
    finish(shop, "1", "2")
    review(shop, branch="main")
    finish(shop, "3")
    assert states(shop) == "done, done, done, ready"


@pytest.mark.parametrize("fixture", ["solo", "team"])
def test_an_overruling_shows_its_reason(fixture, request):
    clone = start(request.getfixturevalue(fixture))
    stage_reviewed(clone, "1", against=PANEL[:1])
    clone.approve("--summary", "Callers check \x1b[31mthat.")
    clone.git("commit", "-qm", "Add")
    assert rows(clone)[0]["overrulings"] == [
        {"by": "alice@example.com", "reason": "Callers check \x1b[31mthat."}
    ]
    row = clone.gates("task", "list", "plan.md").stdout.splitlines()[1]
    assert " done " in row and row.endswith(
        r"overruled by alice@example.com: Callers check \x1b[31mthat."
    )


@pytest.mark.parametrize(("by_colleague", "state"), [(True, "done"), (False, "ready")])
def test_a_colleague_stands_in_for_agents_but_the_author_does_not(
    team, bob, by_colleague, state
):
    stage_reviewed(start(team), "1", names=PANEL[:1])
    (team.by(bob) if by_colleague else team).approve()
    team.commit()
    assert rows(team)[0]["state"] == state


def test_a_prepared_task_is_in_review_and_a_person_can_finish_it_alone(blank):
    clone = start(with_reviewers(blank))
    clone.stage(WORK["2"])
    assert PANEL[0] in clone.gates("prepare", "--task", "plan.md#2").stdout
    assert states(clone) == "ready, in review, waiting, waiting"
    clone.approve()
    clone.commit()
    assert states(clone) == "ready, done, waiting, waiting"


def test_work_that_was_committed_unlike_its_review_is_reviewed_again_not_built_again(
    blank,
):
    clone = start(with_reviewers(blank))
    stage_reviewed(clone, "2")
    assert rows(clone)[1]["note"] == "approved, but not committed"
    clone.stage({"docs/add.md": "Edited late.\n"})
    assert rows(clone)[1]["note"] == "changed since its review"
    clone.git("commit", "-qm", "No rule stops this")
    advice = clone.gates("task", "next", "plan.md").stdout.partition(
        "do not build it again. To review it, run: "
    )[2]
    command = shlex.split(advice.splitlines()[0])
    clone.run(*command, code=0)
    clone.agents_report(*command[2:4], report=PASSING | {"spec": "pass"})
    assert states(clone) == "ready, done, waiting, waiting"


def test_one_branch_review_makes_up_for_a_rebase_with_conflicts(shop):
    finish(shop, "1", "2")
    shop.git("switch", "-q", "main")
    shop.commit({"docs/add.md": "Theirs.\n"})
    shop.run("git", "rebase", "main", "work", code=1)
    assert states(shop) == "done, ready, ready, waiting"
    shop.stage({"docs/add.md": "Both.\n"})
    shop.git("rebase", "--continue")
    assert states(shop) == "done, ready, ready, waiting"
    review(shop, branch="main")
    assert states(fresh(shop)) == "done, done, ready, waiting"


def test_records_without_their_work_leave_the_task_to_be_built(shop):
    stage_reviewed(shop, "2")
    shop.git("rm", "-qf", *WORK["2"])
    shop.commit()
    review(shop, branch="main")
    assert states(shop) == "ready, ready, waiting, waiting"
    assert "task brief plan.md 2" in shop.gates("task", "next", "plan.md").stdout


def test_a_colleague_can_give_the_branch_review(team, bob):
    finish(start(team), "1", "2", "3")
    team.by(bob).approve("--branch", "main")
    assert states(team) == "done, done, done, done"


def forge(clone):
    for path in clone.records():
        clone.stage({path: (clone.path / path).read_text().replace("Read.", "Fine.")})


@pytest.mark.parametrize(
    ("spoil", "why"),
    [
        (forge, "edited after it was signed"),
        (lambda clone: clone.git("rm", "-qf", clone.records()[0]), "did not review it"),
        (
            lambda clone: clone.stage({"src/app.py": "other = 1\n"}),
            "not the change that was reviewed",
        ),
        (
            lambda clone: clone.stage({"src/more.py": "more = 1\n"}),
            "not the change that was reviewed",
        ),
        (
            lambda clone: clone.git("rm", "-qf", *FEATURE),
            "not the change that was reviewed",
        ),
    ],
)
def test_records_that_do_not_count(shop, spoil, why):
    stage_reviewed(shop, "1")
    spoil(shop)
    shop.commit()
    first = rows(shop)[0]
    assert first["state"] == "ready" and why in first["note"]


def test_a_committed_rejection_is_not_done(blank):
    shop = start(with_reviewers(blank))
    shop.stage(WORK["2"])
    shop.gates("prepare", "--task", "plan.md#2")
    review(shop, "2", against=PANEL[:1])
    shop.commit()
    assert states(shop) == "ready, rejected, waiting, waiting"


def test_a_revert_undoes_a_task_but_pruning_records_does_not(shop):
    finish(shop, "1", "2")
    shop.git("revert", "--no-edit", "HEAD")
    assert states(shop) == "done, ready, ready, waiting"
    shop.git("revert", "--no-edit", "HEAD")
    shop.git("rm", "-rq", ".reviews")
    shop.commit()
    assert states(shop) == "done, done, ready, waiting"


def test_editing_the_plan_afterwards(shop):
    def second():
        row = rows(shop)[1]
        return row["state"], row["changed"]

    finish(shop, "2")
    shop.write({"plan.md": "\ufeff" + PLAN.replace("\n", "\r\n")})
    assert second() == ("done", False)
    for old in ("It is clear.", "Explain it.", "Document"):
        shop.write({"plan.md": PLAN.replace(old, "Other words")})
        assert second() == ("done", True)
    assert (
        "its text changed after it was done"
        in shop.gates("task", "list", "plan.md").stdout
    )
    shop.write(
        {
            "plan.md": PLAN.replace(
                "## Task 2:", "## Task 2: New\nGoal: New.\nAcceptance: New.\n## Task 9:"
            )
        }
    )
    assert states(shop) == "ready, ready, done, waiting, waiting"


def test_another_plan_is_not_done_by_this_one(shop):
    finish(shop, "1")
    shop.write({"other.md": PLAN})
    assert "0 of 3 done" in shop.gates("task", "list", "other.md").stdout


def test_a_shallow_clone_cannot_tell(shop):
    finish(shop, "1", "2")
    cut = shop.machine.clone(
        f"file://{shop.path}", shop.path.parent / "cut", "--depth=1"
    )
    assert (
        "git fetch --unshallow" in cut.gates("task", "list", "plan.md", code=3).stderr
    )


def test_brief(shop):
    shop.write({"docs/x.md": ""})
    path = shop.gates("task", "brief", "../plan.md", "2", cwd="docs").stdout.strip()
    assert (shop.path / path).read_text() == (
        "# Shop\n\nUse whole cents.\n\n"
        "## Task 2: Document\nGoal: Explain it.\nWrite ownership: `docs/`\n"
        "Acceptance: It is clear.\n"
    )
    assert shop.git("status", "--porcelain") == "?? docs/"
    assert (
        "It has: 1, 2, 3." in shop.gates("task", "brief", "plan.md", "9", code=2).stderr
    )
    assert (
        "outside this work tree"
        in shop.gates("task", "list", "../plan.md", code=2).stderr
    )


def test_paths_outside_the_ownership_and_no_local_path(shop):
    shop.stage({**FEATURE, "src/app2.py": "", "lib/tests/a.py": ""})
    with Repo(str(shop.path)) as repo:
        brief = task_brief(repo, resolve(repo), f"{shop.path}/plan.md#1")
    assert brief.outside == ("lib/tests/a.py", "src/app2.py")
    assert brief.record["plan"] == "plan.md" and "project" not in json.dumps(
        brief.record
    )


def test_new_never_overwrites(blank):
    blank.gates("task", "new", "docs/my plan.md")
    assert "Task 1 is ready" in blank.gates("task", "next", "docs/my plan.md").stdout
    blank.write({"docs/my plan.md": "Mine"})
    blank.gates("task", "new", "docs/my plan.md", code=2)
    assert (blank.path / "docs/my plan.md").read_text() == "Mine"


def test_new_prints_a_command_that_works(blank):
    assert "end its name with .md" in blank.gates("task", "new", "docs/", code=2).stderr
    printed = blank.gates("task", "new", "--", "-x.md").stdout.partition("run: ")[2]
    assert "Task 1 is ready" in blank.run(*shlex.split(printed), code=0).stdout


def test_the_session_note_names_the_next_task(shop):
    def note():
        return next_task_note(str(shop.path), patience=60)

    assert note() == ""
    shop.write({SKILL: ""})
    assert "Next is task 1 (ready), 'Add'" in note()
    finish(shop, "1")
    assert "1 of 3 tasks are done" in note() and "Next is task 2" in note()
    finish(shop, "2", "3")
    assert "Next is the branch review" in note()
    review(shop, branch="main")
    assert note() == ""


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_task_that_changes_no_file_is_done_by_a_review_of_its_tick(shop, layout):
    first = IDS[layout][0]
    shop.commit({"plan.md": LAYOUTS[layout]})
    shop.stage({"plan.md": LAYOUTS[layout].replace("[ ]", "[x]")})
    advice = shop.gates("task", "next", "plan.md").stdout
    assert ("strike it out" in advice) == (layout != "superpowers")
    assert "done" not in states(shop)
    with Repo(str(shop.path)) as repo:
        brief = task_brief(repo, resolve(repo), f"{shop.path}/plan.md#{first}")
    assert brief.outside == ()
    review(shop, first)
    shop.commit()
    assert states(shop) == "done, ready, waiting, waiting"
