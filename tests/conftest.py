import gc
import itertools
import os
import shutil
import sys

import pytest

from gates.system.cores import usable_cores
from tests import scenes
from tests.scenes import built_once
from tests.world import SERVER, Machine

sys.dont_write_bytecode = False  # or each run compiles every test and module again
_numbers = itertools.count()


def _has_room_for_programs(folder):
    """A container's /dev/shm is often small, and may not run what it holds."""
    if not os.access(folder, os.W_OK):
        return False
    may_run = not os.statvfs(folder).f_flag & os.ST_NOEXEC
    return may_run and shutil.disk_usage(folder).free > 2 << 30


def pytest_configure():
    # Git writes many small files, which is quicker in memory.
    if _has_room_for_programs("/dev/shm"):
        os.environ.setdefault("PYTEST_DEBUG_TEMPROOT", "/dev/shm")


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers():
    return usable_cores() + 1  # Some tests wait for a timeout or a terminal.


def pytest_collection_finish():
    gc.freeze()  # Or every full collection goes through all the tests again.


def pytest_sessionfinish():
    SERVER.stop()


@pytest.fixture
def tmp_path(tmp_path_factory, request):
    """As pytest's own, but every path has one length, so that scenes can be copied."""
    folder = tmp_path_factory.getbasetemp() / f"test-{next(_numbers):05}"
    folder.mkdir()
    scenes.stage = scenes.Stage(folder)
    failures = request.session.testsfailed
    yield folder
    scenes.stage = None
    if request.session.testsfailed == failures:
        shutil.rmtree(folder, ignore_errors=True)  # cheapest before it reaches the disk


@pytest.fixture(autouse=True)
def sealed(tmp_path, monkeypatch, alice):
    """Code that a test calls in process sees Alice's machine, never the real one."""
    for name in list(os.environ):
        if not name.startswith("PYTEST"):
            monkeypatch.delenv(name)
    for name, value in alice.env.items():
        monkeypatch.setenv(name, value)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def alice(tmp_path):
    return Machine(tmp_path / "alice", "alice")


@pytest.fixture
def bob(tmp_path):
    return Machine(tmp_path / "bob", "bob")


@pytest.fixture
def carol(tmp_path):
    return Machine(tmp_path / "carol", "carol")


@pytest.fixture
@built_once
def blank(tmp_path, alice):
    """Alice's new repository, with no commit. The space in its path is on purpose."""
    return alice.new_repo(tmp_path / "the project")


@pytest.fixture
def solo(blank):
    """A gated repository whose signers file lists only Alice."""
    return blank.adopt()


@pytest.fixture
def team(blank, bob):
    """A gated repository in which Alice writes and Bob is listed too."""
    return blank.adopt(bob)
