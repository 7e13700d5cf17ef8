import pytest

from tests.setup.helpers import publish
from tests.world import Machine


@pytest.fixture(scope="session")
def published(tmp_path_factory):
    folder = tmp_path_factory.mktemp("published")
    return publish(Machine(folder / "home", "maintainer"), folder / "gates")
