import json
import re

import pytest

from gates.repo.git import Repo
from gates.review.rounds import Rounds, all_rounds, save_rounds
from tests.reviews.scene import (
    CODE,
    FIX,
    INSISTING,
    QA,
    REJECTING,
    RESOLVING,
    SECURITY,
    Replay,
    predicates,
)
from tests.scenes import built_once
from tests.world import FEATURE, PASSING, POLICY, Clone

OTHER = {
    "src/app.py": "def sub(a, b):\n    return a - b\n",
    "tests/test_app.py": "def test_sub():\n    assert 2\n",
}
STOP = "Stop, and ask them"


def declare(clone, report, *options, name=QA, code=0):
    return clone.gates(
        "review-record",
        "--reviewer",
        name,
        "--report",
        "-",
        *options,
        stdin=json.dumps(report),
        code=code,
    )


def next_packet(clone, *options, name=QA):
    clone.gates("prepare", *options)
    return Replay(clone).start(name)["prompt"]


@pytest.fixture
@built_once
def rejected(project):
    declare(project, REJECTING)
    return project


@pytest.fixture
@built_once
def exhausted(rejected):
    rejected.stage(FIX)
    declare(rejected, INSISTING)
    return rejected


def test_a_rejection_survives_unstaging_its_record_and_an_undone_edit(rejected):
    rejected.git("rm", "-rqf", ".reviews")
    assert "Never tested" in rejected.gates("report", code=1).stdout
    rejected.stage(FIX)
    rejected.gates("prepare")
    rejected.stage(FEATURE)
    assert (
        "cannot be asked about it again" in declare(rejected, RESOLVING, code=1).stderr
    )
    assert "cannot be asked about it again" in rejected.gates("prepare", code=1).stderr
    rejected.approve(
        "--summary", "The finding is wrong."
    )  # The record is back, so there is something to overrule.
    rejected.git("commit", "-qm", "Feature")


def test_the_same_trees_are_not_asked_again_on_another_branch(rejected):
    rejected.git("rm", "-rqf", ".reviews")
    rejected.git("switch", "-qc", "other")
    rejected.gates("prepare", code=1)


def test_a_declared_report_must_answer_the_open_findings(rejected):
    rejected.stage(FIX)
    assert "1.1" in declare(rejected, PASSING, code=2).stderr
    declare(rejected, RESOLVING)
    assert [finding["status"] for finding in predicates(rejected)[QA]["findings"]] == [
        "resolved"
    ]


def test_round_two_is_small_for_everyone_and_keeps_the_brief(project, tmp_path):
    (tmp_path / "brief.md").write_text("Add two numbers.")
    project.gates("prepare", "--brief", tmp_path / "brief.md")
    Replay(project).review(QA, REJECTING), Replay(project).review(CODE)
    project.stage(FIX)
    packets = {name: next_packet(project, name=name) for name in (QA, CODE, SECURITY)}
    assert all(
        "Add two numbers." in packet and "== 3" in packet for packet in packets.values()
    )
    assert ["return a + b" in packet for packet in packets.values()] == [
        False,
        False,
        True,
    ]
    assert ["Never tested" in packet for packet in packets.values()] == [
        True,
        False,
        False,
    ]
    assert (
        "return a + b"
        in (project.path / re.search(r"it is in (\S+)", packets[CODE])[1]).read_text()
    )


def test_an_unrelated_commit_does_not_reset_rounds_or_enter_the_packet(rejected):
    rejected.stage({"README.md": "# Better\n"})
    rejected.git("commit", "-qm", "Docs", "--", "README.md")
    rejected.stage(FIX)
    packet = next_packet(rejected)
    assert (
        "Never tested" in packet
        and "Better" not in packet
        and "return a + b" not in packet
    )


def test_a_rewrite_of_every_file_is_still_the_same_change(exhausted):
    exhausted.stage(OTHER)
    assert (
        "No agent has rejected this very version"
        in exhausted.gates("prepare", code=1).stderr
    )
    assert STOP in declare(exhausted, RESOLVING, code=1).stderr


def test_after_the_last_round_each_door_leads_to_a_person(exhausted):
    assert (
        "gates prepare"
        in exhausted.gates("check", code=1, env={"CLAUDECODE": "1"}).output
    )
    for command in ("prepare", "review", "report"):
        assert STOP in exhausted.gates(command, code=1).output


@pytest.mark.parametrize(
    "next_change", [OTHER, {"src/b.py": "b = 1\n", "tests/test_b.py": "assert 1\n"}]
)
def test_a_parked_change_burdens_no_other_and_resumes_where_it_was(
    exhausted, next_change
):
    exhausted.run(
        "sh",
        "-c",
        re.search(r"git stash push.*", exhausted.gates("prepare", code=1).stderr)[0],
        code=0,
    )
    exhausted.stage(next_change)
    assert "Your last round" not in next_packet(exhausted)
    exhausted.git("reset", "-q", "--hard")
    exhausted.git("stash", "pop", "--index")
    exhausted.stage({"src/app.py": "fixed = True\n"})
    assert STOP in exhausted.gates("prepare", code=1).stderr


def test_a_change_parked_on_a_branch_burdens_no_other(exhausted):
    exhausted.git("switch", "-qc", "parked")
    exhausted.commit()
    exhausted.git("switch", "-q", "main")
    exhausted.stage(OTHER)
    assert "Your last round" not in next_packet(exhausted)


def test_rounds_end_with_the_commit(exhausted):
    exhausted.commit()
    exhausted.stage({"tests/test_app.py": "assert 3\n", "src/c.py": "c = 1\n"})
    assert "Your last round" not in next_packet(exhausted)


def test_an_amend_costs_a_review_of_what_it_adds(project):
    project.agents_report()
    project.git("commit", "-qm", "Feature")
    project.stage(FIX)
    packet = next_packet(project, "--amend")
    assert "== 3" in packet and "return a + b" not in packet


def test_work_after_a_discarded_change_starts_afresh(exhausted):
    exhausted.git("reset", "-q", "--hard")
    exhausted.stage(OTHER)
    assert "Your last round" not in next_packet(exhausted)


def test_the_next_change_does_not_inherit_a_discarded_brief(project):
    project.gates("prepare", "--brief", "-", stdin="Add two numbers.")
    project.git("reset", "-q", "--hard")
    project.stage(OTHER)
    assert "Add two numbers." not in next_packet(project)


@pytest.mark.parametrize(
    "dodge",
    [
        "git switch -qc other && gates prepare",
        "git switch -q --detach && gates prepare",
        "git stash -q && git stash apply -q --index && gates prepare",
        "git mv src/app.py src/sum.py && "
        "git mv tests/test_app.py tests/test_sum.py && gates prepare",
        "git stash -q && git worktree add -q ../b && cd ../b && "
        "git stash pop -q --index && gates prepare",
        "git switch -qc other && git commit -qm Code src && "
        "git commit -qm Tests && gates prepare --branch main",
    ],
)
def test_the_count_follows_the_change(exhausted, dodge):
    exhausted.git("rm", "-rqf", ".reviews")
    exhausted.stage({"src/app.py": FEATURE["src/app.py"] + "# Reviewed.\n"})
    assert STOP in exhausted.run("sh", "-c", dodge, code=1).stderr


def test_other_reviews_do_not_push_out_a_parked_change(exhausted):
    with Repo(str(exhausted.path)) as repo:
        (parked,) = all_rounds(repo)
        later = parked.latest._replace(files=(), time=parked.latest.time + 1)
        for number in range(30):
            save_rounds(repo, Rounds(str(number), later))
        exhausted.git("stash", "-q")
        exhausted.stage(OTHER)
        exhausted.gates("prepare")
        kept = all_rounds(repo)
    assert len(kept) == 21 and parked in kept


def test_a_stash_is_not_offered_where_it_would_fail(blank):
    policy = {
        ".gates/policy.toml": POLICY,
        ".gates/allowed_signers": blank.signer_lines(),
    }
    blank.stage(FEATURE | policy)
    declare(blank, REJECTING)
    blank.stage(FIX)
    declare(blank, INSISTING)
    advice = blank.gates("prepare", code=1).stderr
    assert STOP in advice and "stash push" not in advice


def test_a_reviewer_is_told_that_the_brief_was_reworded(project):
    project.gates("prepare", "--brief", "-", stdin="Add, and check for overflow.")
    Replay(project).review(QA, REJECTING)
    project.stage(FIX)
    project.gates("prepare", "--brief", "-", stdin="Add.")
    assert "has changed the brief" in Replay(project).start(QA)["prompt"]


def test_other_work_in_another_worktree_has_its_own_rounds(exhausted, tmp_path):
    exhausted.git("worktree", "add", "-q", "--detach", str(tmp_path / "linked"))
    linked = Clone(tmp_path / "linked", exhausted.machine)
    linked.stage(OTHER)
    assert "Your last round" not in next_packet(linked)


def test_a_branch_has_rounds_until_a_person_approves(project):
    branch = "--branch", "main"
    project.git("switch", "-qc", "topic")
    project.commit()
    declare(project, REJECTING, *branch)
    project.commit(FIX)
    assert "return a + b" not in next_packet(project, *branch)
    declare(project, INSISTING, *branch)
    assert "leave this branch" in project.gates("prepare", *branch, code=1).stderr
    project.approve(*branch, "--summary", "The finding is wrong.")
    assert "in their place" in project.gates("prepare", *branch).stdout
    project.commit({"src/c.py": "c = 1\n"})
    assert "Your last round" not in next_packet(project, *branch)


def test_a_full_approval_clears_the_count(rejected):
    rejected.stage(FIX)
    declare(rejected, RESOLVING)
    rejected.stage({"src/c.py": "c = 1\n"})
    declare(rejected, REJECTING)
    rejected.stage({"src/c.py": "c = 2\n"})
    assert '"id": "qa-2.1"' in next_packet(rejected)
