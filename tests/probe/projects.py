"""Small projects for the probe to run on."""

import json
import os
import shutil
import sys

import pytest

# A stand-in for pytest that starts ten times faster, where the runner is not the point.
QUICK = [sys.executable, "-S", "{tests}"]
PYTEST = ["pytest", "-q", "-x", "{tests}"]
OLD = "def fee(amount):\n    return 5\n"
NEW = "def fee(amount):\n    if amount > 100:\n        return 0\n    return 5\n"
BOTH_BRANCHES = "from shop import fee\n\nassert fee(101) == 0\nassert fee(1) == 5\n"
# Read before a test's environment is sealed.
_PATH = os.environ["PATH"]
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
    clone.commit({".gates/policy.toml": policy, **base})
    clone.stage(change)
    return clone


def probe(clone, *options, **how):
    return clone.gates("probe", "--json", *options, **how).json


def survivors(result):
    return [(found["path"], found["line"]) for found in result["survivors"]]
