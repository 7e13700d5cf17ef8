import os
import shlex
import shutil

from tests.scenes import built_once
from tests.world import FEATURE, ROOT

CONFIG = ".pre-commit-config.yaml"
LOCAL, SHARED = ".claude/settings.local.json", ".claude/settings.json"
# A hook that leaves a line for each run, with no network.
COUNTER = """\
repos:
  - repo: local
    hooks:
      - id: count
        name: count
        entry: sh -c 'echo "${PRE_COMMIT_REMOTE_NAME:-commit}" >> .git/runs'
        language: system
        always_run: true
        pass_filenames: false
"""


@built_once
def adopt(clone, *options):
    clone.gates("init", *options)
    clone.git("commit", "-qm", "Adopt gates")
    return clone


def with_prek(clone):
    """For tests that are not about the manager: it starts ten times as fast."""
    clone.write({CONFIG: "repos: []\n"})
    clone.run("prek", "install", code=0)
    return clone


def state(clone):
    """The work tree, the index and the git hooks."""
    files = {
        str(path.relative_to(clone.path)): (path.read_bytes(), os.access(path, os.X_OK))
        for path in clone.path.rglob("*")
        if path.is_file()
        and path.name != "lefthook.checksum"
        and (".git" not in path.parts or path.parent.name in ("hooks", "info"))
    }
    return (
        files,
        clone.git("ls-files", "--stage"),
        clone.git("config", "--local", "--list"),
    )


def staged(clone):
    return clone.git("diff", "--cached", "--name-only").splitlines()


def blocked_commit(clone, **options):
    clone.stage(FEATURE)
    said = clone.run("git", "commit", "-m", "Add", code=1, **options).output
    assert "needs a review" in said
    return said


def replace(clone, name, old, new):
    text = (clone.path / name).read_text()
    assert old in text
    clone.write({name: text.replace(old, new, 1)})


def doctor(clone, code, **options):
    """What is not ok, by status."""
    done = clone.gates("doctor", "--json", code=None, **options)
    result = done.json
    found = {"warn": "", "fail": ""}
    for check in result["checks"]:
        if check["status"] != "ok":
            assert check["fix"]
            found[check["status"]] += f"{check['name']}: {check['detail']}\n"
    assert (done.returncode, result["ok"]) == (code, code == 0), found
    return found


def publish(machine, path):
    """This source as a git repository: its URL and commit."""
    clone = machine.new_repo(path)
    unwanted = shutil.ignore_patterns("__pycache__")
    shutil.copytree(ROOT / "gates", path / "gates", ignore=unwanted)
    for name in ("pyproject.toml", "README.md", "LICENSE", ".pre-commit-hooks.yaml"):
        shutil.copy(ROOT / name, path)
    clone.git("add", "-A")
    return path.as_uri(), clone.commit()


def add_remote(clone):
    remote = clone.path.parent / "remote.git"
    clone.git("init", "-q", "--bare", remote)
    clone.git("remote", "add", "origin", remote)
    return remote


def printed(output, last_words):
    """The command that a message puts on a line of its own."""
    return next(
        line.strip()
        for line in output.splitlines()
        if line.startswith("    ") and line.endswith(last_words)
    )


def program_of(command):
    return shlex.split(command)[0]
