"""However the probe ends, the user's files are as they were, and nothing stays."""

import signal
import subprocess
import sys
import tempfile
import time

import psutil
import pytest

from gates.repo.git import Repo
from gates.repo.scratch import scratch_checkout
from gates.system import processes
from tests.probe.projects import (
    BOTH_BRANCHES,
    NEW,
    OLD,
    PYTEST,
    QUICK,
    probe,
    probe_within,
    start,
)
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


def test_a_hung_test_is_killed_with_a_child_in_another_session(
    blank, temp, tmp_path, monkeypatch
):
    change = {
        "shop.py": NEW,
        "test_shop.py": hanging(tmp_path / "pids", "start_new_session=True"),
    }
    start(blank, {"shop.py": OLD}, change)
    monkeypatch.setattr(tempfile, "tempdir", str(temp))
    result = probe_within(3, blank, monkeypatch)
    assert (result["status"], result["fails_on_base"]) == ("timeout", None)
    eventually(lambda: is_gone(int((tmp_path / "pids").read_text())))
    assert list(temp.iterdir()) == []


@pytest.mark.parametrize(
    ("how", "command"),
    [
        (signal.SIGINT, QUICK),
        (signal.SIGTERM, QUICK),
        (signal.SIGKILL, QUICK),
        (signal.SIGINT, PYTEST),
        (signal.SIGKILL, PYTEST),
    ],
)
def test_stopping_it_midway_changes_nothing(blank, temp, tmp_path, how, command):
    pids = tmp_path / "pids"
    start(blank, {"shop.py": hanging(pids)}, {"notes.txt": "stashed"}, command)
    blank.git("stash")
    blank.stage({"shop.py": NEW, "test_shop.py": BOTH_BRANCHES + "def test(): pass\n"})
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
    blank.stage({"test_shop.py": None})
    probe(blank)
    assert list(temp.iterdir()) == []


def test_what_tests_write_stays_in_the_scratch(blank, temp):
    messy = "import os, tempfile\ntempfile.mkstemp()\n"
    messy += "open('litter', 'w')\nos.makedirs('locked/in', exist_ok=True)\n"
    messy += "os.chmod('locked', 0o500)\n"
    start(
        blank, {"shop.py": OLD}, {"shop.py": NEW, "test_shop.py": messy + BOTH_BRANCHES}
    )
    before = snapshot(blank)
    assert probe(blank)["fails_on_base"] is True
    assert (snapshot(blank), list(temp.iterdir())) == (before, [])


READS_GIT = """\
git describe | grep -q ^v1-
test "$(git log --format=%s -1 HEAD^)" = Change
git ls-files | grep -q test_shop.sh
test -z "$(git remote)$(git stash list)$(git status --porcelain test_shop.sh)"
python -Sc 'import shop; assert shop.fee(101) < shop.fee(100)'
"""
WRECKS_GIT = """\
git tag -d v1; git config a.b c; git push --mirror; git checkout -q --orphan none
git branch -D main; git reflog expire --expire=now --all; git rm -rfq .
git gc -q --prune=now; touch ran; exit 1
"""


@pytest.mark.parametrize("hashing", ["sha1", "sha256"])
def test_tests_find_a_repository_with_history_and_tags(alice, tmp_path, hashing):
    clone = alice.new_repo(tmp_path / "project", f"--object-format={hashing}")
    change = {"shop.py": NEW, "test_shop.sh": READS_GIT}
    start(clone, {"shop.py": OLD}, change, ["sh", "-e", "{tests}"])
    clone.git("tag", "-am", "One", "v1")
    assert probe(clone)["fails_on_base"] is True


def test_no_git_command_of_a_test_touches_the_users_repository(blank):
    change = {"shop.py": NEW, "test_shop.sh": WRECKS_GIT}
    start(blank, {"shop.py": OLD}, change, ["sh", "{tests}"])
    blank.git("tag", "v1")
    blank.git("remote", "add", "origin", blank.path)
    loose = blank.git("hash-object", "-w", "--stdin", stdin="held by no ref")
    before = snapshot(blank)
    in_a_hook = {"GIT_DIR": ".git", "GIT_INDEX_FILE": ".git/index"}
    done = blank.gates("probe", "--json", env=in_a_hook)
    assert done.json["status"] == "failing" and "Deleted tag 'v1'" in done.stderr
    assert snapshot(blank) == before
    blank.git("cat-file", "-e", loose)
    blank.git("fsck")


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
