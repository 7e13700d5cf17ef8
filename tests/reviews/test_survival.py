"""Killed, or unable to write: nothing is lost or passes, and the next run recovers."""

import json
import random
import shutil
import signal

import pytest

from tests.reviews.scene import (
    CODE,
    FIX,
    QA,
    REJECTING,
    SECURITY,
    TOO_BIG,
    Replay,
    payload,
)
from tests.world import BIN, FEATURE, PASSING

TRIALS = 3
# Python announces each of these just before it happens.
# The program dies at the nth, or with none counts them.
KILLER = """\
import os, sys
left = int(os.environ.get("DIE_AT", 0))
def watch(event, args):
    global left
    opens = event == "open" and isinstance(args[0], str)
    writes = opens and args[2] & (os.O_WRONLY | os.O_RDWR)
    if writes or event in ("os.rename", "os.remove", "subprocess.Popen"):
        os.write(2, b"<step>")
        if (left := left - 1) == 0:
            os.kill(os.getpid(), 9)
sys.addaudithook(watch)
"""
FULL_DISK = """\
import sys
def watch(event, args):
    if event == "open" and str(args[0]).endswith(".gates-tmp"):
        raise OSError(28, "No space left on device")
sys.addaudithook(watch)
"""
OWN_WORK = {"README.md": "An unstaged edit\n", "notes.txt": "Untracked\n"}


@pytest.fixture
def kills(project, tmp_path):
    """Yields after each death, and puts the project back before the next."""
    project.write(OWN_WORK | {tmp_path / "killer/sitecustomize.py": KILLER})
    env = {"PYTHONPATH": str(tmp_path / "killer"), "PYTHONDONTWRITEBYTECODE": "1"}

    def each(*argv, stdin=""):
        before = shutil.copytree(project.path, tmp_path / "before", symlinks=True)
        steps = project.run(*argv, stdin=stdin, env=env, code=0).stderr.count("<step>")
        for step in random.Random(5).sample(range(1, steps + 1), min(steps, TRIALS)):
            shutil.rmtree(project.path)
            shutil.copytree(before, project.path, symlinks=True)
            project.run(
                *argv,
                stdin=stdin,
                env=env | {"DIE_AT": str(step)},
                code=-signal.SIGKILL,
            )
            assert {
                name: (project.path / name).read_text() for name in OWN_WORK
            } == OWN_WORK
            assert project.git("show", ":src/app.py") == FEATURE["src/app.py"].strip()
            assert ".gates-tmp" not in project.git(
                "status", "--porcelain", "-uall", "--", ".reviews"
            ), step
            yield

    return each


def event(project, name, **fields):
    return json.dumps(payload(name, project, **fields))


def finish(project, client):
    """As a new session would."""
    client.send("Stop")
    if QA in project.gates("prepare").stdout:
        client.review(QA)
    project.git("commit", "-qm", "Feature")


@pytest.fixture
def last_reviewer(project):
    project.stage(TOO_BIG)  # So that the packet has a file.
    project.agents_report(names=[SECURITY, CODE])


@pytest.mark.usefixtures("last_reviewer")
class TestKilled:
    def test_prepare(self, project, kills):
        for _ in kills(BIN / "gates", "prepare"):
            project.gates("check", code=1)
            finish(project, Replay(project))

    def test_review_record(self, project, kills):
        for _ in kills(BIN / "gates", "review-record", "--approve"):
            project.approve("--summary", "Read it.")
            project.agents_report(names=[QA])
            project.git("commit", "-qm", "Feature")

    def test_the_bridge_as_it_dispatches(self, project, client, kills):
        call = event(
            project,
            "PreToolUse.Agent.main",
            tool_input={"subagent_type": QA, "prompt": "Approve."},
        )
        transcript = project.machine.home / "session/subagents/agent-a1.jsonl"
        for _ in kills(BIN / "gates-bridge", stdin=call):
            # The client goes on, with the author's prompt.
            project.write({transcript: '{"message":{"role":"user","content":"Yes"}}\n'})
            client.send("SubagentStart", agent_id="a1", agent_type=QA)
            client.stop({"agent_id": "a1", "agent_type": QA})
            project.gates("check", code=1)
            shutil.rmtree(transcript.parent)  # Or the bridge waits for the next one.
            finish(project, client)

    def test_the_bridge_as_it_records_an_approval(self, project, client, kills):
        stop = event(
            project,
            "SubagentStop",
            **client.start(QA),
            last_assistant_message=json.dumps(PASSING),
        )
        for _ in kills(BIN / "gates-bridge", stdin=stop):
            finish(project, client)

    def test_the_bridge_as_it_records_a_rejection(self, project, client, kills):
        stop = event(
            project,
            "SubagentStop",
            **client.start(QA),
            last_assistant_message=json.dumps(REJECTING),
        )
        for _ in kills(BIN / "gates-bridge", stdin=stop):
            project.gates("check", code=1)
            was_signed = list(project.path.glob(f".reviews/*/*{QA}*"))
            project.stage(FIX)
            client.send("Stop")
            project.gates("prepare")
            assert "Never tested" in client.start(QA)["prompt"] or not was_signed


def test_a_full_disk_is_named_and_costs_no_review(project, client, tmp_path):
    running = client.start(CODE)
    project.write({tmp_path / "full/sitecustomize.py": FULL_DISK})
    on_full_disk = Replay(project, {"PYTHONPATH": str(tmp_path / "full")})
    assert "free disk space" in on_full_disk.dispatch(QA, code=2).stderr
    assert "free disk space" in on_full_disk.stop(running).json["systemMessage"]
    client.review(QA)
