import os

import pytest

from tests.world import Machine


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
