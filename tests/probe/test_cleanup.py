"""However the probe ends, the user's files are as they were, and no process or scratch stays."""

import signal
import subprocess
import sys
import time

import psutil
import pytest

from gates.repo.git import Repo
from gates.repo.scratch import scratch_checkout
from gates.system import processes
from tests.probe.projects import BOTH_BRANCHES, NEW, OLD, probe, start
from tests.world import BIN


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def snapshot(clone):
    files = (path for path in clone.path.rglob("*") if path.is_file())
    ours = (clone.path / ".git/objects", clone.path / ".git/gates")
    return {
        path: path.read_bytes()
        for path in files
        if not any(map(path.is_relative_to, ours))
    }


def hanging(pids, options=""):
    """Starts a child, notes its id, and waits for it."""
    return (
        f"import subprocess\nchild = subprocess.Popen(['sleep', '600'], {options})\n"
        f"open({str(pids)!r}, 'a').write(f'{{child.pid}} ')\nchild.wait()\n"
    )


@pytest.fixture
def temp(blank, tmp_path):
    folder = tmp_path / "temp"
    folder.mkdir()
    blank.machine.env["TMPDIR"] = str(folder)
    return folder


def test_a_hung_test_is_killed_with_a_child_in_another_session(blank, temp, tmp_path):
    change = {
        "shop.py": NEW,
        "test_shop.py": hanging(tmp_path / "pids", "start_new_session=True"),
    }
    result = probe(start(blank, {"shop.py": OLD}, change, budget=2))
    assert (result["status"], result["fails_on_base"]) == ("timeout", None)
    eventually(lambda: is_gone(int((tmp_path / "pids").read_text())))
    assert list(temp.iterdir()) == []


@pytest.mark.parametrize(
    "how", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL], ids=lambda how: how.name
)
def test_stopping_it_midway_changes_nothing(blank, temp, tmp_path, how):
    pids = tmp_path / "pids"
    start(blank, {"shop.py": hanging(pids)}, {"notes.txt": "stashed"}).git("stash")
    blank.stage({"shop.py": NEW, "test_shop.py": BOTH_BRANCHES})
    blank.write({"shop.py": "unstaged", "untracked.txt": ""})
    before = snapshot(blank)
    with subprocess.Popen(
        [BIN / "gates", "probe"],
        cwd=blank.path,
        env=blank.machine.env,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(
            signal.SIGINT, signal.SIG_DFL
        ),  # A background job ignores it.
    ) as running:
        eventually(lambda: pids.exists() and pids.read_text())
        running.send_signal(how)
        assert running.communicate()[1] == b""
    assert running.returncode == (-how if how == signal.SIGKILL else 128 + how)
    eventually(lambda: all(is_gone(int(pid)) for pid in pids.read_text().split()))
    assert snapshot(blank) == before
    assert bool(list(temp.iterdir())) == (how == signal.SIGKILL)
    blank.stage({"test_shop.py": "raise SystemExit(1)\n"})
    probe(blank)
    assert list(temp.iterdir()) == []


def test_what_tests_write_stays_in_the_scratch(blank, temp):
    messy = "import os, tempfile\ntempfile.mkstemp()\n"
    messy += "open('litter', 'w')\nos.makedirs('locked/in', exist_ok=True)\nos.chmod('locked', 0o500)\n"
    start(
        blank, {"shop.py": OLD}, {"shop.py": NEW, "test_shop.py": messy + BOTH_BRANCHES}
    )
    before = snapshot(blank)
    assert probe(blank)["fails_on_base"] is True
    assert (snapshot(blank), list(temp.iterdir())) == (before, [])


def test_an_untracked_script_is_not_run_in_the_work_tree(blank):
    start(
        blank,
        {"shop.py": OLD},
        {"shop.py": NEW, "test_shop.py": BOTH_BRANCHES},
        ["./run.sh"],
    )
    blank.write({"run.sh": '#!/bin/sh\ncd "$(dirname "$0")" && touch litter\n'})
    (blank.path / "run.sh").chmod(0o755)
    before = snapshot(blank)
    assert (probe(blank)["status"], snapshot(blank)) == ("no-runner", before)


def test_old_code_is_never_written_through_a_link(blank, tmp_path):
    start(
        blank,
        {"shop.py": OLD, "lib/old.py": OLD},
        {"shop.py": NEW, "lib/old.py": None, "test_a.py": BOTH_BRANCHES},
    )
    (tmp_path / "outside").mkdir()
    (tmp_path / "outside/old.py").write_text("mine")
    modified = (tmp_path / "outside").stat().st_mtime_ns
    (blank.path / "lib").rmdir()
    (blank.path / "lib").symlink_to(tmp_path / "outside")
    blank.git("add", "lib")
    assert probe(blank)["fails_on_base"] is True
    assert (tmp_path / "outside").stat().st_mtime_ns == modified


def test_a_scratch_is_whole_in_a_sparse_clone_and_outlives_another_run(blank):
    blank.commit({"a/one.txt": "1", "b/two.txt": "2"})
    blank.git("sparse-checkout", "set", "a")
    before = snapshot(blank)
    with Repo(str(blank.path)) as repo, scratch_checkout(repo, "HEAD") as first:
        with scratch_checkout(repo, "HEAD"):
            pass
        assert (
            processes.run(
                ["cat", "a/one.txt", "b/two.txt", "-"], first, 60, stdin=b"3"
            ).stdout
            == b"123"
        )
    assert snapshot(blank) == before


def test_commands_do_not_see_the_hook(monkeypatch, tmp_path):
    hook = tmp_path / "py_env-python3"
    monkeypatch.setattr(sys, "prefix", str(hook))
    for name, value in {
        "GIT_INDEX_FILE": "x",
        "VIRTUAL_ENV": hook,
        "PATH": f"{hook}/bin:/usr/bin:/bin",
    }.items():
        monkeypatch.setenv(name, str(value))
    done = processes.run(
        ["sh", "-c", 'echo "$GIT_INDEX_FILE$VIRTUAL_ENV$PATH"'], ".", 60
    )
    assert (done.code, done.stdout) == (0, b"/usr/bin:/bin\n")
