from pathlib import Path

import pytest

from tests.claude.driver import NEWEST, OLDEST, Client


@pytest.hookimpl(tryfirst=True)  # before `-m` selects
def pytest_collection_modifyitems(items):
    for item in items:
        if Path(__file__).parent in item.path.parents:
            item.add_marker(pytest.mark.clients)


@pytest.fixture
def claude(tmp_path):
    """The newest client."""
    return Client(NEWEST, tmp_path)


@pytest.fixture(params=[NEWEST, OLDEST])
def each_claude(request, tmp_path):
    """Runs the test with the newest client and with the oldest supported one."""
    return Client(request.param, tmp_path)
