import pytest

from tests.reviews.scene import Replay, with_reviewers
from tests.world import FEATURE


@pytest.fixture
def project(blank, bob):
    """Alice has staged tests and code. Bob is listed too."""
    with_reviewers(blank, bob).stage(FEATURE)
    return blank


@pytest.fixture
def client(project):
    """A session in which the packet is ready."""
    project.gates("prepare")
    return Replay(project)
