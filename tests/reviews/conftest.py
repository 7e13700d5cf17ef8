import pytest

from tests.reviews.scene import LIBRARY, QA, Replay, with_reviewers, with_scripts
from tests.scenes import built_once
from tests.world import FEATURE


@pytest.fixture
@built_once
def project(blank, bob):
    """Alice has staged tests and code. Bob is listed too."""
    with_reviewers(blank, bob).stage(FEATURE)
    return blank


@pytest.fixture
def client(project):
    """A session in which the packet is ready."""
    project.gates("prepare")
    return Replay(project)


@pytest.fixture
@built_once
def scripted(blank):
    """Alice has staged tests and code, and each reviewer is a script that approves."""
    with_scripts(blank).stage(FEATURE)
    return blank


@pytest.fixture
@built_once
def topic(blank, bob):
    """Alice is on a new branch. Bob is listed too, and QA is the one reviewer."""
    with_scripts(blank, bob, panel=(QA,))
    blank.commit({"src/lib.py": LIBRARY})
    blank.git("switch", "-qc", "topic")
    return blank
