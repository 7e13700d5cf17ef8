"""Small projects for the probe to run on."""

import json
import os
import shutil
import sys

import pytest

from gates.change.change import staged_change
from gates.probe.run import run_probe
from gates.probe.runners import RUNNERS
from gates.repo.git import Repo
from gates.trust.policy import Policy
from tests.world import ROOT

# A stand-in for pytest that starts ten times faster, where the runner is not the point.
QUICK = [sys.executable, "-S", "{tests}"]
COMMANDS = {runner.program: runner.command for runner in RUNNERS}
PYTEST = [*COMMANDS["pytest"]]
# Plugins, and pytest's bytecode for them, are most of the time that it takes to start.
LEAN_PYTEST = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
OLD = "def fee(amount):\n    return 5\n"
NEW = "def fee(amount):\n    if amount > 100:\n        return 0\n    return 5\n"
BOTH_BRANCHES = "from shop import fee\n\nassert fee(101) == 0\nassert fee(100) == 5\n"
# Read before a test's environment is sealed.
_PATH = f"{ROOT}/.tools/js-runners/node_modules/.bin{os.pathsep}{os.environ['PATH']}"
_CACHES = {
    name: os.environ.get(name, os.path.expanduser(usual))
    for name, usual in {
        "RUSTUP_HOME": "~/.rustup",
        "GOCACHE": "~/.cache/go-build",
    }.items()
}


def need(clone, tool):
    found = shutil.which(tool, path=_PATH)
    if not found:
        pytest.skip(f"{tool} is not installed")
    clone.machine.env |= {
        "PATH": clone.machine.env["PATH"] + os.pathsep + os.path.dirname(found),
        **_CACHES,
    }
    if tool == "cargo" and clone.run(found, "--version").returncode:
        pytest.skip("rustup has no toolchain")
    return found


def start(clone, base, change, command=QUICK, budget=60):
    """Commits `base` with a policy, and stages `change`."""
    policy = (
        f"version = 1\n[probe]\ncommand = {json.dumps(command)}\nbudget = {budget}\n"
    )
    clone.machine.env |= LEAN_PYTEST
    clone.commit({".gates/policy.toml": policy, **base})
    clone.stage(change)
    return clone


def probe(clone, *options, **how):
    return clone.gates("probe", "--json", *options, **how).json


def probe_within(seconds, clone, monkeypatch, command=QUICK):
    """In this process, where a budget can be less than a second."""
    for name, value in clone.machine.env.items():
        monkeypatch.setenv(name, value)
    policy = Policy(probe_command=tuple(command), probe_budget=seconds)
    with Repo(str(clone.path)) as repo:
        return run_probe(repo, staged_change(repo), policy).to_json()


def as_pytest(*assertions, module="shop"):
    lines = "".join(f"    assert {one}\n" for one in assertions)
    return f"from {module} import fee\n\n\ndef test_fee():\n{lines}"


def survivors(result):
    return [(found["path"], found["line"]) for found in result["survivors"]]
