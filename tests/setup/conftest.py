import shutil

import pytest

from tests.world import ROOT, Machine


@pytest.fixture(scope="session")
def published(tmp_path_factory):
    """This source as a git repository of one commit: its URL, and that commit."""
    folder = tmp_path_factory.mktemp("published")
    clone = Machine(folder / "home", "maintainer").new_repo(folder / "gates")
    shutil.copytree(
        ROOT / "gates",
        clone.path / "gates",
        ignore=shutil.ignore_patterns("__pycache__"),
    )
    for name in ("pyproject.toml", "README.md", "LICENSE", ".pre-commit-hooks.yaml"):
        shutil.copy(ROOT / name, clone.path)
    clone.git("add", "-A")
    return clone.path.as_uri(), clone.commit()
