"""A repository that holds one public commit as a branch, and no later history."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

from gates.clients.shipped import FOLDER
from gates.trust.policy import DEFAULT_PANEL

GATES = Path(sys.executable).parent / "gates"
SETTINGS = {
    "user.name": "Benchmark",
    "user.email": "benchmark@example.com",
    "commit.gpgSign": "false",
    "gpg.format": "openpgp",
    "core.autocrlf": "false",
    "core.hooksPath": ".git/no-hooks",
}


def run(folder, *argv, stdin=""):
    done = subprocess.run(
        argv, cwd=folder, input=stdin, capture_output=True, text=True, errors="replace"
    )
    if done.returncode:
        words = " ".join(map(str, argv))
        raise SystemExit(f"`{words}` failed in {folder}:\n{done.stderr}{done.stdout}")
    return done.stdout


def _objects_of(case, clones):
    clone = clones / case.repo
    if not clone.exists():
        clone.parent.mkdir(parents=True, exist_ok=True)
        url = f"https://github.com/{case.repo}"
        run(clones, "git", "clone", "--quiet", "--bare", url, clone)
    where = ("rev-parse", "--path-format=absolute", "--git-path", "objects")
    return run(clone, "git", *where)


def _policy(case, options):
    review = {"client": options.client}
    probe = {"command": case.test_command(options.python), "budget": options.budget}
    tables = {
        "[rule]": {"when": "always", "agents": DEFAULT_PANEL},
        "review": review,
        "probe": probe,
        **{f"reviewer.{name}": {"model": options.model} for name in DEFAULT_PANEL},
    }
    lines = ["version = 1"]
    for table, keys in tables.items():
        lines.append(f"[{table}]")
        lines += [
            f"{key} = {json.dumps(given)}" for key, given in keys.items() if given
        ]
    return "\n".join(lines) + "\n"


def _commit(folder, tree, ours, message):
    run(folder, "git", "read-tree", "--reset", "-u", tree)
    for name, text in ours.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    run(folder, "git", "add", "--force", *ours)
    run(folder, "git", "commit", "--quiet", "--file=-", stdin=message)


def _build(case, folder, options):
    folder.mkdir(parents=True)
    run(folder, "git", "init", "--quiet", "--initial-branch=main")
    for key, value in SETTINGS.items():
        run(folder, "git", "config", key, value)
    alternates = folder / ".git/objects/info/alternates"
    alternates.write_text(_objects_of(case, options.clones))
    ours = {
        f".claude/agents/{name}.md": (FOLDER / "agents" / f"{name}.md").read_text()
        for name in DEFAULT_PANEL
    }
    ours[".gates/policy.toml"] = _policy(case, options)
    ours[".gates/allowed_signers"] = run(folder, GATES, "trust", "show")
    _commit(folder, f"{case.commit}^", ours, "The base")
    run(folder, "git", "switch", "--quiet", "--create", "change")
    message = run(folder, "git", "log", "-1", "--format=%B", case.commit)
    _commit(folder, case.commit, ours, message)
    run(folder, "git", "tag", "unreviewed")


def prepare(case, folder, options):
    """Makes a first round's packet ready. What the tests showed last time is kept."""
    if not (folder / ".git/refs/tags/unreviewed").exists():
        shutil.rmtree(folder, ignore_errors=True)
        _build(case, folder, options)
    run(folder, "git", "reset", "--quiet", "--hard", "unreviewed")
    shutil.rmtree(folder / ".git/gates/reviews/rounds", ignore_errors=True)
    run(folder, GATES, "prepare", "--branch", "main")


def report(folder):
    argv = [GATES, "report", "--branch", "main", "--json"]
    return json.loads(subprocess.run(argv, cwd=folder, stdout=subprocess.PIPE).stdout)
