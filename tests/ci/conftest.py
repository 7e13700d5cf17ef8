import shutil

import pytest

from tests.ci.host import GitHub
from tests.scenes import built_once
from tests.world import POLICY, ROOT, Clone, Machine

TEAM_POLICY = f"""{POLICY}
[[rule]]
paths = ["payments/**", "requirements.txt"]
people = 1

[github.approvers]
alice-gh = "alice@example.com"
bob-gh = "bob@example.com"
dana-gh = "dana@example.com"
"""


@pytest.fixture
@built_once
def shop(blank, bob, tmp_path):
    """Alice's clone, on a new branch. Bob has a key too, and Dana has none."""
    lines = "".join(f"rate_{number} = {number}\n" for number in range(20))
    blank.stage({"payments/rates.py": lines, "requirements.txt": "rich==13.0\n"})
    blank.adopt(bob, policy=TEAM_POLICY)
    blank.git("branch", "release")
    blank.git("clone", "-q", "--bare", ".", tmp_path / "origin.git")
    blank.git("remote", "add", "--fetch", "origin", tmp_path / "origin.git")
    blank.git("switch", "-qc", "feature")
    return blank


@pytest.fixture
def github(shop, tmp_path):
    origin = Clone(tmp_path / "origin.git", Machine(tmp_path / "github", "github"))
    with GitHub(origin) as host:
        yield host


@pytest.fixture
def package(tmp_path):
    """This source as a git repository: its URL and commit."""
    clone = Machine(tmp_path / "maintainer", "maintainer").new_repo(tmp_path / "gates")
    junk = shutil.ignore_patterns("__pycache__")
    shutil.copytree(ROOT / "gates", clone.path / "gates", ignore=junk)
    for name in ("pyproject.toml", "README.md", "LICENSE", ".pre-commit-hooks.yaml"):
        shutil.copy(ROOT / name, clone.path)
    clone.git("add", "-A")
    return clone.path.as_uri(), clone.commit()
