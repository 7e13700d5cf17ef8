"""People, their machines and their clones.

All use real git and ssh-keygen, with their own HOME and a clean environment.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import threading
from pathlib import Path

from tests import warm
from tests.scenes import built_once

ROOT = Path(__file__).parent.parent
BIN = Path(sys.executable).parent
# GATES_TEST_GIT names the folder of another git, to run the suite with it.
GIT_BIN = os.environ.get("GATES_TEST_GIT") or str(Path(shutil.which("git")).parent)
SYSTEM_PATH = os.pathsep.join(
    [GIT_BIN, str(Path(shutil.which("ssh-keygen")).parent), "/usr/bin", "/bin"]
)
# What pip needs to reach its index, for the few tests that install something.
PIP_ENV = {
    k: v
    for k, v in os.environ.items()
    if k.upper().startswith(("PIP_", "UV_", "SSL_")) or "PROXY" in k.upper()
}
PANEL = ["gates-qa-engineer", "gates-security-auditor", "gates-code-reviewer"]
POLICY = (
    f'version = 1\n\n[[rule]]\nwhen = "tests-and-code"\nagents = {json.dumps(PANEL)}\n'
)
FEATURE = {
    "src/app.py": "def add(a, b):\n    return a + b\n",
    "tests/test_app.py": "def test_add():\n    assert 1\n",
}
PASSING = {"spec": "no-brief", "quality": "pass", "summary": "Fine.", "findings": []}
# git's own has a dozen sample hooks, to write, copy and remove in every test.
GIT_TEMPLATE = ROOT / "tests/git-template"
# `checkStat` and `trustctime` let git take a copied scene's files as unchanged.
GIT_CONFIG = """\
[user]
name = {name}
email = {name}@example.com
[init]
defaultBranch = main
templateDir = {template}
[core]
checkStat = minimal
trustctime = false
fsync = none
[pack]
threads = 1
[gc]
auto = 0
[receive]
autogc = false
[maintenance]
auto = false
"""
SCRIPTS = (str(BIN / "gates"), str(BIN / "gates-bridge"))
SERVER = warm.Server(SYSTEM_PATH)


class Done(subprocess.CompletedProcess):
    @property
    def output(self):
        return self.stdout + self.stderr

    @property
    def json(self):
        return json.loads(self.stdout)


def _run_process(argv, cwd, env, stdin, timeout):
    done = subprocess.run(
        argv,
        cwd=cwd,
        env=env,
        input=stdin,
        capture_output=True,
        text=True,
        errors="surrogateescape",
        timeout=timeout,
    )
    return Done(argv, done.returncode, done.stdout, done.stderr)


def _can_run_warm(argv, env):
    # Commands that a test starts from other threads must really run side by side.
    in_main_thread = threading.current_thread() is threading.main_thread()
    return argv[0] in SCRIPTS and warm.suits(env) and in_main_thread


class Machine:
    """One person's computer."""

    def __init__(self, home, name):
        self.home, self.email = Path(home), f"{name}@example.com"
        self.home.mkdir(parents=True, exist_ok=True)
        (self.home / ".gitconfig").write_text(
            GIT_CONFIG.format(name=name, template=GIT_TEMPLATE)
        )
        self.env = {
            "HOME": str(self.home),
            "PATH": f"{BIN}{os.pathsep}{SYSTEM_PATH}",
            "LANG": warm.LANG,
            "GIT_CONFIG_NOSYSTEM": "1",
            "GIT_EDITOR": "true",
        }

    def new_repo(self, path, *options):
        Path(path).mkdir(parents=True)
        clone = Clone(path, self)
        clone.git("init", "-q", *options)
        return clone

    def clone(self, source, path, *options):
        Clone(self.home, self).git("clone", "-q", *options, str(source), str(path))
        return Clone(path, self)


class Clone:
    """A folder, and the machine that works in it."""

    def __init__(self, path, machine):
        self.path, self.machine = Path(path), machine

    def by(self, machine):
        """The same folder, with someone else at the keyboard."""
        return Clone(self.path, machine)

    def run(
        self, *argv, env=None, stdin="", cwd=".", code=None, timeout=300, real=False
    ):
        """Runs a program; with `code`, asserts its exit code.

        Our own scripts run in a warm process, unless `real` is set.
        """
        argv = [str(word) for word in argv]
        env = {**self.machine.env, **(env or {})}
        if _can_run_warm(argv, env) and not real:
            done = Done(argv, *SERVER.run(argv, self.path / cwd, env, stdin, timeout))
        else:
            done = _run_process(argv, self.path / cwd, env, stdin, timeout)
        assert "Traceback (most recent call last)" not in done.stderr, done.stderr
        assert code is None or done.returncode == code, (
            f"{argv} exited {done.returncode}:\n{done.output}"
        )
        return done

    def git(self, *args, **options):
        """Must succeed. Returns what git printed."""
        return self.run("git", *args, code=0, **options).stdout.strip()

    def gates(self, *args, code=0, **options):
        return self.run(BIN / "gates", *args, code=code, **options)

    def write(self, files):
        """`files` maps a path to text, bytes, or None to delete it."""
        for name, content in files.items():
            path = self.path / name
            if content is None:
                path.unlink()
            else:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(
                    content if isinstance(content, bytes) else content.encode()
                )

    def stage(self, files):
        self.write(files)
        self.git("--literal-pathspecs", "add", "--", *files)

    def commit(self, files=None, message="Change"):
        """Commits past the hooks, to set a scene. Returns the commit's id."""
        if files:
            self.stage(files)
        options = ("--no-verify", "--allow-empty", "-m", message)
        said = self.git("-c", "core.abbrev=no", "commit", *options)
        return re.search(r" ([0-9a-f]{40,64})\]", said)[1]

    def install_hook(self, name, command):
        """A bare git hook, for tests that are not about pre-commit or prek."""
        hook = self.path / self.git("rev-parse", "--git-path", f"hooks/{name}")
        hook.parent.mkdir(exist_ok=True)
        hook.write_text(f"#!/bin/sh\n{command}\n")
        hook.chmod(0o755)

    @built_once
    def signer_lines(self):
        return self.gates("trust", "show").stdout

    @built_once
    def adopt(self, *others, policy=POLICY):
        """Commits a policy that trusts these machines, and gates later commits."""
        signers = "".join(
            self.by(machine).signer_lines() for machine in (self.machine, *others)
        )
        self.commit(
            {
                ".gates/policy.toml": policy,
                ".gates/allowed_signers": signers,
                "README.md": "# App\n",
            },
            "Adopt",
        )
        self.install_hook("pre-commit", "exec gates check")
        return self

    def approve(self, *options):
        return self.gates("review-record", "--approve", *options)

    def agents_report(self, *options, names=PANEL, report=PASSING):
        for name in names:
            self.gates(
                "review-record",
                "--reviewer",
                name,
                "--report",
                "-",
                *options,
                stdin=json.dumps(report),
            )

    def records(self):
        """The paths of the records in the index."""
        return self.git("ls-files", ".reviews").split()
