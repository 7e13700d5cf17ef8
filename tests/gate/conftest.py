import pytest

from tests.gate.scene import PAYMENTS, publish


@pytest.fixture
def work(team):
    """Alice's branch `topic`, in a team whose `main` is on a remote."""
    return publish(team)


@pytest.fixture
def payments(blank, bob):
    """The same, where a change under `payments/` needs a person before its push."""
    return publish(blank.adopt(bob, policy=PAYMENTS.format(people=1, enforce="push")))
