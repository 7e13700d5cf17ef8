"""`gates review` with custom commands, and `gates report`."""

import functools
import json
import signal
import subprocess
import time

import psutil
import pytest

from tests.reviews.scene import (
    CODE,
    FINDING,
    FIX,
    QA,
    REJECTING,
    RESOLVING,
    SECURITY,
    Replay,
    behave,
    only_git,
    predicates,
)
from tests.world import BIN, FEATURE, PANEL, PASSING


def test_two_rounds_through_custom_commands(scripted):
    home = scripted.machine.home
    scripted.write({"src/app.py": "unstaged = 1\n"})
    behave(scripted, QA, REJECTING)
    assert "Never tested" in scripted.gates("review", code=1).stdout
    assert (home / f"{QA}.saw").read_text() == FEATURE["src/app.py"]
    assert "You are the QA engineer" in (home / f"{QA}.packet").read_text()
    behave(scripted, QA, RESOLVING)
    scripted.gates("review", code=1)
    scripted.stage(FIX)
    assert "git commit" in scripted.gates("review").stdout
    assert "return a + b" not in (home / f"{QA}.packet").read_text()
    scripted.git("commit", "-qm", "Feature")
    assert predicates(scripted)[QA]["reviewer"] == {
        "name": QA,
        "kind": "agent",
        "via": "spawned",
    }


def test_a_branch_review_commits_its_records(scripted):
    scripted.git("switch", "-qc", "topic")
    scripted.commit()
    scripted.gates("review", "--branch", "main")
    scripted.gates("verify", "main..HEAD")


def test_a_change_cannot_rewrite_the_script_that_reviews_it(scripted):
    behave(scripted, QA, REJECTING)
    scripted.stage({"tools/review.sh": f"echo '{json.dumps(PASSING)}'\n"})
    scripted.gates("review", code=1)


def test_a_script_runs_where_git_writes_crlf(scripted):
    scripted.git("config", "core.autocrlf", "true")
    scripted.gates("review")
    scripted.git("commit", "-m", "Add")


def test_a_reviewer_with_a_command_is_not_a_subagent(scripted):
    assert "gates review" in scripted.gates("prepare").stdout
    assert "gates review" in Replay(scripted).dispatch(QA, code=2).stderr


@pytest.mark.parametrize(
    ("shell", "reason"),
    [
        ("echo no quota >&2; exit 7", "exited with 7: no quota"),
        ("sleep 60", "out of time"),
        ("echo Fine", "malformed twice"),
    ],
)
def test_a_reviewer_that_cannot_run_is_no_rejection_and_the_others_are_kept(
    scripted, shell, reason
):
    behave(scripted, QA, shell=shell)
    assert (
        reason
        in scripted.gates(
            "review", "--timeout", "3" if "sleep" in shell else "60", code=3
        ).stderr
    )
    assert predicates(scripted).keys() == {SECURITY, CODE}
    behave(scripted, QA, PASSING), behave(scripted, CODE, REJECTING)
    scripted.gates("review")


def test_a_missing_client_is_named_once_and_uses_up_no_round(project):
    for _ in range(3):
        said = project.gates("review", code=3, env=only_git(project)).stderr
        assert said.count("No coding agent is on PATH") == 1
        assert "gates review-record" in said
    as_an_agent = only_git(project) | {"CLINE_ACTIVE": "1"}
    assert "ask them" in project.gates("review", code=3, env=as_an_agent).stderr
    one_that_spawns = only_git(project) | {"CLAUDECODE": "1"}
    said = project.gates("review", code=3, env=one_that_spawns).stderr
    assert "gates prepare" in said and "Only a person" not in said
    assert QA not in said  # Only `prepare` knows who can be spawned.


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_leaves_no_process_or_checkout(scripted, tmp_path, how):
    behave(
        scripted,
        QA,
        shell="cd; sleep 60 & echo $! > draft; mv draft pid; wait",
    )
    (scratch := tmp_path / "scratch").mkdir()
    env, pid = (
        scripted.machine.env | {"TMPDIR": str(scratch)},
        scripted.machine.home / "pid",
    )
    heed = functools.partial(
        signal.signal, signal.SIGINT, signal.SIG_DFL
    )  # A background job ignores it.
    with subprocess.Popen(
        [BIN / "gates", "review"], cwd=scripted.path, env=env, preexec_fn=heed
    ) as gates:
        while gates.poll() is None and not (
            pid.exists() and len(scripted.records()) == 2
        ):
            time.sleep(0.05)
        sleeper = psutil.Process(int(pid.read_text()))
        gates.send_signal(how)
    assert gates.returncode == 128 + how and list(scratch.iterdir()) == []
    assert not sleeper.is_running() or sleeper.status() == psutil.STATUS_ZOMBIE
    assert len(scripted.records()) == 2


def test_a_headless_review_cannot_be_raced(scripted):
    rejecting = json.dumps(REJECTING)
    behave(
        scripted,
        QA,
        shell=f"cd; until [ -e go ]; do sleep .02; done; echo '{rejecting}'",
    )
    env = scripted.machine.env
    start = functools.partial(
        subprocess.Popen,
        [BIN / "gates", "review"],
        cwd=scripted.path,
        env=env,
        text=True,
    )
    with start() as first:
        while (
            first.poll() is None and not (scripted.machine.home / f"{QA}.saw").exists()
        ):
            time.sleep(0.05)
        refusal = Replay(scripted).dispatch(CODE, code=None).stderr
        with start(stderr=subprocess.PIPE) as second:
            waiting = second.stderr.readline()
            (scripted.machine.home / "go").touch()
            assert "cannot be asked about it again" in second.stderr.read()
    assert "still reviewing" in refusal and "Waiting for another" in waiting


def test_the_report_in_each_form(project):
    nit = {
        **FINDING,
        "severity": "minor",
        "line": 0,
        "message": "<b>|@all\x1b[2J\n::error::x",
        "suggestion": "Rename",
    }
    nit["category"] = "Bad | name\x07"
    project.agents_report(names=[QA], report={**REJECTING, "findings": [nit, FINDING]})
    text = project.gates("report", code=1).stdout
    assert text.splitlines()[:2] == [
        f"{QA} requested changes: Untested.",
        "  qa-1.2 important src/app.py:2: Never tested",
    ]
    assert "\x1b" not in text and "\n::" not in text
    assert f"{CODE}: has not reviewed this version" in text
    assert r"\<b\>\|\@all" in project.gates("report", "--markdown", code=1).stdout
    data = project.gates("report", "--json", code=1).json
    assert (
        data["missing"] == PANEL
        and data["reviews"][0]["findings"][0]["message"] == nit["message"]
    )
    results = project.gates("report", "--sarif", code=1).json["runs"][0]["results"]
    assert [(result["ruleId"], result["level"]) for result in results] == [
        (f"{QA}/tests", "error"),
        (f"{QA}/bad-name", "note"),
    ]


def test_the_report_says_when_a_review_does_not_decide(project, carol):
    project.agents_report(names=[QA], report=REJECTING)
    project.approve("--summary", "The finding is wrong.")
    assert f"{QA} requested changes (overruled)" in project.gates("report").stdout
    project.stage(FIX)
    project.by(carol).agents_report(names=[CODE])
    text = project.gates("report").stdout
    assert (
        "(an earlier version)" in text
        and f"{CODE} approved (does not count: unknown key)" in text
    )
