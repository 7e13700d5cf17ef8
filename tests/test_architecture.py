"""The import rules of docs/architecture.md."""

import ast
import sys

import pytest

from tests.world import BIN, FEATURE, ROOT

LAYERS = ["repo", "core", "scanners", "review", "bridge", "setup", "commands"]


def imports(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{path} has a relative import"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize("layer", LAYERS)
def test_a_folder_imports_only_from_those_before_it(layer):
    allowed = {*LAYERS[: LAYERS.index(layer) + 1], "__version__", *["cli"] * (layer == "commands")}
    for path in (ROOT / "gates" / layer).rglob("*.py"):
        ours = [name.split(".") for name in imports(path) if name.startswith("gates.")]
        assert {parts[1] for parts in ours} <= allowed, path
        assert not [parts for parts in ours if parts[-1].startswith("_") and parts[-1] != "__version__"], path


def test_every_folder_has_its_place():
    assert {path.parent.name for path in ROOT.glob("gates/*/__init__.py")} == set(LAYERS)


def test_gitpython_is_behind_one_module():
    users = [path.name for path in ROOT.glob("gates/**/*.py") if any(n.split(".")[0] == "git" for n in imports(path))]
    assert users == ["clone.py"]


def test_the_commit_gate_loads_no_heavy_library(solo):
    solo.stage(FEATURE)
    solo.agents_report()
    timings = solo.run(sys.executable, "-X", "importtime", BIN / "gates", "check", code=0).stderr
    loaded = {line.rpartition("|")[2].strip() for line in timings.splitlines()}
    assert "cryptography" in loaded
    assert not loaded & {"git", "rich", "yaml", "pathspec", "psutil", "pre_commit", "tempfile"}
