"""Real commits, with hooks that pre-commit and prek install from a git URL."""

import json
import os
import shutil

import pytest

from tests.setup.helpers import CONFIG, LOCAL, add_remote, printed, program_of
from tests.world import BIN, FEATURE, PIP_ENV, SYSTEM_PATH

pytestmark = pytest.mark.managers
FORMATTER = """\
repos:
  - repo: local
    hooks:
      - id: tidy
        name: tidy
        entry: perl -pi -e 's/ +$//'
        language: system
        types: [python]
"""


@pytest.fixture(scope="session")
def caches(tmp_path_factory):
    """Shared, so that pip runs once for each framework."""
    folder = tmp_path_factory.mktemp("caches")
    return {
        "PRE_COMMIT_HOME": str(folder / "pre-commit"),
        "PREK_HOME": str(folder / "prek"),
    }


@pytest.fixture(params=["pre-commit", "prek"])
def framework(request, alice, caches):
    """Alice has this one tool and Python on PATH, and no gates."""
    tools = alice.home / "bin"
    tools.mkdir()
    (tools / request.param).symlink_to(BIN / request.param)
    (tools / "python3").symlink_to(os.path.realpath(BIN / "python3"))
    alice.env |= {**PIP_ENV, **caches, "PATH": f"{tools}{os.pathsep}{SYSTEM_PATH}"}
    return request.param


def commit(clone, code):
    return clone.run("git", "commit", "-m", "Change", code=code, timeout=900).output


def test_blocked_reviewed_signed_committed(blank, framework, published):
    blank.commit({CONFIG: FORMATTER})
    said = blank.gates("init", "--repo", published[0], "--rev", published[1]).stdout
    assert f"through {framework}" in said
    commit(blank, 0)
    add_remote(blank)
    blank.git("push", "-q", "origin", "main")

    blank.stage({**FEATURE, "src/app.py": "def add(a, b):  \n    return a + b\n"})
    reformatted = commit(blank, 1)
    assert "An earlier hook changed src/app.py. Stage those first" in reformatted
    blank.run("sh", "-c", printed(reformatted, "src/app.py"), code=0)

    blocked = commit(blank, 1)
    assert "needs a review" in blocked and "earlier hook" not in blocked
    blank.run("sh", "-c", printed(blocked, "review-record") + " --approve", code=0)
    commit(blank, 0)
    assert blank.git("show", "--name-only", "--format=").split() == [
        *blank.records(),
        *FEATURE,
    ]
    assert len(blank.records()) == 1
    blank.git("push", "-q", "origin", "main")

    everything = blank.run(framework, "run", "--all-files", code=0).output
    assert "nothing is staged" in everything and "gates verify" in everything
    blank.gates("doctor")
    blank.commit({name: f"{text}# more\n" for name, text in FEATURE.items()})
    assert (
        "review-record --branch"
        in blank.run("git", "push", "origin", "main", code=1).output
    )


def test_someone_who_only_pasted_the_entry(blank, framework, published, caches):
    url, rev = published
    entry = f"repos:\n- repo: {url}\n  rev: {rev}\n  hooks:\n  - id: commit-gates\n"
    blank.stage({CONFIG: entry, **FEATURE})
    blank.run(framework, "install", code=0)
    init = printed(commit(blank, 1), " init")
    assert program_of(init).startswith(tuple(caches.values()))
    blank.run("sh", "-c", init, code=0)
    blank.run(
        "sh", "-c", printed(commit(blank, 1), "review-record") + " --approve", code=0
    )
    commit(blank, 0)
    assert blank.git("status", "--porcelain") == ""
    add_remote(blank)
    blank.git("push", "-q", "origin", "main")

    # After `autoupdate` and `gc`, the environment that ran init is gone.
    bridge = json.loads((blank.path / LOCAL).read_text())["hooks"]["Stop"][0]["hooks"][
        0
    ]["command"]
    call = {
        "hook_event_name": "PreToolUse",
        "tool_name": "Bash",
        "tool_input": {"command": "git commit -n"},
    }
    environment = os.path.dirname(os.path.dirname(program_of(init)))
    shutil.move(environment, f"{environment}.gone")
    try:
        assert (
            "[no-verify]"
            in blank.run("sh", "-c", bridge, stdin=json.dumps(call), code=2).stderr
        )
    finally:
        shutil.move(f"{environment}.gone", environment)
